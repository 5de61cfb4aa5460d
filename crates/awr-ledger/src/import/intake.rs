//! Doing an import's costly work before it joins the queue, which has only one writer.

use std::sync::Arc;

use awr_model::{Verification, Verifier};

use super::Entry;
use crate::sealing::Sealer;
use crate::{Ledger, Time, Trust, Workspace};

/// Makes entries whose signatures are checked and whose seals are signed already.
///
/// It has the policy and the sealing key that this process last saw. If either has changed since,
/// the import notices and does that work again. So judge nothing by its verifier.
#[derive(Clone)]
pub struct Intake {
    workspace: Workspace,
    trust: Arc<Trust>,
    sealer: Option<Arc<Sealer>>,
    signed_at: String,
}

impl Intake {
    /// The verifier to give each receipt to.
    pub fn verifier(&self) -> &Verifier {
        self.trust.verifier()
    }

    /// As [`Entry::new`], for a `verification` by [`verifier`](Self::verifier).
    pub fn entry(&self, verification: &Verification<'_>) -> Option<Entry> {
        let mut entry = Entry::under(&self.trust, &self.workspace, verification)?;
        if let (Some(sealer), Some(hash)) = (&self.sealer, &entry.intact) {
            entry.seal = sealer.seal(hash, &self.signed_at).ok();
        }
        Some(entry)
    }
}

impl Ledger {
    /// For the receipts that have just arrived for `workspace`: their seals will state this moment.
    /// It does not ask the database.
    pub fn intake(&self, workspace: &Workspace) -> Intake {
        Intake {
            workspace: workspace.clone(),
            trust: self.policies.last_read(workspace).unwrap_or_else(|| self.no_policy.clone()),
            sealer: self.sealers.last_read(),
            signed_at: Time::now().to_string(),
        }
    }
}
