//! Which of the files that changed are a turn's own work.
//!
//! Two snapshots show what changed, and not who changed it. Other sessions may have been at work
//! in the same tree, and a snapshot that was taken early or late also sees a person's edits.

use awr_model::changes::Change;

use crate::{CallKind, CallResult, Millis, Turn};

/// File systems stamp files from a coarse clock, which lags by up to this much.
const CLOCK_LAG: Millis = 10;

/// A file that differs between the snapshots before and after a turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    /// How it differs.
    pub change: Change,
    /// When it last changed, by the file system.
    pub changed_at: Millis,
}

/// What else is known of the time of a turn.
#[derive(Debug, Clone, Copy, Default)]
pub struct Attribution<'a> {
    /// The first snapshot was taken some time before the turn began.
    pub began_unobserved: bool,
    /// The second snapshot was taken some time after it ended.
    pub ended_unobserved: bool,
    /// The unsealed turns of other sessions in the same working tree.
    pub other_turns: &'a [Turn],
    /// What other sessions have sealed meanwhile, oldest first.
    pub sealed: &'a [Change],
}

/// The candidates, by whose they are.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Share {
    /// The turn's own changes.
    pub own: Vec<Change>,
    /// Those left to another session, each with its index in [`Attribution::other_turns`].
    pub left: Vec<(usize, Change)>,
    /// How many changed when the agent is not known to have been at work.
    pub unattributed: usize,
}

/// How well a turn's calls explain a change, from the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Explanation {
    None,
    /// It made a call that can write any file.
    Possible,
    /// The file changed during such a call.
    During,
    /// It asked a tool to write this very file.
    Named,
}

impl Attribution<'_> {
    /// Divides `candidates`. Where nothing tells two sessions apart, the first to end takes the file.
    pub fn share(&self, turn: &Turn, candidates: Vec<Candidate>) -> Share {
        let mut share = Share::default();
        for Candidate { change, changed_at } in candidates {
            let latest = change.after;
            let Some(change) = self.without_sealed(change) else { continue };
            let own = explanation(turn, turn.started_at, &change.path, changed_at);
            if change.after != latest && own == Explanation::Named {
                // The time is that of another session's later edit, and says nothing of this one.
                share.own.push(change);
                continue;
            }
            let mut best = (own, None);
            for (index, other) in self.other_turns.iter().enumerate() {
                let theirs = explanation(other, turn.started_at, &change.path, changed_at);
                let lag = if theirs == Explanation::Named { CLOCK_LAG } else { 0 };
                // A turn that began later has this change in its first snapshot, and cannot take it.
                if other.started_at <= changed_at + lag && theirs > best.0 {
                    best = (theirs, Some(index));
                }
            }
            let is_early = self.began_unobserved && changed_at < turn.started_at;
            let is_late = self.ended_unobserved && changed_at > turn.ended_at();
            if let Some(index) = best.1 {
                share.left.push((index, change));
            } else if is_early && own != Explanation::Named {
                // A person's edit between two turns: nothing that this receipt need mention.
            } else if is_late {
                share.unattributed += 1;
            } else {
                share.own.push(change);
            }
        }
        share
    }

    /// What is left of `change` once the parts that other sessions recorded are taken off its ends.
    pub fn without_sealed(&self, mut change: Change) -> Option<Change> {
        let sealed: Vec<_> = self.sealed.iter().filter(|it| it.path == change.path).collect();
        for other in &sealed {
            if other.before == change.before {
                change.before = other.after;
            }
        }
        for other in sealed.iter().rev() {
            if change.before != change.after && other.after == change.after {
                change.after = other.before;
            }
        }
        (change.before != change.after).then_some(change)
    }
}

/// How well the calls of `turn` that were not over by `since` explain a change to `path`.
fn explanation(turn: &Turn, since: Millis, path: &[u8], changed_at: Millis) -> Explanation {
    let mut best = Explanation::None;
    for call in &turn.calls {
        let found = match call.request.kind {
            _ if !call.is_running() && call.ended_at.is_some_and(|end| end < since) => {
                Explanation::None
            }
            _ if call.result == Some(CallResult::Refused) => Explanation::None,
            CallKind::Edit | CallKind::Write => {
                let is_named = call.request.paths.iter().any(|named| named.as_bytes() == path);
                let wrote = is_named && call.result != Some(CallResult::Failed);
                if wrote { Explanation::Named } else { Explanation::None }
            }
            CallKind::Run | CallKind::Mcp | CallKind::Other => {
                let had_begun = call.started_at.is_some_and(|start| start <= changed_at);
                let had_ended =
                    !call.is_running() && call.ended_at.is_some_and(|end| end < changed_at);
                if had_begun && !had_ended { Explanation::During } else { Explanation::Possible }
            }
            _ => Explanation::None,
        };
        best = best.max(found);
    }
    best
}
