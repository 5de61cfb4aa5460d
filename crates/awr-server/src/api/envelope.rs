//! The wrapper around receipts.
//!
//! A receipt is cut out as text and judged alone, so the wrapper counts towards none of its limits,
//! and one item's lone surrogate or deep nesting is that item's issue and not the batch's.

use std::fmt;

use awr_model::Document;
use awr_model::jcs::ErrorKind;
use awr_model::schema::{LIMITS, shown};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::http::Problem;

/// The most items in a batch. An envelope has far fewer members.
const MAX_PARTS: usize = 100;

/// A JSON object whose members are still text.
pub(super) struct Envelope<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Envelope<'a> {
    /// Splits `text`, and holds every member but `payload` to strict JSON.
    pub(super) fn parse(text: &'a str, payload: &str) -> Result<Self, Problem> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let members = parser.deserialize_map(Members).and_then(|all| parser.end().map(|()| all));
        let members = members.map_err(|error| unreadable(text, &error))?;
        for (index, (name, value)) in members.iter().enumerate() {
            if members[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(Problem::bad_json(ErrorKind::DuplicateMember(name.clone())));
            }
            if name != payload {
                Document::parse_with(value.get(), LIMITS)
                    .map_err(|error| Problem::bad_json(format!("in {}: {error}", shown(name))))?;
            }
        }
        Ok(Self(members))
    }

    /// The text of the member `name`.
    pub(super) fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(member, _)| member == name).map(|(_, value)| value.get())
    }

    /// The string `name`, unless it is absent or null.
    pub(super) fn string(&self, name: &str) -> Result<Option<String>, Problem> {
        serde_json::from_str(self.raw(name).unwrap_or("null"))
            .map_err(|_| Problem::bad_request(format!("{name} must be a string")))
    }

    /// The text of each item of the array `name`.
    pub(super) fn items(&self, name: &str) -> Result<Vec<&'a str>, Problem> {
        let mut parser = serde_json::Deserializer::from_str(self.raw(name).unwrap_or("null"));
        parser.deserialize_seq(Items).map_err(|_| {
            Problem::bad_request(format!("{name} must be an array of at most {MAX_PARTS} items"))
        })
    }
}

/// Our own parser is the better at naming a mistake in JSON.
fn unreadable(text: &str, error: &serde_json::Error) -> Problem {
    match Document::parse_with(text, LIMITS) {
        Err(ours) if matches!(ours.kind(), ErrorKind::Syntax(_)) => Problem::bad_json(ours),
        _ if error.classify() == Category::Data => Problem::bad_request(error),
        _ => Problem::bad_json(error),
    }
}

/// Collects what `next` gives, up to [`MAX_PARTS`].
fn bounded<T, E: de::Error>(mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<Vec<T>, E> {
    let parts = std::iter::from_fn(|| next().transpose()).take(MAX_PARTS + 1);
    let parts: Vec<T> = parts.collect::<Result<_, _>>()?;
    if parts.len() > MAX_PARTS { Err(E::custom("too many members")) } else { Ok(parts) }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        bounded(|| map.next_entry())
    }
}

struct Items;

impl<'de> Visitor<'de> for Items {
    type Value = Vec<&'de str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        bounded(|| Ok(items.next_element()?.map(RawValue::get)))
    }
}
