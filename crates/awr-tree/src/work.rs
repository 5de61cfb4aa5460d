//! What a piece of work changed, apart from what only arrived while it ran.
//!
//! Two snapshots do not tell an edit from a pull. So the moves of `HEAD` between them are played
//! again, path by path: an arrival changes what a path is expected to hold, and whatever a commit
//! or the last snapshot holds instead is the work's. In doubt nothing is credited to the work,
//! since a person can still claim an unrecorded path.

use std::collections::{BTreeMap, HashMap, HashSet};

use awr_model::changes::{Change, FileState, Mode};

use crate::head::Unfinished;
use crate::moves::{Kind, Move};
use crate::{Error, Repository, Snapshot};

/// How many of the newest stashes are searched for files that `git stash apply` brought.
const MAX_STASHES: usize = 10;

type State = Option<FileState>;

impl Repository {
    /// What was changed between two snapshots, in the order of the paths. `after` must be fresh,
    /// since the reflog and the index are read as they are now.
    ///
    /// Commits made in between are part of the work. What only arrived by a checkout, pull, merge,
    /// rebase, cherry-pick, reset or stash is not, and an edit on top of it starts from what
    /// arrived. A resolved conflict starts from the side that came in.
    ///
    /// # Errors
    /// A file's content is missing from the clone, or Git fails.
    pub fn changes(&self, before: &Snapshot, after: &Snapshot) -> Result<Vec<Change>, Error> {
        let moves = self.moves(&before.head, &after.head)?;
        let (tracks, own_commits) = (BTreeMap::new(), HashMap::new());
        let mut replay = Replay { repository: self, before, after, tracks, own_commits };
        for (path, incoming) in &before.conflicts {
            replay.track(path).expected = *incoming;
        }
        replay.put_away_stashes()?;
        // Commits alone leave the working tree as it is.
        if moves.iter().any(|it| it.kind != Kind::Commit) || replay.new_unfinished().is_some() {
            for index in 0..moves.len() {
                replay.play(&moves[index], &moves[index + 1..])?;
            }
        }
        replay.play_unfinished()?;
        replay.take_out_stashes()?;
        replay.finish(moves.iter().any(|it| it.kind == Kind::Reset))
    }
}

/// What is known of one path.
struct Track {
    /// What is there, unless the work has edited it since.
    expected: State,
    /// The latest unbroken run of the work's own edits.
    work: Option<(State, State)>,
    /// Set while the path holds something that Git merged, whose content is not known.
    mix: Option<Mix>,
}

enum Mix {
    /// An uncommitted edit was carried across an arrival. It was made on top of `over`.
    Carried { edit: State, over: State },
    /// Both sides of a merge that stopped had changed the path, without a conflict.
    Merged,
}

impl Track {
    /// The path is found to hold `state`, and no arrival accounts for that.
    fn edit(&mut self, state: State) {
        if self.mix.take().is_none() && state != self.expected {
            self.work = match self.work {
                Some((start, end)) if end == self.expected => Some((start, state)),
                _ => Some((self.expected, state)),
            };
        }
        self.expected = state;
    }

    fn arrive(&mut self, change: &Change) {
        match self.mix {
            Some(Mix::Carried { edit, over }) if over == change.after => {
                (self.expected, self.mix) = (edit, None);
                return;
            }
            None if self.expected != change.before && self.expected != change.after => {
                self.mix = Some(Mix::Carried { edit: self.expected, over: change.before });
            }
            _ => {}
        }
        self.expected = change.after;
    }
}

struct Replay<'a> {
    repository: &'a Repository,
    before: &'a Snapshot,
    after: &'a Snapshot,
    tracks: BTreeMap<Vec<u8>, Track>,
    /// The changes that are wholly the work's, by their commit's identity and their path.
    own_commits: HashMap<(String, Vec<u8>), Change>,
}

impl<'a> Replay<'a> {
    fn track(&mut self, path: &[u8]) -> &mut Track {
        let expected = self.before.state(path);
        self.tracks.entry(path.into()).or_insert(Track { expected, work: None, mix: None })
    }

