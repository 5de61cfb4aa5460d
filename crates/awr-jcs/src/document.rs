//! A parsed JSON text.

use std::borrow::Cow;

use crate::tape::Tape;
use crate::{Error, ErrorKind, Limits, Value, parse};

/// One strictly parsed JSON text. It keeps the text, so every value knows its place in it.
///
/// Holding one proves that the text is JSON, repeats no member name and has no lone surrogate.
#[derive(Debug, Clone)]
pub struct Document<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) tape: Tape,
}

impl<'a> Document<'a> {
    /// Parses borrowed or owned text under the default [`Limits`].
    ///
    /// # Errors
    /// The text is not strict JSON, or exceeds a limit.
    pub fn parse(text: impl Into<Cow<'a, str>>) -> Result<Self, Error> {
        Self::parse_with(text, Limits::default())
    }

    /// Parses borrowed or owned text under `limits`.
    ///
    /// # Errors
    /// The text is not strict JSON, or exceeds a limit. Bad syntax or a repeated name outranks an
    /// earlier lone surrogate; a limit ends the parse where it is met.
    pub fn parse_with(text: impl Into<Cow<'a, str>>, limits: Limits) -> Result<Self, Error> {
        let text = text.into();
        let tape = parse::parse(&text, limits)?;
        Ok(Self { text, tape })
    }

    /// Parses UTF-8 bytes under `limits`.
    ///
    /// # Errors
    /// As [`Document::parse_with`], or the bytes are not UTF-8.
    pub fn from_utf8(bytes: &'a [u8], limits: Limits) -> Result<Self, Error> {
        match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => Self::parse_with(text, limits),
            Err(error) => Err(Error::new(ErrorKind::InvalidUtf8).at(bytes, error.valid_up_to())),
        }
    }

    /// The outermost value.
    #[inline]
    pub fn root(&self) -> Value<'_> {
        Value::new(self, 0)
    }

    /// The text that was parsed.
    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Copies borrowed text, so that the document can outlive it.
    pub fn into_owned(self) -> Document<'static> {
        Document { text: Cow::Owned(self.text.into_owned()), tape: self.tape }
    }
}
