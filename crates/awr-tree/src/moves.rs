//! How `HEAD` got from one place to another: by commits that were made here, or by arrivals.

use crate::head::{self, Head, Logged, MARK_ENTRIES};
use crate::{Error, Repository};

/// Work that moves `HEAD` more often than this is read as if it had no reflog.
const MAX_MOVES: usize = 2000;

/// The commands that move `HEAD` to what somebody has already written.
const ARRIVALS: [&str; 7] =
    ["checkout", "merge", "pull", "rebase", "cherry-pick", "clone", "initial pull"];

/// One move of `HEAD`. Before the first commit it is at the empty tree.
pub(crate) struct Move {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) kind: Kind,
    /// The [identity](Logged::identity) of the commit that it moved to.
    pub(crate) identity: String,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Kind {
    /// A commit of what was in the working tree.
    Commit,
    /// A commit that concluded a merge of these commits, after Git had stopped.
    ConcludedMerge(Vec<String>),
    /// A commit that concluded one pick of a rebase of this range, after Git had stopped.
    ConcludedPick(Option<String>),
    /// A reset, which may or may not have touched the working tree, or an aborted rebase.
    Reset,
    /// A checkout, a pull, or a merge or pick that needed no help.
    Arrival,
}

impl Repository {
    /// The moves from `before` to `after`, which is now, in order.
    pub(crate) fn moves(&self, before: &Head, after: &Head) -> Result<Vec<Move>, Error> {
        let start = before.commit.clone().unwrap_or_else(|| self.empty_tree());
        let mut path = Path { at: start, moves: Vec::new(), empty_tree: self.empty_tree() };
        let Some(end) = &after.commit else {
            path.go(&self.empty_tree(), Kind::Arrival, "");
            return Ok(path.moves);
        };
        if before.mark != after.mark {
            let reflog = self.reflog(MAX_MOVES + MARK_ENTRIES)?;
            let places = 0..=reflog.len().min(MAX_MOVES);
            let count = places.into_iter().find(|at| head::mark(&reflog[*at..]) == before.mark);
            for index in (0..count.unwrap_or(0)).rev() {
                let kind = kind_of(&reflog[index..], &path.at, before.time);
                path.follow(&reflog[index], kind);
            }
        }
        if path.at != *end {
            for commit in self.fresh_commits(before, after, end)?.iter().rev() {
                path.follow(commit, Kind::Commit);
            }
            path.go(end, Kind::Arrival, "");
        }
        Ok(path.moves)
    }

    /// Where the reflog is off: the newest commits, as far as they were written since `before`
    /// and have not come from another branch or a fetch.
    fn fresh_commits(&self, before: &Head, after: &Head, end: &str) -> Result<Vec<Logged>, Error> {
        let [fetched] = self.find_commits(["FETCH_HEAD"])?;
        let limit = format!("--max-count={MAX_MOVES}");
        let this_branch = format!("--exclude={}", after.branch.as_deref().unwrap_or("HEAD"));
        let mut selection =
            vec!["--first-parent", &limit, end, "--not", &this_branch, "--branches"];
        selection.extend(before.commit.as_deref());
        selection.extend(fetched.as_deref());
        // What another branch got in the very second of the start may have been there already.
        let earliest = before.time + u64::from(before.branch != after.branch);
        let commits = self.log(&selection)?.into_iter();
        Ok(commits.take_while(|it| it.parents.len() < 2 && it.written >= earliest).collect())
    }
}

/// The moves so far.
struct Path {
    at: String,
    moves: Vec<Move>,
    empty_tree: String,
}

impl Path {
    fn follow(&mut self, entry: &Logged, kind: Kind) {
        // A branch can move with no entry for `HEAD`, and that is no part of the next commit.
        if kind == Kind::Commit && !entry.action.ends_with("(amend)") {
            let parent = entry.parents.first().unwrap_or(&self.empty_tree).clone();
            self.go(&parent, Kind::Arrival, "");
        }
        self.go(&entry.commit, kind, &entry.identity);
    }

    fn go(&mut self, to: &str, kind: Kind, identity: &str) {
        if self.at != to || kind == Kind::Reset {
            let from = std::mem::replace(&mut self.at, to.into());
            self.moves.push(Move { from, to: to.into(), kind, identity: identity.into() });
        }
    }
}

/// What the first of these entries did, from the commit `at`. The others came before it.
fn kind_of(reflog: &[Logged], at: &str, start_time: u64) -> Kind {
    let entry = &reflog[0];
    match &*entry.action {
        "commit (merge)" => Kind::ConcludedMerge(entry.parents.iter().skip(1).cloned().collect()),
        "revert" | "am" => Kind::Commit,
        "reset" => Kind::Reset,
        action if action.starts_with("commit") => Kind::Commit,
        action if action.ends_with("(abort)") || action == "am --abort" => Kind::Reset,
        action if action.ends_with("(continue)") => Kind::ConcludedPick(rebased_range(reflog)),
        action if ARRIVALS.iter().any(|command| action.starts_with(command)) => Kind::Arrival,
        // Other tools have other words. A commit that is new, on top of the last, is theirs.
        _ if entry.parents == [at] && entry.written >= start_time => Kind::Commit,
        _ => Kind::Arrival,
    }
}

/// The commits that the latest rebase set out to pick.
fn rebased_range(reflog: &[Logged]) -> Option<String> {
    let start = reflog.iter().position(|entry| entry.action.ends_with("(start)"))?;
    Some(format!("{}..{}", reflog[start].commit, reflog.get(start + 1)?.commit))
}
