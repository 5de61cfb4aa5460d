//! The search language: free text, and `name:value` filters.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;

use super::Terms;
use crate::time::DAY_MILLIS;
use crate::{Error, Time, Workspace};

const FILTERS: [&str; 7] =
    ["outcome", "verification", "accepted", "actor", "claim", "since", "until"];
/// Room for the longest producer id, and a bound on the terms of one search.
const MAX_CHARACTERS: usize = 1024;

/// A parsed search. A receipt must have every word and pass every filter.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Query {
    text: String,
    filters: BTreeMap<&'static str, String>,
}

impl FromStr for Query {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.chars().count() > MAX_CHARACTERS {
            return Err(Error::Invalid(format!("a search is at most {MAX_CHARACTERS} characters")));
        }
        let mut quoted = false;
        let parts = text.split(|character: char| {
            quoted ^= character == '"';
            character.is_whitespace() && !quoted
        });
        let (mut query, mut words) = (Self::default(), Vec::new());
        for part in parts.filter(|part| !part.is_empty()) {
            let filter = part.split_once(':').and_then(|(name, value)| {
                Some((FILTERS.into_iter().find(|known| known.eq_ignore_ascii_case(name))?, value))
            });
            match filter {
                Some((name, value)) => query.filter(name, value.trim_matches('"'))?,
                None => words.push(part.trim_matches('"')),
            }
        }
        Ok(Self { text: words.join(" "), ..query })
    }
}

impl Query {
    fn filter(&mut self, name: &'static str, value: &str) -> Result<(), Error> {
        let problem = if value.is_empty() {
            "needs a value"
        } else if matches!(name, "since" | "until") && instant(value, 0).is_none() {
            "needs a date such as 2026-08-19, or a time such as 2026-08-19T12:00:00Z"
        } else if self.filters.insert(name, value.to_owned()).is_some_and(|other| other != value) {
            "is given twice; keep one"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("the filter {name}: {problem}")))
    }

    /// The earliest completion that passes.
    pub(super) fn since(&self) -> Option<i64> {
        instant(self.filters.get("since")?, 0)
    }

    /// The latest completion that passes.
    pub(super) fn until(&self) -> Option<i64> {
        instant(self.filters.get("until")?, DAY_MILLIS - 1)
    }

    /// The terms that a receipt must have; empty if there are none.
    pub(super) fn terms(&self, workspace: &Workspace) -> String {
        let mut terms = Terms::new(workspace);
        terms.words(&self.text);
        // Text without a word finds nothing, rather than everything.
        if !self.text.is_empty() && !self.text.contains(char::is_alphanumeric) {
            terms.filter("", "");
        }
        for (&name, value) in &self.filters {
            match (name, value.to_lowercase().as_str()) {
                ("since" | "until", _) => {}
                ("accepted", "yes") => terms.filter(name, "true"),
                ("accepted", "no") => terms.filter(name, "false"),
                _ => terms.filter(name, value),
            }
        }
        terms.joined()
    }
}

/// A time, or `into_day` milliseconds into a UTC date.
fn instant(text: &str, into_day: i64) -> Option<i64> {
    let date = || Some(Time::parse(&format!("{text}T00:00:00Z"))?.0 + into_day);
    Time::parse(text).map(|time| time.0).or_else(date)
}