    fn play(&mut self, step: &Move, later: &[Move]) -> Result<(), Error> {
        let changes = self.repository.changes_between(&step.from, &step.to)?;
        match &step.kind {
            Kind::Commit => self.commit(changes, &step.identity),
            Kind::Arrival => self.arrive(changes, &step.identity),
            Kind::Reset => self.reset(&changes),
            Kind::ConcludedMerge(merged) => {
                // Git remembers which paths were in conflict until the next arrival.
                let is_remembered = later.iter().all(|it| it.kind == Kind::Commit);
                for theirs in merged {
                    if self.before.head.unfinished != Some(Unfinished::Merge(theirs.clone())) {
                        self.merge(&step.from, theirs, is_remembered)?;
                    }
                }
                self.commit(changes, &step.identity);
            }
            Kind::ConcludedPick(range) => {
                let picked = self.changes_in(range.as_deref())?;
                let (clean, resolved) = changes.into_iter().partition(|it| picked.contains(it));
                self.arrive(clean, &step.identity);
                self.commit(resolved, &step.identity);
            }
        }
        Ok(())
    }

    fn commit(&mut self, changes: Vec<Change>, identity: &str) {
        for change in changes {
            let track = self.track(&change.path);
            let is_whole = track.mix.is_none() && track.expected == change.before;
            track.edit(change.after);
            if is_whole {
                self.own_commits.insert((identity.into(), change.path.clone()), change);
            }
        }
    }

    fn arrive(&mut self, changes: Vec<Change>, identity: &str) {
        for change in changes {
            // The work's own commit is still its own when a rebase puts it on other content.
            let original = self.own_commits.get(&(identity.into(), change.path.clone()));
            let is_rebased = original.is_some_and(|original| original.after != change.after);
            let track = self.track(&change.path);
            if is_rebased && track.expected == change.before {
                track.edit(change.after);
            } else {
                track.arrive(&change);
            }
        }
    }

    /// The reflog does not say whether a reset was hard. The files show it.
    fn reset(&mut self, changes: &[Change]) {
        let kept_one = changes.iter().any(|it| self.after.state(&it.path) == it.before);
        let reset_one = changes.iter().any(|it| self.after.state(&it.path) == it.after);
        if reset_one && !kept_one {
            for change in changes {
                *self.track(&change.path) = Track { expected: change.after, work: None, mix: None };
            }
        }
    }

    /// Plays a merge up to the point at which Git stopped.
    fn merge(&mut self, ours: &str, theirs: &str, is_remembered: bool) -> Result<(), Error> {
        let base = self.repository.common_ancestor(ours, theirs)?;
        let base = base.unwrap_or_else(|| self.repository.empty_tree());
        let incoming = self.repository.changes_between(&base, theirs)?;
        let conflicted = self.repository.conflicted_paths()?;
        for change in incoming {
            let track = self.track(&change.path);
            let both_changed = track.expected != change.before && track.expected != change.after;
            if both_changed && is_remembered && !conflicted.contains(&change.path) {
                track.mix = Some(Mix::Merged);
            }
            track.expected = change.after;
        }
        Ok(())
    }

    /// Plays a pick up to the point at which Git stopped.
    fn pick(&mut self, commit: &str) -> Result<(), Error> {
        let conflicted = self.repository.conflicted_paths()?;
        for change in self.repository.commit_changes(commit)? {
            let track = self.track(&change.path);
            if track.expected == change.before {
                track.expected = change.after;
            } else if track.expected != change.after && !conflicted.contains(&change.path) {
                track.mix = Some(Mix::Merged);
            }
        }
        Ok(())
    }

