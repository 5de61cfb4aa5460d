//! Errors of the hook, which may not print them. `awr status` does.
//!
//! The name and the time of a file say which error happened and when. An empty file can usually
//! still be made on a full disk, so that much survives where a line in a log would not.

use std::fmt::Display;
use std::fs;

use awr_record::{Millis, Redactor};

use super::disk::{modified, names_in, remove};
use super::{Recorder, home};
use crate::exit::Failure;

const MAX_MESSAGE: usize = 1000;

/// What went wrong, by what it means for the record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    Payload,
    Journal,
    Seal,
    Files,
    Prices,
}

/// The last error of one kind.
pub(crate) struct RecordedError {
    /// The agent's name, or `unknown`.
    pub(crate) agent: String,
    pub(crate) kind: ErrorKind,
    pub(crate) at: Millis,
    /// Empty if it could not be written.
    pub(crate) message: String,
}

impl ErrorKind {
    const ALL: [Self; 5] = [Self::Payload, Self::Journal, Self::Seal, Self::Files, Self::Prices];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Payload => "payload",
            Self::Journal => "journal",
            Self::Seal => "seal",
            Self::Files => "files",
            Self::Prices => "prices",
        }
    }

    pub(crate) fn consequence(self) -> &'static str {
        match self {
            Self::Payload => "an event could not be read, and is lost",
            Self::Journal => "an event could not be written, and is lost",
            Self::Seal => "sealing failed, and is tried again at the next turn",
            Self::Files => "a turn's changes to files may be unrecorded",
            Self::Prices => "a cost could not be estimated",
        }
    }
}

impl Recorder {
    pub(crate) fn record_error(&self, agent: &str, kind: ErrorKind, message: impl Display) {
        let top = format!("{}/", self.checkout.top.display());
        let message = message.to_string().replace(&top, "");
        let message = Redactor { home: home(), ..Redactor::default() }.hide_home(&message);
        let message: String = message.chars().take(MAX_MESSAGE).collect();
        let folder = self.folder.join("errors");
        // There is nowhere left to report these to.
        let _ = fs::create_dir_all(&folder);
        let _ = fs::write(folder.join(format!("{agent}.{}", kind.name())), message);
    }

    /// The errors since they were last cleared, oldest first.
    pub(crate) fn errors(&self) -> Vec<RecordedError> {
        let folder = self.folder.join("errors");
        let redactor = Redactor { home: home(), ..Redactor::default() };
        let mut errors = Vec::new();
        for name in names_in(&folder) {
            let Some((agent, kind)) = name.split_once('.') else { continue };
            let Some(kind) = ErrorKind::ALL.into_iter().find(|it| it.name() == kind) else {
                continue;
            };
            let path = folder.join(&name);
            let message = redactor.restore_home(&fs::read_to_string(&path).unwrap_or_default());
            let at = modified(&path).unwrap_or_default();
            errors.push(RecordedError { agent: agent.into(), kind, at, message });
        }
        errors.sort_by_key(|error| error.at);
        errors
    }

    pub(crate) fn clear_errors(&self) -> Result<(), Failure> {
        let folder = self.folder.join("errors");
        for name in names_in(&folder) {
            remove(&folder.join(name))?;
        }
        Ok(())
    }
}
