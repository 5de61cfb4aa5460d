//! Changing one value of a document while every other byte stays as it was written.

use std::ops::Range;

use crate::{Array, Items, Kind, Object, Value, quote};

impl Object<'_> {
    /// The document's text with this object's member `name` set to `value`. A new member goes
    /// last. `value` is laid out like the document: indented, or on one line.
    pub fn with_member(self, name: &str, value: Value<'_>) -> String {
        match self.get(name) {
            Some(old) => {
                let layout = Layout::of(self.0);
                let mut text = String::new();
                layout.write(value, layout.indent_at(old.span().start), &mut text);
                layout.splice(old.span(), &text)
            }
            None => Layout::of(self.0).append(self.0, Some(name), value),
        }
    }
}

impl Array<'_> {
    /// The document's text with `item` added to the end of this array, laid out like the document.
    pub fn with_item(self, item: Value<'_>) -> String {
        Layout::of(self.0).append(self.0, None, item)
    }
}

/// How a document is laid out, judged by the start of its root.
struct Layout<'a> {
    text: &'a str,
    /// The line end; empty for a document on one line.
    newline: &'static str,
    /// One level of indentation.
    step: &'a str,
}

impl<'a> Layout<'a> {
    fn of(value: Value<'a>) -> Self {
        let inside = &value.document.root().source()[1..];
        let gap = &inside[..inside.len() - inside.trim_start().len()];
        let (newline, step) = match gap.rsplit_once('\n') {
            Some((before, step)) if before.ends_with('\r') => ("\r\n", step),
            Some((_, step)) => ("\n", step),
            None => ("", ""),
        };
        Self { text: value.document.text(), newline, step }
    }

    /// The indentation of the line that holds `offset`.
    fn indent_at(&self, offset: usize) -> &'a str {
        let line = self.text[..offset].rsplit_once('\n').map_or("", |(_, line)| line);
        let line = if self.newline.is_empty() { "" } else { line };
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn splice(&self, range: Range<usize>, text: &str) -> String {
        [&self.text[..range.start], text, &self.text[range.end..]].concat()
    }

    fn append(&self, container: Value<'_>, name: Option<&str>, value: Value<'_>) -> String {
        let span = container.span();
        let outer = self.indent_at(span.start);
        let last = Items::inside(container).last();
        let mut text = String::from(if last.is_some() { "," } else { "" });
        self.entry(name, value, &[outer, self.step].concat(), &mut text);
        match last {
            Some(last) => self.splice(last.span().end..last.span().end, &text),
            None => self.splice(span.start + 1..span.end - 1, &(text + self.newline + outer)),
        }
    }

    /// Writes an item or a member on a line of its own.
    fn entry(&self, name: Option<&str>, value: Value<'_>, indent: &str, out: &mut String) {
        out.extend([self.newline, indent]);
        if let Some(name) = name {
            let mut quoted = Vec::new();
            quote(name, &mut quoted);
            let colon = if self.newline.is_empty() { ":" } else { ": " };
            out.extend([&*String::from_utf8_lossy(&quoted), colon]);
        }
        self.write(value, indent, out);
    }

    fn write(&self, value: Value<'_>, indent: &str, out: &mut String) {
        let (opening, closing) = match value.kind() {
            Kind::Object => ("{", "}"),
            Kind::Array => ("[", "]"),
            _ => return out.push_str(value.source()),
        };
        let inner = [indent, self.step].concat();
        out.push_str(opening);
        for (index, child) in Items::inside(value).enumerate() {
            out.push_str(if index > 0 { "," } else { "" });
            self.entry(value.as_object().map(|_| child.name()), child, &inner, out);
        }
        if value.ids().len() > 1 {
            out.extend([self.newline, indent]);
        }
        out.push_str(closing);
    }
}
