//! Whether one file is part of a tree, and keeping it out.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::{Error, Git, Repository, paths};

impl Repository {
    /// Whether a file at `path` is part of the tree digest. Its folder must exist.
    ///
    /// # Errors
    /// The folder cannot be found, or Git fails.
    pub fn covers(&self, path: &Path) -> Result<bool, Error> {
        let absolute = std::path::absolute(path).map_err(|error| Error::read(path, error))?;
        let (Some(folder), Some(name)) = (absolute.parent(), absolute.file_name()) else {
            return Ok(false);
        };
        let path = folder.canonicalize().map_err(|error| Error::read(folder, error))?.join(name);
        let Ok(inside) = path.strip_prefix(self.top()) else { return Ok(false) };
        if inside.starts_with(".git") || paths::is_left_out(&paths::to_git(inside)) {
            return Ok(false);
        }
        Ok(!self.ignores(&path)?)
    }
}

impl Git {
    /// Has Git ignore the file at `path` in this clone, if it would otherwise be part of a tree.
    /// Returns whether that was needed.
    ///
    /// # Errors
    /// `info/exclude` cannot be written, or Git takes the file in all the same.
    pub fn exclude(&self, path: &Path) -> Result<bool, Error> {
        let path = path.canonicalize().map_err(|error| Error::read(path, error))?;
        let Some(repository) = self.covering(path.parent().unwrap_or(&path))? else {
            return Ok(false);
        };
        if !repository.covers(&path)? {
            return Ok(false);
        }
        let line = pattern_for(path.strip_prefix(repository.top()).unwrap_or(&path));
        let folder = repository.common_dir().join("info");
        let list = folder.join("exclude");
        fs::create_dir_all(folder)
            .and_then(|()| File::options().append(true).create(true).open(&list))
            .and_then(|mut list| list.write_all(&line))
            .map_err(|error| Error::write(&list, error))?;
        if repository.ignores(&path)? { Ok(true) } else { Err(Error::NotExcluded) }
    }
}

/// A line of its own that matches `path` from the top of the tree.
fn pattern_for(path: &Path) -> Vec<u8> {
    let mut line = b"\n/".to_vec();
    for byte in paths::to_git(path) {
        match byte {
            b'\\' | b'*' | b'?' | b'[' | b' ' => line.extend([b'\\', byte]),
            b'\n' | b'\r' => line.push(b'?'),
            _ => line.push(byte),
        }
    }
    line.push(b'\n');
    line
}
