//! The paths that belong to a tree, as Git lists them.

use std::collections::HashSet;

use awr_model::changes::Mode;

use crate::objects::Object;
use crate::{Error, Repository, git};

pub(crate) const TRACKED: [&str; 3] = ["ls-files", "-z", "--stage"];
pub(crate) const UNTRACKED: [&str; 4] = ["ls-files", "-z", "--others", "--exclude-standard"];

/// A path that is tracked or not ignored. There may be nothing at it.
pub(crate) struct Listed<'a> {
    pub(crate) path: &'a [u8],
    /// Its mode and object id in the index, if it is tracked.
    pub(crate) staged: Option<(Mode, &'a str)>,
}

/// A path that a merge left in conflict. A side that deleted it has no object.
#[derive(Default)]
pub(crate) struct Unmerged {
    pub(crate) path: Vec<u8>,
    pub(crate) ours: Option<Object>,
    pub(crate) theirs: Option<Object>,
}

/// Reads the answer to [`TRACKED`].
pub(crate) fn tracked(answer: &[u8]) -> Result<(Vec<Listed<'_>>, Vec<Unmerged>), Error> {
    let (mut listed, mut unmerged) = (Vec::<Listed<'_>>::new(), Vec::<Unmerged>::new());
    for record in git::records(answer) {
        let parts = git::split_record(record);
        let ([mode, id, stage], path) = parts.ok_or_else(|| Error::unexpected("ls-files"))?;
        let mode = Mode::from_octal(mode).ok_or_else(|| Error::unexpected("ls-files"))?;
        // A path in conflict is listed once for each side, and Git goes by ours.
        match listed.last_mut() {
            Some(last) if last.path == path && stage == "2" => last.staged = Some((mode, id)),
            Some(last) if last.path == path => {}
            _ => listed.push(Listed { path, staged: Some((mode, id)) }),
        }
        if stage == "0" {
            continue;
        }
        let mut conflict = unmerged.pop_if(|last| last.path == path).unwrap_or_default();
        conflict.path = path.into();
        match stage {
            "2" => conflict.ours = Some(Object { mode, id: id.into() }),
            "3" => conflict.theirs = Some(Object { mode, id: id.into() }),
            _ => {}
        }
        unmerged.push(conflict);
    }
    Ok((listed, unmerged))
}

/// Reads the answer to [`UNTRACKED`], which lists a nested repository with a final slash.
pub(crate) fn untracked(answer: &[u8]) -> Vec<Listed<'_>> {
    let paths = git::records(answer).map(|path| path.strip_suffix(b"/").unwrap_or(path));
    paths.map(|path| Listed { path, staged: None }).collect()
}

impl Repository {
    /// The paths in `.gitmodules`, which are those that a clone can fill.
    pub(crate) fn submodule_paths(&self) -> Result<HashSet<Vec<u8>>, Error> {
        let mut paths = HashSet::new();
        if !self.top().join(".gitmodules").symlink_metadata().is_ok_and(|it| it.is_file()) {
            return Ok(paths);
        }
        let names = r"^submodule\..*\.path$";
        let question =
            ["config", "-z", "--no-includes", "-f", ".gitmodules", "--get-regexp", names];
        let answer = self.ask(&question)?.answer_or_none()?.unwrap_or_default();
        for record in git::records(&answer) {
            if let Some(end) = memchr::memchr(b'\n', record) {
                paths.insert(record[end + 1..].to_vec());
            }
        }
        Ok(paths)
    }

    /// The paths that the latest merge left in conflict, whether or not they still are.
    pub(crate) fn conflicted_paths(&self) -> Result<HashSet<Vec<u8>>, Error> {
        let answer = self.ask(&["ls-files", "-z", "--unmerged", "--resolve-undo"])?.answer()?;
        let records = git::records(&answer).filter_map(git::split_record);
        Ok(records.map(|(_, path)| path.to_vec()).collect())
    }
}
