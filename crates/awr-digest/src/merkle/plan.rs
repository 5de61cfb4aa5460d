//! Makes proofs from the stored roots of complete subtrees.

use std::ops::Range;

use super::{fold, left_size, root};
use crate::Digest;

/// A complete subtree: the `2^height` leaves from `index * 2^height`. Its root never changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subtree {
    /// 0 for a leaf; at most 63.
    pub height: u32,
    /// Its place among the subtrees of that height, from 0.
    pub index: u64,
}

impl Subtree {
    /// The fewest subtrees that hold the first `size` leaves, from left to right.
    pub fn covering(size: u64) -> Vec<Self> {
        cover(0..size)
    }

    /// The index of its first leaf.
    pub fn first_leaf(self) -> u64 {
        self.index << self.height
    }

    /// The index of its last leaf, whose append completes it.
    pub fn last_leaf(self) -> u64 {
        self.first_leaf() + ((1 << self.height) - 1)
    }
}

/// The complete subtrees under the node that spans `leaves`.
fn cover(mut leaves: Range<u64>) -> Vec<Subtree> {
    let mut subtrees = Vec::new();
    while !leaves.is_empty() {
        let height = (leaves.end - leaves.start).ilog2();
        subtrees.push(Subtree { height, index: leaves.start >> height });
        leaves.start += 1 << height;
    }
    subtrees
}

/// The nodes whose hashes make up one proof. Fetch [`Plan::subtrees`], then call [`Plan::proof`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    /// The leaves under each node, from the top of the tree down.
    nodes: Vec<Range<u64>>,
}

impl Plan {
    /// The proof that the leaf at `index` is among `size` leaves. `None` unless `index < size`.
    pub fn inclusion(index: u64, size: u64) -> Option<Self> {
        if index >= size {
            return None;
        }
        let mut plan = Self { nodes: Vec::new() };
        let mut leaves = 0..size;
        while leaves.end - leaves.start > 1 {
            leaves = plan.descend(leaves, index);
        }
        Some(plan)
    }

    /// The proof that the tree of `size` leaves extends that of `old_size`. `None` if it is smaller.
    pub fn consistency(old_size: u64, size: u64) -> Option<Self> {
        if old_size > size {
            return None;
        }
        let mut plan = Self { nodes: Vec::new() };
        if old_size == 0 {
            return Some(plan);
        }
        let mut leaves = 0..size;
        while leaves.end != old_size {
            leaves = plan.descend(leaves, old_size - 1);
        }
        // A node that starts at the first leaf is the old tree, whose root the verifier has.
        if leaves.start > 0 {
            plan.nodes.push(leaves);
        }
        Some(plan)
    }

    /// Returns the child of `leaves` that holds `index`, and adds the other to the proof.
    fn descend(&mut self, leaves: Range<u64>, index: u64) -> Range<u64> {
        let middle = leaves.start + left_size(leaves.end - leaves.start);
        if index < middle {
            self.nodes.push(middle..leaves.end);
            leaves.start..middle
        } else {
            self.nodes.push(leaves.start..middle);
            middle..leaves.end
        }
    }

    /// Every subtree whose root [`Plan::proof`] will ask for.
    pub fn subtrees(&self) -> Vec<Subtree> {
        self.nodes.iter().cloned().flat_map(cover).collect()
    }

    /// The proof, from the bottom of the tree up. `None` if `stored` lacks a root.
    pub fn proof(&self, mut stored: impl FnMut(Subtree) -> Option<Digest>) -> Option<Vec<Digest>> {
        let mut proof = Vec::with_capacity(self.nodes.len());
        for leaves in self.nodes.iter().rev() {
            let roots: Option<Vec<_>> =
                cover(leaves.clone()).into_iter().map(&mut stored).collect();
            proof.push(fold(&roots?));
        }
        Some(proof)
    }

    /// The proof, for one who holds all the leaf hashes. `None` if there are too few.
    pub fn proof_among(&self, leaves: &[Digest]) -> Option<Vec<Digest>> {
        self.proof(|subtree| {
            let first = usize::try_from(subtree.first_leaf()).ok()?;
            let last = usize::try_from(subtree.last_leaf()).ok()?;
            leaves.get(first..=last).map(root)
        })
    }
}
