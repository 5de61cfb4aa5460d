//! What differs between a working tree and the place where it left a base.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::{panic, thread};

use awr_log::Proof;
use awr_model::Digest;
use awr_model::changes::{Change, Mode};

use crate::entry::{Counted, Entry};
use crate::objects::Object;
use crate::scan::Purpose;
use crate::{Error, RECEIPTS, Repository, git, paths};

/// A working tree against its merge base with another revision.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// The id of the merge base.
    pub merge_base: String,
    /// Every path that differs, in byte order. Receipts and their proofs are left out.
    pub changes: Vec<Change>,
    /// The digest of the working tree.
    pub tree: Digest,
    /// What became of the receipts.
    pub receipts: Receipts,
}

/// The files `.awr/receipts/*.json`, by their paths from the top of the tree, in byte order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Receipts {
    /// Those that the merge base does not have.
    pub new: Vec<PathBuf>,
    /// Those that are as at the merge base.
    pub earlier: Vec<PathBuf>,
    /// Those that have other content than at the merge base.
    pub edited: Vec<PathBuf>,
    /// Those that only the merge base has.
    pub removed: Vec<PathBuf>,
}

impl Repository {
    /// The id of the commit at which `HEAD` left `revision`.
    ///
    /// # Errors
    /// There is no such revision, there is not exactly one latest commit that both come from, or
    /// the clone lacks some of the commits since.
    pub fn merge_base(&self, revision: &str) -> Result<String, Error> {
        let [base, head] = self.find_commits([revision, "HEAD"])?;
        let base = base.ok_or_else(|| Error::UnknownRevision(revision.into()))?;
        let head = head.ok_or_else(|| Error::NoMergeBase(revision.into()))?;
        let answer = self.ask(&["merge-base", "--all", &base, &head])?.answer_or_none()?;
        let answer = git::line(&answer.unwrap_or_default());
        let is_shallow = self.ask(&["rev-parse", "--is-shallow-repository"])?.answer()?;
        let is_shallow = git::line(&is_shallow) == "true";
        match answer.lines().collect::<Vec<_>>()[..] {
            [] if is_shallow => Err(Error::Shallow(revision.into())),
            [] => Err(Error::NoMergeBase(revision.into())),
            [only] if is_shallow && self.is_cut_since(only)? => {
                Err(Error::Shallow(revision.into()))
            }
            [only] => Ok(only.into()),
            _ => Err(Error::SeveralMergeBases(revision.into())),
        }
    }

    /// Whether a commit after `ancestor` has no parents, as at the edge of a shallow clone.
    fn is_cut_since(&self, ancestor: &str) -> Result<bool, Error> {
        let range = format!("{ancestor}..HEAD");
        Ok(!self.ask(&["rev-list", "--max-parents=0", &range, "--"])?.answer()?.is_empty())
    }

    /// The edited paths that `revision` has moved or removed since the merge base. A merge takes
    /// the change to wherever such a file went.
    ///
    /// # Errors
    /// There is no such revision, or Git fails.
    pub fn gone_from(
        &self,
        revision: &str,
        comparison: &Comparison,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let (changes, mut gone) = (&comparison.changes, Vec::new());
        for difference in self.differences(&comparison.merge_base, &self.resolve(revision)?)? {
            if difference.after.is_none()
                && let Ok(at) = changes.binary_search_by(|change| change.path.cmp(&difference.path))
                && changes[at].after.is_some()
            {
                gone.push(difference.path);
            }
        }
        Ok(gone)
    }

    /// Compares the working tree with its [merge base](Self::merge_base) with `revision`.
    /// Every byte on the disk is read: neither the cache nor Git's index is believed.
    ///
    /// # Errors
    /// There is no merge base, or a file cannot be read from the disk or from the clone.
    pub fn compare(&self, revision: &str) -> Result<Comparison, Error> {
        let merge_base = self.merge_base(revision)?;
        let (base, scan) = thread::scope(|scope| {
            let base = scope.spawn(|| self.list_tree(&merge_base));
            let scan = self.scan(Purpose::Comparison);
            (base.join().unwrap_or_else(|cause| panic::resume_unwind(cause)), scan)
        });
        let (mut base, scan) = (base?, scan?);

        // Most files are settled by their object ids, so that few blobs are read.
        let mut receipts = Receipts::default();
        let mut unsettled: BTreeMap<Vec<u8>, (Option<Object>, Option<&Entry>)> = BTreeMap::new();
        for entry in &scan.entries {
            let object = base.remove(&entry.path);
            if !object.as_ref().is_some_and(|object| is_same_blob(entry, object)) {
                unsettled.insert(entry.path.clone(), (object, Some(entry)));
            } else if paths::is_receipt(&entry.path) {
                receipts.earlier.push(paths::from_git(&entry.path).into());
            }
        }
        for (path, object) in base {
            unsettled.insert(path, (Some(object), None));
        }

        let objects: Vec<_> = unsettled.iter().map(|(path, it)| (&**path, it.0.as_ref())).collect();
        let before = self.states(&objects, Some(&merge_base))?;
        let mut changes = Vec::new();
        for ((path, (_, entry)), before) in unsettled.into_iter().zip(before) {
            let change = Change { path, before, after: entry.map(Entry::state) };
            if paths::is_receipt(&change.path) {
                receipts.add(change, &mut changes);
            } else if change.before != change.after && !self.only_keeps_a_proof(&change) {
                changes.push(change);
            }
        }
        receipts.new.extend(self.ignored_receipts(&scan.entries, &receipts.removed)?);
        receipts.new.sort();
        receipts.earlier.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(Comparison { merge_base, changes, tree: scan.digest().0, receipts })
    }

