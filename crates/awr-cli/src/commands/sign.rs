//! `awr sign`.

use std::path::PathBuf;

use awr_model::receipt::{Actor, ActorId};
use awr_model::schema::shown;
use awr_model::sig::{self, Attests, Header};
use awr_model::{CryptoState, Document, Timestamp, Value, Verifier};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::exit::{Exit, Failure};
use crate::output::{self, Destination, Edited, Loaded};
use crate::secret::{Identity, Secret};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The receipt, or - for standard input
    file: PathBuf,

    #[command(flatten)]
    secret: Secret,

    /// Who signs, such as service:ci
    #[arg(long, value_name = "TYPE:ID")]
    signer: Option<ActorId>,

    /// What the signer vouches for
    #[arg(long, value_name = "WHAT", value_parser = attests())]
    attests: Option<Attests>,

    /// The time of signing, such as 2027-01-31T09:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = time)]
    signed_at: Option<String>,

    /// If the declared hash no longer matches, replace it and drop the signatures over it
    #[arg(long)]
    rehash: bool,

    #[command(flatten)]
    destination: Destination,
}

fn attests() -> impl TypedValueParser<Value = Attests> {
    let values = [
        PossibleValue::new(Attests::Observed.as_str()).help("The signer saw the facts itself"),
        PossibleValue::new(Attests::Ingested.as_str()).help("Custody of the bytes, and no claim"),
    ];
    PossibleValuesParser::new(values).try_map(|name| Attests::named(&name).ok_or("unknown"))
}

fn time(text: &str) -> Result<String, &'static str> {
    Timestamp::parse(text).map(|_| text.into()).ok_or("expected a time like 2027-01-31T09:00:00Z")
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let identity = args.secret.require()?;
    let verifier = Verifier::new().keys(identity.key.public_key());
    args.destination.edit(&args.file, verifier, |receipt| args.sign(receipt, &identity))
}

impl Args {
    fn sign(&self, receipt: &Loaded, identity: &Identity) -> Result<Edited, Failure> {
        receipt.intact_unless(self.rehash)?;
        let mut edited = Edited::from(receipt.document.text());
        if receipt.integrity.content.state.is_failure() {
            edited = receipt.rehashed(&edited.text, receipt.encoding(), self.rehash)?;
        } else if self.is_signed(receipt, &identity.key_id)? {
            output::note(format_args!("{} already has this signature", receipt.name));
            return Ok(edited);
        }
        let signed_at = self.signed_at.clone().unwrap_or_else(output::now);
        let signed = || {
            let signer = self.signer.clone().map(|signer| output::document(&Actor::from(signer)));
            let header = Header {
                key_id: &identity.key_id,
                signer: signer.as_ref().map(Document::root),
                signed_at: Some(&signed_at),
                attests: self.attests,
            };
            sig::sign(&Document::parse(&edited.text)?, &identity.key, &header)
        };
        edited.text = signed().map_err(|error| Failure::invalid(&receipt.name, error))?;
        Ok(edited)
    }

    /// Whether this key has said the same already, so that a repeated step changes nothing.
    fn is_signed(&self, receipt: &Loaded, key_id: &str) -> Result<bool, Failure> {
        let signatures = receipt.root().get("integrity").into_iter();
        let signatures = signatures.flat_map(|integrity| integrity.items("signatures"));
        let mut found = false;
        for (signature, report) in signatures.zip(&receipt.integrity.signatures) {
            if report.key_id == key_id && report.cryptographic_state != CryptoState::Verified {
                // No key set could verify both.
                let (name, id) = (&receipt.name, shown(key_id));
                let why =
                    format!("{name} has a signature under the id {id} that is not this key's");
                return Err(Failure::new(Exit::Integrity, why).help("choose another --key-id"));
            }
            found |=
                report.key_id == key_id && report.attests == self.attests && self.is(signature);
        }
        Ok(found)
    }

    fn is(&self, signature: Value<'_>) -> bool {
        let signer = signature.get("signer").and_then(ActorId::of);
        signer == self.signer
            && self.signed_at.as_deref().is_none_or(|at| signature.str("signed_at") == Some(at))
    }
}
