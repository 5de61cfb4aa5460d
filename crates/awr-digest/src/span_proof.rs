//! The proof that one span is in a trace.

use awr_jcs::Value;

use crate::merkle::{self, Plan};
use crate::{Commitment, Digest, Error};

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
    pub(crate) fn of(leaves: &[Digest], index: usize) -> Option<Self> {
        let (leaf_index, leaf_count) = (index as u64, leaves.len() as u64);
        let audit_path = Plan::inclusion(leaf_index, leaf_count)?.proof_among(leaves)?;
        Some(Self { leaf_index, leaf_count, audit_path })
    }

    /// Succeeds only if `span` is one of the spans behind `commitment`.
    ///
    /// # Errors
    /// [`Error::NotIncluded`] if the proof does not hold. Or the span has a number that hashing
    /// would refuse or round, so that no proof could vouch for it.
    pub fn verify(&self, span: Value<'_>, commitment: &Commitment) -> Result<(), Error> {
        Error::unless_exact(span)?;
        let root = merkle::climb(leaf(span)?, self.leaf_index, self.leaf_count, &self.audit_path);
        let counted = commitment.leaf_count.is_none_or(|count| count == self.leaf_count);
        if counted && root == Some(commitment.root) { Ok(()) } else { Err(Error::NotIncluded) }
    }
}

pub(crate) fn leaf(span: Value<'_>) -> Result<Digest, Error> {
    let mut bytes = Vec::with_capacity(1 + span.source().len());
    bytes.push(merkle::LEAF);
    span.append_canonical(&mut bytes)?;
    Ok(Digest::of(bytes))
}
