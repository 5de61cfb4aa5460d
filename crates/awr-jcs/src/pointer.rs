//! RFC 6901 JSON pointers.

use std::borrow::Cow;
use std::fmt::{self, Write};

/// An RFC 6901 pointer under construction. The root is the empty string.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pointer(String);

impl Pointer {
    /// The pointer to the whole document.
    pub fn root() -> Self {
        Self::default()
    }

    /// Steps into the member `name`.
    pub fn push(&mut self, name: &str) {
        self.0.push('/');
        for character in name.chars() {
            match character {
                '~' => self.0.push_str("~0"),
                '/' => self.0.push_str("~1"),
                _ => self.0.push(character),
            }
        }
    }

    /// Steps into an array's item.
    pub fn push_index(&mut self, index: usize) {
        // Writing to a `String` cannot fail.
        let _ = write!(self.0, "/{index}");
    }

    /// Steps back out.
    pub fn pop(&mut self) {
        self.0.truncate(self.0.rfind('/').unwrap_or(0));
    }

    /// The pointer's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The unescaped segments of `pointer`, or `None` if it is not a pointer.
    pub fn segments(pointer: &str) -> Option<impl Iterator<Item = Cow<'_, str>>> {
        let well_formed = (pointer.is_empty() || pointer.starts_with('/'))
            && pointer.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
        well_formed.then(|| {
            pointer.split('/').skip(1).map(|segment| match segment.contains('~') {
                true => Cow::Owned(segment.replace("~1", "/").replace("~0", "~")),
                false => Cow::Borrowed(segment),
            })
        })
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<Pointer> for String {
    fn from(pointer: Pointer) -> String {
        pointer.0
    }
}

/// An array index as RFC 6901 §4 spells it: digits with no sign and no leading zero.
pub(crate) fn index(segment: &str) -> Option<usize> {
    let plain = segment == "0" || segment.starts_with(|first| matches!(first, '1'..='9'));
    segment.parse().ok().filter(|_| plain)
}
