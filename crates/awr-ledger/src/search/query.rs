//! The search language: words, quoted phrases, and `name:value` filters.

use std::collections::BTreeMap;
use std::str::FromStr;

use awr_model::jcs::Printable;
use awr_model::receipt::{AcceptanceStatus, OutcomeStatus, VerificationStatus};
use awr_model::{ClaimLevel, Standing};
use serde::Serialize;

use super::scale::cost_bits;
use crate::time::DAY_MILLIS;
use crate::{Error, Time};

/// The name of every filter. `status` also stands for `outcome`, and `verdict` for `trust`.
const FILTERS: [&str; 16] = [
    "outcome",
    "verification",
    "accepted",
    "claim",
    "actor",
    "person",
    "model",
    "kind",
    "trust",
    "signer",
    "path",
    "cost",
    "currency",
    "since",
    "until",
    "revisions",
];
const KINDS: [&str; 6] = ["step", "continuation", "claim", "approval", "rejection", "check"];
/// Room for the longest producer id, and a bound on the terms of one search.
const MAX_CHARACTERS: usize = 1024;

/// A parsed search. A receipt must have every word and phrase, and pass every filter.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Query {
    text: String,
    pub(super) filters: BTreeMap<&'static str, String>,
    /// Each part of the text, without its quotes.
    #[serde(skip)]
    pub(super) phrases: Vec<String>,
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
        let mut query = Self::default();
        for part in parts.filter(|part| !part.is_empty()) {
            match as_filter(part)? {
                Some((name, value)) => query.add_filter(name, value.trim_matches('"'))?,
                None => query.phrases.push(part.trim_matches('"').to_owned()),
            }
        }
        query.text = query.phrases.join(" ");
        Ok(query)
    }
}

/// The filter that `part` is, unless it is text.
fn as_filter(part: &str) -> Result<Option<(&'static str, &str)>, Error> {
    let Some((name, value)) = part.split_once(':') else { return Ok(None) };
    if let Some(known) = filter_named(name) {
        return Ok(Some((known, value)));
    }
    // `fix: typo`, `https://example.com`, `std::fs` and `12:30` are text.
    let is_name = !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_');
    if !is_name || value.is_empty() || value.starts_with("//") || value.starts_with(':') {
        return Ok(None);
    }
    Err(unknown_filter(name))
}

fn filter_named(name: &str) -> Option<&'static str> {
    match &*name.to_ascii_lowercase() {
        "status" => Some("outcome"),
        "verdict" => Some("trust"),
        name => FILTERS.into_iter().find(|known| *known == name),
    }
}

fn unknown_filter(name: &str) -> Error {
    Error::Invalid(format!(
        "there is no filter {}; the filters are {}. To search for text with a colon, put it in double quotes",
        Printable::new(name).clip(40),
        FILTERS.join(", ")
    ))
}

/// The values that a filter takes, if they are few.
fn choices(name: &str) -> Option<Vec<&'static str>> {
    let (words, more): (Vec<&str>, &[&str]) = match name {
        "outcome" => (OutcomeStatus::ALL.iter().map(|it| it.as_str()).collect(), &[]),
        "verification" => (VerificationStatus::ALL.iter().map(|it| it.as_str()).collect(), &[]),
        "accepted" => (
            AcceptanceStatus::ALL.iter().map(|it| it.as_str()).collect(),
            &["true", "false", "yes", "no"],
        ),
        "claim" => (ClaimLevel::ALL.iter().map(|it| it.as_str()).collect(), &[]),
        "trust" => (Standing::ALL.iter().map(|it| it.as_str()).collect(), &["failed", "sound"]),
        "kind" => (Vec::new(), &KINDS),
        "revisions" => (Vec::new(), &["current", "all"]),
        _ => return None,
    };
    Some([&words, more].concat())
}

impl Query {
    /// Sets the filter `name`, in place of any earlier value. `value` is taken as it is, with any
    /// spaces and quotes.
    ///
    /// # Errors
    /// There is no such filter, or it does not take this value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let name = filter_named(name).ok_or_else(|| unknown_filter(name))?;
        self.filters.remove(name);
        self.add_filter(name, value)
    }

    fn add_filter(&mut self, name: &'static str, value: &str) -> Result<(), Error> {
        let problem = if value.is_empty() {
            "needs a value".to_owned()
        } else if let Some(choices) = choices(name)
            && !choices.iter().any(|choice| choice.eq_ignore_ascii_case(value))
        {
            format!("takes one of {}", choices.join(", "))
        } else if matches!(name, "since" | "until") && instant(value, 0).is_none() {
            "needs a date such as 2026-08-19, or a time such as 2026-08-19T12:00:00Z".to_owned()
        } else if name == "cost" && cost_range(value).is_none() {
            "needs an amount, such as >100, <=0.5, 1..5 or 2".to_owned()
        } else if self.filters.insert(name, value.to_owned()).is_some_and(|other| other != value) {
            "is given twice; keep one".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("the filter {name}: {problem}")))
    }

    /// The earliest and the latest completion that pass, if either is limited.
    pub(super) fn completed(&self) -> Option<(i64, i64)> {
        let since = self.filters.get("since").and_then(|it| instant(it, 0));
        let until = self.filters.get("until").and_then(|it| instant(it, DAY_MILLIS - 1));
        since.or(until).map(|_| (since.unwrap_or(i64::MIN), until.unwrap_or(i64::MAX)))
    }

    /// The least and the most [`cost_bits`] that pass.
    pub(super) fn cost(&self) -> Option<(i64, i64)> {
        cost_range(self.filters.get("cost")?)
    }

    /// The verdicts that pass, unless all do.
    pub(super) fn verdicts(&self) -> Option<Vec<Standing>> {
        let name = self.filters.get("trust")?.to_ascii_lowercase();
        if let Some(standing) = Standing::named(&name) {
            return Some(vec![standing]);
        }
        let wants_failures = name == "failed";
        Some(Standing::ALL.into_iter().filter(|it| it.is_failure() == wants_failures).collect())
    }

    /// Whether it has the filter `name`.
    pub fn has(&self, name: &str) -> bool {
        self.filters.contains_key(name)
    }

    /// Whether superseded revisions match too.
    pub(crate) fn has_all_revisions(&self) -> bool {
        self.filters.get("revisions").is_some_and(|it| it.eq_ignore_ascii_case("all"))
    }
}

/// A time, or `into_day` milliseconds into a UTC date.
fn instant(text: &str, into_day: i64) -> Option<i64> {
    match Time::parse(text) {
        Some(time) => Some(time.0),
        None => Some(Time::parse(&format!("{text}T00:00:00Z"))?.0 + into_day),
    }
}

fn cost_range(text: &str) -> Option<(i64, i64)> {
    if let Some((least, most)) = text.split_once("..") {
        return Some((amount(least)?, amount(most)?));
    }
    let number = text.trim_start_matches(['<', '>', '=']);
    let bits = amount(number)?;
    match &text[..text.len() - number.len()] {
        "" | "=" => Some((bits, bits)),
        ">" => Some((bits + 1, i64::MAX)),
        ">=" => Some((bits, i64::MAX)),
        "<" => Some((0, bits - 1)),
        "<=" => Some((0, bits)),
        _ => None,
    }
}

fn amount(text: &str) -> Option<i64> {
    let amount: f64 = text.parse().ok()?;
    (amount.is_finite() && amount >= 0.0).then(|| cost_bits(amount))
}
