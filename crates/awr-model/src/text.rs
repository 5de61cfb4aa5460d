//! Bytes to text, and the ways in which input is not a JSON text at all.

use std::borrow::Cow;
use std::{fmt, io};

use awr_jcs::Position;

/// The most bytes that one receipt may take.
pub const MAX_BYTES: usize = 32 << 20;

/// Why input could not be read as JSON. The contract calls these errors, not issues.
#[derive(Debug)]
#[non_exhaustive]
pub enum TextError {
    /// It is longer than [`MAX_BYTES`].
    TooLarge,
    /// It is not UTF-8, from this place on.
    InvalidUtf8(Position),
    /// It starts with a UTF-16 byte-order mark, and is not UTF-16.
    InvalidUtf16,
    /// It is not JSON, or repeats a member name.
    Json(awr_jcs::Error),
    /// Reading it failed.
    Io(io::Error),
    /// The array that holds it is broken in this way.
    Array(&'static str),
}

/// The text of a file: UTF-8, or what its byte-order mark says. The mark is dropped.
///
/// # Errors
/// The bytes are not valid in that encoding. Replacing them would let different files share a hash.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TextError> {
    let (utf16, bytes) = without_mark(bytes);
    let Some(read_unit) = utf16 else {
        let invalid = |at: usize| TextError::InvalidUtf8(Position::of(bytes, at));
        let text = simdutf8::compat::from_utf8(bytes);
        return text.map(Cow::Borrowed).map_err(|error| invalid(error.valid_up_to()));
    };
    let (pairs, []) = bytes.as_chunks() else { return Err(TextError::InvalidUtf16) };
    let text: Result<String, _> =
        char::decode_utf16(pairs.iter().copied().map(read_unit)).collect();
    text.map(Cow::Owned).map_err(|_| TextError::InvalidUtf16)
}

/// Reads one unit of UTF-16, in one byte order.
pub(crate) type ReadUnit = fn([u8; 2]) -> u16;

/// The byte order, if a mark says UTF-16, and the bytes after any mark. A library of encodings
/// would bring tables for all the others, which are a tenth of the WebAssembly.
pub(crate) fn without_mark(bytes: &[u8]) -> (Option<ReadUnit>, &[u8]) {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => (Some(u16::from_le_bytes), rest),
        [0xFE, 0xFF, rest @ ..] => (Some(u16::from_be_bytes), rest),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => (None, rest),
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => {
                write!(f, "too large: the limit is {} MiB a receipt", MAX_BYTES >> 20)
            }
            Self::InvalidUtf8(Position { line, column, .. }) => {
                write!(f, "invalid UTF-8 (line {line}, column {column}); save the file as UTF-8")
            }
            Self::InvalidUtf16 => f.write_str("invalid UTF-16; save the file as UTF-8"),
            Self::Json(error) => error.fmt(f),
            Self::Io(error) => write!(f, "cannot read: {error}"),
            Self::Array(fault) => write!(f, "not a JSON array: {fault}"),
        }
    }
}

impl std::error::Error for TextError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Json(error) => Some(error),
            Self::Io(error) => Some(error),
            _ => None,
        }
    }
}
