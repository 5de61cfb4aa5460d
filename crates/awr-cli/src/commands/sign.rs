//! `awr sign`.

use std::path::PathBuf;

use awr_model::receipt::{Actor, ActorId};
use awr_model::sig::{Attests, Header};
use awr_model::{Document, Timestamp};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::new;
use crate::exit::{Exit, Failure};
use crate::output::{self, Destination};
use crate::secret::Secret;
use crate::terminal::path_text;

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
    let signer = args.signer.map(|signer| output::document(&Actor::from(signer)));
    let header = Header {
        key_id: &identity.key_id,
        signer: signer.as_ref().map(Document::root),
        signed_at: args.signed_at.as_deref(),
        attests: args.attests,
    };
    let mut placeholders = Vec::new();
    let edited = args.destination.edit(&args.file, |receipt| {
        placeholders = new::placeholders(receipt.root());
        receipt.rehash(args.rehash).sign(&identity.key, &header, output::now())
    })?;
    if !edited.already.is_empty() {
        output::note(format_args!("{} already has this signature", path_text(&args.file)));
    } else if !placeholders.is_empty() {
        output::note(format_args!(
            "the placeholders of `awr new` were signed, at {}; fill them in before you sign",
            placeholders.join(", ")
        ));
    }
    Ok(Exit::Success)
}
