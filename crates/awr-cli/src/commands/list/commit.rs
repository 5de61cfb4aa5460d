//! The receipts whose changes a commit holds.
//!
//! Commit ids do not outlive a rebase or a squash, so only content is compared. For each path that
//! the commit changed, we look for recorded changes that lead from its old state to its new one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use awr_model::changes::{self, Change, FileState};
use awr_model::{Digest, Standing};
use awr_tree::Git;

use crate::exit::{Exit, Failure};

/// What is at a path, if anything.
type State = Option<FileState>;

pub(super) struct Commit {
    /// What it changed against its first parent, by path.
    changes: HashMap<Vec<u8>, (State, State)>,
    /// What an approval of exactly this change names.
    pub(super) digest: Digest,
    /// The end of the second in which it was committed, in milliseconds since 1970.
    made: i64,
    /// The same of its first parent.
    parent_made: Option<i64>,
}

/// One change that one receipt recorded.
pub(super) struct Link<'a> {
    /// The caller's number for the receipt.
    pub(super) receipt: usize,
    pub(super) change: &'a Change,
    pub(super) standing: Standing,
    pub(super) started: i64,
    pub(super) completed: i64,
}

impl Commit {
    pub(super) fn read(revision: &str) -> Result<Self, Failure> {
        let here =
            std::env::current_dir().and_then(|here| here.canonicalize()).map_err(unusable)?;
        let Some(repository) = Git::default().covering(&here).map_err(unusable)? else {
            return Err(unusable("this is not a Git working tree"));
        };
        let changed = repository.commit_changes(revision).map_err(unusable)?;
        let (made, parent_made) = repository.commit_times(revision).map_err(unusable)?;
        Ok(Self {
            digest: changes::digest(&changed),
            changes: changed.into_iter().map(|it| (it.path, (it.before, it.after))).collect(),
            made: end_of_second(made),
            parent_made: parent_made.map(end_of_second),
        })
    }

    pub(super) fn touches(&self, path: &[u8]) -> bool {
        self.changes.contains_key(path)
    }

    /// The numbers of the receipts that the commit holds.
    pub(super) fn receipts(&self, mut links: Vec<Link<'_>>) -> HashSet<usize> {
        // The same change may be made twice, as after a revert. The likeliest link comes first: the
        // best proven, so that a forgery hides nothing; then the one nearest before the commit.
        links.sort_by_key(|link| {
            let proof = (link.standing != Standing::Trusted, link.standing.is_failure());
            let distance = self.made.abs_diff(link.started);
            (proof, link.started > self.made, distance, Reverse(link.receipt))
        });
        let mut by_path: HashMap<&[u8], Makers<'_>> = HashMap::new();
        for link in &links {
            let makers = by_path.entry(&link.change.path).or_default();
            makers.entry(link.change.after).or_default().push(link);
        }

        let mut found = HashSet::new();
        for (path, makers) in &by_path {
            let Some(&(before, after)) = self.changes.get(*path) else { continue };
            let chain = whole_chain(makers, before, after);
            for link in chain.unwrap_or_else(|| self.end_of_chain(makers, after)) {
                // A command that was recorded during an agent's turn is in both their receipts.
                for twin in &makers[&link.change.after] {
                    let overlaps = twin.started <= link.completed && link.started <= twin.completed;
                    if twin.change == link.change && overlaps {
                        found.insert(twin.receipt);
                    }
                }
                found.insert(link.receipt);
            }
        }
        found
    }

    /// Without a whole chain, the links that lead to `after` as far back as they go. An unrecorded
    /// edit may have come first, or one receipt may span several commits. Work that ended before
    /// the parent was committed is left out: this commit can only have gone back to its result.
    fn end_of_chain<'a>(&self, makers: &Makers<'a>, after: State) -> Vec<&'a Link<'a>> {
        let (mut chain, mut seen, mut state) = (Vec::new(), HashSet::new(), after);
        while seen.insert(state) {
            let mut links = makers.get(&state).into_iter().flatten();
            let Some(&link) = links.find(|link| Some(link.completed) > self.parent_made) else {
                break;
            };
            chain.push(link);
            state = link.change.before;
        }
        chain
    }
}

/// For one path, the links that end in each state, the likeliest first.
type Makers<'a> = HashMap<State, Vec<&'a Link<'a>>>;

/// Links that lead from `before` to `after`, found by a depth-first search from the end.
fn whole_chain<'a>(makers: &Makers<'a>, before: State, after: State) -> Option<Vec<&'a Link<'a>>> {
    let mut chain: Vec<&Link<'_>> = Vec::new();
    let mut seen = HashSet::from([after]);
    loop {
        let state = chain.last().map_or(after, |link| link.change.before);
        if state == before {
            return Some(chain);
        }
        let mut links = makers.get(&state).into_iter().flatten();
        match links.find(|link| !seen.contains(&link.change.before)) {
            Some(link) => {
                seen.insert(link.change.before);
                chain.push(link);
            }
            None => {
                chain.pop()?;
            }
        }
    }
}

fn end_of_second(seconds: i64) -> i64 {
    seconds.saturating_mul(1000).saturating_add(999)
}

fn unusable(why: impl std::fmt::Display) -> Failure {
    Failure::new(Exit::Usage, format_args!("cannot use --commit: {why}"))
}