    /// The merge or pick that the work began and did not conclude.
    fn new_unfinished(&self) -> Option<&'a Unfinished> {
        let unfinished = self.after.head.unfinished.as_ref()?;
        (self.before.head.unfinished.as_ref() != Some(unfinished)).then_some(unfinished)
    }

    fn play_unfinished(&mut self) -> Result<(), Error> {
        match (self.new_unfinished(), self.after.commit()) {
            (Some(Unfinished::Merge(theirs)), Some(ours)) => self.merge(ours, theirs, true),
            (Some(Unfinished::Pick(commit)), _) => self.pick(commit),
            _ => Ok(()),
        }
    }

    /// Every change that one of the commits in `range` made.
    fn changes_in(&self, range: Option<&str>) -> Result<HashSet<Change>, Error> {
        let mut changes = HashSet::new();
        if let Some(range) = range {
            for logged in self.repository.log(&["--no-merges", range])? {
                changes.extend(self.repository.commit_changes(&logged.commit)?);
            }
        }
        Ok(changes)
    }

    /// What a stash holds, untracked files included.
    fn stashed(&self, stash: &str) -> Result<Vec<Change>, Error> {
        let mut changes = self.repository.commit_changes(stash)?;
        if let Some(untracked) = self.repository.parents(stash)?.get(2) {
            changes.extend(self.repository.commit_changes(untracked)?);
        }
        Ok(changes)
    }

    /// Plays the stashes that the work made and left. An edit that it stashed is still its own.
    fn put_away_stashes(&mut self) -> Result<(), Error> {
        for stash in self.after.head.stashes.iter().rev() {
            if self.before.head.stashes.contains(stash) {
                continue;
            }
            for change in self.stashed(stash)? {
                let is_still_there = self.after.state(&change.path) == change.after;
                let track = self.track(&change.path);
                if track.expected == change.before {
                    track.edit(change.after);
                }
                if track.expected == change.after && !is_still_there {
                    track.expected = change.before;
                }
            }
        }
        Ok(())
    }

    /// Plays the earlier stashes that the work popped or applied.
    fn take_out_stashes(&mut self) -> Result<(), Error> {
        let mut stashes = Vec::new();
        for (index, stash) in self.before.head.stashes.iter().enumerate() {
            if index < MAX_STASHES || !self.after.head.stashes.contains(stash) {
                stashes.push(&**stash);
            }
        }
        if stashes.is_empty() || !self.holds_changed_path(&stashes)? {
            return Ok(());
        }
        for stash in stashes {
            let is_popped = !self.after.head.stashes.iter().any(|kept| kept == stash);
            for change in self.stashed(stash)? {
                let (was, is) = (self.before.state(&change.path), self.after.state(&change.path));
                if was == is || !(is_popped || is == change.after) {
                    continue;
                }
                // If the work has committed the path, that commit only held what the stash brought.
                let track = self.track(&change.path);
                track.work = None;
                if track.expected == is && was == change.before {
                    track.expected = was;
                }
                track.arrive(&change);
            }
        }
        Ok(())
    }

    /// Whether any of the stashes is worth reading. Most have long been forgotten.
    fn holds_changed_path(&self, stashes: &[&str]) -> Result<bool, Error> {
        let mut lines = String::new();
        for stash in self.repository.log(&[&["--no-walk"], stashes].concat())? {
            let [head, _index, untracked @ ..] = &stash.parents[..] else { continue };
            lines += &format!("{} {head}\n", stash.commit);
            lines.extend(untracked.iter().map(|commit| format!("{commit}\n")));
        }
        let held = self.repository.differences_of(lines.as_bytes(), &[])?;
        Ok(held.iter().any(|it| self.before.state(&it.path) != self.after.state(&it.path)))
    }

    /// Credits the work with what the last snapshot holds unexpectedly.
    fn finish(mut self, was_reset: bool) -> Result<Vec<Change>, Error> {
        let (before, after) = (self.before, self.after);
        for (path, state) in &after.states {
            if before.states.get(path) != Some(state) {
                self.track(path);
            }
        }
        for path in before.states.keys() {
            if !after.states.contains_key(path) {
                self.track(path);
            }
        }
        for path in self.restored(was_reset)? {
            self.track(&path).expected = after.state(&path);
        }
        let mut changes = Vec::new();
        for (path, mut track) in self.tracks {
            let state = after.state(&path);
            // A submodule stays where it was until someone updates it.
            let lags = is_submodule(state) && state == before.state(&path);
            if !lags && !after.conflicts.contains_key(&path) {
                track.edit(state);
            }
            if let Some((before, after)) = track.work
                && before != after
            {
                changes.push(Change { path, before, after });
            }
        }
        Ok(changes)
    }

    /// The paths that a reset or a submodule's update only put back to what `HEAD` has.
    fn restored(&self, was_reset: bool) -> Result<Vec<Vec<u8>>, Error> {
        let mut suspects = Vec::new();
        for (path, track) in &self.tracks {
            let state = self.after.state(path);
            let is_updated = is_submodule(state) && self.before.commit() == self.after.commit();
            if state != track.expected && (was_reset || is_updated) {
                suspects.push(path.clone());
            }
        }
        let committed = self.repository.states_at(self.after.commit(), &suspects)?;
        let mut restored = Vec::new();
        for (path, committed) in suspects.into_iter().zip(committed) {
            if committed == self.after.state(&path) {
                restored.push(path);
            }
        }
        Ok(restored)
    }
}

fn is_submodule(state: State) -> bool {
    state.is_some_and(|state| state.mode == Mode::Submodule)
}
