//! What is wrong with a receipt.

use std::fmt;
use std::ops::Range;

use awr_jcs::{Printable, Value};

/// The contract keeps the first this many issues found.
const MAX_LISTED: usize = 100;
/// Issues past this much output are counted and not listed, so small input cannot cause much.
const MAX_LISTED_BYTES: usize = 1 << 20;
/// `{"path":"","code":"","message":""},`
const JSON_FRAME_BYTES: usize = 35;

/// One thing that is wrong. The path and the code are the contract's; the message is ours.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Issue {
    /// An RFC 6901 pointer, empty for the root.
    pub path: String,
    /// Such as `schema.required` or `semantic.time_order`.
    pub code: &'static str,
    /// What is wrong, then how to fix it.
    pub message: String,
    problem_length: usize,
}

impl Issue {
    /// An issue whose message is the sentence `problem` and then the sentence `fix`.
    pub fn new(
        path: impl Into<String>,
        code: &'static str,
        problem: impl Into<String>,
        fix: impl AsRef<str>,
    ) -> Self {
        let mut message = problem.into();
        let problem_length = message.len();
        message.extend([" ", fix.as_ref()]);
        Self { path: path.into(), code, message, problem_length }
    }

    /// The part of the message that says what is wrong.
    pub fn problem(&self) -> &str {
        self.message.get(..self.problem_length).unwrap_or(&self.message)
    }

    /// The part of the message that says how to fix it.
    pub fn fix(&self) -> &str {
        self.message.get(self.problem_length + 1..).unwrap_or_default()
    }

    /// The bytes to mark in the text of the receipt `root`: the value at fault, an unknown member's
    /// name, or the start of the object that lacks a member.
    pub fn span(&self, root: Value<'_>) -> Range<usize> {
        match root.pointer(&self.path) {
            Some(value) if self.code == "schema.additional_property" || value.ids().len() > 1 => {
                start_of(value)
            }
            Some(value) => value.span(),
            None => {
                let parent = self.path.rsplit_once('/').and_then(|(up, _)| root.pointer(up));
                start_of(parent.unwrap_or(root))
            }
        }
    }

    /// At least the bytes that the issue takes as JSON.
    fn output_bytes(&self) -> usize {
        let escaped = |byte| match byte {
            ..b' ' => 6,
            b'"' | b'\\' => 2,
            _ => 1,
        };
        let text: usize = self.path.bytes().chain(self.message.bytes()).map(escaped).sum();
        JSON_FRAME_BYTES + self.code.len() + text
    }
}

/// A member's name, or else the value's first byte.
fn start_of(value: Value<'_>) -> Range<usize> {
    value.name_span().unwrap_or(value.span().start..value.span().start + 1)
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() { "(root)" } else { &self.path };
        write!(f, "{}: {} [{}]", Printable::new(path).clip(200), self.message, self.code)
    }
}

/// A receipt's own text as a message shows it: quoted, short and harmless to a terminal.
pub fn shown(text: &str) -> String {
    format!("\"{}\"", Printable::new(text).clip(60))
}

/// The issues of one stage: the first 100 found, sorted, and a count of all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Issues {
    listed: Vec<Issue>,
    count: usize,
    bytes: usize,
}

impl Issues {
    /// Counts an issue, and makes it only if it will be listed.
    pub fn report(&mut self, issue: impl FnOnce() -> Issue) {
        self.count += 1;
        if self.listed.len() < MAX_LISTED && self.bytes <= MAX_LISTED_BYTES {
            let issue = issue();
            self.bytes += issue.output_bytes();
            if self.listed.is_empty() || self.bytes <= MAX_LISTED_BYTES {
                let place = self.listed.partition_point(|earlier| *earlier <= issue);
                self.listed.insert(place, issue);
            }
        }
    }

    /// The listed issues, sorted by path, code and message.
    pub fn listed(&self) -> &[Issue] {
        &self.listed
    }

    /// How many were found, listed or not.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether more were found than are listed.
    pub fn truncated(&self) -> bool {
        self.count > self.listed.len()
    }

    /// `Ok` if nothing was found.
    ///
    /// # Errors
    /// The issues themselves.
    pub fn into_result(self) -> Result<(), Self> {
        if self.count == 0 { Ok(()) } else { Err(self) }
    }
}

impl From<Issue> for Issues {
    fn from(issue: Issue) -> Self {
        let mut issues = Self::default();
        issues.report(|| issue);
        issues
    }
}

/// One issue a line.
impl fmt::Display for Issues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, issue) in self.listed.iter().enumerate() {
            write!(f, "{}{issue}", if index > 0 { "\n" } else { "" })?;
        }
        match self.count - self.listed.len() {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

impl std::error::Error for Issues {}
