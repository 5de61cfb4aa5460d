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

impl Content {
    /// Where it is in `bytes`, once a file has been read into them.
    fn load(self, origin: &Origin, bytes: &mut Vec<u8>) -> Result<Range<usize>, TextError> {
        let start = bytes.len();
        match self {
            Self::Held(range) => Ok(range),
            Self::File => files::read_into(&origin.path, bytes).map(|()| start..bytes.len()),
            Self::Unreadable(error) => Err(error),
        }
    }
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
        let (mut results, mut total) = (Vec::with_capacity(self.receipts.len()), 0);
        let (mut receipts, held) = (self.receipts.drain(..), self.bytes.len());
        while receipts.len() > 0 {
            // Files are read some at a time, since any of them may be large.
            self.bytes.truncate(held);
            let (mut origins, mut ranges) = (Vec::new(), Vec::new());
            while self.bytes.len() - held < FULL_BYTES
                && let Some((origin, content)) = receipts.next()
            {
                ranges.push(content.load(&origin, &mut self.bytes));
                origins.push(origin);
            }
            total += ranges.iter().flatten().map(Range::len).sum::<usize>();
            let texts = ranges.into_iter().map(|range| range.map(|range| &self.bytes[range]));
            let verified = origins.iter().zip(verifier.verify_all(texts));
            results.extend(verified.map(|(origin, verification)| each(origin, &verification)));
        }
        self.bytes.clear();
        (results, total)
    }
}
