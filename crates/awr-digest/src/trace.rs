//! Trace commitments: the `awr-trace-merkle/v1` tree over a trace's spans.

use awr_jcs::Value;

use crate::merkle::root;
use crate::span_proof::leaf;
use crate::{Digest, Encoding, Error, Proof};

/// The spans of one trace so far, at 32 bytes each. Their order does not matter; repeats count.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    leaves: Vec<Digest>,
}

impl Trace {
    /// A trace with no spans.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a span to commit to.
    ///
    /// # Errors
    /// It has a number that hashing would refuse or round.
    pub fn add(&mut self, span: Value<'_>) -> Result<(), Error> {
        Error::unless_exact(span)?;
        self.add_rounding(span)
    }

    /// Adds a span to check someone else's commitment, which may have rounded large integers.
    ///
    /// # Errors
    /// It has a number too large for a double.
    pub fn add_rounding(&mut self, span: Value<'_>) -> Result<(), Error> {
        let count = self.leaves.len();
        // WebAssembly has no untouched pages, and never gives memory back.
        if count == self.leaves.capacity() && !cfg!(target_family = "wasm") {
            // Doubling could leave half of the memory unused, in each of very many traces.
            self.leaves.reserve_exact(count / 4 + 1);
        }
        self.leaves.push(leaf(span)?);
        Ok(())
    }

    /// The spans of both.
    #[must_use]
    pub fn join(mut self, mut other: Self) -> Self {
        if self.leaves.len() < other.leaves.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.leaves.append(&mut other.leaves);
        self
    }

    /// Sorts the leaves and computes the root.
    pub fn finish(mut self) -> Tree {
        self.leaves.sort_unstable();
        Tree { root: root(&self.leaves), leaves: self.leaves }
    }
}

/// The Merkle tree of a finished [`Trace`].
#[derive(Debug, Clone)]
pub struct Tree {
    leaves: Vec<Digest>,
    root: Digest,
}

impl Tree {
    /// The RFC 6962 tree hash of the sorted leaves.
    pub fn root(&self) -> Digest {
        self.root
    }

    /// The number of spans.
    pub fn leaf_count(&self) -> u64 {
        self.leaves.len() as u64
    }

    /// The proof that `span` is in the tree; `None` if it is not.
    ///
    /// # Errors
    /// It has a number that hashing would refuse or round.
    pub fn prove(&self, span: Value<'_>) -> Result<Option<Proof>, Error> {
        Error::unless_exact(span)?;
        let index = self.leaves.binary_search(&leaf(span)?).ok();
        Ok(index.and_then(|index| Proof::of(&self.leaves, index)))
    }

    /// What a receipt states about these spans.
    pub fn commitment(&self) -> Commitment {
        Commitment { root: self.root, leaf_count: Some(self.leaf_count()) }
    }
}

/// A receipt's statement about one trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Commitment {
    /// The tree's root.
    pub root: Digest,
    /// The number of spans, if stated.
    pub leaf_count: Option<u64>,
}

impl Commitment {
    /// The name of the tree's construction.
    pub const CONSTRUCTION: &str = "awr-trace-merkle/v1";

    /// Reads an item of `lineage.trace_commitments`; `None` if its root or count is malformed.
    pub fn read(item: Value<'_>) -> Option<Self> {
        let root = Digest::decode(item.str("root")?, Encoding::Hex).ok()?;
        let leaf_count = match item.get("leaf_count") {
            Some(count) => Some(count.as_i64()?.try_into().ok()?),
            None => None,
        };
        Some(Self { root, leaf_count })
    }

    /// Whether the root, and the count if stated, are those of `tree`.
    #[must_use]
    pub fn holds(&self, tree: &Tree) -> bool {
        self.root == tree.root && self.leaf_count.is_none_or(|count| count == tree.leaf_count())
    }
}
