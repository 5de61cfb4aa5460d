//! Why a policy is refused.

use std::fmt;
use std::ops::Range;

use awr_model::jcs::Printable;

/// A fault in a policy's text. Its message is safe to print.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    span: Option<Range<usize>>,
}

impl Error {
    pub(crate) fn new(message: &str, span: Option<Range<usize>>) -> Self {
        Self { message: Printable::new(message).clip(300).to_string(), span }
    }

    /// The error for a policy of more than 1 MiB.
    pub fn too_large() -> Self {
        Self::new("too large: the limit is 1 MiB a policy", None)
    }

    /// The bytes of the text that are at fault, unless the fault is in what it lacks.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }
}

impl From<toml::de::Error> for Error {
    fn from(error: toml::de::Error) -> Self {
        Self::new(error.message(), error.span())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
