//! The file that `awr pull` keeps up to date.
//!
//! No byte that it holds is ever changed or removed. It grows only while it is the start of what
//! the server sends, so a pull that was cut off heals, and someone else's file is left alone.

use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::{files, output};

pub(super) struct LocalCopy {
    path: PathBuf,
    /// It is made only once the server has answered.
    file: Option<File>,
    length: u64,
    added_lines: usize,
}

/// Where to go on: the receipts after the position `after` start at the byte `offset`.
#[derive(Serialize, Deserialize)]
pub(super) struct Bookmark {
    pub(super) workspace: String,
    pub(super) after: u64,
    pub(super) offset: u64,
}

impl LocalCopy {
    pub(super) fn open(path: &Path) -> Result<Self, Failure> {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|found| !found.is_file())
            || files::is_named_compressed(path)
        {
            let why = format!("cannot keep a copy in {}: it is not a plain file", path_text(path));
            return Err(Failure::new(Exit::Usage, why)
                .help("name a file such as ledger.jsonl, or leave out --output and use a pipe"));
        }
        let mut copy = Self { path: path.into(), file: None, length: 0, added_lines: 0 };
        if existing.is_some()
            && let Err(error) = copy.lock()
        {
            return Err(copy.unwritable(error));
        }
        Ok(copy)
    }

    /// Opens or makes the file, for this process alone.
    fn lock(&mut self) -> io::Result<&File> {
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                let file =
                    OpenOptions::new().read(true).append(true).create(true).open(&self.path)?;
                if let Err(TryLockError::WouldBlock) = file.try_lock() {
                    return Err(io::Error::other("another `awr pull` is writing it"));
                }
                self.length = file.metadata()?.len();
                file
            }
        };
        Ok(self.file.insert(file))
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    /// Makes the file hold `lines` from `offset` on. Returns false, and changes nothing, if it has
    /// something else there.
    pub(super) fn merge(&mut self, offset: u64, lines: &[u8]) -> Result<bool, Failure> {
        self.try_merge(offset, lines).map_err(|error| self.unwritable(error))
    }

    fn try_merge(&mut self, offset: u64, lines: &[u8]) -> io::Result<bool> {
        let mut file = self.lock()?;
        let mut held = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.take(lines.len() as u64).read_to_end(&mut held)?;
        let Some(new) = lines.strip_prefix(held.as_slice()) else { return Ok(false) };
        if new.is_empty() {
            return Ok(true);
        }
        if let Err(error) = file.write_all(new).and_then(|()| file.sync_data()) {
            // A full disk must not leave half a receipt.
            let _ = file.set_len(offset + held.len() as u64);
            return Err(error);
        }
        self.length += new.len() as u64;
        self.added_lines += memchr::memchr_iter(b'\n', new).count();
        Ok(true)
    }

    /// That of the last pull, if the file still reaches past it.
    pub(super) fn bookmark(&self) -> Option<Bookmark> {
        let text = files::read_text(&self.bookmark_path()).ok()?;
        let bookmark: Bookmark = serde_json::from_str(&text).ok()?;
        (bookmark.offset < self.length).then_some(bookmark)
    }

    pub(super) fn save(&self, bookmark: &Bookmark) -> Result<(), Failure> {
        let text = serde_json::to_string(bookmark).map_err(|error| self.unwritable(error))?;
        output::write(Some(&self.bookmark_path()), &text)
    }

    /// `.NAME.pull`, beside the file.
    fn bookmark_path(&self) -> PathBuf {
        let mut name = OsString::from(".");
        name.push(self.path.file_name().unwrap_or_default());
        name.push(".pull");
        self.path.with_file_name(name)
    }

    /// The number of receipts that were added.
    pub(super) fn added(&self) -> usize {
        self.added_lines
    }

    fn unwritable(&self, error: impl Display) -> Failure {
        Failure::new(
            Exit::Internal,
            format_args!("cannot write {}: {error}", path_text(&self.path)),
        )
    }
}
