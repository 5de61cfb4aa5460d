//! What is on the disk at each path that Git lists.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use awr_model::Digest;
use awr_model::changes::{FileState, Mode};

use crate::cache::{Cache, Stamp};
use crate::content::{self, Content, ContentHasher, IdHasher, Reader};
use crate::index::Listed;
use crate::{Error, Repository};

/// How many paths a thread takes at a time.
const BATCH: usize = 64;

/// A file, a link or a submodule.
pub(crate) struct Entry {
    pub(crate) path: Vec<u8>,
    pub(crate) mode: Mode,
    /// The bytes on the disk.
    pub(crate) content: Content,
    /// The bytes that count.
    pub(crate) counted: Counted,
    /// The id of a blob with the bytes on the disk, if it was asked for.
    pub(crate) object_id: Option<String>,
    /// The id of the blob in the index, if the file has CRLF.
    pub(crate) staged_id: Option<String>,
    /// The stamp under which the content may be cached.
    pub(crate) stamp: Option<Stamp>,
}

/// How the bytes that count differ from those on the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counted {
    AsOnDisk,
    /// With LF for CRLF, as Git would commit them.
    WithLf(Digest),
    /// As the blob of which they are a faithful checkout.
    AsStaged(Digest),
    /// They are a Git LFS pointer that was not replaced by its file.
    Pointer(Digest),
}

impl Entry {
    pub(crate) fn new(path: &[u8], mode: Mode, content: Content) -> Self {
        let (path, counted) = (path.into(), Counted::AsOnDisk);
        Self { path, mode, content, counted, object_id: None, staged_id: None, stamp: None }
    }

    /// The digest for the tree. A pointer is not its file here, since a check can tell them apart.
    pub(crate) fn digest(&self) -> Digest {
        match self.counted {
            Counted::AsOnDisk | Counted::Pointer(_) => self.content.digest,
            Counted::WithLf(digest) | Counted::AsStaged(digest) => digest,
        }
    }

    /// The state for a list of changes.
    pub(crate) fn state(&self) -> FileState {
        match self.counted {
            Counted::Pointer(digest) => FileState { mode: self.mode, digest },
            _ => FileState { mode: self.mode, digest: self.digest() },
        }
    }
}

/// What is at some listed paths.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) entries: Vec<Entry>,
    /// Each with its commit, if the index has it as a submodule.
    pub(crate) folders: Vec<(Vec<u8>, Option<String>)>,
}

impl Found {
    pub(crate) fn append(&mut self, mut other: Self) {
        self.entries.append(&mut other.entries);
        self.folders.append(&mut other.folders);
    }
}

/// Looks at paths on the disk.
pub(crate) struct Examiner<'a> {
    pub(crate) repository: &'a Repository,
    pub(crate) cache: &'a Cache,
    pub(crate) wants_object_ids: bool,
}

