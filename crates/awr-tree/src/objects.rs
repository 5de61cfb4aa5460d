//! Commits, trees and blobs, as Git stores them.

use std::collections::BTreeMap;
use std::io::{BufRead, ErrorKind};

use awr_model::changes::Mode;

use crate::content::IdHasher;
use crate::{Error, Repository, git};

/// What a commit or the index has at one path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Object {
    pub(crate) mode: Mode,
    pub(crate) id: String,
}

/// A path that differs between two commits. For a merge, `before` is its first parent's.
pub(crate) struct Difference {
    pub(crate) path: Vec<u8>,
    pub(crate) before: Option<Object>,
    pub(crate) after: Option<Object>,
}

const DIFF: [&str; 6] =
    ["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];

impl Repository {
    /// The id of the commit that each name stands for, if any.
    pub(crate) fn find_commits<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<String>; N], Error> {
        let mut input = String::new();
        for name in names {
            if name.is_empty() || name.contains(['\n', '\r', '\0']) {
                return Err(Error::UnknownRevision(name.into()));
            }
            input += &format!("{name}^{{commit}}\n");
        }
        let question = ["cat-file", "--batch-check=%(objectname)"];
        let answer = git::line(&self.answer_to(&question, input.as_bytes())?);
        // A name that stands for nothing is repeated, with a word after it.
        let ids = answer.lines().map(|line| (!line.contains(' ')).then(|| line.to_owned()));
        ids.collect::<Vec<_>>().try_into().map_err(|_| Error::unexpected("cat-file"))
    }

    /// The id of the commit that a branch, a tag or any other revision stands for.
    ///
    /// # Errors
    /// There is no such commit, or the name is ambiguous.
    pub fn resolve(&self, revision: &str) -> Result<String, Error> {
        let [id] = self.find_commits([revision])?;
        id.ok_or_else(|| Error::UnknownRevision(revision.into()))
    }

    /// When a commit was committed, and when its first parent was, in seconds since 1970.
    ///
    /// # Errors
    /// There is no such commit, or the name is ambiguous.
    pub fn commit_times(&self, revision: &str) -> Result<(i64, Option<i64>), Error> {
        let commit = self.resolve(revision)?;
        let question = ["rev-list", "--timestamp", "--first-parent", "-n2", &commit, "--"];
        let answer = self.ask(&question)?.answer()?;
        let answer = String::from_utf8_lossy(&answer);
        let mut times = answer.lines().map(|line| line.split(' ').next()?.parse().ok());
        let own = times.next().flatten().ok_or_else(|| Error::unexpected("rev-list"))?;
        Ok((own, times.next().flatten()))
    }

    /// The id of the tree with no files, which stands in for the parent of a first commit.
    pub(crate) fn empty_tree(&self) -> String {
        IdHasher::new(self.format, "tree", 0).finish()
    }

    pub(crate) fn parents(&self, commit: &str) -> Result<Vec<String>, Error> {
        let answer = self.ask(&["rev-list", "--parents", "-n1", commit, "--"])?.answer()?;
        Ok(git::line(&answer).split(' ').skip(1).map(String::from).collect())
    }

    /// What a commit's own changes are measured from.
    pub(crate) fn first_parent(&self, commit: &str) -> Result<String, Error> {
        Ok(self.parents(commit)?.into_iter().next().unwrap_or_else(|| self.empty_tree()))
    }

    pub(crate) fn common_ancestor(&self, one: &str, other: &str) -> Result<Option<String>, Error> {
        let answer = self.ask(&["merge-base", one, other])?.answer_or_none()?;
        Ok(answer.map(|id| git::line(&id)))
    }

    /// Every path of a commit.
    pub(crate) fn list_tree(&self, commit: &str) -> Result<BTreeMap<Vec<u8>, Object>, Error> {
        let answer = self.ask(&["ls-tree", "-r", "-z", commit])?.answer()?;
        let objects: Option<_> = git::records(&answer).map(read_tree_entry).collect();
        objects.ok_or_else(|| Error::unexpected("ls-tree"))
    }

    /// The bytes of the file at `path` in a commit, as Git stores them.
    ///
    /// # Errors
    /// There is no such commit, or the file's content is missing from the clone.
    pub fn file_at(&self, revision: &str, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let commit = self.resolve(revision)?;
        let question = ["--literal-pathspecs", "ls-tree", "-z", &commit, "--", path];
        let answer = self.ask(&question)?.answer()?;
        match git::records(&answer).next().and_then(read_tree_entry) {
            Some((_, Object { mode: Mode::File | Mode::Executable, id })) => {
                Ok(self.blob_bytes(&[&id])?.pop())
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn differences(&self, old: &str, new: &str) -> Result<Vec<Difference>, Error> {
        read_differences(&self.ask(&[&DIFF[..], &[old, new, "--"]].concat())?.answer()?)
    }

    /// What the commits in `range` did under `folder`. Of a merge, only what no parent had.
    pub(crate) fn history(&self, range: &str, folder: &str) -> Result<Vec<Difference>, Error> {
        let commits = self.ask(&["rev-list", range, "--"])?.answer()?;
        self.differences_of(&commits, &["-c", "--raw", "--", folder])
    }

    /// What the commit on each line did. A second id on the line stands in for its parents.
    pub(crate) fn differences_of(
        &self,
        lines: &[u8],
        options: &[&str],
    ) -> Result<Vec<Difference>, Error> {
        let question = [&DIFF[..], &["--stdin", "--no-commit-id", "--root"], options].concat();
        read_differences(&self.answer_to(&question, lines)?)
    }

    pub(crate) fn blob_bytes(&self, ids: &[&str]) -> Result<Vec<Vec<u8>>, Error> {
        let mut blobs = vec![Vec::new(); ids.len()];
        self.read_blobs(ids, |index, piece| blobs[index].extend_from_slice(piece))?;
        Ok(blobs)
    }

    /// Hands `take` each piece of each blob, with the blob's place in `ids`.
    pub(crate) fn read_blobs(
        &self,
        ids: &[&str],
        mut take: impl FnMut(usize, &[u8]),
    ) -> Result<(), Error> {
        if ids.is_empty() {
            return Ok(());
        }
        let input = ids.join("\n") + "\n";
        let question = ["cat-file", "--batch=%(objecttype) %(objectsize)", "--buffer"];
        self.git.converse(self.top(), &question, input.as_bytes(), |output| {
            for (index, id) in ids.iter().enumerate() {
                let mut left = read_blob_size(output, id)?;
                while left > 0 {
                    self.progress().check()?;
                    let available = output.fill_buf().map_err(Error::RunGit)?;
                    if available.is_empty() {
                        return Err(Error::RunGit(ErrorKind::UnexpectedEof.into()));
                    }
                    let length = available.len().min(left.try_into().unwrap_or(usize::MAX));
                    take(index, &available[..length]);
                    output.consume(length);
                    self.progress().advance(length);
                    left -= length as u64;
                }
                output.skip_until(b'\n').map_err(Error::RunGit)?;
            }
            Ok(())
        })
    }
}

fn read_blob_size(output: &mut dyn BufRead, id: &str) -> Result<u64, Error> {
    let mut header = String::new();
    output.read_line(&mut header).map_err(Error::RunGit)?;
    let size = header.trim_end().strip_prefix("blob ").and_then(|size| size.parse().ok());
    size.ok_or_else(|| Error::MissingObject(id.into()))
}

fn read_tree_entry(record: &[u8]) -> Option<(Vec<u8>, Object)> {
    let ([mode, _kind, id], path) = git::split_record(record)?;
    Some((path.into(), Object { mode: Mode::from_octal(mode)?, id: id.into() }))
}

/// Reads pairs of records: `:MODE MODE ID ID STATUS` and a path. A merge has more modes and ids.
fn read_differences(answer: &[u8]) -> Result<Vec<Difference>, Error> {
    let (mut differences, mut records) = (Vec::new(), git::records(answer));
    while let Some(facts) = records.next() {
        let facts = String::from_utf8_lossy(facts);
        let words: Vec<&str> = facts.trim_start_matches(':').split(' ').collect();
        let sides = words.len() / 2;
        let (Some(path), 2..) = (records.next(), sides) else {
            return Err(Error::unexpected("diff-tree"));
        };
        let before = read_side(words[0], words[sides])?;
        let after = read_side(words[sides - 1], words[2 * sides - 1])?;
        differences.push(Difference { path: path.into(), before, after });
    }
    Ok(differences)
}

fn read_side(mode: &str, id: &str) -> Result<Option<Object>, Error> {
    match Mode::from_octal(mode) {
        Some(mode) => Ok(Some(Object { mode, id: id.into() })),
        None if mode == "000000" => Ok(None),
        None => Err(Error::unexpected("diff-tree")),
    }
}