    /// Whether `change` adds, renews or removes a proof. Any other content under a proof's name is a
    /// change like the rest, so that the name is no place to hide it.
    fn only_keeps_a_proof(&self, change: &Change) -> bool {
        if !paths::is_proof(&change.path) {
            return false;
        }
        let Some(after) = change.after else { return true };
        let path = self.top().join(paths::from_git(&change.path));
        let is_small = path.metadata().is_ok_and(|it| it.len() <= Proof::MAX_BYTES as u64);
        if after.mode != Mode::File || !is_small {
            return false;
        }
        let Ok(bytes) = fs::read(path) else { return false };
        let Ok(text) = awr_model::decode(&bytes) else { return false };
        Proof::parse(&text).is_ok()
    }

    /// The receipts on the disk that Git did not list.
    fn ignored_receipts(
        &self,
        listed: &[Entry],
        removed: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Error> {
        let (folder, mut ignored) = (self.top().join(RECEIPTS), Vec::new());
        // Through a link, the folder would be no part of the tree.
        if !folder.canonicalize().is_ok_and(|real| real == folder && real.is_dir()) {
            return Ok(ignored);
        }
        for file in fs::read_dir(&folder).map_err(|error| Error::read(&folder, error))? {
            let file = file.map_err(|error| Error::read(&folder, error))?;
            let path = [RECEIPTS.as_bytes(), file.file_name().as_encoded_bytes()].concat();
            if paths::is_receipt(&path)
                && listed.binary_search_by(|entry| entry.path.cmp(&path)).is_err()
                && file.file_type().is_ok_and(|kind| kind.is_file())
            {
                ignored.push(paths::from_git(&path).into_owned());
            }
        }
        ignored.retain(|path| !removed.contains(path));
        Ok(ignored)
    }

    /// The path and bytes of each receipt that a commit since the merge base added, and that is
    /// no longer there: its file is gone, or its content differs, even by one added signature.
    ///
    /// # Errors
    /// Such a receipt is missing from the clone, or Git fails.
    pub fn dropped_receipts(
        &self,
        comparison: &Comparison,
    ) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
        let mut held = BTreeSet::new();
        for difference in self.history(&format!("{}..HEAD", comparison.merge_base), RECEIPTS)? {
            if let Some(Object { mode: Mode::File | Mode::Executable, id }) = difference.after
                && paths::is_receipt(&difference.path)
            {
                held.insert((difference.path, id));
            }
        }
        let ids: Vec<&str> = held.iter().map(|(_, id)| &**id).collect();
        let Receipts { new, earlier, edited, .. } = &comparison.receipts;
        let present: HashSet<&OsStr> =
            new.iter().chain(earlier).chain(edited).map(|path| path.as_os_str()).collect();
        let mut dropped = Vec::new();
        for ((path, _), bytes) in held.iter().zip(self.blob_bytes(&ids)?) {
            let path = paths::from_git(path).into_owned();
            let now = if present.contains(path.as_os_str()) {
                fs::read(self.top().join(&path)).ok()
            } else {
                None
            };
            if !now.is_some_and(|now| without_returns(&now).eq(without_returns(&bytes))) {
                dropped.push((path, bytes));
            }
        }
        Ok(dropped)
    }
}

impl Receipts {
    fn add(&mut self, change: Change, changes: &mut Vec<Change>) {
        let path = paths::from_git(&change.path).into_owned();
        let is_file =
            change.after.is_some_and(|it| matches!(it.mode, Mode::File | Mode::Executable));
        match (change.before, change.after) {
            (Some(before), Some(after)) if before == after => self.earlier.push(path),
            (Some(_), _) if is_file => self.edited.push(path),
            (Some(_), _) => self.removed.push(path),
            (None, _) if is_file => self.new.push(path),
            // A link or a submodule is no receipt, whatever its name.
            (None, _) => changes.push(change),
        }
    }
}

fn is_same_blob(entry: &Entry, object: &Object) -> bool {
    entry.mode == object.mode
        && entry.counted == Counted::AsOnDisk
        && entry.object_id.as_ref() == Some(&object.id)
}

/// A checkout may have converted line ends, and in JSON a CR is only white space.
fn without_returns(json: &[u8]) -> impl Iterator<Item = &u8> {
    json.iter().filter(|byte| **byte != b'\r')
}
