//! Which files a turn changed: snapshots of the working tree, and the times of its files.

use std::collections::HashSet;
use std::path::Path;

use awr_model::Document;
use awr_model::changes::{self, Change};
use awr_record::{Attribution, Candidate, Millis, Turn};
use awr_tree::{Repository, Snapshot};
use serde::{Deserialize, Serialize};

use super::disk::{Durability, cannot, read_if_present, replace};
use super::session::OpenSession;
use super::{Recorder, SessionName, git_failure};
use crate::exit::Failure;
use crate::store::Store;

/// The working tree as a session last saw it.
pub(super) struct Baseline {
    header: Header,
    snapshot: Snapshot,
}

/// The first line of a stored baseline.
#[derive(Serialize, Deserialize)]
struct Header {
    worktree: Option<String>,
    /// The start of the turn at whose start it was taken, if it was.
    turn: Option<Millis>,
}

/// What [`Recorder::changes_of`] is asked about.
pub(super) struct Question<'a> {
    pub(super) session: &'a SessionName,
    pub(super) turn: &'a Turn,
    pub(super) repository: &'a Repository,
    /// The working tree now, and whether the turn has only just ended.
    pub(super) now: &'a Snapshot,
    pub(super) has_just_ended: bool,
    /// The other sessions that may still take a file.
    pub(super) others: &'a [OpenSession],
}

impl Recorder {
    /// Keeps `snapshot` of this worktree, taken at the start of `turn` or else between turns.
    pub(super) fn save_baseline(
        &self,
        session: &SessionName,
        snapshot: &Snapshot,
        turn: Option<&Turn>,
    ) -> Result<(), Failure> {
        let path = self.session_file(session, "tree");
        let worktree = self.checkout.worktree.clone();
        let header = Header { worktree, turn: turn.map(|turn| turn.started_at) };
        let mut bytes = serde_json::to_vec(&header).map_err(|why| cannot("write", &path, why))?;
        bytes.push(b'\n');
        bytes.extend(snapshot.to_bytes());
        replace(&path, &bytes, Durability::Unsynced)
    }

    /// The session's last snapshot, if it has a sound one of the worktree of `turn`.
    fn baseline(&self, session: &SessionName, turn: &Turn) -> Option<Baseline> {
        let bytes = read_if_present(&self.session_file(session, "tree")).ok()??;
        let line_end = bytes.iter().position(|byte| *byte == b'\n')?;
        let header: Header = serde_json::from_slice(&bytes[..line_end]).ok()?;
        let snapshot = Snapshot::from_bytes(&bytes[line_end + 1..]).ok()?;
        (header.worktree == turn.worktree).then_some(Baseline { header, snapshot })
    }

    /// The turn's own changes, and how many more cannot be attributed. `None` without a baseline.
    pub(super) fn changes_of(
        &self,
        question: &Question<'_>,
    ) -> Result<Option<(Vec<Change>, usize)>, Failure> {
        let Question { session, turn, repository, now, has_just_ended, others } = *question;
        let Some(before) = self.baseline(session, turn) else { return Ok(None) };
        let mut candidates = Vec::new();
        for change in repository.changes(&before.snapshot, now).map_err(git_failure)? {
            let changed_at = changed_at(repository.top(), &change.path);
            candidates.push(Candidate { change, changed_at });
        }
        let (mut other_turns, mut their_sessions) = (Vec::new(), Vec::new());
        for other in others {
            for theirs in other.unsealed.iter().filter(|it| it.worktree == turn.worktree) {
                other_turns.push(theirs.clone());
                their_sessions.push(&other.name);
            }
        }
        let attribution = Attribution {
            began_unobserved: before.header.turn != Some(turn.started_at),
            ended_unobserved: !has_just_ended,
            other_turns: &other_turns,
            sealed: &recorded_changes(repository, &turn.other_work),
        };
        let mut share = attribution.share(turn, candidates);

        // What happened to a file before the other turn began cannot be that turn's work.
        for (index, theirs) in other_turns.iter().enumerate() {
            let left = share.left.iter().filter(|(taker, _)| *taker == index);
            let paths: HashSet<&[u8]> = left.map(|(_, change)| &change.path[..]).collect();
            if paths.is_empty() || theirs.started_at <= turn.started_at {
                continue;
            }
            let Some(then) = self.baseline(their_sessions[index], theirs) else { continue };
            if then.header.turn != Some(theirs.started_at) {
                continue;
            }
            for change in
                repository.changes(&before.snapshot, &then.snapshot).map_err(git_failure)?
            {
                let is_new = !share.own.iter().any(|own| own.path == change.path);
                if is_new && paths.contains(&change.path[..]) {
                    share.own.extend(attribution.without_sealed(change));
                }
            }
        }
        share.own.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Some((share.own, share.unattributed)))
    }
}

/// The changes in those of the receipts that are still in the working tree.
fn recorded_changes(repository: &Repository, receipt_ids: &[String]) -> Vec<Change> {
    let store = Store::of(repository);
    let mut found = Vec::new();
    for id in receipt_ids {
        if let Ok(text) = std::fs::read_to_string(store.path(id))
            && let Ok(receipt) = Document::parse(text)
        {
            found.extend(changes::recorded(receipt.root()).unwrap_or_default());
        }
    }
    found
}

/// When the file at `path` last changed. For one that is gone, when its folder did.
fn changed_at(top: &Path, path: &[u8]) -> Millis {
    #[cfg(unix)]
    let path = top.join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path));
    #[cfg(not(unix))]
    let path = top.join(&*String::from_utf8_lossy(path));
    let Some(metadata) = path.ancestors().find_map(|it| it.symlink_metadata().ok()) else {
        return super::now();
    };
    // Unlike the time of modification, this also moves when a file is renamed or unpacked.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        metadata.ctime() * 1000 + metadata.ctime_nsec() / 1_000_000
    }
    #[cfg(not(unix))]
    metadata.modified().map_or_else(|_| super::now(), super::millis)
}
