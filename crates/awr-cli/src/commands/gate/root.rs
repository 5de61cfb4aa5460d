//! The folder that receipts are held against.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use awr_log::Proof;
use awr_model::Digest;
use awr_policy::Workspace;
use awr_tree::{Error, Git, Reading};

use crate::exit::{Exit, Failure};
use crate::files;
use crate::reading::with_progress;
use crate::terminal::path_text;

pub(super) struct Root {
    /// Absolute, and without links.
    folder: PathBuf,
    /// The top of the repository that `tree` is of, which may lie above `folder`.
    top: PathBuf,
    tree: Option<Digest>,
    /// Many receipts may name one file, and by many spellings.
    digests: RwLock<HashMap<PathBuf, Digest>>,
}

impl Root {
    pub(super) fn open(given: Option<&Path>, needs_tree: bool) -> Result<Self, Failure> {
        let named = given.unwrap_or(Path::new("."));
        let unusable = |why: &dyn Display| {
            Failure::new(Exit::Usage, format!("cannot use {} as the root: {why}", path_text(named)))
        };
        let folder = named.canonicalize().map_err(|error| unusable(&error))?;
        if !folder.is_dir() {
            return Err(unusable(&"it is not a folder"));
        }
        let repository = match Git::default().covering(&folder) {
            Ok(repository) => repository,
            Err(error) if needs_tree => return Err(unusable(&error)),
            Err(_) => None,
        };
        let tree = match &repository {
            _ if !needs_tree => None,
            Some(repository) => {
                let digest =
                    with_progress(repository.progress(), || repository.digest(Reading::Everything));
                Some(digest.map_err(|error| unusable(&error))?)
            }
            None => {
                return Err(unusable(&"it is not part of a Git working tree").help(
                    "give the checkout with --root, or audit an archive with tree = \"any\"",
                ));
            }
        };
        let top = repository.map_or(folder.clone(), |repository| repository.top().to_owned());
        let folder = if given.is_some() { folder } else { top.clone() };
        Ok(Self { folder, top, tree, digests: RwLock::default() })
    }

    /// The top of a repository, whose digest is already known.
    pub(super) fn with_tree(top: &Path, tree: Digest) -> Self {
        Self { folder: top.into(), top: top.into(), tree: Some(tree), digests: RwLock::default() }
    }

    /// The files that a tree digest leaves out as proofs, and that are none, each with the reason.
    /// Nothing would vouch for what they hold.
    pub(super) fn false_proofs(&self) -> Vec<(PathBuf, String)> {
        let mut found = Vec::new();
        let Ok(entries) = fs::read_dir(self.top.join(awr_tree::RECEIPTS)) else { return found };
        for entry in entries.flatten() {
            if entry.file_name().as_encoded_bytes().ends_with(b".tlog-proof")
                && let Err(why) = read_proof(&entry)
            {
                found.push((entry.path(), why));
            }
        }
        found.sort();
        found
    }

    fn known_digest(&self, path: &Path) -> Option<Digest> {
        self.digests.read().unwrap_or_else(PoisonError::into_inner).get(path).copied()
    }

    /// The digest of the file at `path`, unless the way there leaves the root.
    fn digest(&self, path: &Path) -> io::Result<Option<Digest>> {
        if !path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir)) {
            return Ok(None);
        }
        let spelled = self.folder.join(path);
        if let Some(digest) = self.known_digest(&spelled) {
            return Ok(Some(digest));
        }
        let real = spelled.canonicalize()?;
        if !real.starts_with(&self.folder) {
            return Ok(None);
        }
        let digest = match self.known_digest(&real) {
            Some(digest) => digest,
            None => awr_tree::file_digest(&real).map_err(cause)?.0,
        };
        let mut digests = self.digests.write().unwrap_or_else(PoisonError::into_inner);
        digests.extend([(spelled, digest), (real, digest)]);
        Ok(Some(digest))
    }
}

fn read_proof(entry: &DirEntry) -> Result<Proof, String> {
    if !entry.file_type().is_ok_and(|kind| kind.is_file()) {
        return Err("not a regular file".into());
    }
    let text = files::read_text(&entry.path()).map_err(|error| error.to_string())?;
    Proof::parse(&text).map_err(|error| error.to_string())
}

/// The caller names the file, as the receipt spells it.
fn cause(error: Error) -> io::Error {
    match error {
        Error::Read { source, .. } => source,
        other => io::Error::other(other),
    }
}

impl Workspace for Root {
    fn tree(&self) -> Option<Digest> {
        self.tree
    }

    fn file(&self, path: &str) -> Result<Digest, String> {
        match self.digest(Path::new(path)) {
            Ok(digest) => digest.ok_or_else(|| "leaves the root, and was not read".into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Err("does not exist".into()),
            Err(error) => Err(format!("cannot be read: {error}")),
        }
    }
}
