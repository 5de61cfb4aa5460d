//! Brings a ledger's receipts to the audit: read on one thread at a time, hashed on all, in order.

use std::fs::File;
use std::io;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use awr_log::audit::{Audit, Held, Place, Report, Source};
use awr_model::archive::{Framing, Reader};
use awr_model::{TextError, Verifier};
use indicatif::ProgressBar;

use crate::exit::Failure;
use crate::inputs::in_order;
use crate::log_folder::LogFolder;
use crate::remote::{Page, Pages, receipts_bar};
use crate::terminal::path_text;

/// Each thread holds a page. More of them would only wait for the input, and take memory.
const MAX_THREADS: usize = 8;
/// Enough work to make the hand-over cheap, and little enough to stay in the processor's cache.
const LOCAL_JOB_BYTES: usize = 192 << 10;

pub(super) enum Feed<'a> {
    Remote(Pages<'a>),
    Local(Box<LocalFeed>),
}

/// The receipts that one thread takes at a time: a page of the server, or lines of a copy.
#[derive(Default)]
struct Job {
    page: Page,
    bytes: Vec<u8>,
    lines: Vec<(Option<Place>, Range<usize>)>,
}

impl Feed<'_> {
    /// Adds every receipt to `audit`, and ends it.
    pub(super) fn into_audit<S: Source<Error = Failure> + Sync>(
        mut self,
        mut audit: Audit<'_, S>,
        verifier: Option<&Verifier>,
        jobs: Option<NonZeroUsize>,
    ) -> Report {
        if audit.has_stopped() {
            return audit.finish();
        }
        if let Self::Local(local) = &self {
            local.bar.set_length(audit.size());
        }
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok());
        let (mut unread, mut unusable) = (None, None);
        let fill = |job: &mut Job| {
            if unread.is_some() {
                return false;
            }
            match self.fill(job) {
                Ok(is_filled) => is_filled,
                Err(failure) => {
                    unread = Some(failure);
                    false
                }
            }
        };
        let consume = |held: Result<Vec<Held>, Failure>| {
            match held {
                Ok(held) => held.into_iter().for_each(|one| audit.add(one)),
                Err(failure) => unusable = Some(failure),
            }
            // Any error stops the threads.
            if audit.has_stopped() || unusable.is_some() {
                Err(io::Error::other("stopped"))
            } else {
                Ok(())
            }
        };
        let threads = jobs.map_or(1, NonZeroUsize::get).min(MAX_THREADS);
        let _ = in_order(threads, fill, |job: &mut Job| job.run(verifier), consume);
        match unusable.or(unread) {
            Some(failure) => audit.interrupt(failure),
            None => audit.finish(),
        }
    }

    fn fill(&mut self, job: &mut Job) -> Result<bool, Failure> {
        match self {
            Self::Local(local) => local.fill(job),
            Self::Remote(pages) => {
                // The old page goes before the new one comes.
                job.page = Page::default();
                let Some(page) = pages.next()? else { return Ok(false) };
                job.page = page;
                Ok(true)
            }
        }
    }
}

impl Job {
    fn run(&self, verifier: Option<&Verifier>) -> Result<Vec<Held>, Failure> {
        let mut receipts: Vec<(Option<Place>, &[u8])> = Vec::new();
        for line in self.page.labelled()? {
            receipts.push((Place::parse(line.label), line.receipt.trim_ascii_end()));
        }
        for (place, range) in &self.lines {
            receipts.push((*place, &self.bytes[range.clone()]));
        }
        let Some(verifier) = verifier else {
            return Ok(receipts.iter().map(|(place, text)| Held::of_text(*place, text)).collect());
        };
        let verified = verifier.verify_all(receipts.iter().map(|(_, text)| Ok(*text)));
        Ok(receipts
            .iter()
            .zip(verified)
            .map(|((place, _), it)| Held::of_verified(*place, &it))
            .collect())
    }
}

/// A copy's receipts beside their openings.
pub(super) struct LocalFeed {
    name: String,
    receipts: Reader<File>,
    openings: Reader<File>,
    first_index: u64,
    bar: ProgressBar,
}

impl LocalFeed {
    /// Waits for any pull that is writing the copy, and keeps others out until it is dropped.
    pub(super) fn open(copy: &Path, log: &LogFolder) -> Result<Self, Failure> {
        let name = path_text(copy);
        let receipts = File::open(copy).map_err(|error| Failure::invalid(&name, error))?;
        // Not every file system has locks.
        let _ = receipts.lock_shared();
        let openings = File::open(log.openings()).map_err(|error| {
            Failure::invalid(path_text(&log.openings()), error)
                .help("an offline audit needs both the file and the folder that `awr pull --output` writes")
        })?;
        let [receipts, openings] =
            [receipts, openings].map(|file| Reader::new(file, Framing::Lines));
        Ok(Self { name, receipts, openings, first_index: 0, bar: receipts_bar() })
    }

    /// Passes over the receipts of the entries before `index`.
    pub(super) fn start_at(&mut self, index: u64) {
        self.first_index = index;
    }

    fn fill(&mut self, job: &mut Job) -> Result<bool, Failure> {
        job.bytes.clear();
        job.lines.clear();
        let mut label = Vec::new();
        while job.bytes.len() < LOCAL_JOB_BYTES {
            let start = job.bytes.len();
            let Some(record) = self.receipts.read_into(&mut job.bytes) else { break };
            let range = record.range.map_err(|error| self.unreadable(&error))?;
            label.clear();
            if let Some(record) = self.openings.read_into(&mut label) {
                record.range.map_err(|error| self.unreadable(&error))?;
            }
            match Place::parse(&label) {
                Some(place) if place.index < self.first_index => job.bytes.truncate(start),
                place => job.lines.push((place, range)),
            }
        }
        if let Some((Some(last), _)) = job.lines.last() {
            self.bar.set_position(last.index);
        }
        Ok(!job.lines.is_empty())
    }

    fn unreadable(&self, error: &TextError) -> Failure {
        Failure::invalid(&self.name, error)
    }
}
