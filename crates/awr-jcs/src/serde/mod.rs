//! RFC 8785 from any `Serialize` value.
//!
//! The value is written as plain JSON and then goes the way of any text, so that order, repeats,
//! depth and numbers are each judged in one place.

mod plain;
mod value;

use std::io::Write;

use serde_core::Serialize;

use crate::{Document, Error, ErrorKind, Limits, canonical, canonicalize};

/// The RFC 8785 form of `value`.
///
/// # Errors
/// The value has a repeated map key, a key that cannot be a string, a non-finite number or more
/// than 128 levels, or its `Serialize` fails.
pub fn to_vec<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    let mut plain = plain::Plain::default();
    let Err(failure) = value.serialize(&mut plain) else {
        return canonicalize(&plain.text).map_err(Error::without_position);
    };
    // The text stops where the failure was, so parsing it finds the pointer.
    Err(match Document::from_utf8(&plain.text, Limits::default()) {
        Err(cut) if matches!(cut.kind(), ErrorKind::Syntax(_)) => failure.under(cut.pointer()),
        Err(earlier) => earlier.without_position(),
        Ok(_) => failure,
    })
}

/// The RFC 8785 form of `value`, as a string.
///
/// # Errors
/// As [`to_vec`].
pub fn to_string<T: Serialize + ?Sized>(value: &T) -> Result<String, Error> {
    String::from_utf8(to_vec(value)?).map_err(|_| Error::new(ErrorKind::InvalidUtf8))
}

/// Writes the RFC 8785 form of `value`. Nothing is written for a value that has none.
///
/// # Errors
/// As [`to_vec`], or the writer fails.
pub fn to_writer<T: Serialize + ?Sized>(writer: impl Write, value: &T) -> Result<(), Error> {
    canonical::write_all(writer, &to_vec(value)?)
}

impl serde_core::ser::Error for Error {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Error::new(ErrorKind::Serialize(message.to_string()))
    }
}
