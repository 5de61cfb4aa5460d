//! The ways in which a ledger can be wrong.

use serde::{Serialize, Serializer};

use crate::Error;
use crate::tile::Tile;

/// Something that no honest ledger does. It displays as a sentence that is safe to print, and
/// serializes as its `code`, its `message` and, if it is about one entry, that `index`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it is")]
pub enum Fault {
    #[error("the ledger has no checkpoint")]
    NoCheckpoint,
    #[error("{0}")]
    Checkpoint(Error),
    #[error("the log has {size} entries, and signed for {earlier} before: its end was cut off")]
    Shrunk { size: u64, earlier: u64 },
    #[error("the log of {size} entries does not extend the one of {earlier} that it signed before")]
    Fork { size: u64, earlier: u64 },
    #[error("the entries do not lead to the root that was signed at size {size}")]
    Root { size: u64 },
    #[error("{tile} is wrong: {why}")]
    Tile { tile: Tile, why: String },
    #[error("entry {index} is malformed")]
    MalformedEntry { index: u64 },
    #[error("entry {index}: its receipt is gone, and no erasure is logged")]
    Missing { index: u64 },
    #[error(
        "entry {index}: receipt \"{receipt}\", or its ledger id or time of import, is not what was logged"
    )]
    Altered { index: u64, receipt: String },
    #[error("entry {index}: receipt \"{receipt}\" is out of order, or is there twice")]
    OutOfOrder { index: u64, receipt: String },
    #[error("receipt \"{receipt}\" has no entry in the log")]
    NotLogged { receipt: String },
    #[error(
        "entry {index} erases entry {erased}, which is no earlier receipt or was erased before"
    )]
    FalseErasure { index: u64, erased: u64 },
    #[error(
        "entry {index}: the reason for this erasure is missing, or is not the one that was logged"
    )]
    Reason { index: u64 },
}

impl Fault {
    /// Its name in JSON.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoCheckpoint | Self::Checkpoint(_) => "bad_checkpoint",
            Self::Shrunk { .. } => "shrunk",
            Self::Fork { .. } => "fork",
            Self::Root { .. } => "bad_root",
            Self::Tile { .. } => "bad_tile",
            Self::MalformedEntry { .. } => "bad_entry",
            Self::Missing { .. } => "missing",
            Self::Altered { .. } => "altered",
            Self::OutOfOrder { .. } => "out_of_order",
            Self::NotLogged { .. } => "not_logged",
            Self::FalseErasure { .. } => "bad_erasure",
            Self::Reason { .. } => "bad_reason",
        }
    }

    /// Whether it lies in what the ledger gave beside the log, and not in the log itself.
    pub(super) fn is_beside_the_log(&self) -> bool {
        matches!(
            self,
            Self::Missing { .. }
                | Self::Altered { .. }
                | Self::OutOfOrder { .. }
                | Self::NotLogged { .. }
                | Self::Reason { .. }
        )
    }

    fn index(&self) -> Option<u64> {
        match self {
            Self::MalformedEntry { index }
            | Self::Missing { index }
            | Self::Altered { index, .. }
            | Self::OutOfOrder { index, .. }
            | Self::FalseErasure { index, .. }
            | Self::Reason { index } => Some(*index),
            _ => None,
        }
    }
}

#[derive(Serialize)]
struct FaultJson {
    code: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    message: String,
}

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = FaultJson { code: self.code(), index: self.index(), message: self.to_string() };
        json.serialize(serializer)
    }
}