impl Examiner<'_> {
    /// Looks at each path, on all cores.
    pub(crate) fn examine_all(&self, listed: Vec<Listed<'_>>) -> Result<Found, Error> {
        let listed = self.reachable(listed)?;
        let batches: Vec<&[Listed<'_>]> = listed.chunks(BATCH).collect();
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let next = AtomicUsize::new(0);
        thread::scope(|scope| {
            let mut helpers = Vec::new();
            for _ in 1..cores.min(batches.len()) {
                // If the system gives no more threads, those that it gave do the work.
                let helper = thread::Builder::new();
                helpers.extend(helper.spawn_scoped(scope, || self.work(&batches, &next)));
            }
            let mut found = self.work(&batches, &next)?;
            for helper in helpers {
                found.append(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
            }
            Ok(found)
        })
    }

    fn work(&self, batches: &[&[Listed<'_>]], next: &AtomicUsize) -> Result<Found, Error> {
        let mut reader = Reader::new(self.repository.progress());
        let mut found = Found::default();
        while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
            self.repository.progress().check()?;
            for listed in *batch {
                match self.examine(listed, &mut reader, &mut found) {
                    // Deleted before the scan or during it: either way it is absent.
                    Err(error) if error.is_gone() => {}
                    result => result?,
                }
            }
        }
        Ok(found)
    }

    /// `listed` without the paths below a link, where a clone would have nothing.
    fn reachable<'p>(&self, listed: Vec<Listed<'p>>) -> Result<Vec<Listed<'p>>, Error> {
        let (mut known, mut kept) = (HashMap::new(), Vec::with_capacity(listed.len()));
        for one in listed {
            if self.is_in_real_folder(one.path, &mut known)? {
                kept.push(one);
            }
        }
        Ok(kept)
    }

    fn is_in_real_folder<'p>(
        &self,
        path: &'p [u8],
        known: &mut HashMap<&'p [u8], bool>,
    ) -> Result<bool, Error> {
        let Some(slash) = memchr::memrchr(b'/', path) else { return Ok(true) };
        let folder = &path[..slash];
        if let Some(is_real) = known.get(folder) {
            return Ok(*is_real);
        }
        let is_real = self.is_in_real_folder(folder, known)?
            && match metadata(&self.repository.place(folder)) {
                Err(error) if error.is_gone() => false,
                found => found?.is_dir(),
            };
        known.insert(folder, is_real);
        Ok(is_real)
    }

    fn examine(
        &self,
        listed: &Listed<'_>,
        reader: &mut Reader<'_>,
        found: &mut Found,
    ) -> Result<(), Error> {
        let place = self.repository.place(listed.path);
        let metadata = metadata(&place)?;
        if metadata.is_dir() {
            let commit = match listed.staged {
                Some((Mode::Submodule, id)) => Some(id.into()),
                _ => None,
            };
            found.folders.push((listed.path.into(), commit));
        } else if metadata.is_symlink() {
            let target = fs::read_link(&place).map_err(|error| Error::read(&place, error))?;
            let digest = Digest::of(target.as_os_str().as_encoded_bytes());
            found.entries.push(Entry::new(listed.path, Mode::Link, Content::plain(digest)));
        } else {
            content::require_regular(&place, &metadata)?;
            found.entries.push(self.file(listed, &place, &metadata, reader)?);
        }
        Ok(())
    }

    fn file(
        &self,
        listed: &Listed<'_>,
        place: &Path,
        metadata: &Metadata,
        reader: &mut Reader<'_>,
    ) -> Result<Entry, Error> {
        let stamp = self.cache.stamp(metadata);
        let (content, object_id) = match stamp.and_then(|stamp| self.cache.get(&stamp)) {
            Some(content) => (content, None),
            None => self.read(place, metadata.len(), reader)?,
        };
        let mut entry = Entry::new(listed.path, self.mode(listed, metadata)?, content);
        entry.object_id = object_id;
        if content.pointee.is_none() {
            entry.stamp = stamp;
        }
        if let (true, Some((Mode::File | Mode::Executable, id))) = (content.has_crlf, listed.staged)
        {
            entry.staged_id = Some(id.into());
        }
        Ok(entry)
    }

    fn read(
        &self,
        place: &Path,
        size: u64,
        reader: &mut Reader<'_>,
    ) -> Result<(Content, Option<String>), Error> {
        let mut content = ContentHasher::default();
        let format = self.repository.format;
        let mut id = self.wants_object_ids.then(|| IdHasher::new(format, "blob", size));
        reader.read(place, |piece| {
            content.update(piece);
            if let Some(id) = &mut id {
                id.update(piece);
            }
            Ok(())
        })?;
        Ok((content.finish(), id.map(IdHasher::finish)))
    }

    /// The mode that Git would commit for a regular file.
    fn mode(&self, listed: &Listed<'_>, metadata: &Metadata) -> Result<Mode, Error> {
        let on_disk = if is_executable(metadata) { Mode::Executable } else { Mode::File };
        let staged = listed.staged.map_or(Mode::File, |(mode, _)| mode);
        if staged == on_disk {
            return Ok(on_disk);
        }
        // Where the file system cannot hold a mode, the index does.
        let settings = self.repository.settings()?;
        Ok(match staged {
            Mode::Link if !settings.has_links => Mode::Link,
            _ if settings.trusts_modes => on_disk,
            Mode::Executable => Mode::Executable,
            _ => Mode::File,
        })
    }
}

fn metadata(place: &Path) -> Result<Metadata, Error> {
    place.symlink_metadata().map_err(|error| Error::read(place, error))
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
