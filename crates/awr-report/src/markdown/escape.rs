//! Text that stays text in GitHub's Markdown.

use crate::text::{Link, Text};

/// Anyone's `text` for GitHub's Markdown, where it shows as it was typed: on one line, with no
/// markup, mention, reference, link or emoji, and with control characters as escapes. It is safe in
/// a table's cell and at the start of a line, but not inside a code span or an HTML tag.
///
/// ```
/// assert_eq!(awr_report::markdown_text("*ask* @team :+1:"), r"\*ask\* `@team` `:+1:`");
/// ```
pub fn markdown_text(text: &str) -> String {
    escaped(Text::new(text).as_str())
}

/// `text` on one line, with nothing in it that Markdown or GitHub would act on.
pub(super) fn escaped(text: &str) -> String {
    let mut out = String::new();
    for word in text.split_whitespace() {
        let first = out.is_empty();
        out.push_str(if first { "" } else { " " });
        // A backtick would end a code span, and a bar a table's cell even inside one.
        for piece in word.split_inclusive(['`', '|']) {
            let (piece, entity) = match piece.strip_suffix('`').ok_or(piece.strip_suffix('|')) {
                Ok(piece) => (piece, "&#96;"),
                Err(Some(piece)) => (piece, "&#124;"),
                Err(None) => (piece, ""),
            };
            if is_live(piece) {
                out.extend(["`", piece, "`"]);
            } else {
                backslashed(piece, first, &mut out);
            }
            out.push_str(entity);
        }
    }
    out
}

/// Whether GitHub would make a mention, a reference, a link, an emoji or a formula of it. It does
/// that after it has undone any escapes, but never inside code.
fn is_live(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let numbered =
        |prefix| lower.split(prefix).skip(1).any(|rest: &str| rest.starts_with(char::is_numeric));
    ["@", "$", "://", "www."].iter().any(|mark| lower.contains(mark))
        || numbered("#")
        || numbered("gh-")
        || has_emoji(&lower)
}

/// Whether a name stands between two colons, as in `:+1:`.
fn has_emoji(word: &str) -> bool {
    let Some((_, rest)) = word.split_once(':') else { return false };
    let Some((inside, _)) = rest.rsplit_once(':') else { return false };
    inside.split(':').any(|part| {
        // The minutes of a time of day stand between colons too. No emoji has two digits as its name.
        let is_minutes = part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_digit());
        !is_minutes && part.chars().all(|c| c.is_ascii_alphanumeric() || "_+-".contains(c))
    })
}

fn backslashed(word: &str, starts_line: bool, out: &mut String) {
    let numbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
    // Alone at the start of a line, these open a list, a rule or a heading's underline.
    let opens_block = starts_line && numbered.chars().all(|c| "-+=.):".contains(c));
    for character in word.chars() {
        if r"\*_[]<>&~#^{".contains(character) || opens_block && character.is_ascii_punctuation() {
            out.push('\\');
        }
        out.push(character);
    }
}

pub(super) fn link(link: &Link) -> String {
    format!("[`{}`](<{}>)", link.host(), link.uri().replace('&', "&amp;"))
}
