//! Text as a JSON string, and text made safe to show.

use std::fmt::{self, Write};

use crate::parse::plain_run;

/// Appends `text` as a canonical JSON string, quotes included.
pub fn quote(text: &str, out: &mut Vec<u8>) {
    let (bytes, mut start) = (text.as_bytes(), 0);
    out.push(b'"');
    loop {
        let end = plain_run(bytes, start);
        out.extend_from_slice(&bytes[start..end]);
        let Some(&byte) = bytes.get(end) else { break };
        match short_escape(byte) {
            Some(letter) => out.extend_from_slice(&[b'\\', letter]),
            None => {
                let low = b"0123456789abcdef"[usize::from(byte & 15)];
                out.extend_from_slice(&[b'\\', b'u', b'0', b'0', b'0' + (byte >> 4), low]);
            }
        }
        start = end + 1;
    }
    out.push(b'"');
}

/// The two-character escapes that RFC 8785 §3.2.2.2 requires.
fn short_escape(byte: u8) -> Option<u8> {
    Some(match byte {
        b'"' | b'\\' => byte,
        0x08 => b'b',
        b'\t' => b't',
        b'\n' => b'n',
        0x0C => b'f',
        b'\r' => b'r',
        _ => return None,
    })
}

/// Displays untrusted text so that it cannot move a cursor, break a line or reorder what is
/// around it: such characters appear as JSON escapes.
///
/// ```
/// use awr_jcs::Printable;
/// assert_eq!(Printable::new("ok\n\x1b[2J").to_string(), r"ok\n\u001b[2J");
/// assert_eq!(Printable::new("abcdef").clip(3).to_string(), "abc…");
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Printable<'a> {
    text: &'a str,
    limit: usize,
}

impl<'a> Printable<'a> {
    /// Shows all of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text, limit: usize::MAX }
    }

    /// Shows at most `characters`, then an ellipsis.
    #[must_use]
    pub fn clip(self, characters: usize) -> Self {
        Self { limit: characters, ..self }
    }

    /// Whether `character` is shown as an escape: controls, line separators, the marks that
    /// change the direction of text, and the zero-width space and byte-order mark.
    pub fn escapes(character: char) -> bool {
        character.is_control()
            || matches!(character, '\u{61C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FEFF}')
            || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    }
}

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, character) in self.text.chars().enumerate() {
            if index == self.limit {
                return f.write_char('…');
            }
            if !Self::escapes(character) {
                f.write_char(character)?;
            } else if let Some(letter) = u8::try_from(character).ok().and_then(short_escape) {
                write!(f, "\\{}", char::from(letter))?;
            } else {
                write!(f, "\\u{:04x}", u32::from(character))?;
            }
        }
        Ok(())
    }
}
