//! Walks the inputs in order, and hands out their receipts.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use awr_model::TextError;
use awr_model::archive::{Framing, Reader};
use walkdir::{DirEntry, WalkDir};

use super::Origin;
use super::job::{Content, Job};
use crate::files;

/// A file to read, or why the thing at this path cannot be.
type Found = (PathBuf, Option<io::Error>);

pub(super) struct Source<'a> {
    files: Box<dyn Iterator<Item = Found> + Send + 'a>,
    batch: bool,
    stream: Option<Stream>,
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
    fn start(&mut self, (path, error): Found) -> Option<(Origin, Content)> {
        if error.is_none() && !self.batch && !holds_lines(&path) {
            return Some((Origin::file(path), Content::File));
        }
        let framing = if self.batch { Framing::LinesOrArray } else { Framing::Lines };
        match error.map_or_else(|| files::open(&path), Err) {
            Ok(file) => {
                self.stream =
                    Some(Stream { path: path.into(), reader: Reader::new(file, framing) });
                None
            }
            Err(error) => Some((Origin::file(path), Content::Unreadable(TextError::Io(error)))),
        }
    }
}

pub(super) fn is_folder(path: &Path) -> bool {
    !files::is_stdin(path) && path.is_dir()
}

pub(super) fn holds_lines(path: &Path) -> bool {
    has_extension(path, &["jsonl", "ndjson"])
}

fn holds_receipts(path: &Path) -> bool {
    has_extension(path, &["json"]) || holds_lines(path)
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|its| known.iter().any(|known| its.eq_ignore_ascii_case(known)))
}

/// The path itself, or a folder's receipt files in the order of their names.
fn walk(path: &Path) -> Box<dyn Iterator<Item = Found> + Send> {
    if !is_folder(path) {
        return Box::new([(path.to_owned(), None)].into_iter());
    }
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let (entries, folder) =
        (WalkDir::new(path).follow_links(true).sort_by(by_name), path.to_owned());
    Box::new(entries.into_iter().filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_dir() || !holds_receipts(entry.path()) => None,
        Ok(entry) => {
            // Opening a named pipe could wait for ever.
            let error =
                (!entry.file_type().is_file()).then(|| io::Error::other("not a regular file"));
            Some((entry.into_path(), error))
        }
        Err(error) => {
            let path = error.path().unwrap_or(&folder).to_owned();
            // A loop leads only to files that are read anyway, and has no I/O error.
            let error = error.into_io_error()?;
            let stray_link = error.kind() == io::ErrorKind::NotFound && !holds_receipts(&path);
            (!stray_link).then_some((path, Some(error)))
        }
    }))
}
