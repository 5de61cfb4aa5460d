//! The API key. It comes only from the environment, since other users can see a command's arguments.

use ureq::http::HeaderValue;

use crate::exit::{Exit, Failure};

/// The value of the `Authorization` header.
pub(super) fn from_environment() -> Result<HeaderValue, Failure> {
    let value = std::env::var_os("AWR_TOKEN").unwrap_or_default();
    let value = value.to_string_lossy();
    // A key that was read from a file often ends in a line break.
    let key = value.trim();
    if key.is_empty() {
        return Err(unusable("AWR_TOKEN is not set"));
    }
    // Something else that was put there by mistake, such as a signing key, must not be sent.
    let is_one_word = key.bytes().all(|byte| byte.is_ascii_graphic());
    match HeaderValue::from_str(&format!("Bearer {key}")) {
        Ok(mut header) if is_one_word && key.starts_with("oxk_") => {
            header.set_sensitive(true);
            Ok(header)
        }
        _ => Err(unusable(
            "AWR_TOKEN does not hold an API key, which is one word that starts with oxk_",
        )),
    }
}

fn unusable(why: &str) -> Failure {
    Failure::new(Exit::Usage, why).help("set it to a key from `awr-server key create`")
}
