//! The policy file.

use awr_model::Verifier;
use awr_model::sig::KeyResolver;
use serde::Deserialize;

use crate::requirements::{Requirements, TreeRule};
use crate::signers::Entry;
use crate::{Error, Signers};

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
    signer: Vec<Entry>,
    #[serde(default)]
    require: Requirements,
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
        let file: File = toml::from_str(text)?;
        Ok(Self { signers: Signers::new(file.signer)?, require: file.require })
    }

    /// The keys, and whose receipts each may vouch for.
    pub fn signers(&self) -> &Signers {
        &self.signers
    }

    /// Whether the gate needs the digest of the working tree.
    pub fn needs_tree(&self) -> bool {
        self.require.tree == TreeRule::Current
    }

    /// A verifier that takes its keys from the policy, and fills in each signature's trust state.
    pub fn verifier(&self) -> Verifier {
        Verifier::new().keys(self.signers.clone()).trust(self.signers.clone())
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
