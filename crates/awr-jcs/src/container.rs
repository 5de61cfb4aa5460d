//! Views of arrays and objects.

use crate::tape::{Entry, Tag};
use crate::{Name, Value, order};

/// A JSON array in a [`Document`](crate::Document).
#[derive(Debug, Clone, Copy)]
pub struct Array<'a>(pub(crate) Value<'a>);

impl<'a> Array<'a> {
    /// The number of items.
    #[inline]
    pub fn len(self) -> usize {
        self.0.node().data.end as usize
    }

    /// Whether it has no items.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The items, in order.
    #[inline]
    pub fn iter(self) -> Items<'a> {
        Items { next: Value::new(self.0.document, self.0.id + 1), left: self.len() }
    }
}

/// A JSON object in a [`Document`](crate::Document).
#[derive(Debug, Clone, Copy)]
pub struct Object<'a>(pub(crate) Value<'a>);

impl<'a> Object<'a> {
    /// The number of members.
    #[inline]
    pub fn len(self) -> usize {
        self.0.node().data.range().len()
    }

    /// Whether it has no members.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The names and values, in document order.
    #[inline]
    pub fn iter(self) -> Members<'a> {
        Members(Items { next: Value::new(self.0.document, self.0.id + 1), left: self.len() })
    }

    /// The member `name`.
    #[inline(always)]
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.lookup(order::prefix(name.as_bytes()), name)
    }

    /// The member with a prepared name.
    #[inline]
    pub fn find(self, name: &Name) -> Option<Value<'a>> {
        self.lookup(name.prefix, &name.text)
    }

    #[inline]
    pub(crate) fn sorted(self) -> &'a [Entry] {
        &self.0.document.tape.sorted[self.0.node().data.range()]
    }

    #[inline(always)]
    fn lookup(self, prefix: u64, name: &str) -> Option<Value<'a>> {
        let entries = self.sorted();
        if entries.len() > order::FEW {
            return self.search(prefix, name);
        }
        for entry in entries {
            if entry.prefix == prefix {
                let member = Value::new(self.0.document, entry.node);
                // A short name is all in its prefix.
                let is_same = if name.len() <= 8 && !member.node().name_escaped {
                    member.node().name.range().len() == name.len()
                } else {
                    member.name() == name
                };
                if is_same {
                    return Some(member);
                }
            }
        }
        None
    }

    fn search(self, prefix: u64, name: &str) -> Option<Value<'a>> {
        let entries = self.sorted();
        let member = |entry: &Entry| Value::new(self.0.document, entry.node);
        let found = entries.binary_search_by(|entry| {
            entry.prefix.cmp(&prefix).then_with(|| order::compare(member(entry).name(), name))
        });
        found.ok().map(|index| member(&entries[index]))
    }
}

/// The items of an array.
#[derive(Clone)]
pub struct Items<'a> {
    next: Value<'a>,
    left: usize,
}

impl<'a> Items<'a> {
    #[inline]
    pub(crate) fn none(anywhere: Value<'a>) -> Self {
        Self { next: anywhere, left: 0 }
    }

    /// The values directly inside a value of any type.
    pub(crate) fn inside(parent: Value<'a>) -> Self {
        match parent.node().tag {
            Tag::Array => Array(parent).iter(),
            Tag::Object => Object(parent).iter().0,
            _ => Self::none(parent),
        }
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        self.left = self.left.checked_sub(1)?;
        let item = self.next;
        self.next.id = item.node().after;
        Some(item)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Items<'_> {}

/// The names and values of an object, in document order.
#[derive(Clone)]
pub struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|value| (value.name(), value))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Members<'_> {}
