//! The SQLite file.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::location::Missing;
use crate::Error;

/// Twice the size that the write-ahead log is cut back to.
const LOG_GROWTH_BYTES: u64 = 128 << 20;

pub(super) struct DatabaseFile {
    path: PathBuf,
    identity: Option<(u64, u64)>,
    /// The log's size when it was last found too long, until it shrinks.
    long_log: AtomicU64,
}

impl DatabaseFile {
    pub(super) fn open(path: &Path, missing: Missing) -> Result<Self, Error> {
        let open = || {
            let path = path::absolute(path)?;
            if missing == Missing::Create {
                create(&path)?;
            }
            io::Result::Ok(Self { identity: identity(&path)?, path, long_log: AtomicU64::new(0) })
        };
        open().map_err(Error::storage)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a writer should wait for the readers and empty the write-ahead log, which otherwise
    /// grows for as long as reads overlap. After a yes it must grow as much again, so that one long
    /// reader, such as a backup, does not hold up every write.
    pub(super) fn needs_checkpoint(&self) -> bool {
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        let size = fs::metadata(log).map_or(0, |log| log.len());
        let long = size.saturating_sub(self.long_log.fetch_min(size, Relaxed)) > LOG_GROWTH_BYTES;
        if long {
            self.long_log.store(size, Relaxed);
        }
        long
    }

    /// SQLite goes on committing to a file that was deleted, and those commits would be lost.
    pub(super) fn check(&self) -> Result<(), Error> {
        match identity(&self.path) {
            Ok(identity) if identity == self.identity => Ok(()),
            Ok(_) => Err(Error::storage("the database file was replaced; restart to use it")),
            Err(error) => Err(Error::storage(format!("the database file is gone: {error}"))),
        }
    }
}

/// Makes an empty, owner-only file unless one exists. SQLite gives its side files the same mode.
fn create(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<Option<(u64, u64)>> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).map(|file| Some((file.dev(), file.ino())))
}

/// Windows does not let an open file be replaced.
#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<Option<(u64, u64)>> {
    fs::metadata(path).map(|_| None)
}
