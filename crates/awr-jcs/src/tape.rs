//! The flat form of a parsed document: one node per value, in document order.

use std::ops::Range;

/// A range of bytes, or of entries in [`Tape::sorted`].
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    #[inline]
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: narrow(start), end: narrow(end) }
    }

    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The most text that 32-bit offsets can address.
pub(crate) const MAX_BYTES: usize = u32::MAX as usize;

#[inline]
#[expect(clippy::cast_possible_truncation, reason = "longer text is refused before parsing")]
pub(crate) fn narrow(offset: usize) -> u32 {
    offset as u32
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    Null,
    False,
    True,
    /// `data` holds the bits of the double.
    Number,
    /// A string without escapes: its text lies between its quotes.
    Plain,
    /// A string with escapes: `data` is a span of [`Tape::unescaped`].
    Escaped,
    /// `data.end` is the number of items.
    Array,
    /// `data` is a span of [`Tape::sorted`].
    Object,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub(crate) tag: Tag,
    /// The source text of the value is already canonical.
    pub(crate) verbatim: bool,
    /// So is the whole of `"name":value`.
    pub(crate) verbatim_member: bool,
    pub(crate) name_escaped: bool,
    /// Where the member's name lies in the source, between its quotes. Empty for other values.
    pub(crate) name: Span,
    pub(crate) source: Span,
    pub(crate) data: Span,
    /// The first node that is not this one or inside it.
    pub(crate) after: u32,
}

impl Node {
    #[inline]
    pub(crate) fn number(&self) -> f64 {
        f64::from_bits(u64::from(self.data.end) << 32 | u64::from(self.data.start))
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "the double is stored as two halves")]
    pub(crate) fn number_data(number: f64) -> Span {
        let bits = number.to_bits();
        Span { start: bits as u32, end: (bits >> 32) as u32 }
    }
}

/// One member of an object, for sorting and lookup.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    /// See [`crate::order::prefix`].
    pub(crate) prefix: u64,
    pub(crate) node: u32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tape {
    pub(crate) nodes: Vec<Node>,
    /// Each object's members, in canonical order.
    pub(crate) sorted: Vec<Entry>,
    /// The text of every string and name that has an escape.
    pub(crate) unescaped: String,
    /// For each escaped name, by its source offset, its span of `unescaped`.
    pub(crate) escaped_names: Vec<(u32, Span)>,
}

impl Tape {
    #[inline]
    pub(crate) fn name<'a>(&'a self, text: &'a str, node: u32) -> &'a str {
        let node = &self.nodes[node as usize];
        if node.name_escaped { self.escaped_name(node.name) } else { &text[node.name.range()] }
    }

    #[cold]
    pub(crate) fn escaped_name(&self, name: Span) -> &str {
        let index = self.escaped_names.partition_point(|(start, _)| *start < name.start);
        &self.unescaped[self.escaped_names[index].1.range()]
    }
}
