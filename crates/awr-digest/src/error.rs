//! Why a hash could not be made or read.

use std::fmt;

use awr_jcs::{Printable, Value};

use crate::Encoding;

/// Why a hash could not be made or read.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The value has no canonical form.
    Json(awr_jcs::Error),
    /// A receipt is a JSON object, and this is not one.
    NotAnObject,
    /// Hashing would round the integer at this pointer.
    RoundedInteger(String),
    /// The text is not a SHA-256 digest in this encoding.
    Malformed(Encoding),
    /// An inclusion proof does not lead from its span to the committed root.
    NotIncluded,
}

impl Error {
    /// Refuses a value whose canonical form could change one of its integers.
    ///
    /// # Errors
    /// [`Error::RoundedInteger`], for the first such integer.
    pub fn unless_exact(value: Value<'_>) -> Result<(), Self> {
        value.rounded_integer().map_or(Ok(()), |at| Err(Self::RoundedInteger(at.path().into())))
    }
}

impl From<awr_jcs::Error> for Error {
    fn from(error: awr_jcs::Error) -> Self {
        Self::Json(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(error) => error.fmt(f),
            Self::NotAnObject => f.write_str("a receipt must be a JSON object"),
            Self::RoundedInteger(pointer) => write!(
                f,
                "the integer at {} is beyond 2^53, so hashing would round it; write it as a string",
                Printable::new(pointer).clip(200)
            ),
            Self::NotIncluded => f.write_str("the proof does not hold"),
            Self::Malformed(encoding) => write!(f, "not a SHA-256 digest in {}", encoding.as_str()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Json(error) => Some(error),
            _ => None,
        }
    }
}
