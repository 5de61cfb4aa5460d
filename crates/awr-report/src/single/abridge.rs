//! A short copy of a very large receipt. Escaped for a page, its text could take six times its size.

use awr_model::Value;
use serde_json::{Map, Value as Json};

use crate::text::clipped;

/// A receipt with more text than this is abridged to about this much.
const TEXT_BYTES: usize = 1 << 20;
/// No text is cut shorter, so that times, digests and the contract's words stay whole.
const MIN_CHARACTERS: usize = 64;

/// The receipt as JSON with its longest texts cut, unless it is small enough as it is.
pub(super) fn long_texts(receipt: Value<'_>) -> Option<String> {
    if receipt.span().len() <= TEXT_BYTES {
        return None;
    }
    let mut lengths = Vec::new();
    collect_lengths(receipt, &mut lengths);
    let longest = longest_that_fits(lengths)?.max(MIN_CHARACTERS);
    Some(copy(receipt, longest).to_string())
}

fn collect_lengths(value: Value<'_>, lengths: &mut Vec<usize>) {
    if let Some(text) = value.as_str() {
        lengths.push(text.len());
    } else if let Some(array) = value.as_array() {
        for item in array.iter() {
            collect_lengths(item, lengths);
        }
    } else if let Some(object) = value.as_object() {
        for (name, member) in object.iter() {
            lengths.push(name.len());
            collect_lengths(member, lengths);
        }
    }
}

/// The length to which texts must be cut to fit together. `None` if they fit whole.
fn longest_that_fits(mut lengths: Vec<usize>) -> Option<usize> {
    lengths.sort_unstable();
    let mut left = TEXT_BYTES;
    for (index, &length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if length > share {
            return Some(share);
        }
        left -= length;
    }
    None
}

fn copy(value: Value<'_>, longest: usize) -> Json {
    if let Some(text) = value.as_str() {
        Json::String(clipped(text, longest))
    } else if let Some(array) = value.as_array() {
        Json::Array(array.iter().map(|item| copy(item, longest)).collect())
    } else if let Some(object) = value.as_object() {
        let mut members = Map::new();
        for (name, member) in object.iter() {
            members.insert(clipped(name, longest), copy(member, longest));
        }
        Json::Object(members)
    } else if let Some(number) = value.as_f64() {
        number.into()
    } else {
        value.as_bool().into()
    }
}
