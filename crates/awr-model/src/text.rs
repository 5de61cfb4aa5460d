//! Bytes to text, and the ways in which input is not a JSON text at all.

use std::borrow::Cow;
use std::{fmt, io};

use awr_jcs::Position;
use encoding_rs::{Encoding, UTF_8};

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
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark..];
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(
        || match encoding == UTF_8 {
            true => TextError::InvalidUtf8(Position::of(bytes, Encoding::utf8_valid_up_to(bytes))),
            false => TextError::InvalidUtf16,
        },
    )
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
