//! Noticing that the database is older than what its logs have signed.
//!
//! A restore cannot be seen from inside a database. So the size and root of each signed tree are
//! noted in memory and in a file, after the commit and before the answer, and a log signs only
//! while it extends both.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read as _, Seek as _, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use awr_log::Checkpoint;
use awr_model::Digest;
use awr_model::digest::Encoding;

use super::Log;
use crate::Error;
use crate::db::Connection;
use crate::mutex::locked;

/// A size and a root.
pub(super) type Head = (u64, Digest);

pub(super) struct Guard {
    folder: Option<PathBuf>,
    /// By the log's id.
    noted: Mutex<HashMap<String, Head>>,
}

impl Guard {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, noted: Mutex::default() }
    }

    /// Each tree that `log` is known to have signed, and where that is noted.
    pub(super) fn heads(&self, log: &Log) -> Result<Vec<(Head, String)>, Error> {
        let mut heads = Vec::new();
        if let Some(path) = self.folder.as_ref().map(|folder| folder.join(&log.id)) {
            let head = read(&path).map_err(|error| {
                Error::storage(format!("cannot read {}: {error}", path.display()))
            })?;
            heads.extend(head.map(|head| (head, format!("the file {}", path.display()))));
        }
        let own = locked(&self.noted).get(&log.id).copied();
        heads.extend(own.map(|head| (head, "a running server".into())));
        Ok(heads)
    }

    /// The file that says that `log` has a successor, if there is one.
    pub(super) fn ending(&self, log: &Log) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| ending_in(folder, log)).filter(|path| path.exists())
    }

    /// Notes that `log` has a successor. Its key may have leaked, so no restore may revive it.
    pub(super) fn note_ending(&self, log: &Log) -> Result<(), Error> {
        let Some(folder) = &self.folder else { return Ok(()) };
        File::create(ending_in(folder, log)).map(drop).map_err(|error| unnoted(folder, &error))
    }

    /// Notes a tree that is committed.
    pub(super) fn note(&self, log_id: &str, tree: &Checkpoint) -> Result<(), Error> {
        let head = (tree.size, tree.root);
        {
            let mut noted = locked(&self.noted);
            if noted.get(log_id).is_none_or(|(size, _)| *size < tree.size) {
                noted.insert(log_id.into(), head);
            }
        }
        let Some(folder) = &self.folder else { return Ok(()) };
        write(folder, log_id, head).map_err(|error| unnoted(folder, &error))
    }
}

fn ending_in(folder: &Path, log: &Log) -> PathBuf {
    folder.join(&log.id).with_extension("ended")
}

fn unnoted(folder: &Path, error: &io::Error) -> Error {
    Error::Unnoted(format!("cannot write to {}: {}", folder.display(), error.kind()))
}

/// Which of its `heads` shows that `log` has lost a part of its history, if one does. They must be
/// read while its workspace is locked, so that nothing newer can have been committed.
pub(super) async fn objection(
    transaction: &mut Connection,
    log: &Log,
    heads: Vec<(Head, String)>,
) -> Result<Option<String>, Error> {
    let stored = log.checkpoint.unverified();
    for ((size, root), source) in heads {
        if size > stored.size {
            let own = stored.size;
            return Ok(Some(format!("{source} has it at {size} entries, the database at {own}")));
        }
        let stored_root = match size == stored.size {
            true => Some(stored.root),
            false => log.root_at(transaction, size).await?,
        };
        if stored_root != Some(root) {
            return Ok(Some(format!("{source} has other first {size} entries than the database")));
        }
    }
    Ok(None)
}

fn read(path: &Path) -> io::Result<Option<Head>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    file.lock_shared()?;
    head_in(&file)
}

fn head_in(file: &File) -> io::Result<Option<Head>> {
    let mut text = String::new();
    file.take(256).read_to_string(&mut text)?;
    // A power cut can leave a new file empty, or filled with zeros.
    let text = text.trim_matches('\0').trim();
    if text.is_empty() {
        return Ok(None);
    }
    let (size, root) = text.split_once(' ').unwrap_or_default();
    match (size.parse(), Digest::decode(root, Encoding::Hex)) {
        (Ok(size), Ok(root)) => Ok(Some((size, root))),
        _ => Err(io::Error::other("it does not hold a size and a root")),
    }
}

/// The line has one length and fits a sector, so one write replaces it whole. Renaming a new file
/// over it would make each commit wait for the disk twice.
fn write(folder: &Path, log_id: &str, (size, root): Head) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut options = OpenOptions::new();
    let mut file =
        options.read(true).write(true).create(true).truncate(false).open(folder.join(log_id))?;
    file.lock()?;
    if head_in(&file)?.is_none_or(|(noted, _)| noted < size) {
        file.rewind()?;
        file.write_all(format!("{size:020} {root}\n").as_bytes())?;
    }
    Ok(())
}
