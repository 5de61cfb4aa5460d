//! Text that stays text in GitHub's Markdown.

use crate::text::Link;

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
    let name = |part: &str| part.chars().all(|c| c.is_ascii_alphanumeric() || "_+-".contains(c));
    let between_colons = lower.split_once(':').and_then(|(_, rest)| rest.rsplit_once(':'));
    // A time of day has colons too.
    let emoji = between_colons.is_some_and(|(inside, _)| {
        inside.split(':').any(|part| name(part) && !(part.len() == 2 && part.parse::<u8>().is_ok()))
    });
    ["@", "$", "://", "www."].iter().any(|mark| lower.contains(mark))
        || numbered("#")
        || numbered("gh-")
        || emoji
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
