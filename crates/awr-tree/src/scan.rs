//! Reading a whole working tree. `docs/tree-digest.md` gives the construction of its digest.
//!
//! Git says which paths belong. What is at each path comes from the disk, never from Git's index.

use std::fs;
use std::io;
use std::path::PathBuf;

use awr_model::Digest;
use awr_model::changes::Mode;
use awr_model::digest::tree;

use crate::cache::{Cache, Reading};
use crate::content::Content;
use crate::entry::{Entry, Examiner};
use crate::index::{self, Unmerged};
use crate::repository::has_repository;
use crate::{Error, Repository, normalize, paths};

/// Something in a working tree that a clone may well have otherwise, and so another digest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caveat {
    /// This submodule is not checked out, so it counts as its commit and not as its files.
    EmptySubmodule(PathBuf),
    /// This folder is an untracked repository or linked working tree. Its files do not count.
    NestedRepository(PathBuf),
}

/// What a scan is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The tree's digest, for which receipts need not be read.
    Digest(Reading),
    /// A comparison with a commit: receipts are read too, and each file gets its object id.
    Comparison,
    /// The files of a submodule, all of which count.
    Submodule(Reading),
}

/// One repository's working tree.
pub(crate) struct Scan {
    /// In the order of their paths. Each submodule is one entry.
    pub(crate) entries: Vec<Entry>,
    /// The submodules that are checked out.
    pub(crate) submodules: Vec<Submodule>,
    pub(crate) unmerged: Vec<Unmerged>,
    pub(crate) caveats: Vec<Caveat>,
}

pub(crate) struct Submodule {
    pub(crate) path: Vec<u8>,
    pub(crate) repository: Repository,
    pub(crate) scan: Scan,
}

impl Repository {
    /// The digest of the working tree, `awr-tree/v1`.
    ///
    /// # Errors
    /// A file cannot be read, or Git fails.
    pub fn digest(&self, reading: Reading) -> Result<Digest, Error> {
        Ok(self.scan(Purpose::Digest(reading))?.digest().0)
    }

    pub(crate) fn scan(&self, purpose: Purpose) -> Result<Scan, Error> {
        let reading = match purpose {
            Purpose::Digest(reading) | Purpose::Submodule(reading) => reading,
            Purpose::Comparison => Reading::Everything,
        };
        // Git looks for untracked files while the tracked ones are read.
        let (tracked, untracked) = (self.ask(&index::TRACKED)?, self.ask(&index::UNTRACKED)?);
        let cache = Cache::open(self.top(), reading);
        let wants_object_ids = purpose == Purpose::Comparison;
        let examiner = Examiner { repository: self, cache: &cache, wants_object_ids };
        let skips_receipts = matches!(purpose, Purpose::Digest(_));

        let tracked = tracked.answer()?;
        let (mut listed, unmerged) = index::tracked(&tracked)?;
        listed.retain(|it| !(skips_receipts && paths::is_left_out(it.path)));
        let mut found = examiner.examine_all(listed)?;
        let untracked = untracked.answer()?;
        let mut listed = index::untracked(&untracked);
        listed.retain(|it| !(skips_receipts && paths::is_left_out(it.path)));
        found.append(examiner.examine_all(listed)?);

        let stamped = found.entries.iter().filter_map(|it| Some((it.stamp?, it.content)));
        cache.save(&stamped.collect::<Vec<_>>());
        normalize::normalize(self, &mut found.entries)?;

        let (submodules, caveats) = (Vec::new(), Vec::new());
        let mut scan = Scan { entries: found.entries, submodules, unmerged, caveats };
        if !found.folders.is_empty() {
            self.add_folders(found.folders, reading, &mut scan)?;
        }
        if !matches!(purpose, Purpose::Submodule(_)) {
            scan.entries.retain(|it| !paths::is_own_attributes(&it.path, it.state()));
        }
        scan.entries.sort_by(|a, b| a.path.cmp(&b.path));
        // A file that is staged between the two questions is in both answers.
        scan.entries.dedup_by(|a, b| a.path == b.path);
        Ok(scan)
    }

    /// Adds the folders that Git lists as one path, each with the commit that the index has for it.
    fn add_folders(
        &self,
        mut folders: Vec<(Vec<u8>, Option<String>)>,
        reading: Reading,
        scan: &mut Scan,
    ) -> Result<(), Error> {
        // A repository in place of a tracked file is listed twice.
        folders.sort();
        folders.dedup();
        let submodule_paths = self.submodule_paths()?;
        for (path, staged) in folders {
            let (place, name) = (self.place(&path), paths::from_git(&path).into_owned());
            let is_submodule = submodule_paths.contains(&path);
            let mut commit = staged.clone();
            if has_repository(&place) {
                let repository = self.git.open(&place)?;
                // A linked working tree is another view of this repository, and no part of it.
                if repository.common_dir() != self.common_dir() || staged.is_some() {
                    commit = repository.head()?.or(commit);
                }
                if is_submodule {
                    let inner = repository.scan(Purpose::Submodule(reading))?;
                    scan.caveats.extend(inner.caveats.iter().map(|it| it.below(name.clone())));
                    scan.submodules.push(Submodule { path: path.clone(), repository, scan: inner });
                } else if staged.is_none() {
                    scan.caveats.push(Caveat::NestedRepository(name));
                }
            } else if staged.is_some() {
                let mut inside = fs::read_dir(&place).map_err(|it| Error::read(&place, it))?;
                if inside.next().is_some() {
                    let why = "the submodule holds files, and is not checked out";
                    return Err(Error::read(&place, io::Error::other(why)));
                }
                if is_submodule {
                    scan.caveats.push(Caveat::EmptySubmodule(name));
                }
            }
            // Git has listed the files of any other folder.
            if let Some(commit) = commit {
                let content = Content::plain(Digest::of(commit));
                scan.entries.push(Entry::new(&path, Mode::Submodule, content));
            }
        }
        Ok(())
    }
}

impl Caveat {
    fn below(&self, folder: PathBuf) -> Self {
        match self {
            Self::EmptySubmodule(path) => Self::EmptySubmodule(folder.join(path)),
            Self::NestedRepository(path) => Self::NestedRepository(folder.join(path)),
        }
    }
}

impl Scan {
    /// The tree's digest, and how many paths it covers.
    pub(crate) fn digest(&self) -> (Digest, usize) {
        let mut files = Vec::with_capacity(self.entries.len());
        self.flatten(b"", &mut files);
        files.retain(|(path, _)| !paths::is_left_out(path));
        let entries = files.iter().map(|(path, entry)| tree::Entry {
            path,
            mode: entry.mode,
            digest: entry.digest(),
        });
        (tree::digest(entries), files.len())
    }

    /// Lists every entry by its whole path, with a submodule's files in place of the submodule.
    fn flatten<'a>(&'a self, prefix: &[u8], files: &mut Vec<(Vec<u8>, &'a Entry)>) {
        for entry in &self.entries {
            let is_checked_out = entry.mode == Mode::Submodule
                && self.submodules.iter().any(|submodule| submodule.path == entry.path);
            if !is_checked_out {
                files.push(([prefix, &entry.path].concat(), entry));
            }
        }
        for submodule in &self.submodules {
            submodule.scan.flatten(&[prefix, &submodule.path, b"/"].concat(), files);
        }
    }
}
