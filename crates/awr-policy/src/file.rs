//! The policy file.

use awr_model::Verifier;
use awr_model::receipt::ActorId;
use awr_model::sig::KeyResolver;
use serde::Deserialize;
use toml::Spanned;

use crate::error::Member;
use crate::requirements::{Requirements, TreeRule};
use crate::scalars::{Instant, Key};
use crate::{ActorPattern, Error, Signer, Signers};

/// Where a repository keeps its policy, from the top.
pub const POLICY_PATH: &str = ".awr/policy.toml";
/// Where it keeps the prices from which an agent's cost is estimated.
pub const PRICES_PATH: &str = ".awr/prices.toml";

/// Room for some 5,000 signers.
const MAX_BYTES: usize = 1 << 20;

/// Whose keys are trusted, and what the gate requires.
#[derive(Debug, Clone)]
pub struct Policy {
    pub(crate) signers: Signers,
    pub(crate) require: Requirements,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    signer: Vec<SignerTable>,
    #[serde(default)]
    require: Requirements,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[signer]] table")]
struct SignerTable {
    key_id: Spanned<String>,
    key: Key,
    speaks_for: Vec<ActorPattern>,
    owner: Option<ActorId>,
    not_before: Option<Instant>,
    not_after: Option<Spanned<Instant>>,
    #[serde(default)]
    revoked: bool,
}

impl Policy {
    /// Reads a policy from TOML.
    ///
    /// # Errors
    /// The text is over 1 MiB or not TOML, has an unknown member or a value that cannot be meant,
    /// repeats a `key_id`, or names no signer.
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_BYTES {
            return Err(Error::too_large());
        }
        let file: File =
            toml::from_str(text).map_err(|error| Error::new(error.message(), error.span()))?;
        if file.signer.is_empty() {
            return Err(Error::new("it has no [[signer]]; `awr policy init` writes one", None));
        }
        match Signers::new(file.signer.iter().map(SignerTable::to_signer)) {
            Ok(signers) => Ok(Self { signers, require: file.require }),
            Err(error) => {
                let span = error.place.and_then(|(index, member)| match member {
                    Member::KeyId => Some(file.signer[index].key_id.span()),
                    Member::NotAfter => file.signer[index].not_after.as_ref().map(Spanned::span),
                });
                Err(error.at(span))
            }
        }
    }

    /// The keys, and whose receipts each may vouch for.
    pub fn signers(&self) -> &Signers {
        &self.signers
    }

    /// Whether a [`Gate`](crate::Gate) needs the digest of the working tree.
    pub fn needs_tree(&self) -> bool {
        self.require.tree == TreeRule::Current
    }

    /// The logs and witnesses of `[require.log]`. A gate needs receipts' proofs only if there are some.
    pub fn log(&self) -> Option<&awr_log::Policy> {
        self.require.log.as_ref().map(|rule| &rule.0)
    }

    /// A verifier that takes its keys from the policy, and fills in each signature's trust state.
    pub fn verifier(&self) -> Verifier {
        self.signers.verifier()
    }

    /// As [`Policy::verifier`], and checks with `others` the signatures whose key id the policy
    /// does not list. Those are never trusted.
    pub fn verifier_with(&self, others: impl KeyResolver + 'static) -> Verifier {
        let signers = self.signers.clone();
        self.verifier().keys(move |key_id: &str| match signers.resolve(key_id)? {
            Some(key) => Ok(Some(key)),
            None => others.resolve(key_id),
        })
    }
}

impl SignerTable {
    fn to_signer(&self) -> Signer {
        Signer {
            owner: self.owner.clone(),
            not_before: self.not_before.map(|start| start.0),
            not_after: self.not_after.as_ref().map(|end| end.get_ref().0),
            revoked: self.revoked,
            ..Signer::new(self.key_id.get_ref(), self.key.0.clone(), self.speaks_for.clone())
        }
    }
}
