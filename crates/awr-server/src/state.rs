//! What every request shares.

use std::sync::Arc;
use std::time::Duration;

use awr_ledger::{Ledger, Party};
use awr_model::Verifier;
use axum::body::Body;

use crate::http::{Budget, Limit, Metrics, Problem, Shares, Upload};

/// Work on so little input is done at once, since another thread would cost more than it.
const QUICK_BYTES: usize = 16 << 10;
/// A workspace's share holds the largest receipt.
const BODIES: Shares = Shares { public: 24 << 20, workspace: 40 << 20, total: 104 << 20 };
const ANSWERS: Shares = Shares { public: 16 << 20, workspace: 40 << 20, total: 96 << 20 };

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub(crate) ledger: Ledger,
    /// For those without a workspace. It has no keys, so it checks no signature.
    pub(crate) verifier: Verifier,
    pub(crate) metrics: Metrics,
    /// Answers that their clients have not taken yet.
    pub(crate) answers: Budget,
    bodies: Budget,
    client_timeout: Duration,
}

impl Shared {
    pub(crate) fn new(ledger: Ledger, client_timeout: Duration) -> App {
        Arc::new(Self {
            ledger,
            verifier: Verifier::new(),
            metrics: Metrics::new(),
            answers: Budget::new(ANSWERS),
            bodies: Budget::new(BODIES),
            client_timeout,
        })
    }

    /// A whole request body, decompressed. It counts against `party` until it is dropped.
    pub(crate) async fn read_body(
        &self,
        party: Party,
        body: Body,
        limit: Limit,
    ) -> Result<Upload, Problem> {
        let upload =
            Upload::read(body, limit, self.bodies.lease(party), self.client_timeout).await?;
        if !upload.is_gzip() {
            return Ok(upload);
        }
        let lease = self.bodies.lease(party);
        self.ledger.lanes().compute(party, 0, move || upload.inflate(limit, lease)).await?
    }

    /// Runs `work` on `bytes` of input, so that it holds up nobody but `party`.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        party: Party,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let lanes = self.ledger.lanes();
        // Those without a key give way to key holders, however small each of their requests is.
        if bytes <= QUICK_BYTES && (party != Party::Public || !lanes.is_contended(party)) {
            return Ok(work());
        }
        Ok(lanes.compute(party, bytes, work).await?)
    }
}
