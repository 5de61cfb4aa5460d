//! The files in a folder that were not read.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use crate::exit::{Exit, Failure};
use crate::terminal::{NOTE, counted, path_text};

/// The files of other extensions in the folders that were searched. One of them may hold receipts,
/// so a summary must not leave them out. It displays as a phrase, printably.
#[derive(Debug, Default)]
pub struct PassedOver {
    count: u64,
    first: PathBuf,
}

impl PassedOver {
    pub(super) fn add(&mut self, path: PathBuf) {
        if self.count == 0 {
            self.first = path;
        }
        self.count += 1;
    }

    /// Whether every file was read.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Tells of them on standard error, for a command whose output has no place for that.
    pub fn note(&self) {
        if !self.is_empty() {
            let _ = writeln!(anstream::stderr(), "{NOTE}note:{NOTE:#} did not read {self}");
        }
    }

    /// The failure for inputs that held no receipt at all.
    pub fn nothing_found(&self) -> Failure {
        let mut message = String::from("no receipts found");
        if !self.is_empty() {
            message += &format!(", only {self}");
        }
        Failure::new(Exit::Invalid, message).help(
            "a folder is searched for .json, .jsonl and .ndjson files, also with .gz or .zst after",
        )
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (files, first) = (counted(self.count, "file"), path_text(&self.first));
        match self.count {
            1 => write!(f, "{files} of another extension: {first}"),
            _ => write!(f, "{files} of other extensions, such as {first}"),
        }
    }
}
