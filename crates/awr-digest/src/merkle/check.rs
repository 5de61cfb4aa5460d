//! Checks proofs. A root does not fix its tree's size, so take both from one signed statement.

use super::{inner, left_size, root};
use crate::Digest;

/// Whether `path` shows that `leaf` is at `index` in the tree of `size` leaves with this `root`.
#[must_use]
pub fn includes(root: Digest, size: u64, leaf: Digest, index: u64, path: &[Digest]) -> bool {
    climb(leaf, index, size, path) == Some(root)
}

/// The root that `path` leads to, if it is as long as the path of that leaf in such a tree.
pub(crate) fn climb(leaf: Digest, index: u64, size: u64, path: &[Digest]) -> Option<Digest> {
    if size < 2 {
        return (index < size && path.is_empty()).then_some(leaf);
    }
    let left = left_size(size);
    let (&sibling, below) = path.split_last()?;
    if index < left {
        Some(inner(climb(leaf, index, left, below)?, sibling))
    } else {
        Some(inner(sibling, climb(leaf, index - left, size - left, below)?))
    }
}

/// Whether `proof` shows that the new tree starts with the leaves of the old one.
#[must_use]
pub fn extends(
    new_root: Digest,
    new_size: u64,
    old_root: Digest,
    old_size: u64,
    proof: &[Digest],
) -> bool {
    if old_size > new_size {
        return false;
    }
    if old_size == 0 {
        let empty = root(&[]);
        return proof.is_empty() && old_root == empty && (new_size > 0 || new_root == empty);
    }
    both_roots(old_size, new_size, Some(old_root), proof) == Some((old_root, new_root))
}

/// The roots of the first `old` of `size` leaves, and of all. A proof leaves out the root of the
/// whole old tree, so `known` has it for as long as the leaves start at the tree's left end.
fn both_roots(
    old: u64,
    size: u64,
    known: Option<Digest>,
    proof: &[Digest],
) -> Option<(Digest, Digest)> {
    if old == size {
        return match (known, proof) {
            (Some(root), []) | (None, &[root]) => Some((root, root)),
            _ => None,
        };
    }
    let left = left_size(size);
    let (&sibling, below) = proof.split_last()?;
    if old <= left {
        let (old_root, new_root) = both_roots(old, left, known, below)?;
        Some((old_root, inner(new_root, sibling)))
    } else {
        let (old_root, new_root) = both_roots(old - left, size - left, None, below)?;
        Some((inner(sibling, old_root), inner(sibling, new_root)))
    }
}
