//! Walks the inputs in order, and hands out their receipts.

use std::cmp::Ordering;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use awr_model::TextError;
use awr_model::archive::{Framing, Reader};
use walkdir::{DirEntry, WalkDir};

use super::Origin;
use super::job::{Content, Job};
use super::passed_over::PassedOver;
use crate::{files, proofs};

/// What is at a path.
enum Found {
    /// A file to read.
    File(PathBuf),
    /// A file in a folder, whose name does not say that it holds receipts.
    Other(PathBuf),
    Unreadable(PathBuf, io::Error),
}

pub(super) struct Source<'a> {
    files: Box<dyn Iterator<Item = Found> + Send + 'a>,
    batch: bool,
    stream: Option<Stream>,
    pub(super) passed_over: PassedOver,
}

struct Stream {
    path: Arc<Path>,
    reader: Reader<Box<dyn Read + Send>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(paths: &'a [PathBuf], batch: bool) -> Self {
        Self {
            files: Box::new(paths.iter().flat_map(|path| walk(path)).fuse()),
            batch,
            stream: None,
            passed_over: PassedOver::default(),
        }
    }

    /// Puts the next receipts into the empty `job`, and says whether there were any.
    pub(super) fn fill(&mut self, job: &mut Job) -> bool {
        while !job.is_full() {
            let Some(Stream { path, reader }) = &mut self.stream else {
                let Some(found) = self.files.next() else { break };
                job.receipts.extend(self.start(found));
                continue;
            };
            let Some(record) = reader.read_into(&mut job.bytes) else {
                self.stream = None;
                continue;
            };
            let origin = Origin { path: path.clone(), place: Some(record.place) };
            job.receipts
                .push((origin, record.range.map_or_else(Content::Unreadable, Content::Held)));
            // A slow producer's receipts are answered as they come.
            if reader.is_drained() {
                break;
            }
        }
        !job.receipts.is_empty()
    }

    /// Opens a file of many receipts; any other is one receipt.
    fn start(&mut self, found: Found) -> Option<(Origin, Content)> {
        let (path, error) = match found {
            Found::Other(path) => {
                if !is_of_a_log(&path) {
                    self.passed_over.add(path);
                }
                return None;
            }
            Found::File(path) if !self.batch && !holds_lines(&path) => {
                return Some((Origin::file(path), Content::File));
            }
            Found::File(path) => match files::open_decompressed(&path) {
                Ok(file) => {
                    let framing = if self.batch { Framing::LinesOrArray } else { Framing::Lines };
                    let reader = Reader::new(file, framing);
                    self.stream = Some(Stream { path: path.into(), reader });
                    return None;
                }
                Err(error) => (path, error),
            },
            Found::Unreadable(path, error) => (path, error),
        };
        Some((Origin::file(path), Content::Unreadable(TextError::Io(error))))
    }
}

pub(super) fn is_folder(path: &Path) -> bool {
    !files::is_stdin(path) && path.is_dir()
}

pub(super) fn holds_lines(path: &Path) -> bool {
    files::holds(path, &["jsonl", "ndjson"])
}

pub(super) fn holds_receipts(path: &Path) -> bool {
    files::holds(path, &["json", "jsonl", "ndjson"])
}

/// The path itself, or a folder's files in the order of their names.
fn walk(path: &Path) -> Box<dyn Iterator<Item = Found> + Send> {
    // A shell's `*` names proofs along with their receipts.
    if holds_proofs(path) && path.is_file() {
        return Box::new(std::iter::empty());
    }
    if !is_folder(path) {
        return Box::new([Found::File(path.to_owned())].into_iter());
    }
    let folder = path.to_owned();
    let entries = WalkDir::new(path).follow_links(true).sort_by(by_name).into_iter();
    Box::new(entries.filter_map(move |entry| found_in(&folder, entry)))
}

fn holds_proofs(path: &Path) -> bool {
    proofs::is_named(path, proofs::ONE) || proofs::is_named(path, proofs::MANY)
}

/// Whether it is what `awr push` or `awr pull` keeps beside receipts, which is not worth a mention.
fn is_of_a_log(path: &Path) -> bool {
    holds_proofs(path) || path.ancestors().any(|folder| proofs::is_named(folder, proofs::LOG))
}

fn by_name(one: &DirEntry, other: &DirEntry) -> Ordering {
    one.path().as_os_str().cmp(other.path().as_os_str())
}

fn found_in(folder: &Path, entry: walkdir::Result<DirEntry>) -> Option<Found> {
    match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) if !holds_receipts(entry.path()) => Some(Found::Other(entry.into_path())),
        Ok(entry) if entry.file_type().is_file() => Some(Found::File(entry.into_path())),
        // Opening a named pipe could wait for ever.
        Ok(entry) => {
            Some(Found::Unreadable(entry.into_path(), io::Error::other("not a regular file")))
        }
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            // A loop leads only to files that are read anyway, and has no I/O error.
            let error = error.into_io_error()?;
            if error.kind() == io::ErrorKind::NotFound && !holds_receipts(&path) {
                return Some(Found::Other(path));
            }
            Some(Found::Unreadable(path, error))
        }
    }
}
