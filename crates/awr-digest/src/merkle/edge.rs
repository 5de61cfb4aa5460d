//! The right edge of a tree: all that is needed to append to it.

use super::{Subtree, fold, inner};
use crate::Digest;

/// The roots of the largest complete subtrees of a tree, one for each bit that is set in its size.
/// It is also known as a compact range, or a frontier.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Edge {
    size: u64,
    roots: Vec<Digest>,
}

impl Edge {
    /// The edge of the empty tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// The edge of the first `size` leaves, from the stored roots of [`Subtree::covering`] them.
    /// `None` if `stored` lacks one.
    pub fn from_stored(size: u64, stored: impl FnMut(Subtree) -> Option<Digest>) -> Option<Self> {
        let roots = Subtree::covering(size).into_iter().map(stored).collect::<Option<_>>()?;
        Some(Self { size, roots })
    }

    /// Reads what [`Edge::to_bytes`] wrote. `None` if the length does not fit `size`.
    pub fn from_bytes(size: u64, bytes: &[u8]) -> Option<Self> {
        let (roots, rest) = bytes.as_chunks();
        let fits = rest.is_empty() && roots.len() == size.count_ones() as usize;
        fits.then(|| Self { size, roots: roots.iter().copied().map(Digest).collect() })
    }

    /// The roots from left to right, without the size.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.roots.iter().flat_map(|root| root.0).collect()
    }

    /// The number of leaves.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root of the whole tree.
    pub fn root(&self) -> Digest {
        fold(&self.roots)
    }

    /// The root of `subtree`, if it is one of the edge's own.
    pub fn get(&self, subtree: Subtree) -> Option<Digest> {
        let place = Subtree::covering(self.size).iter().position(|&own| own == subtree)?;
        Some(self.roots[place])
    }

    /// Adds a leaf hash. Returns each subtree that ends with it, by height: the leaf itself first.
    pub fn append(&mut self, leaf: Digest) -> Vec<(Subtree, Digest)> {
        let mut subtree = Subtree { height: 0, index: self.size };
        let mut root = leaf;
        let mut completed = vec![(subtree, root)];
        while subtree.index % 2 == 1
            && let Some(left) = self.roots.pop()
        {
            subtree = Subtree { height: subtree.height + 1, index: subtree.index / 2 };
            root = inner(left, root);
            completed.push((subtree, root));
        }
        self.roots.push(root);
        self.size += 1;
        completed
    }
}
