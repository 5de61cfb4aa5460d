//! A session's journal: one event a line, only ever appended to.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::time::Duration;

use awr_model::Digest;
use awr_record::Event;
use serde::{Deserialize, Serialize};

use super::disk::{cannot, read_if_present, remove};
use super::{Recorder, SessionName};
use crate::exit::Failure;

/// One lock for all journals. Unlike a lock on the journal itself, it outlasts its removal.
const LOCK: &str = "journal.lock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// How much of a journal is sealed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    /// The digest of the first line. A resumed session gets a new journal under the same name.
    journal: String,
    offset: usize,
}

/// The events of a journal after some position.
#[derive(Default)]
pub(super) struct Unsealed {
    pub(super) events: Vec<Event>,
    /// How many lines could not be read.
    pub(super) damaged: usize,
    journal: String,
    /// The offset at which each event ends.
    ends: Vec<usize>,
    length: usize,
}

impl Unsealed {
    /// The position after the first `count` events, of which there is at least one.
    pub(super) fn position_after(&self, count: usize) -> Position {
        Position { journal: self.journal.clone(), offset: self.ends[count - 1] }
    }
}

impl Recorder {
    /// Appends `events`: all of them, or none. It reads nothing, so a long journal costs no more.
    pub(crate) fn append(&self, session: &SessionName, events: &[Event]) -> Result<(), Failure> {
        let path = self.session_file(session, "jsonl");
        let mut lines = Vec::new();
        for event in events {
            serde_json::to_writer(&mut lines, event).map_err(|why| cannot("write", &path, why))?;
            lines.push(b'\n');
        }
        let _lock = self.lock(LOCK, LOCK_TIMEOUT)?;
        let write = || -> io::Result<()> {
            let mut file = OpenOptions::new().create(true).append(true).open(&path)?;
            let length = file.metadata()?.len();
            // On a full disk part of a line may be written, which would spoil the next one too.
            file.write_all(&lines).inspect_err(|_| drop(file.set_len(length)))
        };
        write().map_err(|error| cannot("write", &path, error))
    }

    /// Whether the session has a journal, as it has from its first event until it is all sealed.
    pub(crate) fn is_open(&self, session: &SessionName) -> bool {
        self.session_file(session, "jsonl").exists()
    }

    pub(super) fn unsealed(
        &self,
        session: &SessionName,
        sealed: &Position,
    ) -> Result<Unsealed, Failure> {
        let bytes = read_if_present(&self.session_file(session, "jsonl"))?.unwrap_or_default();
        let first_line = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let journal = Digest::of(first_line).to_string();
        let mut offset = if journal == sealed.journal { sealed.offset.min(bytes.len()) } else { 0 };
        let mut unsealed = Unsealed { journal, length: bytes.len(), ..Unsealed::default() };
        for line in bytes[offset..].split_inclusive(|byte| *byte == b'\n') {
            // Without its end, a line is still being written.
            if !line.ends_with(b"\n") {
                break;
            }
            offset += line.len();
            match serde_json::from_slice(line) {
                Ok(event) => {
                    unsealed.events.push(event);
                    unsealed.ends.push(offset);
                }
                Err(_) => unsealed.damaged += 1,
            }
        }
        Ok(unsealed)
    }

    /// Removes the journal, unless an event has come since `read` was read.
    pub(super) fn remove_journal(
        &self,
        session: &SessionName,
        read: &Unsealed,
    ) -> Result<(), Failure> {
        let path = self.session_file(session, "jsonl");
        let _lock = self.lock(LOCK, LOCK_TIMEOUT)?;
        if path.metadata().is_ok_and(|metadata| metadata.len() == read.length as u64) {
            remove(&path)?;
        }
        Ok(())
    }
}
