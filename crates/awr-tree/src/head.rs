//! Where `HEAD` is, and what Git is in the middle of.

use std::fs;
use std::time::UNIX_EPOCH;

use awr_model::Digest;

use crate::{Error, Repository, git};

/// How many entries of the reflog name a place in it. One could be repeated within a second.
pub(crate) const MARK_ENTRIES: usize = 8;

/// The state of a repository's history at one time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Head {
    pub(crate) commit: Option<String>,
    pub(crate) branch: Option<String>,
    /// The [`mark`] of the reflog.
    pub(crate) mark: Digest,
    pub(crate) unfinished: Option<Unfinished>,
    /// The stashes, newest first.
    pub(crate) stashes: Vec<String>,
    /// The time, in seconds since 1970.
    pub(crate) time: u64,
}

/// A commit whose changes Git has put in the working tree, and not yet committed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Unfinished {
    /// With all its history, by a merge.
    Merge(String),
    /// Alone, by a rebase or a cherry-pick.
    Pick(String),
}

/// A commit, as one line of `git log` or of the reflog.
pub(crate) struct Logged {
    line: String,
    pub(crate) commit: String,
    pub(crate) parents: Vec<String>,
    /// When its author wrote it, in seconds since 1970.
    pub(crate) written: u64,
    /// Its author, time and subject, which a rebase keeps.
    pub(crate) identity: String,
    /// What moved `HEAD` to it, such as `commit (amend)`. Only the reflog says.
    pub(crate) action: String,
}

/// Names the place in a reflog at which these entries are the newest.
pub(crate) fn mark(entries: &[Logged]) -> Digest {
    let lines: Vec<&str> = entries.iter().take(MARK_ENTRIES).map(|it| &*it.line).collect();
    Digest::of(lines.join("\n"))
}

impl Repository {
    /// The id of the commit at `HEAD`. There is none before the first commit.
    ///
    /// # Errors
    /// Git fails.
    pub fn head(&self) -> Result<Option<String>, Error> {
        let [head] = self.find_commits(["HEAD"])?;
        Ok(head)
    }

    /// The name of the current branch, such as `main`, or of the one that is being rebased.
    /// There is none when `HEAD` is detached.
    ///
    /// # Errors
    /// Git fails.
    pub fn branch(&self) -> Result<Option<String>, Error> {
        let current = self.ask(&["symbolic-ref", "-q", "HEAD"])?.answer_or_none()?;
        let name = current.or_else(|| self.rebased_branch()).map(|name| git::line(&name));
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(String::from)))
    }

    /// During a rebase, the full name of its branch, or `detached HEAD`.
    fn rebased_branch(&self) -> Option<Vec<u8>> {
        let files = ["rebase-merge/head-name", "rebase-apply/head-name"];
        files.into_iter().find_map(|file| fs::read(self.git_dir().join(file)).ok())
    }

    pub(crate) fn read_head(&self) -> Result<Head, Error> {
        let time = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let [commit, stash] = self.find_commits(["HEAD", "refs/stash"])?;
        let reflog = if commit.is_some() { self.reflog(MARK_ENTRIES)? } else { Vec::new() };
        let mut stashes = Vec::new();
        if stash.is_some() {
            let answer = self.ask(&["rev-list", "-g", "refs/stash", "--"])?.answer()?;
            stashes.extend(git::line(&answer).lines().map(String::from));
        }
        let (branch, unfinished) = (self.branch()?, self.unfinished()?);
        Ok(Head { commit, branch, mark: mark(&reflog), unfinished, stashes, time })
    }

    fn unfinished(&self) -> Result<Option<Unfinished>, Error> {
        if self.git_dir().join("MERGE_HEAD").exists() {
            let [theirs] = self.find_commits(["MERGE_HEAD"])?;
            return Ok(theirs.map(Unfinished::Merge));
        }
        // `git merge --squash` leaves only its message, which lists the newest commit first.
        if let Ok(message) = fs::read(self.git_dir().join("SQUASH_MSG")) {
            let message = String::from_utf8_lossy(&message);
            if let Some(id) = message.lines().find_map(|line| line.strip_prefix("commit ")) {
                let [theirs] = self.find_commits([id])?;
                return Ok(theirs.map(Unfinished::Merge));
            }
        }
        // A pick that stopped leaves its message. `REBASE_HEAD` alone can outlast its rebase.
        if !self.git_dir().join("MERGE_MSG").exists() && self.rebased_branch().is_none() {
            return Ok(None);
        }
        let [picked, rebased] = self.find_commits(["CHERRY_PICK_HEAD", "REBASE_HEAD"])?;
        let rebased = rebased.filter(|_| self.rebased_branch().is_some());
        Ok(picked.or(rebased).map(Unfinished::Pick))
    }

    /// The newest entries of the reflog of `HEAD`, newest first.
    pub(crate) fn reflog(&self, count: usize) -> Result<Vec<Logged>, Error> {
        self.log(&["--walk-reflogs", &format!("--max-count={count}"), "HEAD"])
    }

    pub(crate) fn log(&self, selection: &[&str]) -> Result<Vec<Logged>, Error> {
        let format = "--format=%H%n%P%n%at%n%ae %s%n%gd%n%gs";
        let options = ["log", "-z", "--date=unix", "--encoding=none", "--no-mailmap", format];
        let answer = self.ask(&[&options, selection, &["--"]].concat())?.answer()?;
        let entries: Option<_> = git::records(&answer).map(read_logged).collect();
        entries.ok_or_else(|| Error::unexpected("log"))
    }
}

fn read_logged(record: &[u8]) -> Option<Logged> {
    let line = String::from_utf8_lossy(record).into_owned();
    let fields: Vec<&str> = line.split('\n').collect();
    let [commit, parents, written, subject, _moved_at, message] = fields.try_into().ok()?;
    Some(Logged {
        commit: commit.into(),
        parents: parents.split_whitespace().map(String::from).collect(),
        written: written.parse().unwrap_or(0),
        identity: format!("{written} {subject}"),
        action: message.split_once(": ").map_or(message, |(action, _)| action).into(),
        line,
    })
}
