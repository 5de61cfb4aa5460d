//! Verifying a stream of receipts, a few at a time.

use std::io::Read;

use awr_model::Verification;
use awr_model::archive::{Framing, Place, Reader, decompress};

use crate::error::{Error, Result};
use crate::verifier::{Verified, Verifier};

/// A batch ends at either bound, so memory stays flat and the caller soon has its turn again.
const BATCH_RECORDS: usize = 256;
const BATCH_BYTES: usize = 1 << 20;

/// JSON Lines or a JSON array of receipts, plain or compressed with gzip or zstd.
pub struct Archive {
    reader: Reader<Box<dyn Read + Send>>,
    buffer: Vec<u8>,
}

impl Archive {
    /// Starts to read `source`.
    ///
    /// # Errors
    /// Its first bytes cannot be read.
    pub fn open(source: impl Read + Send + 'static) -> Result<Self> {
        let source = decompress(source).map_err(|error| Error::about("the archive", error))?;
        Ok(Self { reader: Reader::new(source, Framing::LinesOrArray), buffer: Vec::new() })
    }

    /// The answers for the next few receipts, each with its `line` or `index`; none at the end.
    pub fn verify_next(&mut self, verifier: &Verifier) -> Vec<Verified> {
        let mut answers = Vec::new();
        self.visit_next(&verifier.inner, |place, verification| {
            answers.push(verifier.answer(verification, None, None, Some(place)));
        });
        answers
    }

    /// Verifies the next few receipts, and says whether there were any.
    pub(crate) fn visit_next(
        &mut self,
        verifier: &awr_model::Verifier,
        mut visit: impl FnMut(Place, &Verification<'_>),
    ) -> bool {
        self.buffer.clear();
        let (mut places, mut ranges) = (Vec::new(), Vec::new());
        while let Some(record) = self.reader.read_into(&mut self.buffer) {
            places.push(record.place);
            ranges.push(record.range);
            // What has come down a pipe is answered now, not when more follows.
            let is_full = places.len() == BATCH_RECORDS || self.buffer.len() >= BATCH_BYTES;
            if is_full || self.reader.is_drained() {
                break;
            }
        }
        let receipts = ranges.into_iter().map(|range| Ok(&self.buffer[range?]));
        for (place, verification) in places.iter().zip(verifier.verify_all(receipts)) {
            visit(*place, &verification);
        }
        !places.is_empty()
    }
}
