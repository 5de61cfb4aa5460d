//! The file that `awr pull` keeps up to date, and the list of its receipts' places in the log.
//!
//! No byte of the file is ever changed or removed. It grows only while it is the start of what the
//! server sends, but for receipts that were erased since. So a pull that was cut off heals, and
//! someone else's file is left alone.

use std::io;
use std::path::{Path, PathBuf};

use awr_log::audit::Place;
use serde::{Deserialize, Serialize};

use super::growing::Growing;
use crate::exit::{Exit, Failure};
use crate::files;
use crate::log_folder::LogFolder;
use crate::output::{self, unwritable};
use crate::remote::Labelled;
use crate::terminal::path_text;

pub(super) struct LocalCopy<'a> {
    path: &'a Path,
    log: &'a LogFolder,
    receipts: Growing,
    openings: Growing,
    added: usize,
}

/// Where to go on: the receipt of the entry `index` has its lines at these offsets.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Bookmark {
    pub(super) index: u64,
    receipts: u64,
    openings: u64,
}

impl<'a> LocalCopy<'a> {
    /// Refuses a `path` that cannot hold a copy.
    pub(super) fn check_path(path: &Path) -> Result<(), Failure> {
        if path.metadata().is_ok_and(|found| !found.is_file()) || files::is_named_compressed(path) {
            let why = format!("cannot keep a copy in {}: it is not a plain file", path_text(path));
            return Err(Failure::new(Exit::Usage, why)
                .help("name a file such as ledger.jsonl, or leave out --output and use a pipe"));
        }
        Ok(())
    }

    pub(super) fn open(path: &'a Path, log: &'a LogFolder) -> Result<Self, Failure> {
        let receipts = Growing::open(path).map_err(|error| unwritable(path, error))?;
        output::create_folder(log.path())?;
        let openings =
            Growing::open(&log.openings()).map_err(|it| unwritable(&log.openings(), it))?;
        Ok(Self { path, log, receipts, openings, added: 0 })
    }

    /// That of the last pull, if both files still reach past it.
    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        let text = files::read_text(&self.bookmark_path()).ok()?;
        let mark: Bookmark = serde_json::from_str(&text).ok()?;
        (mark.receipts < self.receipts.length() && mark.openings < self.openings.length())
            .then_some(mark)
    }

    fn bookmark_path(&self) -> PathBuf {
        self.log.path().join("bookmark")
    }

    pub(super) fn go_to(&mut self, mark: Bookmark) -> Result<(), Failure> {
        let moved =
            self.receipts.go_to(mark.receipts).and_then(|()| self.openings.go_to(mark.openings));
        moved.map_err(|error| unwritable(self.path, error))
    }

    /// Makes the copy hold `lines` next. Returns false, and adds nothing, if it has something else.
    pub(super) fn merge(&mut self, lines: &[Labelled<'_>]) -> Result<bool, Failure> {
        let mut bookmark = None;
        let merged =
            self.try_merge(lines, &mut bookmark).map_err(|it| unwritable(self.path, it))?;
        // The next pull fetches the last receipt again, and so learns that it is still there.
        if merged && let Some(bookmark) = bookmark {
            let text = serde_json::to_vec(&bookmark).map_err(|it| unwritable(self.path, it))?;
            output::write_own(&self.bookmark_path(), &text)?;
        }
        Ok(merged)
    }

    fn try_merge(
        &mut self,
        lines: &[Labelled<'_>],
        last: &mut Option<Bookmark>,
    ) -> io::Result<bool> {
        for Labelled { label, receipt } in lines {
            let index = Place::parse(label).map(|place| place.index);
            if !self.skip_erased(index)? {
                return Ok(false);
            }
            let (receipts, openings) = (self.receipts.offset(), self.openings.offset());
            *last = index.map(|index| Bookmark { index, receipts, openings });
            if !(self.receipts.expect(receipt)?
                && self.openings.expect(label)?
                && self.openings.expect(b"\n")?)
            {
                return Ok(false);
            }
        }
        // In this order, no receipt is ever without its opening.
        self.openings.flush()?;
        self.added += self.receipts.flush()?;
        Ok(true)
    }

    /// Moves past the receipts that the server has erased, unless it still sent that of the entry
    /// `next`. Returns false if the file was cut off in one, which nothing can mend.
    fn skip_erased(&mut self, next: Option<u64>) -> io::Result<bool> {
        while !self.receipts.is_at_end() {
            let held = Place::parse(&self.openings.peek()?).map(|place| place.index);
            if held == next || !held.is_some_and(|index| self.log.is_erased(index)) {
                return Ok(true);
            }
            if !(self.receipts.skip_line()? && self.openings.skip_line()?) {
                return Ok(false);
            }
        }
        // Any further openings are of receipts that were never written, or were deleted.
        self.openings.cut()?;
        Ok(true)
    }

    /// After the last page: whether the copy has nothing more, but for erased receipts.
    pub(super) fn ends_here(&mut self) -> Result<bool, Failure> {
        let skipped = self.skip_erased(None).map_err(|error| unwritable(self.path, error))?;
        Ok(skipped && self.receipts.is_at_end())
    }

    /// The number of receipts that were added.
    pub(super) fn added(&self) -> usize {
        self.added
    }
}
