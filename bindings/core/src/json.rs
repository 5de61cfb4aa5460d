//! JSON on its way in and out.

use awr_model::Document;
use awr_model::jcs::Limits;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// A caller's own value is only as large as the caller made it, so only the stack needs a bound.
const LIMITS: Limits = Limits { max_depth: Limits::DEEPEST, max_values: usize::MAX };

/// The RFC 8785 form of any JSON text.
///
/// # Errors
/// It is not strict JSON.
pub fn canonical_json(json: &[u8]) -> Result<Vec<u8>> {
    Ok(parse(json)?.root().canonical()?)
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Document<'_>> {
    let text = awr_model::decode(bytes).map_err(Error::new)?;
    Ok(Document::parse_with(text, LIMITS)?)
}

/// A call's options, which the package wrote as one object.
pub(crate) fn options<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::about("the options", error))
}

pub(crate) fn write(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("an answer has only strings as member names")
}

/// For a value whose numbers are known to be finite.
pub(crate) fn indented(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a receipt has only strings as member names")
}
