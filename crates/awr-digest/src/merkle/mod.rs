//! The Merkle tree of RFC 6962 §2.1, which traces and transparency logs share.
//!
//! A log keeps an [`Edge`] to append to, and stores the subtree roots that each append completes.
//! A [`Plan`] says which of those a proof needs.
//!
//! ```
//! use std::collections::HashMap;
//!
//! use awr_digest::merkle::{self, Edge, Plan};
//!
//! let (mut edge, mut stored) = (Edge::new(), HashMap::new());
//! for entry in ["a", "b", "c"] {
//!     stored.extend(edge.append(merkle::leaf(entry.as_bytes())));
//! }
//! let plan = Plan::inclusion(1, 3).ok_or("no such leaf")?;
//! let path = plan.proof(|subtree| stored.get(&subtree).copied()).ok_or("a root is missing")?;
//! assert!(merkle::includes(edge.root(), 3, merkle::leaf(b"b"), 1, &path));
//! # Ok::<(), &str>(())
//! ```

mod check;
mod edge;
mod plan;

pub(crate) use check::climb;
pub use check::{extends, includes};
pub use edge::Edge;
pub use plan::{Plan, Subtree};

use crate::Digest;

/// Leaves and inner nodes are kept apart by their first byte.
pub(crate) const LEAF: u8 = 0;
const INNER: u8 = 1;

/// The hash of the leaf that holds `entry`.
pub fn leaf(entry: &[u8]) -> Digest {
    Digest::of([&[LEAF], entry].concat())
}

/// The root of the tree with these leaf hashes.
pub fn root(leaves: &[Digest]) -> Digest {
    match leaves {
        [] => Digest::of([]),
        [only] => *only,
        _ => {
            let (left, right) = leaves.split_at(1 << (leaves.len() - 1).ilog2());
            inner(root(left), root(right))
        }
    }
}

fn inner(left: Digest, right: Digest) -> Digest {
    let mut bytes = [INNER; 65];
    bytes[1..33].copy_from_slice(&left.0);
    bytes[33..].copy_from_slice(&right.0);
    Digest::of(bytes)
}

/// The root over complete subtrees of falling size, given from left to right.
fn fold(roots: &[Digest]) -> Digest {
    let Some((&last, others)) = roots.split_last() else { return root(&[]) };
    others.iter().rfold(last, |right, &left| inner(left, right))
}

/// How many of two or more leaves go left: the largest power of two that leaves any.
fn left_size(size: u64) -> u64 {
    1 << (size - 1).ilog2()
}
