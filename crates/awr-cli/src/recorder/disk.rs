//! Reading, replacing and removing the recorder's own files.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use awr_record::Millis;

use super::millis;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::terminal::path_text;

/// When the file at `path` was last written.
pub(super) fn modified(path: &Path) -> Option<Millis> {
    Some(millis(path.metadata().ok()?.modified().ok()?))
}

/// Whether a file must outlive a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Durability {
    Synced,
    Unsynced,
}

/// Creates or replaces one of the recorder's own files, whole or not at all.
pub(super) fn replace(path: &Path, bytes: &[u8], durability: Durability) -> Result<(), Failure> {
    let write = || -> io::Result<()> {
        let mut file = tempfile::Builder::new().tempfile_in(output::folder(path))?;
        file.write_all(bytes)?;
        if durability == Durability::Synced {
            file.as_file().sync_data()?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| cannot("write", path, error))
}

/// The bytes of the file at `path`, unless there is none.
pub(super) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(metadata) if !metadata.is_file() => Err(cannot("read", path, "it is not a file")),
        _ => fs::read(path).map(Some).map_err(|error| cannot("read", path, error)),
    }
}

/// Removes the file at `path`, if there is one.
pub(crate) fn remove(path: &Path) -> Result<(), Failure> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(cannot("remove", path, error)),
        _ => Ok(()),
    }
}

/// The names in `folder`, sorted. A folder that cannot be read has none.
pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort();
    names
}

pub(super) fn cannot(verb: &str, path: &Path, why: impl Display) -> Failure {
    Failure::new(Exit::Internal, format_args!("cannot {verb} {}: {why}", path_text(path)))
}
