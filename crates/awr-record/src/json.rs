//! Reading the JSON that agents write.

use awr_model::jcs::{self, ErrorKind};
use awr_model::{Document, Timestamp, Value};

use crate::Millis;

/// Parses `text`, and reads half a surrogate pair as U+FFFD. JavaScript writes one where it cuts
/// a tool's output in the middle of a character, and the rest of the document is still good.
pub(crate) fn parse(text: &str) -> Result<Document<'_>, jcs::Error> {
    match Document::parse(text) {
        Err(error) if matches!(error.kind(), ErrorKind::LoneSurrogate) => {
            Document::parse(without_lone_surrogates(text))
        }
        parsed => parsed,
    }
}

fn without_lone_surrogates(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        mended.push_str(&rest[..start]);
        rest = &rest[start..];
        let second = rest.get(6..).and_then(code_unit);
        let length = match (code_unit(rest), second) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.push('\u{FFFD}');
                rest = &rest[6..];
                continue;
            }
            _ if rest.starts_with("\\\\") => 2,
            _ => 1,
        };
        mended.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}

/// The value of the `\uXXXX` with which `text` starts.
fn code_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}

/// The string at a JSON pointer.
pub(crate) fn text<'a>(value: Value<'a>, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str()
}

/// Whether the value at a JSON pointer is `true`.
pub(crate) fn is_true(value: Value<'_>, pointer: &str) -> bool {
    value.pointer(pointer).and_then(Value::as_bool) == Some(true)
}

/// Whether there is a value other than `null` at a JSON pointer.
pub(crate) fn has(value: Value<'_>, pointer: &str) -> bool {
    value.pointer(pointer).is_some_and(|found| found.kind() != jcs::Kind::Null)
}

/// The count at a JSON pointer, or zero.
pub(crate) fn count(value: Value<'_>, pointer: &str) -> u64 {
    let number = value.pointer(pointer).and_then(Value::as_i64);
    number.and_then(|number| u64::try_from(number).ok()).unwrap_or(0)
}

/// The exit code at a JSON pointer.
pub(crate) fn exit_code(value: Value<'_>, pointer: &str) -> Option<i32> {
    i32::try_from(value.pointer(pointer)?.as_i64()?).ok()
}

/// The RFC 3339 time in the member `name`.
pub(crate) fn instant(value: Value<'_>, name: &str) -> Option<Millis> {
    Some(Timestamp::parse(value.str(name)?)?.unix_millis())
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_a_character_does_not_spoil_a_document() {
        let document = super::parse(r#"["cut \ud83d", "\ud83d\ude00", "\\ud83d", "\n\udc00"]"#);
        let document = document.unwrap();
        let texts: Vec<_> =
            document.root().as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        assert_eq!(texts, ["cut \u{FFFD}", "😀", "\\ud83d", "\n\u{FFFD}"]);
    }
}
