//! The Merkle tree hash of RFC 6962 §2.1, and its inclusion proofs.

use awr_jcs::Value;

use crate::{Commitment, Digest, Error};

/// Leaves and inner nodes are kept apart by their first byte.
const LEAF: u8 = 0;
const INNER: u8 = 1;

/// Shows that one span is in a tree, with only hashes of the others.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proof {
    /// The span's place among the sorted leaves, from 0.
    pub leaf_index: u64,
    /// The number of leaves. A root alone does not fix it; a commitment's `leaf_count` does.
    pub leaf_count: u64,
    /// The sibling of each node from the leaf up.
    pub audit_path: Vec<Digest>,
}

impl Proof {
    pub(crate) fn of(leaves: &[Digest], index: usize) -> Self {
        Self {
            leaf_index: index as u64,
            leaf_count: leaves.len() as u64,
            audit_path: audit_path(leaves, index),
        }
    }

    /// Succeeds only if `span` is one of the spans behind `commitment`.
    ///
    /// # Errors
    /// [`Error::NotIncluded`] if the proof does not hold. Or the span has a number that hashing
    /// would refuse or round, so that no proof could vouch for it.
    pub fn verify(&self, span: Value<'_>, commitment: &Commitment) -> Result<(), Error> {
        Error::unless_exact(span)?;
        let root = climb(leaf(span)?, self.leaf_index, self.leaf_count, &self.audit_path);
        let counted = commitment.leaf_count.is_none_or(|count| count == self.leaf_count);
        if counted && root == Some(commitment.root) { Ok(()) } else { Err(Error::NotIncluded) }
    }
}

pub(crate) fn leaf(span: Value<'_>) -> Result<Digest, Error> {
    let mut bytes = Vec::with_capacity(1 + span.source().len());
    bytes.push(LEAF);
    span.append_canonical(&mut bytes)?;
    Ok(Digest::of(bytes))
}

fn inner(left: Digest, right: Digest) -> Digest {
    let mut bytes = [INNER; 65];
    bytes[1..33].copy_from_slice(&left.0);
    bytes[33..].copy_from_slice(&right.0);
    Digest::of(bytes)
}

/// The two subtrees of two or more leaves. The left has the largest power of two that leaves any.
fn halves(leaves: &[Digest]) -> (&[Digest], &[Digest]) {
    leaves.split_at(1 << (leaves.len() - 1).ilog2())
}

pub(crate) fn root(leaves: &[Digest]) -> Digest {
    match leaves {
        [] => Digest::of([]),
        [only] => *only,
        _ => {
            let (left, right) = halves(leaves);
            inner(root(left), root(right))
        }
    }
}

fn audit_path(leaves: &[Digest], index: usize) -> Vec<Digest> {
    if leaves.len() < 2 {
        return Vec::new();
    }
    let (left, right) = halves(leaves);
    let (mut path, sibling) = match index.checked_sub(left.len()) {
        None => (audit_path(left, index), right),
        Some(index) => (audit_path(right, index), left),
    };
    path.push(root(sibling));
    path
}

/// The root that `path` leads to, if it is as long as the path of that leaf in such a tree.
fn climb(leaf: Digest, index: u64, count: u64, path: &[Digest]) -> Option<Digest> {
    if count < 2 {
        return (index < count && path.is_empty()).then_some(leaf);
    }
    let (left, (&sibling, below)) = (1 << (count - 1).ilog2(), path.split_last()?);
    Some(match index.checked_sub(left) {
        None => inner(climb(leaf, index, left, below)?, sibling),
        Some(index) => inner(sibling, climb(leaf, index, count - left, below)?),
    })
}
