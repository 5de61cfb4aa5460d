//! The order of member names.
//!
//! RFC 8785 §3.2.3 orders by UTF-16 unit, so U+1F600 sorts before U+FB33. `str::cmp` disagrees,
//! but only there: UTF-8 bytes give the same order once the lead bytes of U+E000 to U+FFFF
//! (`EE` and `EF`) rank above those of the other planes (`F0` to `F4`).

use std::cmp::Ordering;

#[inline]
const fn rank(byte: u8) -> u8 {
    if matches!(byte, 0xEE | 0xEF) { byte + 7 } else { byte }
}

pub(crate) fn compare(left: &str, right: &str) -> Ordering {
    match left.bytes().zip(right.bytes()).find(|(left, right)| left != right) {
        Some((left, right)) => rank(left).cmp(&rank(right)),
        None => left.len().cmp(&right.len()),
    }
}

/// A name's first eight bytes as a number. Unequal prefixes order as their names do.
#[inline]
pub(crate) const fn prefix(name: &str) -> u64 {
    let (bytes, mut word, mut index) = (name.as_bytes(), [0; 8], 0);
    while index < 8 && index < bytes.len() {
        word[index] = rank(bytes[index]);
        index += 1;
    }
    u64::from_be_bytes(word)
}

/// A member name prepared once for many lookups with [`Object::find`](crate::Object::find).
#[derive(Debug, Clone)]
pub struct Name {
    pub(crate) prefix: u64,
    pub(crate) text: Box<str>,
}

impl Name {
    /// Prepares `name`.
    pub fn new(name: &str) -> Self {
        Self { prefix: prefix(name), text: name.into() }
    }
}
