//! How a check or a decision names the work that it is about.
//!
//! Both sides come to the same digest, a *target*. None is made from a `receipt_id`, which anyone
//! can give to any receipt.

use awr_model::marks::{self, Kind};
use awr_model::{Digest, Standing, Validated, changes};

use super::short_hash;
use crate::Workspace;

#[derive(Clone, Copy)]
enum Link {
    CheckOfContent,
    CheckOfTree,
    DecisionOnContent,
    DecisionOnChange,
}

impl Link {
    fn to(self, digest: Digest) -> Digest {
        Digest::of([&[self as u8], &digest.0[..]].concat())
    }
}

/// What a target is indexed by.
pub(crate) fn hash(workspace: &Workspace, target: Digest) -> i64 {
    short_hash(&Digest::of([workspace.id.as_bytes(), &target.0].concat()).0)
}

/// The targets that a check, an approval or a rejection names.
pub(crate) fn named_by(receipt: Validated<'_>) -> Vec<Digest> {
    let root = receipt.root();
    let (relationship, by_edge, evidence, by_evidence) = match Kind::of(root) {
        Kind::Check => (marks::REVIEWS, Link::CheckOfContent, marks::TREE, Link::CheckOfTree),
        Kind::Approval | Kind::Rejection => {
            (marks::DECIDES_ON, Link::DecisionOnContent, marks::CHANGE, Link::DecisionOnChange)
        }
        _ => return Vec::new(),
    };
    let mut targets = Vec::new();
    for content in marks::edges(root, relationship).filter_map(marks::digest_of) {
        targets.push(by_edge.to(content));
    }
    if let Some(digest) = marks::evidence(root, evidence) {
        targets.push(by_evidence.to(digest));
    }
    targets
}

/// The targets by which `receipt` may be named.
pub(crate) fn naming(receipt: Validated<'_>) -> Vec<Digest> {
    let (root, mut targets) = (receipt.root(), Vec::new());
    if let Some(content) = receipt.content_hash() {
        targets.extend([Link::CheckOfContent.to(content), Link::DecisionOnContent.to(content)]);
    }
    // Anyone can write that they left a tree which was checked, so it takes a trusted signer.
    if receipt.standing() == Standing::Trusted && matches!(Kind::of(root), Kind::Step | Kind::Claim)
    {
        if let Some(tree) = marks::evidence(root, marks::TREE) {
            targets.push(Link::CheckOfTree.to(tree));
        }
        if let Ok(changes) = changes::recorded(root)
            && !changes.is_empty()
        {
            targets.push(Link::DecisionOnChange.to(changes::digest(&changes)));
        }
    }
    targets
}
