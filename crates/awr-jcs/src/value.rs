//! A view of one value in a document.

use std::fmt;
use std::ops::Range;

use crate::tape::{Node, Tag};
use crate::{Array, Document, Items, Object, Pointer, pointer};

/// The largest integer that a double tells apart from its neighbours: 2^53 − 1.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The six types of JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean,
    /// A number.
    Number,
    /// A string.
    String,
    /// An array.
    Array,
    /// An object.
    Object,
}

/// One value in a [`Document`]. Copying it is free.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(crate) document: &'a Document<'a>,
    pub(crate) id: u32,
}

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn new(document: &'a Document<'a>, id: u32) -> Self {
        Self { document, id }
    }

    #[inline]
    pub(crate) fn node(self) -> &'a Node {
        &self.document.tape.nodes[self.id as usize]
    }

    /// The value's type.
    #[inline]
    pub fn kind(self) -> Kind {
        match self.node().tag {
            Tag::Null => Kind::Null,
            Tag::False | Tag::True => Kind::Boolean,
            Tag::Number => Kind::Number,
            Tag::Plain | Tag::Escaped => Kind::String,
            Tag::Array => Kind::Array,
            Tag::Object => Kind::Object,
        }
    }

    /// The boolean, if it is one.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        let tag = self.node().tag;
        matches!(tag, Tag::True | Tag::False).then_some(tag == Tag::True)
    }

    /// The nearest double, if it is a number. One too large for a double is infinite.
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        let node = self.node();
        (node.tag == Tag::Number).then(|| node.number())
    }

    /// The integer, if it is a whole number within ±[`MAX_SAFE_INTEGER`]. `1.0` and `1e3` are.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "converting back proves it exact")]
    pub fn as_i64(self) -> Option<i64> {
        let number = self.as_f64()?;
        let integer = number as i64;
        (integer as f64 == number && integer.unsigned_abs() <= MAX_SAFE_INTEGER).then_some(integer)
    }

    /// The unescaped text, if it is a string.
    #[inline(always)]
    pub fn as_str(self) -> Option<&'a str> {
        let node = self.node();
        match node.tag {
            Tag::Plain => Some(&self.document.text[node.data.range()]),
            Tag::Escaped => Some(&self.document.tape.unescaped[node.data.range()]),
            _ => None,
        }
    }

    /// The array, if it is one.
    #[inline]
    pub fn as_array(self) -> Option<Array<'a>> {
        (self.node().tag == Tag::Array).then_some(Array(self))
    }

    /// The object, if it is one.
    #[inline]
    pub fn as_object(self) -> Option<Object<'a>> {
        (self.node().tag == Tag::Object).then_some(Object(self))
    }

    /// The member `name`, if this is an object that has it.
    #[inline(always)]
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.as_object()?.get(name)
    }

    /// The text of the member `name`, if it is there and a string.
    #[inline(always)]
    pub fn str(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    /// The items of the member `name`: none unless it is there and an array.
    #[inline(always)]
    pub fn items(self, name: &str) -> Items<'a> {
        self.get(name).and_then(Value::as_array).map_or(Items::none(self), Array::iter)
    }

    /// The value that an RFC 6901 pointer names, starting here. For many pointers, use a
    /// [`Resolver`](crate::Resolver).
    pub fn pointer(self, pointer: &str) -> Option<Value<'a>> {
        Pointer::segments(pointer)?.try_fold(self, |value, segment| match value.as_array() {
            Some(array) => array.iter().nth(pointer::index(&segment)?),
            None => value.get(&segment),
        })
    }

    /// The pointer from the document's root to this value. It takes a walk from the root.
    pub fn path(self) -> Pointer {
        let (mut path, mut parent) = (Pointer::root(), self.document.root());
        while let Some((index, child)) =
            Items::inside(parent).enumerate().find(|(_, child)| child.ids().contains(&self.id()))
        {
            match parent.kind() {
                Kind::Object => path.push(child.name()),
                _ => path.push_index(index),
            }
            parent = child;
        }
        path
    }

    #[inline]
    pub(crate) fn name(self) -> &'a str {
        self.document.tape.name(&self.document.text, self.id)
    }

    /// The value's number in document order; the root is 0.
    #[inline]
    pub fn id(self) -> usize {
        self.id as usize
    }

    /// The [ids](Value::id) of this value and of all inside it.
    #[inline]
    pub fn ids(self) -> Range<usize> {
        self.id()..self.node().after as usize
    }

    /// The bytes that the value takes in the document's text.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.node().source.range()
    }

    /// The bytes that its quoted name takes, if the value is a member of an object.
    pub fn name_span(self) -> Option<Range<usize>> {
        let name = self.node().name.range();
        (name.start > 0).then(|| name.start - 1..name.end + 1)
    }

    /// The value exactly as it was written.
    #[inline]
    pub fn source(self) -> &'a str {
        &self.document.text[self.span()]
    }

    /// The first number here that is written out in full and lies beyond ±[`MAX_SAFE_INTEGER`].
    /// Its canonical form may be that of a different integer.
    pub fn rounded_integer(self) -> Option<Value<'a>> {
        (self.id..self.node().after).map(|id| Value::new(self.document, id)).find(|value| {
            value.as_f64().is_some_and(|number| number.abs() > MAX_SAFE_INTEGER as f64)
                && !value.source().contains(['e', 'E'])
        })
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.source())
    }
}
