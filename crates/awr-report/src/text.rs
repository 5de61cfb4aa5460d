//! A receipt's text and URIs, made fit to show.

use std::fmt::Display;

use awr_model::jcs::Printable;
use awr_model::schema::is_uri_reference;

/// Text that cannot hide or reorder what is around it. Each format still escapes its own markup.
#[derive(Debug, Clone, Default)]
pub(crate) struct Text(String);

impl Text {
    /// Line breaks and tabs stay; other control characters appear as JSON escapes.
    pub(crate) fn new(text: &str) -> Self {
        if !text.contains(Printable::escapes) {
            return Self(text.into());
        }
        let line = |line: &str| {
            let cells: Vec<_> = line.split('\t').map(|c| Printable::new(c).to_string()).collect();
            cells.join("\t")
        };
        Self(text.lines().map(line).collect::<Vec<_>>().join("\n"))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: Display> From<T> for Text {
    fn from(text: T) -> Self {
        Self::new(&text.to_string())
    }
}

/// At most `characters` of `text`, then an ellipsis.
pub(crate) fn clipped(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// A name that must stay on its line, such as an id.
pub(crate) fn name(text: &str) -> String {
    Printable::new(text).to_string()
}

/// A word of the contract, as people write it.
pub(crate) fn spaced(word: &str) -> String {
    word.replace('_', " ")
}

/// The parts that are there, side by side.
pub(crate) fn joined(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// An `http` or `https` URI. It shows as its host, so that no label can disguise where it leads.
#[derive(Debug, Clone)]
pub(crate) struct Link {
    uri: String,
    host: String,
}

impl Link {
    pub(crate) fn new(uri: &str) -> Option<Self> {
        let (scheme, rest) = uri.split_once("://")?;
        let web = ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
        let host = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
        (web && !host.is_empty() && is_uri_reference(uri))
            .then(|| Self { uri: uri.into(), host: host.into() })
    }

    /// Only ASCII, with no space, backslash, bar or angle bracket.
    pub(crate) fn uri(&self) -> &str {
        &self.uri
    }

    pub(crate) fn host(&self) -> &str {
        &self.host
    }
}
