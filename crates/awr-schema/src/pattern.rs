//! The schemas' patterns as functions, which need no compiling and decide sooner than a regex.
//!
//! The validator gets each as a format. A pattern that is not listed here stays a regex.

use crate::is_blank;

/// The pattern that nearly every string has.
pub(crate) const NOT_BLANK: &str = r"\S";

type Matcher = fn(&str) -> bool;

/// Each pattern as the schemas spell it. That is also the name of its format.
pub(crate) const PATTERNS: [(&str, Matcher); 9] = [
    (NOT_BLANK, is_not_blank),
    ("^(/([^~/]|~[01])*)*$", is_pointer),
    ("^[A-Z][A-Z0-9_-]+$", is_currency),
    ("^[0-9A-Fa-f]{64}$", |text| text.len() == 64 && is_all(text.as_bytes(), is_hex)),
    ("^[0-9a-f]{64}$", |text| text.len() == 64 && is_all(text.as_bytes(), is_lower_hex)),
    ("^[0-9a-f]{7,64}$", |text| {
        (7..=64).contains(&text.len()) && is_all(text.as_bytes(), is_lower_hex)
    }),
    ("^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$", |text| {
        let digits = text.strip_suffix('=');
        digits.is_some_and(|digits| is_encoded(digits, 42, is_base64, LAST_OF_32_BYTES))
    }),
    ("^[A-Za-z0-9_-]{42}[AEIMQUYcgkosw048]$", |text| {
        is_encoded(text, 42, is_base64url, LAST_OF_32_BYTES)
    }),
    ("^[A-Za-z0-9_-]{85}[AQgw]$", |text| is_encoded(text, 85, is_base64url, LAST_OF_64_BYTES)),
];

/// The base64 digits that can end so many bytes: those whose spare bits are zero.
const LAST_OF_32_BYTES: &[u8] = b"AEIMQUYcgkosw048";
const LAST_OF_64_BYTES: &[u8] = b"AQgw";

/// Whether a function stands in for `pattern`.
pub(crate) fn is_listed(pattern: &str) -> bool {
    PATTERNS.iter().any(|(listed, _)| *listed == pattern)
}

fn is_not_blank(text: &str) -> bool {
    text.as_bytes().first().is_some_and(u8::is_ascii_graphic) || !text.chars().all(is_blank)
}

fn is_pointer(text: &str) -> bool {
    (text.is_empty() || text.starts_with('/'))
        && text.split('~').skip(1).all(|escaped| escaped.starts_with(['0', '1']))
}

fn is_currency(text: &str) -> bool {
    let [b'A'..=b'Z', rest @ ..] = text.as_bytes() else { return false };
    !rest.is_empty() && is_all(rest, |byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-'))
}

/// `count` digits, and then one of `endings`.
fn is_encoded(text: &str, count: usize, is_digit: impl Fn(u8) -> bool, endings: &[u8]) -> bool {
    let [digits @ .., last] = text.as_bytes() else { return false };
    digits.len() == count && is_all(digits, is_digit) && endings.contains(last)
}

/// It never stops early, so that the compiler can test many bytes at once.
fn is_all(bytes: &[u8], fits: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, byte| all & fits(*byte))
}

fn is_hex(byte: u8) -> bool {
    byte.is_ascii_hexdigit()
}

fn is_lower_hex(byte: u8) -> bool {
    byte.is_ascii_hexdigit() & !byte.is_ascii_uppercase()
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/')
}

fn is_base64url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'_')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{REVIEW_SCHEMA, Version};

    /// Texts that fit a pattern, and all that differ from one in its length or in one character
    /// near an end.
    fn near_misses() -> Vec<String> {
        let mut fitting = ["", " ", "/a~0/~1", "USD", "US", "abc1234"].map(String::from).to_vec();
        fitting.extend(["a".repeat(64), "A".repeat(43), "A".repeat(43) + "=", "A".repeat(86)]);
        let mut texts = fitting.clone();
        for text in &fitting {
            for at in (0..=text.len()).filter(|at| *at < 4 || at + 4 > text.len()) {
                let (before, from) = text.split_at(at);
                let after = from.get(1..).unwrap_or_default();
                texts.push(format!("{before}{after}"));
                for other in ('\0'..='\u{A0}').chain(['é', '\u{2028}', '\u{FEFF}', '😀']) {
                    texts.push(format!("{before}{other}{after}"));
                    texts.push(format!("{before}{other}{from}"));
                }
            }
        }
        texts
    }

    #[test]
    fn each_function_agrees_with_its_regex() {
        let texts = near_misses();
        for (pattern, matches) in PATTERNS {
            let regex = jsonschema::draft7::new(&json!({ "pattern": pattern })).expect("a regex");
            for text in &texts {
                assert_eq!(matches(text), regex.is_valid(&json!(text)), "{pattern} on {text:?}");
            }
            assert!(texts.iter().any(|text| matches(text)), "nothing fits {pattern}");
        }
    }

    #[test]
    fn the_list_is_that_of_the_schemas() {
        let schemas = Version::ALL.map(Version::schema).concat() + REVIEW_SCHEMA;
        let mut listed = 0;
        for (pattern, _) in PATTERNS {
            let uses = schemas.matches(&format!("\"pattern\": {}", json!(pattern))).count();
            assert!(uses > 0, "no schema has {pattern}");
            listed += uses;
        }
        assert_eq!(listed, schemas.matches("\"pattern\": ").count());
    }
}
