//! The folder `FILE.tlog`, in which `awr pull` keeps all that an offline audit of `FILE` needs.
//! Its checkpoint and tiles are laid out as on the server, so other tools can read them too.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use awr_log::audit::{Resource, Source};

use crate::exit::{Exit, Failure};
use crate::terminal::path_text;
use crate::{output, proofs};

pub(crate) struct LogFolder(PathBuf);

impl LogFolder {
    /// That of the copy in `file`. It need not exist.
    pub(crate) fn of(file: &Path) -> Self {
        Self(file.with_added_extension(proofs::LOG))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// The file whose line N gives the place in the log of the copy's line N.
    pub(crate) fn openings(&self) -> PathBuf {
        self.0.join("openings")
    }

    fn file(&self, resource: Resource) -> PathBuf {
        self.0.join(match resource {
            Resource::Start => "pulled".into(),
            Resource::Checkpoint => "checkpoint".into(),
            Resource::Witnessed => "witnessed".into(),
            Resource::Tile(tile) => tile.to_string(),
            Resource::Erasure(index) => format!("erasures/{index}"),
        })
    }

    pub(crate) fn has(&self, resource: Resource) -> bool {
        self.file(resource).is_file()
    }

    pub(crate) fn put(&self, resource: Resource, bytes: &[u8]) -> Result<(), Failure> {
        output::write_own(&self.file(resource), bytes)
    }

    /// Removes what is no longer needed. If it stays, it does no harm.
    pub(crate) fn discard(&self, resource: Resource) {
        let path = self.file(resource);
        let _ = fs::remove_file(&path).and_then(|()| fs::remove_dir(output::folder(&path)));
    }

    /// Notes that the log records the erasure of the receipt whose entry is at `index`.
    pub(crate) fn mark_erased(&self, index: u64) -> Result<(), Failure> {
        output::write_own(&self.erased(index), b"")
    }

    pub(crate) fn is_erased(&self, index: u64) -> bool {
        self.erased(index).is_file()
    }

    fn erased(&self, index: u64) -> PathBuf {
        self.0.join(format!("erased/{index}"))
    }
}

impl Source for LogFolder {
    type Error = Failure;

    fn get(&self, resource: Resource) -> Result<Option<Vec<u8>>, Failure> {
        let path = self.file(resource);
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Failure::new(
                Exit::Internal,
                format_args!("cannot read {}: {error}", path_text(&path)),
            )),
        }
    }
}
