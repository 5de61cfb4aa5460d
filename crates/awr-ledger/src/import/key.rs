//! The key that makes a retry harmless.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Set by the API.
const MAX_LENGTH: usize = 160;

/// A client's name for one import or command, within its workspace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct IdempotencyKey(pub(crate) String);

impl TryFrom<String> for IdempotencyKey {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._:/-@".contains(&byte);
        if (1..=MAX_LENGTH).contains(&text.len()) && text.bytes().all(allowed) {
            return Ok(Self(text));
        }
        Err(Error::Invalid(format!(
            "an idempotency key is 1 to {MAX_LENGTH} of A-Z a-z 0-9 . _ : / - @"
        )))
    }
}

impl FromStr for IdempotencyKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.to_owned().try_into()
    }
}
