//! A valid receipt, made ready to store.

use awr_model::{Digest, Verification};
use serde::{Deserialize, Serialize};

use crate::index::Indexed;
use crate::sealing::Seal;
use crate::secret::as_id;
use crate::{Error, IdempotencyKey, Time, Trust, Workspace};

/// A valid receipt, with all that can be worked out before its workspace is locked.
#[derive(Debug)]
pub struct Entry {
    pub(super) key: IdempotencyKey,
    pub(super) digest: Digest,
    pub(super) external_digest: Vec<u8>,
    /// The content hash to seal; `None` for an altered receipt.
    pub(super) intact: Option<Digest>,
    pub(super) seal: Option<Seal>,
    pub(super) index: Indexed,
    pub(super) body: Vec<u8>,
    /// Whether the same content under any other key makes it needless.
    pub(super) once: bool,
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
        Self::under(&Trust::none(), workspace, verification)
    }

    /// As [`new`](Self::new), for a `verification` by the verifier of `trust`.
    pub(super) fn under(
        trust: &Trust,
        workspace: &Workspace,
        verification: &Verification<'_>,
    ) -> Option<Self> {
        let receipt = verification.validated()?;
        let content = &receipt.integrity().content;
        let digest = Digest::of(receipt.root().canonical().ok()?);
        Some(Self {
            key: IdempotencyKey(digest.to_string()),
            digest,
            external_digest: workspace.external_digest(receipt.receipt_id()),
            intact: (!content.state.is_failure()).then_some(content.computed),
            seal: None,
            index: Indexed::of(workspace, receipt, trust).ok()?,
            body: receipt.root().source().into(),
            once: false,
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

    /// Imports it only if the workspace does not have the same content, under whatever key.
    #[must_use]
    pub fn unless_held(self) -> Self {
        Self { once: true, ..self }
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
        size_of::<Self>() + self.index.bytes() + self.body.len()
    }
}
