//! The words of each schema issue.

use awr_jcs::{Kind, MAX_SAFE_INTEGER, Object, Printable, Value};

use crate::engine::{Keyword, Schema};
use crate::pattern::NOT_BLANK;
use crate::rule::Rule;
use crate::{Version, shown};

/// What is wrong, and how to fix it.
pub(crate) type Advice = (String, String);

/// Longer text is no misspelling of any name or value that we know.
const LONGEST_TYPO: usize = 40;
const AS_A_STRING: &str = "Write a number this large as a string, under `extensions`.";

pub(crate) fn unknown_version(stated: Value<'_>) -> Advice {
    let known = quoted(Version::ALL.map(Version::as_str));
    (format!("The version is {}, which is unknown.", found(stated)), format!("Use one of {known}."))
}

pub(crate) fn credential() -> Advice {
    let fix = "This is another format: a W3C Verifiable Credential, such as the unrelated \"AWR/2\". \
               Check it with a verifier for that format.";
    ("The required member \"schema_version\" is missing.".into(), fix.into())
}

pub(crate) fn missing(name: &str, parent: Rule) -> Advice {
    let allowed = parent.member(name).filter(|rule| rule.get("enum").is_some());
    let allowed = allowed.map(|rule| format!(" (one of {})", quoted(rule.words("enum"))));
    let member = parent.member_skeleton(name).unwrap_or_default();
    let fix = format!("Add {member}{}", allowed.unwrap_or_default());
    (format!("The required member \"{name}\" is missing."), fix)
}

pub(crate) fn unknown(
    name: &str,
    object: Object<'_>,
    rule: Rule,
    version: Option<Version>,
    parent: &str,
) -> Advice {
    let knows = |later: &Version| Schema::of(*later).rule().at(parent)?.member(name);
    let mut later = Version::ALL.into_iter().filter(|later| version.is_some_and(|v| *later > v));
    let fix = if let Some(later) = later.find(|later| knows(later).is_some()) {
        format!("It came in a later version: set \"schema_version\" to \"{}\".", later.as_str())
    } else if let Some(near) = nearest(name, rule.names().filter(|n| object.get(n).is_none())) {
        format!("Did you mean \"{near}\"?")
    } else {
        let home = if rule.member("metadata").is_some() { "metadata" } else { "extensions" };
        format!("Remove it, or move it under \"{home}\". Allowed here: {}.", quoted(rule.names()))
    };
    (format!("The member {} is not allowed here.", shown(name)), fix)
}

/// For a keyword that the value itself breaks.
pub(crate) fn value(keyword: Keyword, value: Value<'_>, rule: Rule) -> Advice {
    let it = found(value);
    let limit = |keyword| rule.get(keyword).map_or("", Value::source);
    let text = value.as_str().unwrap_or_default();
    let unsafe_size = value.as_f64().is_some_and(|number| number.abs() > MAX_SAFE_INTEGER as f64);
    let bound = |side, keyword, fix| {
        let fix =
            if unsafe_size { AS_A_STRING.into() } else { format!("{fix} {}.", limit(keyword)) };
        (format!("{it} is {side}, {}.", limit(keyword)), fix)
    };
    match keyword {
        Keyword::Type | Keyword::Required | Keyword::AdditionalProperties => {
            wrong_type(value, rule)
        }
        Keyword::Const => {
            (format!("{it} is not allowed here."), format!("Use {}.", limit("const")))
        }
        Keyword::Enum => {
            let near =
                nearest(text, rule.words("enum")).map(|near| format!("Did you mean \"{near}\"? "));
            let fix =
                format!("{}Use one of {}.", near.unwrap_or_default(), quoted(rule.words("enum")));
            (format!("{it} is not an allowed value."), fix)
        }
        Keyword::Maximum => bound("above the maximum", "maximum", "Use at most"),
        Keyword::Minimum => bound("below the minimum", "minimum", "Use at least"),
        Keyword::MaxLength => (
            format!("The text has {} characters.", text.chars().count()),
            format!("Shorten it to at most {}.", limit("maxLength")),
        ),
        Keyword::MinLength | Keyword::Pattern => wrong_text(text, rule),
        Keyword::Format if rule.text("format") == Some("date-time") => (
            format!("{it} is not a date and time."),
            "Write a real date, a time and a zone, like \"2027-01-31T09:30:00Z\".".into(),
        ),
        Keyword::Format => (
            format!("{it} is not a URI reference."),
            "Percent-encode spaces, backslashes, brackets and all that is not ASCII.".into(),
        ),
        Keyword::MaxItems => (
            format!("The list has {} items.", value.as_array().map_or(0, |items| items.len())),
            format!("Keep at most {}.", limit("maxItems")),
        ),
        Keyword::MinItems => {
            ("The list is empty.".into(), format!("Give it an item, like {}", rule.skeleton()))
        }
    }
}

fn wrong_type(value: Value<'_>, rule: Rule) -> Advice {
    if value.as_f64().is_some_and(f64::is_infinite) {
        return (format!("{} is too large for a double.", found(value)), AS_A_STRING.into());
    }
    let expected = match rule.text("type") {
        Some("object") => "an object",
        Some("array") => "an array",
        Some("string") => "a string",
        Some("number") => "a number",
        Some("integer") => "a whole number",
        Some("boolean") => "true or false",
        _ => "a number or a string",
    };
    let quoted_literal = value.as_str().is_some_and(|text| match rule.text("type") {
        Some("number" | "integer") => text.parse::<serde_json::Number>().is_ok(),
        Some("boolean") => text.parse::<bool>().is_ok(),
        _ => false,
    });
    let mut fix = match rule.get("enum") {
        None if quoted_literal => "Remove the quotes.".into(),
        Some(_) => format!("Use one of {}.", quoted(rule.words("enum"))),
        None if rule.member("schema_version").is_some() => "A receipt is one JSON object.".into(),
        None => format!("Write it like {}", rule.skeleton()),
    };
    if value.kind() == Kind::Null && value.name_span().is_some() {
        fix.insert_str(0, "Leave out an optional member rather than set it to null. ");
    }
    (format!("Expected {expected}, found {}.", found(value)), fix)
}

fn wrong_text(text: &str, rule: Rule) -> Advice {
    // The description of a string with a pattern completes this sentence.
    let form = rule.text("description").filter(|_| rule.text("pattern") != Some(NOT_BLANK));
    match form {
        Some(form) => {
            (format!("{} has the wrong form.", shown(text)), format!("It must be {form}."))
        }
        None => (
            format!("The text is {}.", if text.is_empty() { "empty" } else { "blank" }),
            "Write at least one visible character, or leave out an optional member.".into(),
        ),
    }
}

fn found(value: Value<'_>) -> String {
    match (value.as_str(), value.kind()) {
        (Some(text), _) => shown(text),
        (_, Kind::Array) => "an array".into(),
        (_, Kind::Object) => "an object".into(),
        _ => Printable::new(value.source()).clip(40).to_string(),
    }
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    format!("\"{}\"", words.into_iter().collect::<Vec<_>>().join("\", \""))
}

/// The known word that `typed` most likely stands for, whatever its case and separators.
fn nearest(typed: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    if typed.len() > LONGEST_TYPO {
        return None;
    }
    let letters = |word: &str| word.to_lowercase().replace(['_', '-', ' '], "");
    let typed = letters(typed);
    let distance = |word: &'static str| (strsim::osa_distance(&typed, &letters(word)), word);
    let (distance, word) = known.map(distance).min_by_key(|(distance, _)| *distance)?;
    (distance <= typed.len().max(word.len()).div_ceil(3) && distance < typed.len()).then_some(word)
}
