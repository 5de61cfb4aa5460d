//! The wrapper around receipts.
//!
//! A receipt is cut out as text and judged alone, so the wrapper counts towards none of its limits,
//! and one item's lone surrogate or deep nesting is that item's issue and not the batch's.

use awr_model::Document;
use awr_model::jcs::ErrorKind;
use awr_model::schema::{LIMITS, shown};
use serde::de::IgnoredAny;

use crate::http::Problem;

/// The most items in a batch. An envelope has far fewer members.
const MAX_PARTS: usize = 100;
const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// A JSON object whose members are still text.
pub(super) struct Envelope<'a>(Vec<(String, &'a str)>);

impl<'a> Envelope<'a> {
    /// Splits `text`, and holds every member but `payload` to strict JSON.
    pub(super) fn parse(text: &'a str, payload: &str) -> Result<Self, Problem> {
        let members = Cutter(text).container(['{', '}'], |cutter| {
            let name: String = serde_json::from_str(cutter.value()?).ok()?;
            cutter.take(':')?;
            Some((name, cutter.value()?))
        });
        let shape = || format!("expected a JSON object of at most {MAX_PARTS} members");
        let members = members.ok_or_else(|| refusal(text, shape()))?;
        for (index, (name, value)) in members.iter().enumerate() {
            if members[..index].iter().any(|(earlier, _)| earlier == name) {
                return Err(Problem::bad_json(ErrorKind::DuplicateMember(name.clone())));
            }
            if name != payload {
                Document::parse_with(*value, LIMITS)
                    .map_err(|error| Problem::bad_json(format!("in {}: {error}", shown(name))))?;
            }
        }
        Ok(Self(members))
    }

    /// The text of the member `name`.
    pub(super) fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(member, _)| member == name).map(|(_, value)| *value)
    }

    /// The string `name`, unless it is absent or null.
    pub(super) fn string(&self, name: &str) -> Result<Option<String>, Problem> {
        serde_json::from_str(self.raw(name).unwrap_or("null"))
            .map_err(|_| Problem::bad_request(format!("{name} must be a string")))
    }

    /// The text of each item of the array `name`.
    pub(super) fn items(&self, name: &str) -> Result<Vec<&'a str>, Problem> {
        let items = self.raw(name).and_then(|it| Cutter(it).container(['[', ']'], Cutter::value));
        items.ok_or_else(|| {
            Problem::bad_request(format!("{name} must be an array of at most {MAX_PARTS} items"))
        })
    }
}

/// Why `text` could not be split: it is not JSON, or has not the `shape`.
fn refusal(text: &str, shape: String) -> Problem {
    // Our own parser is the better at naming a mistake, but stops at its limits.
    match (Document::parse_with(text, LIMITS), serde_json::from_str::<IgnoredAny>(text)) {
        (Err(ours), _) if matches!(ours.kind(), ErrorKind::Syntax(_)) => Problem::bad_json(ours),
        (_, Err(error)) => Problem::bad_json(format!("not JSON: {error}")),
        _ => Problem::bad_request(shape),
    }
}

/// The text that is still to be cut. serde_json's `RawValue` will not do: it refuses a receipt
/// that has its private member name.
struct Cutter<'a>(&'a str);

impl<'a> Cutter<'a> {
    fn take(&mut self, mark: char) -> Option<()> {
        self.0 = self.0.trim_start_matches(BLANKS).strip_prefix(mark)?;
        Some(())
    }

    /// Skipping a value checks its syntax, at any depth, and nothing else.
    fn value(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches(BLANKS);
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let value;
        (value, self.0) = text.split_at_checked(values.byte_offset())?;
        Some(value)
    }

    /// The parts of the one object or array that is the whole text.
    fn container<T>(
        mut self,
        [opening, closing]: [char; 2],
        part: impl Fn(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut parts = Vec::new();
        self.take(opening)?;
        while self.take(closing).is_none() {
            if !parts.is_empty() {
                self.take(',').filter(|()| parts.len() < MAX_PARTS)?;
            }
            parts.push(part(&mut self)?);
        }
        self.0.trim_start_matches(BLANKS).is_empty().then_some(parts)
    }
}
