//! The contract's own reading of blanks, times and URIs. Common libraries each read them otherwise.

mod timestamp;
mod uri;

pub use timestamp::Timestamp;
pub use uri::is_uri_reference;

/// Whether `character` is blank, as ECMAScript's `\s` has it.
/// `char::is_whitespace` differs on U+0085 and U+FEFF.
#[inline]
pub fn is_blank(character: char) -> bool {
    character == '\u{FEFF}' || (character.is_whitespace() && character != '\u{85}')
}
