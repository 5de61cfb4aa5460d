//! Why a policy is refused.

use std::fmt;
use std::ops::Range;

use awr_model::jcs::Printable;

/// A fault in a policy. Its message is safe to print.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    message: String,
    span: Option<Range<usize>>,
    /// The signer and member at fault, from which a policy's text gives the span.
    pub(crate) place: Option<(usize, Member)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Member {
    KeyId,
    NotAfter,
}

impl Error {
    pub(crate) fn new(message: &str, span: Option<Range<usize>>) -> Self {
        Self { message: Printable::new(message).clip(300).to_string(), span, place: None }
    }

    pub(crate) fn repeated_key_id(signer: usize) -> Self {
        let place = Some((signer, Member::KeyId));
        Self { place, ..Self::new("an earlier signer has this key_id", None) }
    }

    pub(crate) fn reversed_window(signer: usize) -> Self {
        let place = Some((signer, Member::NotAfter));
        Self { place, ..Self::new("not_after is before not_before", None) }
    }

    pub(crate) fn at(self, span: Option<Range<usize>>) -> Self {
        Self { span, ..self }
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
