//! How our receipts name their working tree, their command and each other.
//!
//! The contract leaves kinds and relationships as free text. These are the ones that `awr` writes
//! and that the gate reads. A mark is the signer's own word, like the rest of a receipt.

use serde::{Deserialize, Serialize};

use crate::digest::Encoding;
use crate::receipt::{Edge, Reference};
use crate::{Digest, Value};

/// The `kind` of the evidence whose digest is the working tree's.
pub const TREE: &str = "awr-tree/v1";
/// The `kind` of the evidence whose digest is that of a checker's [`arguments`].
pub const ARGUMENTS: &str = "awr-arguments/v1";
/// The member of that evidence's `metadata` that names the subfolder in which the command ran.
/// At the top of the tree there is none.
pub const FOLDER: &str = "folder";
/// The member of that `metadata` that is `true` if the command did not run in a fresh copy.
pub const IN_PLACE: &str = "in_place";
/// The `kind` of the evidence that names the change which a person approved or rejected, by its
/// [`changes::digest`](crate::changes::digest).
pub const CHANGE: &str = "awr-change/v1";
/// The `ref.type` of an artifact whose `ref.id` is a relative path.
pub const FILE: &str = "file";

/// The `type` of the action by which a person signs changes as their own.
pub const CLAIM_ACTION: &str = "change.claim";
/// The `type` of the one action of a receipt that only continues a list of changes.
pub const CONTINUE_ACTION: &str = "receipt.continue";

/// The `relationship` of the lineage edge whose `ref.digest` is the checked receipt's content hash.
pub const REVIEWS: &str = "reviews";
/// The `relationship` of an edge from an approval or rejection to a step that it covers. Its
/// `ref.digest` is that step's content hash.
pub const DECIDES_ON: &str = "decides_on";
/// The `relationship` of the edge to the step before this one, on the same branch.
pub const FOLLOWS: &str = "follows";
/// The `relationship` of the edge to the previous part of a receipt that was too long for one.
pub const CONTINUES: &str = "continues";
/// The `relationship` of an edge to a receipt of unknown cost, which this one's cost includes.
pub const COVERS_COST: &str = "covers_cost";

/// What a receipt is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// One piece of work, such as a command or an agent's turn.
    Step,
    /// More of a step or a claim that was too long for one receipt.
    Continuation,
    /// A person signs changes as their own work.
    Claim,
    /// A person accepts a change.
    Approval,
    /// A person refuses a change.
    Rejection,
    /// A command was run to check someone's work.
    Check,
}

impl Kind {
    /// The kind of a valid receipt. One without any of our marks is a step.
    pub fn of(receipt: Value<'_>) -> Self {
        if edges(receipt, REVIEWS).next().is_some() || has_evidence(receipt, ARGUMENTS) {
            Self::Check
        } else if has_evidence(receipt, CHANGE) {
            let status = receipt.pointer("/outcome/acceptance/status").and_then(Value::as_str);
            if status == Some("accepted") { Self::Approval } else { Self::Rejection }
        } else if edges(receipt, CONTINUES).next().is_some() {
            Self::Continuation
        } else if receipt.items("actions").all(|action| action.str("type") == Some(CLAIM_ACTION)) {
            Self::Claim
        } else {
            Self::Step
        }
    }

    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Continuation => "continuation",
            Self::Claim => "claim",
            Self::Approval => "approval",
            Self::Rejection => "rejection",
            Self::Check => "check",
        }
    }
}

/// The digest of a command: SHA-256 of its words, each followed by a zero byte.
pub fn arguments(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Digest {
    let mut bytes = Vec::new();
    for word in words {
        bytes.extend_from_slice(word.as_ref());
        bytes.push(0);
    }
    Digest::of(bytes)
}

/// A reference to one of our receipts.
pub fn receipt_ref(receipt_id: &str) -> Reference {
    Reference::new("awr", "receipt", receipt_id)
}

/// A lineage edge to one of our receipts.
pub fn edge(relationship: &str, receipt_id: &str) -> Edge {
    Edge::new(relationship, receipt_ref(receipt_id))
}

/// The `ref` of each lineage edge with this `relationship`.
pub fn edges<'a>(receipt: Value<'a>, relationship: &str) -> impl Iterator<Item = Value<'a>> {
    let all = receipt.get("lineage").into_iter().flat_map(|lineage| lineage.items("references"));
    all.filter(move |edge| edge.str("relationship") == Some(relationship))
        .filter_map(|edge| edge.get("ref"))
}

/// The ids of our receipts that edges with this `relationship` lead to.
pub fn linked_ids<'a>(receipt: Value<'a>, relationship: &str) -> impl Iterator<Item = &'a str> {
    edges(receipt, relationship)
        .filter(|to| to.str("system") == Some("awr") && to.str("type") == Some("receipt"))
        .filter_map(|to| to.str("id"))
}

fn has_evidence(receipt: Value<'_>, kind: &str) -> bool {
    receipt.items("evidence").any(|evidence| evidence.str("kind") == Some(kind))
}

/// The digest of the evidence of this `kind`. A receipt that states two has none.
pub fn evidence(receipt: Value<'_>, kind: &str) -> Option<Digest> {
    let mut found = receipt.items("evidence").filter(|evidence| evidence.str("kind") == Some(kind));
    match (found.next(), found.next()) {
        (Some(only), None) => digest_of(only),
        _ => None,
    }
}

/// A member of the `metadata` of a checker's [`ARGUMENTS`] evidence, such as [`FOLDER`].
pub fn check_detail<'a>(receipt: Value<'a>, name: &str) -> Option<Value<'a>> {
    let mut arguments = receipt.items("evidence").filter(|it| it.str("kind") == Some(ARGUMENTS));
    arguments.find_map(|evidence| evidence.get("metadata")?.get(name))
}

/// The `digest` member of an artifact, a reference or a piece of evidence, if it is a SHA-256.
pub fn digest_of(holder: Value<'_>) -> Option<Digest> {
    let digest = holder.get("digest")?;
    if !Digest::is_algorithm(digest.str("algorithm")?) {
        return None;
    }
    let encoding = match digest.str("encoding") {
        Some(name) => Encoding::named(name)?,
        None => Encoding::Hex,
    };
    Digest::decode(digest.str("value")?, encoding).ok()
}
