//! What is kept of a session between its hooks.

use std::fmt;
use std::path::PathBuf;

use awr_model::receipt::OutcomeStatus;
use awr_record::{Account, Agent, Folded, Millis, Redactor, Spent, Transcript, Turn, fold};
use serde::{Deserialize, Serialize};

use super::disk::{Durability, cannot, modified, names_in, read_if_present, remove, replace};
use super::journal::Position;
use super::outbox::Outbox;
use super::process::Process;
use super::{Recorder, now};
use crate::exit::Failure;

const HOUR: Millis = 60 * 60 * 1000;
/// A session whose process cannot be seen from here counts as dead after this much silence.
const MAX_SILENCE: Millis = 24 * HOUR;
/// An ended session can be resumed with its chain and totals for this long.
const KEEP_STATE: Millis = 90 * 24 * HOUR;

/// One agent's session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SessionName {
    pub(crate) agent: Agent,
    /// Safe as part of a file's name.
    pub(crate) id: String,
}

impl fmt::Display for SessionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.agent.name(), self.id)
    }
}

/// Whether a session's agent is still running.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Liveness {
    Alive,
    Dead,
    Unknown,
}

/// All that sealing has to remember. It is saved whole, so it is never half updated.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub(super) sealed: Position,
    /// Whether any run of the agent in this session has been heard before.
    pub(super) has_started: bool,
    /// Whether the last run has ended.
    pub(super) has_ended: bool,
    pub(super) process: Option<Process>,
    /// Each hook of this run had another parent, so none of them is the agent.
    pub(super) process_varies: bool,
    pub(super) turns: u64,
    pub(super) last_turn: Option<LastTurn>,
    /// The worktree of the last turn.
    pub(super) worktree: Option<String>,
    /// The last receipt that went into the working tree.
    pub(super) published: Option<String>,
    /// The receipts that wait outside the working tree until the session changes a file.
    pub(super) held: Vec<String>,
    pub(super) outbox: Outbox,
    /// Each transcript's path, without the home folder, and how many of its bytes are read.
    pub(super) transcripts: Vec<(String, u64)>,
    pub(super) transcript: Transcript,
    pub(super) account: Account,
}

/// What is needed to revise or continue the last turn's receipt.
#[derive(Serialize, Deserialize)]
pub(super) struct LastTurn {
    pub(super) receipt_id: String,
    /// The digest of its file as we wrote it.
    pub(super) text_digest: String,
    /// The id of the last receipt that continues it, or its own.
    pub(super) last_part: String,
    pub(super) status: OutcomeStatus,
    pub(super) spent: Spent,
}

/// A session that has a journal.
pub(crate) struct OpenSession {
    pub(crate) name: SessionName,
    pub(crate) liveness: Liveness,
    pub(crate) last_event_at: Millis,
    pub(crate) sealed_turns: u64,
    /// The turns that have no receipt yet. The last may still be going on.
    pub(crate) unsealed: Vec<Turn>,
}

impl Recorder {
    pub(super) fn session_file(&self, session: &SessionName, extension: &str) -> PathBuf {
        self.folder.join("sessions").join(format!("{session}.{extension}"))
    }

    /// The sessions that have a journal.
    pub(crate) fn open_sessions(&self) -> Vec<SessionName> {
        let mut sessions = Vec::new();
        for name in names_in(&self.folder.join("sessions")) {
            if let Some((agent, id)) = name.strip_suffix(".jsonl").and_then(|it| it.split_once('.'))
                && let Ok(agent) = agent.parse()
            {
                sessions.push(SessionName { agent, id: id.into() });
            }
        }
        sessions
    }

    pub(crate) fn inspect(
        &self,
        name: &SessionName,
        redactor: &Redactor,
    ) -> Result<OpenSession, Failure> {
        let state = self.load(name)?;
        let events = self.unsealed(name, &state.sealed)?.events;
        let mut unsealed = Vec::new();
        let mut rest = &events[..];
        loop {
            match fold(rest) {
                Folded::Turn(turn, count) => {
                    unsealed.push(turn);
                    rest = &rest[count..];
                }
                Folded::Started(_, count) | Folded::Ended(count) => rest = &rest[count..],
                Folded::Open(turn) => {
                    unsealed.push(turn);
                    break;
                }
                Folded::Idle => break,
            }
        }
        let last_event_at = modified(&self.session_file(name, "jsonl")).unwrap_or_default();
        let process = state.process.as_ref();
        let liveness = match process.map_or(Liveness::Unknown, |it| it.liveness(redactor)) {
            Liveness::Unknown if now() - last_event_at > MAX_SILENCE => Liveness::Dead,
            liveness => liveness,
        };
        let sealed_turns = state.turns;
        Ok(OpenSession { name: name.clone(), liveness, last_event_at, sealed_turns, unsealed })
    }

    /// Whether an agent that is in the middle of a turn started this process.
    pub(super) fn has_a_turn_above(&self) -> bool {
        for name in self.open_sessions() {
            // `awr status` reports a session that cannot be read.
            if let Ok(redactor) = self.redactor()
                && let Ok(State { process: Some(process), .. }) = self.load(&name)
                && process.is_an_ancestor(&redactor)
                && let Ok(session) = self.inspect(&name, &redactor)
                && session.unsealed.last().is_some_and(|turn| turn.ending.is_none())
            {
                return true;
            }
        }
        false
    }

    pub(super) fn load(&self, session: &SessionName) -> Result<State, Failure> {
        let path = self.session_file(session, "state");
        let Some(bytes) = read_if_present(&path)? else { return Ok(State::default()) };
        // Starting afresh would seal the journal's turns a second time.
        let why = "it is damaged; delete it and the .jsonl beside it to record this session anew";
        serde_json::from_slice(&bytes).map_err(|_| cannot("use", &path, why))
    }

    pub(super) fn save(&self, session: &SessionName, state: &State) -> Result<(), Failure> {
        let path = self.session_file(session, "state");
        let bytes = serde_json::to_vec(state).map_err(|error| cannot("write", &path, error))?;
        replace(&path, &bytes, Durability::Synced)
    }

    /// Notes that the events of subagent `child` belong to `session`.
    pub(crate) fn add_subagent(&self, session: &SessionName, child: String) -> Result<(), Failure> {
        let child = SessionName { agent: session.agent, id: child };
        replace(&self.session_file(&child, "parent"), session.id.as_bytes(), Durability::Unsynced)
    }

    /// The session that `name` is a subagent of, or else `name` itself.
    pub(crate) fn main_session(&self, name: &SessionName) -> SessionName {
        let id = std::fs::read_to_string(self.session_file(name, "parent"));
        SessionName { agent: name.agent, id: id.unwrap_or_else(|_| name.id.clone()) }
    }

    /// Removes the files of sessions that ended long ago.
    pub(super) fn prune(&self) -> Result<(), Failure> {
        let folder = self.folder.join("sessions");
        for name in names_in(&folder) {
            let path = folder.join(name);
            let is_old = modified(&path).is_some_and(|at| now() - at > KEEP_STATE);
            if is_old && !path.with_extension("jsonl").exists() {
                remove(&path)?;
            }
        }
        Ok(())
    }
}
