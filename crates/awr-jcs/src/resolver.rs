//! Many pointers into one value.

use std::collections::BTreeMap;

use crate::{Array, Pointer, Value, pointer};

/// Up to this index, walking to an item costs no more than looking it up.
const NEAR: usize = 16;

/// Resolves many RFC 6901 pointers in linear time. [`Value::pointer`] walks an array up to the
/// item each time; this walks each array once.
#[derive(Debug)]
pub struct Resolver<'a> {
    start: Value<'a>,
    /// The items of each long array that a pointer went through, by the array's id.
    items: BTreeMap<usize, Vec<Value<'a>>>,
}

impl<'a> Resolver<'a> {
    /// A resolver of pointers that start at `start`.
    pub fn new(start: Value<'a>) -> Self {
        Self { start, items: BTreeMap::new() }
    }

    /// The value that `pointer` names.
    pub fn get(&mut self, pointer: &str) -> Option<Value<'a>> {
        let mut value = self.start;
        for segment in Pointer::segments(pointer)? {
            value = match value.as_array() {
                Some(array) => self.item(array, pointer::index(&segment)?)?,
                None => value.get(&segment)?,
            };
        }
        Some(value)
    }

    fn item(&mut self, array: Array<'a>, index: usize) -> Option<Value<'a>> {
        if index <= NEAR {
            return array.iter().nth(index);
        }
        self.items.entry(array.0.id()).or_insert_with(|| array.iter().collect()).get(index).copied()
    }
}
