//! From types to a valid, hashed and signed text.

use std::fmt;

use awr_digest::{Encoding, Signatures};
use awr_sig::{Header, Signer};

use crate::schema::Scope;
use crate::{ContentState, Digest, Document, Issues, Receipt, TextError, Validation, Verifier};

/// The text of a valid receipt whose content hash holds: indented JSON, with a final line end.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Finished {
    text: String,
    content_hash: Digest,
}

/// Why a receipt could not be finished or signed.
#[derive(Debug)]
#[non_exhaustive]
pub enum BuildError {
    /// It is too large, or has no JSON form, as with a number that is not finite.
    Text(TextError),
    /// It breaks these rules.
    Invalid(Issues),
    /// It cannot be hashed or signed.
    Integrity(awr_sig::Error),
}

impl Receipt {
    /// Validates the receipt, and attaches its content hash unless it declares one.
    ///
    /// # Errors
    /// It is not valid, or has changed since it was hashed. To hash it anew and drop its
    /// signatures, set `integrity` to `None`.
    pub fn finish(&self) -> Result<Finished, BuildError> {
        let text = serde_json::to_string_pretty(self).map_err(|error| {
            // The same failure, with a pointer.
            awr_jcs::to_vec(self).err().unwrap_or_else(|| serde::ser::Error::custom(error))
        })?;
        Finished::check(text + "\n")
    }
}

impl Finished {
    /// Every change is verified again, since a hash or a signature can take a receipt past a limit.
    fn check(text: String) -> Result<Self, BuildError> {
        let found = Verifier::new().scope(Scope::All).verify(text.as_bytes());
        match found.validation {
            Validation::Unreadable(error) => return Err(BuildError::Text(error)),
            Validation::Invalid(issues) => return Err(BuildError::Invalid(issues)),
            Validation::Valid(_) => {}
        }
        match found.integrity.map(|integrity| integrity.content) {
            Some(content) if content.state == ContentState::Verified => {
                Ok(Self { text, content_hash: content.computed })
            }
            Some(content) if content.state.is_failure() => {
                Err(awr_sig::Error::StaleHash(content.state).into())
            }
            _ => {
                let hashed =
                    awr_digest::attach(&Document::parse(&*text)?, Encoding::Hex, Signatures::Keep);
                Self::check(hashed.map_err(awr_sig::Error::from)?)
            }
        }
    }

    /// Adds a signature.
    ///
    /// # Errors
    /// The header is not valid in a receipt, as with a blank key id, or `key` failed.
    pub fn sign(self, key: &dyn Signer, header: &Header<'_>) -> Result<Self, BuildError> {
        Self::check(awr_sig::sign(&Document::parse(self.text)?, key, header)?)
    }

    /// The content hash, by which other receipts name this one.
    pub fn content_hash(&self) -> Digest {
        self.content_hash
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl AsRef<[u8]> for Finished {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

impl From<Finished> for String {
    fn from(finished: Finished) -> Self {
        finished.text
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<awr_jcs::Error> for BuildError {
    fn from(error: awr_jcs::Error) -> Self {
        Self::Text(TextError::Json(error))
    }
}

impl From<awr_sig::Error> for BuildError {
    fn from(error: awr_sig::Error) -> Self {
        Self::Integrity(error)
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(error) => error.fmt(f),
            Self::Invalid(issues) => write!(f, "the receipt would not be valid:\n{issues}"),
            Self::Integrity(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for BuildError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Text(error) => Some(error),
            Self::Invalid(issues) => Some(issues),
            Self::Integrity(error) => Some(error),
        }
    }
}
