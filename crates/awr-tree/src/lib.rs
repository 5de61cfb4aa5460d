//! The digest of a Git working tree. `docs/run.md` gives its construction.
//!
//! Git says which paths belong. What is at each path comes from the disk, never from Git's index,
//! and nothing in the repository is written.

mod cache;
mod content;
mod entry;
mod git;
mod line_ends;

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;
use std::{fs, thread};

use awr_model::Digest;
use awr_model::marks;

use cache::Cache;
pub use content::{Hasher, file_digest};
use entry::{Entry, Found, Mode};
pub use git::{Git, Repository};

/// Where receipts go, from the top of the tree.
pub const RECEIPTS: &str = ".awr/receipts/";

/// Enough paths to be worth a thread's turn.
const BATCH: usize = 64;

/// Whether a digest may rest on what an earlier one read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Every byte is read. Whoever judges another's work does so.
    Everything,
    /// A file is read unless the cache has it with the same inode, size, mtime and ctime.
    Changes,
}

pub struct Tree {
    pub digest: Digest,
    pub files: usize,
}

/// Whether the digest leaves out `path`, which starts at the top of the tree.
fn is_receipt(path: &[u8]) -> bool {
    let name = path.strip_prefix(RECEIPTS.as_bytes());
    name.is_some_and(|name| name.ends_with(b".json") && !name.contains(&b'/'))
}

impl Repository<'_> {
    /// The digest of the whole tree, or why there is none, printably.
    pub fn tree(&self, reading: Reading) -> Result<Tree, String> {
        let mut entries = self.entries(reading)?;
        entries.retain(|entry| !is_receipt(&entry.path));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let (mut hasher, mut hex) = (Hasher::default(), [0; 64]);
        hasher.update(marks::TREE.as_bytes());
        hasher.update(b"\0");
        for Entry { path, mode, content, .. } in &entries {
            let hex = base16ct::lower::encode(&content.digest.0, &mut hex).expect("it fits");
            for part in [mode.octal().as_bytes(), b" ", hex, b" ", path, b"\0"] {
                hasher.update(part);
            }
        }
        Ok(Tree { digest: hasher.finish().0, files: entries.len() })
    }

    /// The files of this repository and of those inside it.
    fn entries(&self, reading: Reading) -> Result<Vec<Entry>, String> {
        // Git looks for untracked files while the tracked ones are read.
        let (tracked, untracked) = (self.start_tracked()?, self.start_untracked()?);
        let cache = Cache::open(&self.top, reading);
        let tracked = tracked.output()?;
        let mut found = self.examine(git::tracked(&tracked)?, &cache)?;
        found.extend(self.examine(git::untracked(&untracked.output()?), &cache)?);

        let (mut entries, mut folders) = (Vec::with_capacity(found.len()), Vec::new());
        for one in found {
            match one {
                Found::File(entry) => entries.push(entry),
                Found::Folder { path, commit } => folders.push((path, commit)),
            }
        }
        cache.save(&entries);
        line_ends::normalize(self, &mut entries)?;
        // A repository in place of a tracked file is listed twice.
        folders.sort();
        folders.dedup_by(|later, earlier| later.0 == earlier.0);
        for (path, commit) in folders {
            entries.extend(self.inside(path, commit, reading)?);
        }
        Ok(entries)
    }

    /// Looks at each path, on all cores.
    fn examine(&self, listed: Vec<git::Listed<'_>>, cache: &Cache) -> Result<Vec<Found>, String> {
        let listed = entry::reachable(&self.top, listed)?;
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let threads = cores.min(listed.len().div_ceil(BATCH));
        let batches = Mutex::new(listed.chunks(BATCH));
        let next = || batches.lock().ok()?.next();
        let work = || {
            let mut reader = entry::Reader::new(self, cache);
            let found = std::iter::from_fn(next).flatten().map(|path| reader.examine(path));
            found.filter_map(Result::transpose).collect::<Result<Vec<_>, String>>()
        };
        thread::scope(|scope| {
            // If the system gives no more threads, those that it gave do the work.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..threads).filter_map(spawn).collect();
            let mut found = work()?;
            for other in others {
                found.extend(other.join().map_err(|_| "a thread failed")??);
            }
            Ok(found)
        })
    }

    /// The entries for a folder that Git lists as one path. `commit` marks a submodule.
    fn inside(
        &self,
        path: Vec<u8>,
        commit: Option<Digest>,
        reading: Reading,
    ) -> Result<Vec<Entry>, String> {
        let folder = self.top.join(git::path(&path));
        if folder.join(".git").symlink_metadata().is_ok()
            && let Some(inner) = self.git.at(&folder)?.filter(|inner| inner.top == folder)
        {
            let mut entries = inner.entries(reading)?;
            entries.iter_mut().for_each(|it| it.path = [&path, &b"/"[..], &it.path].concat());
            return Ok(entries);
        }
        // Git has listed the files of any other folder.
        let Some(commit) = commit else { return Ok(Vec::new()) };
        match fs::read_dir(&folder).map_err(|error| unreadable(&folder, error))?.next() {
            None => Ok(vec![Entry::plain(path, Mode::Submodule, commit)]),
            Some(_) => {
                Err(unreadable(&folder, "the submodule holds files, and is not checked out"))
            }
        }
    }
}

fn unreadable(path: &Path, why: impl Display) -> String {
    format!("cannot read {}: {why}", path_text(path))
}

fn path_text(path: &Path) -> String {
    awr_model::jcs::Printable::new(&path.to_string_lossy()).to_string()
}
