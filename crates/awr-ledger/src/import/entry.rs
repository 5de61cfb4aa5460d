//! A valid receipt, made ready to store.

use awr_model::{Digest, Verification};
use serde::{Deserialize, Serialize};

use super::text;
use crate::search::Terms;
use crate::secret::as_id;
use crate::{Abstract, Error, IdempotencyKey, Time, Workspace};

/// A valid receipt, with all that can be worked out before its workspace is locked.
#[derive(Debug)]
pub struct Entry {
    pub(super) key: IdempotencyKey,
    pub(super) digest: Digest,
    pub(super) external_digest: Vec<u8>,
    /// The content hash to seal; `None` for an altered receipt.
    pub(super) intact: Option<Digest>,
    pub(super) completed_at: Time,
    pub(super) summary: String,
    pub(super) terms: String,
    pub(super) body: Vec<u8>,
    /// The id and time that another ledger gave it.
    pub(super) earlier: Option<(String, Time)>,
}

/// What a ledger knows of a receipt that the receipt does not say. With it, a receipt moves to
/// another ledger and keeps its links and its replays.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Custody {
    /// The ledger's UUID.
    pub receipt_id: String,
    /// The key that it was imported under.
    pub idempotency_key: IdempotencyKey,
    /// When.
    pub imported_at: Time,
    /// The SHA-256 of the whole receipt's canonical form, in hex.
    pub digest: String,
}

impl Entry {
    /// The receipt that `verification` found valid, for `workspace`; `None` if it did not. Its key
    /// is its [digest](Self::digest).
    pub fn new(workspace: &Workspace, verification: &Verification<'_>) -> Option<Self> {
        let (receipt, claims) = verification.valid()?;
        let content = &verification.integrity()?.content;
        let digest = Digest::of(receipt.canonical().ok()?);
        let summary = Abstract::of(receipt, content.state);
        Some(Self {
            key: IdempotencyKey(digest.to_string()),
            digest,
            external_digest: workspace.external_digest(&summary.external_id),
            intact: (!summary.is_altered()).then_some(content.computed),
            completed_at: Time::parse(text(receipt, "/timestamps/completed_at"))?,
            terms: Terms::of_receipt(workspace, receipt, claims, &summary),
            summary: serde_json::to_string(&summary).ok()?,
            body: receipt.source().into(),
            earlier: None,
        })
    }

    /// The SHA-256 of the whole receipt's canonical form. Equal digests mean the same content.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Imports it under `key`.
    #[must_use]
    pub fn with_key(self, key: IdempotencyKey) -> Self {
        Self { key, ..self }
    }

    /// Imports it with the id, key and time that it had in another ledger.
    ///
    /// # Errors
    /// `custody` is another receipt's.
    pub fn with_custody(self, custody: Custody) -> Result<Self, Error> {
        let id = as_id(&custody.receipt_id).filter(|_| custody.digest == self.digest.to_string());
        let id =
            id.ok_or_else(|| Error::Invalid("the custody record is not this receipt's".into()))?;
        Ok(Self { key: custody.idempotency_key, earlier: Some((id, custody.imported_at)), ..self })
    }

    /// About the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.summary.len() + self.terms.len() + self.body.len()
    }
}
