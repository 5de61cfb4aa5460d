//! What is on the disk at one path.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use awr_model::Digest;

use super::cache::{Cache, Stamp};
use super::content::{self, Content};
use super::git::{self, Listed};
use super::{Repository, unreadable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    File,
    Executable,
    Link,
    /// One that is not checked out.
    Submodule,
}

impl Mode {
    pub(crate) fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
            Self::Submodule => "160000",
        }
    }

    pub(crate) fn from_octal(text: &str) -> Option<Self> {
        let all = [Self::File, Self::Executable, Self::Link, Self::Submodule];
        all.into_iter().find(|mode| mode.octal() == text)
    }
}

pub(crate) struct Entry {
    pub(crate) path: Vec<u8>,
    pub(crate) mode: Mode,
    pub(crate) content: Content,
    /// The stamp under which the content may be cached.
    pub(crate) stamp: Option<Stamp>,
}

impl Entry {
    pub(crate) fn plain(path: Vec<u8>, mode: Mode, digest: Digest) -> Self {
        Self { path, mode, content: Content { digest, has_crlf: false }, stamp: None }
    }
}

pub(crate) enum Found {
    File(Entry),
    /// `commit` is the digest of a submodule's commit id.
    Folder {
        path: Vec<u8>,
        commit: Option<Digest>,
    },
}

/// `listed` without the paths whose folder is gone, or has become a file or a link.
pub(crate) fn reachable<'a>(
    top: &Path,
    listed: Vec<Listed<'a>>,
) -> Result<Vec<Listed<'a>>, String> {
    let (mut folders, mut kept) = (HashMap::new(), Vec::with_capacity(listed.len()));
    let mut last: (&[u8], _) = (b"", true);
    for one in listed {
        let parent = &one.path[..memchr::memrchr(b'/', one.path).map_or(0, |slash| slash + 1)];
        if parent != last.0 {
            last = (parent, true);
            for folder in memchr::memchr_iter(b'/', parent).map(|slash| &parent[..slash]) {
                if last.1 && !folders.contains_key(folder) {
                    let path = top.join(git::path(folder));
                    let found = metadata(&path).map_err(|error| unreadable(&path, error))?;
                    folders.insert(folder, found.is_some_and(|it| it.is_dir()));
                }
                last.1 = last.1 && folders[folder];
            }
        }
        kept.extend(last.1.then_some(one));
    }
    Ok(kept)
}

fn metadata(path: &Path) -> io::Result<Option<Metadata>> {
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// One thread's buffers.
pub(crate) struct Reader<'a> {
    repository: &'a Repository<'a>,
    cache: &'a Cache,
    place: PathBuf,
    buffer: Vec<u8>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(repository: &'a Repository<'a>, cache: &'a Cache) -> Self {
        Self { repository, cache, place: PathBuf::new(), buffer: content::buffer() }
    }

    /// What is at the path now, if anything.
    pub(crate) fn examine(&mut self, listed: &Listed<'_>) -> Result<Option<Found>, String> {
        self.place.clone_from(&self.repository.top);
        self.place.push(git::path(listed.path));
        let failed = |error| unreadable(&self.place, error);
        let Some(found) = metadata(&self.place).map_err(failed)? else { return Ok(None) };
        let path = listed.path.to_vec();
        if found.is_dir() {
            let submodule = listed.staged.filter(|(mode, _)| *mode == Mode::Submodule);
            return Ok(Some(Found::Folder {
                path,
                commit: submodule.map(|(_, id)| Digest::of(id)),
            }));
        }
        let entry = if found.is_symlink() {
            let target = fs::read_link(&self.place).map_err(failed)?;
            Entry::plain(path, Mode::Link, Digest::of(target.as_os_str().as_encoded_bytes()))
        } else {
            let stamp = self.cache.stamp(&found);
            let content = match stamp.and_then(|stamp| self.cache.get(&stamp)) {
                Some(content) => content,
                None => Content::read(&self.place, &found, &mut self.buffer).map_err(failed)?,
            };
            Entry { path, mode: self.mode(listed, &found)?, content, stamp }
        };
        Ok(Some(Found::File(entry)))
    }

    /// The mode that Git would commit for a regular file.
    fn mode(&self, listed: &Listed<'_>, found: &Metadata) -> Result<Mode, String> {
        #[cfg(unix)]
        let executable = std::os::unix::fs::MetadataExt::mode(found) & 0o100 != 0;
        #[cfg(not(unix))]
        let executable = found.is_dir();
        let on_disk = if executable { Mode::Executable } else { Mode::File };
        let staged = listed.staged.map_or(Mode::File, |(mode, _)| mode);
        // Where the file system cannot hold a mode, the index does.
        let setting = match staged {
            _ if staged == on_disk => return Ok(on_disk),
            Mode::Submodule => return Ok(on_disk),
            Mode::Link => "symlinks",
            Mode::File | Mode::Executable => "filemode",
        };
        Ok(if self.repository.setting(setting)? == Some(false) { staged } else { on_disk })
    }
}
