//! The state that a committed file has in a faithful checkout.

use std::ffi::OsString;

use awr_model::Digest;
use awr_model::changes::{Change, FileState, Mode};

use crate::attributes::Attributes;
use crate::content::ContentHasher;
use crate::line_ends::{Conversion, Statistics, ToLf};
use crate::objects::Object;
use crate::{Error, Repository, paths};

impl Repository {
    /// What a commit changed, against its first parent. Receipts are left out.
    ///
    /// # Errors
    /// There is no such commit, or a file's content is missing from the clone.
    pub fn commit_changes(&self, revision: &str) -> Result<Vec<Change>, Error> {
        let commit = self.resolve(revision)?;
        self.changes_between(&self.first_parent(&commit)?, &commit)
    }

    pub(crate) fn changes_between(&self, old: &str, new: &str) -> Result<Vec<Change>, Error> {
        if old == new {
            return Ok(Vec::new());
        }
        let mut differences = self.differences(old, new)?;
        differences.retain(|difference| !paths::is_left_out(&difference.path));
        let before: Vec<_> = differences.iter().map(|it| (&*it.path, it.before.as_ref())).collect();
        let after: Vec<_> = differences.iter().map(|it| (&*it.path, it.after.as_ref())).collect();
        let states =
            self.states(&before, Some(old))?.into_iter().zip(self.states(&after, Some(new))?);
        let mut changes = Vec::new();
        for (difference, (before, after)) in differences.into_iter().zip(states) {
            if before != after {
                changes.push(Change { path: difference.path, before, after });
            }
        }
        Ok(changes)
    }

    /// The state of each path in `commit`. Before the first commit there is none.
    pub(crate) fn states_at(
        &self,
        commit: Option<&str>,
        paths: &[Vec<u8>],
    ) -> Result<Vec<Option<FileState>>, Error> {
        let Some(commit) = commit.filter(|_| !paths.is_empty()) else {
            return Ok(vec![None; paths.len()]);
        };
        let tree = self.list_tree(commit)?;
        let objects: Vec<_> = paths.iter().map(|path| (&**path, tree.get(path))).collect();
        self.states(&objects, Some(commit))
    }

    /// The state of each object at its path. `commit` holds them, and says which are in Git LFS.
    pub(crate) fn states(
        &self,
        objects: &[(&[u8], Option<&Object>)],
        commit: Option<&str>,
    ) -> Result<Vec<Option<FileState>>, Error> {
        let mut states = vec![None; objects.len()];
        let (mut places, mut blob_paths, mut blobs) = (Vec::new(), Vec::new(), Vec::new());
        for (place, (path, object)) in objects.iter().enumerate() {
            match object {
                None => {}
                Some(Object { mode: Mode::Submodule, id }) => {
                    states[place] =
                        Some(FileState { mode: Mode::Submodule, digest: Digest::of(id) });
                }
                Some(blob) => {
                    places.push(place);
                    blob_paths.push(*path);
                    blobs.push(*blob);
                }
            }
        }
        let digests = self.blob_digests(&blob_paths, &blobs, commit)?;
        for (index, digest) in digests.into_iter().enumerate() {
            let state = FileState { mode: blobs[index].mode, digest };
            if !paths::is_own_attributes(blob_paths[index], state) {
                states[places[index]] = Some(state);
            }
        }
        Ok(states)
    }

    fn blob_digests(
        &self,
        paths: &[&[u8]],
        blobs: &[&Object],
        commit: Option<&str>,
    ) -> Result<Vec<Digest>, Error> {
        let ids: Vec<&str> = blobs.iter().map(|blob| &*blob.id).collect();
        let mut hashers: Vec<_> = ids.iter().map(|_| ContentHasher::default()).collect();
        self.read_blobs(&ids, |index, piece| hashers[index].update(piece))?;
        let contents: Vec<_> = hashers.into_iter().map(ContentHasher::finish).collect();

        let now = self.attributes(paths, None)?;
        let has_pointer = contents.iter().any(|content| content.pointee.is_some());
        let then = if has_pointer { self.attributes(paths, commit)? } else { now.clone() };
        let mut digests = Vec::with_capacity(contents.len());
        for (index, content) in contents.into_iter().enumerate() {
            digests.push(match content.pointee {
                _ if blobs[index].mode == Mode::Link => content.digest,
                Some(file) if then[index].is_lfs => file,
                _ if now[index].is_rewritten => {
                    self.rewritten_digest(paths[index], ids[index], now[index])?
                }
                _ => content.digest,
            });
        }
        Ok(digests)
    }

    /// The digest of a blob after a checkout has expanded `$Id$` in it or changed its encoding.
    fn rewritten_digest(
        &self,
        path: &[u8],
        id: &str,
        attributes: Attributes,
    ) -> Result<Digest, Error> {
        let mut option = OsString::from("--path=");
        option.push(&*paths::from_git(path));
        let question = ["cat-file".into(), "--filters".into(), option, id.into()];
        let bytes = self.ask(&question)?.answer()?;
        let mut statistics = Statistics::default();
        statistics.update(&bytes);
        match attributes.conversion {
            Conversion::Never => Ok(Digest::of(bytes)),
            Conversion::Auto if statistics.is_binary() => Ok(Digest::of(bytes)),
            Conversion::Auto | Conversion::Always => {
                let mut to_lf = ToLf::default();
                let mut converted = to_lf.convert(&bytes);
                converted.extend(to_lf.finish());
                Ok(Digest::of(converted))
            }
        }
    }
}
