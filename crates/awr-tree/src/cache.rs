//! File digests from earlier runs, kept in the user's cache folder.
//!
//! Any write to a file moves its ctime, which no program can set back. A missing, damaged or
//! unwritable cache costs only time.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use awr_model::Digest;

use crate::content::{self, Content};

/// Whether a digest may rest on what an earlier one read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Every byte is read. Whoever judges another's work does so.
    Everything,
    /// A file is read unless the user's cache has it with the same inode, size, mtime and ctime.
    Cached,
}

/// A second write within one tick of a file system's clock leaves the same ctime. No tick is longer.
const SETTLING: Duration = Duration::from_secs(2);
/// Rewriting the cache pays once it spares this many bytes, with a file's opening counted too.
const WORTH_SAVING: u64 = 2 << 20;
const OPENING: u64 = 8 << 10;
/// The cache of a tree that has not changed for this long is removed.
const KEPT: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A file's device, inode, size, mtime and ctime, the times in nanoseconds.
pub(crate) type Stamp = [u64; 5];

/// A stamp, a digest, whether the file has CRLF, and whether it has a zero byte.
const RECORD: usize = 40 + 32 + 2;

#[derive(Default)]
pub(crate) struct Cache {
    /// `None` when nothing may be cached.
    file: Option<PathBuf>,
    /// Only a file that last changed before this has a stamp.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has a ctime"))]
    settled: Duration,
    known: HashMap<Stamp, Content, foldhash::fast::RandomState>,
}

impl Cache {
    pub(crate) fn open(top: &Path, reading: Reading) -> Self {
        let folder = match (reading, folder()) {
            // A cache inside the tree would change the tree.
            (Reading::Cached, Some(folder)) if !folder.starts_with(top) => folder,
            _ => return Self::default(),
        };
        let file = folder.join(Digest::of(top.as_os_str().as_encoded_bytes()).to_string());
        let bytes = fs::read(&file).unwrap_or_default();
        let records = content::without_checksum(&bytes).unwrap_or_default().as_chunks().0;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default();
        let known = records.iter().map(decode).collect();
        Self { file: Some(file), settled: now.saturating_sub(SETTLING), known }
    }

    #[cfg(unix)]
    pub(crate) fn stamp(&self, file: &Metadata) -> Option<Stamp> {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds = |seconds: i64, rest: i64| {
            seconds.wrapping_mul(1_000_000_000).wrapping_add(rest).cast_unsigned()
        };
        let modified = nanoseconds(file.mtime(), file.mtime_nsec());
        let changed = nanoseconds(file.ctime(), file.ctime_nsec());
        (file.is_file() && Duration::from_nanos(changed) < self.settled)
            .then(|| [file.dev(), file.ino(), file.size(), modified, changed])
    }

    /// Without a ctime, nothing shows that a file is unchanged.
    #[cfg(not(unix))]
    pub(crate) fn stamp(&self, _: &Metadata) -> Option<Stamp> {
        None
    }

    pub(crate) fn get(&self, stamp: &Stamp) -> Option<Content> {
        self.known.get(stamp).copied()
    }

    /// Replaces the cache by these files, if enough of them are new to it.
    pub(crate) fn save(&self, files: &[(Stamp, Content)]) {
        let Some(file) = &self.file else { return };
        let mut spared = 0;
        for (stamp @ [_, _, size, ..], _) in files {
            if !self.known.contains_key(stamp) {
                spared += size + OPENING;
            }
        }
        if spared < WORTH_SAVING {
            return;
        }
        let mut bytes = Vec::with_capacity(files.len() * RECORD + 32);
        for (stamp, content) in files {
            bytes.extend(stamp.map(u64::to_le_bytes).as_flattened());
            bytes.extend(content.digest.0);
            bytes.extend([u8::from(content.has_crlf), u8::from(content.has_zero)]);
        }
        let _ = store(file, &content::with_checksum(bytes));
    }
}

fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let caches = chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    caches.filter(|it| it.is_absolute()).map(|it| it.join("awr/tree-v2"))
}

fn decode(record: &[u8; RECORD]) -> (Stamp, Content) {
    let stamp = std::array::from_fn(|index| u64::from_le_bytes(record.as_chunks().0[index]));
    let digest = Digest(std::array::from_fn(|index| record[40 + index]));
    let (has_crlf, has_zero) = (record[RECORD - 2] != 0, record[RECORD - 1] != 0);
    (stamp, Content { digest, has_crlf, has_zero, pointee: None })
}

fn store(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(bytes)?;
    staged.persist(file)?;
    for other in fs::read_dir(folder)?.flatten() {
        if other.metadata()?.modified()? + KEPT < SystemTime::now() {
            fs::remove_file(other.path())?;
        }
    }
    Ok(())
}
