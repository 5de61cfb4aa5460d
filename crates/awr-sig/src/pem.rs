//! The text around a key in PEM (RFC 7468).

use zeroize::Zeroizing;

use crate::base64;
use crate::error::{DAMAGED, KeyError};

/// What stands between one `BEGIN` line and its `END` line.
pub(crate) struct Block<'a> {
    /// Such as `PRIVATE KEY`.
    pub(crate) label: &'a str,
    /// `None` if there is no `END` line.
    body: Option<&'a str>,
}

impl<'a> Block<'a> {
    /// The one block whose label ends in `kind`, if there is any. PEM parsers refuse lines that
    /// were indented, joined or escaped, as pasting and secret stores leave them. This does not.
    pub(crate) fn only(text: &'a str, kind: &str) -> Result<Option<Self>, KeyError> {
        let mut found = None;
        for after_begin in text.split("-----BEGIN ").skip(1) {
            let Some((label, rest)) = after_begin.split_once("-----") else { continue };
            if !label.ends_with(kind) {
                continue;
            }
            if found.is_some() {
                return Err(KeyError::Malformed("the PEM holds more than one key"));
            }
            found = Some(Self { label, body: rest.split_once("-----END ").map(|(body, _)| body) });
        }
        Ok(found)
    }

    pub(crate) fn bytes(&self) -> Result<Zeroizing<Vec<u8>>, KeyError> {
        self.body.and_then(base64::pasted).ok_or(DAMAGED)
    }
}
