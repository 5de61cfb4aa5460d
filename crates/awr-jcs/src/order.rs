//! The order of member names.
//!
//! RFC 8785 §3.2.3 orders by UTF-16 unit, so U+1F600 sorts before U+FB33. `str::cmp` disagrees,
//! but only there: UTF-8 bytes give the same order once the lead bytes of U+E000 to U+FFFF
//! (`EE` and `EF`) rank above those of the other planes (`F0` to `F4`).

use std::cmp::Ordering;

use crate::tape::Entry;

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
#[inline(always)]
pub(crate) const fn prefix(bytes: &[u8]) -> u64 {
    let (mut word, mut index) = ([0; 8], 0);
    while index < 8 && index < bytes.len() {
        word[index] = rank(bytes[index]);
        index += 1;
    }
    u64::from_be_bytes(word)
}

/// Up to this many members, simple methods beat those that scale.
pub(crate) const FEW: usize = 24;

/// Sorts members whose prefixes are equal, and says whether a name is repeated.
pub(crate) fn sort_tied<'a>(tied: &mut [Entry], name: impl Fn(&Entry) -> &'a str) -> bool {
    if tied.len() <= FEW {
        tied.sort_unstable_by(|a, b| compare(name(a), name(b)));
    } else {
        // Such names, like the paths in one folder, mostly differ right after what all share.
        let first = name(&tied[0]).bytes();
        let shared =
            |entry| name(entry).bytes().zip(first.clone()).take_while(|(a, b)| a == b).count();
        let skip = tied.iter().map(shared).min().unwrap_or(0);
        let keyed = tied
            .iter()
            .map(|entry| (prefix(&name(entry).as_bytes()[skip..]), name(entry), entry.node));
        let mut keyed: Vec<_> = keyed.collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| compare(a.1, b.1)));
        tied.iter_mut().zip(keyed).for_each(|(entry, (.., node))| entry.node = node);
    }
    tied.windows(2).any(|pair| name(&pair[0]) == name(&pair[1]))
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
        Self { prefix: prefix(name.as_bytes()), text: name.into() }
    }
}
