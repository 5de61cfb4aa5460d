//! Watching and stopping long reads from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::Error;

/// How much has been read, and a way to stop. Its clones share one state.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    bytes: Arc<AtomicU64>,
    stopped: Arc<AtomicBool>,
}

impl Progress {
    /// How many bytes of files have been read.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Ends all reading, now and later, with [`Error::Interrupted`].
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether [`stop`](Self::stop) has not been called.
    pub fn is_running(&self) -> bool {
        !self.stopped.load(Relaxed)
    }

    /// The flag that [`stop`](Self::stop) sets, for a signal handler.
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        self.stopped.clone()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_running() { Ok(()) } else { Err(Error::Interrupted) }
    }

    pub(crate) fn advance(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Relaxed);
    }
}
