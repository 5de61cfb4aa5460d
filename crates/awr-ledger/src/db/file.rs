//! The SQLite file.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{self, Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use crate::{Error, Missing};

pub(super) struct DatabaseFile {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl DatabaseFile {
    pub(super) fn open(path: &Path, missing: Missing) -> Result<Self, Error> {
        let open = || {
            let path = path::absolute(path)?;
            if missing == Missing::Create {
                create(&path)?;
            }
            io::Result::Ok(Self { identity: identity(&path)?, path })
        };
        open().map_err(Error::storage)
    }

    pub(super) fn url(&self) -> String {
        let path = self.path.as_os_str().as_encoded_bytes();
        format!("sqlite:{}", percent_encode(path, NON_ALPHANUMERIC))
    }

    /// SQLite goes on committing to a file that was deleted, and those commits would be lost.
    pub(super) fn check(&self) -> Result<(), Error> {
        match identity(&self.path) {
            Ok(identity) if identity == self.identity => Ok(()),
            Ok(_) => Err(Error::storage("the database file was replaced; restart to use it")),
            Err(error) => Err(Error::storage(format_args!("the database file is gone: {error}"))),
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
