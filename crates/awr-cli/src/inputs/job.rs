//! The receipts that one thread takes at a time.

use std::ops::Range;

use awr_model::{TextError, Verification, Verifier};

use super::Origin;
use crate::files;

/// Enough work to make the hand-over cheap, and little enough to stay in the processor's cache.
const FULL_BYTES: usize = 192 << 10;
const FULL_COUNT: usize = 64;

pub(super) enum Content {
    /// Already in the job's buffer.
    Held(Range<usize>),
    /// The whole of a file, which the job's own thread reads.
    File,
    Unreadable(TextError),
}

#[derive(Default)]
pub(super) struct Job {
    pub(super) bytes: Vec<u8>,
    pub(super) receipts: Vec<(Origin, Content)>,
}

impl Job {
    pub(super) fn is_full(&self) -> bool {
        self.bytes.len() >= FULL_BYTES || self.receipts.len() >= FULL_COUNT
    }

    /// Empties the job. Returns a result for each receipt, and the number of bytes that they took.
    pub(super) fn run<T>(
        &mut self,
        verifier: &Verifier,
        each: impl Fn(&Origin, &Verification<'_>) -> T,
    ) -> (Vec<T>, usize) {
        let (held, mut total) = (self.bytes.len(), 0);
        let results = self.receipts.drain(..).map(|(origin, content)| {
            self.bytes.truncate(held);
            let range = match content {
                Content::Held(range) => Ok(range),
                Content::File => {
                    files::read_into(&origin.path, &mut self.bytes).map(|()| held..self.bytes.len())
                }
                Content::Unreadable(error) => Err(error),
            };
            total += range.as_ref().map_or(0, Range::len);
            each(
                &origin,
                &range.map_or_else(Into::into, |range| verifier.verify(&self.bytes[range])),
            )
        });
        let results = results.collect();
        self.bytes.clear();
        (results, total)
    }
}
