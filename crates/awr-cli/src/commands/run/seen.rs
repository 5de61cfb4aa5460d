//! What was seen of a command.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant, SystemTime};

use awr_model::Digest;

/// One of the command's outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    Out,
    Error,
    /// Both, when they go to one place. One pipe keeps their order.
    Both,
}

/// What passed through a stream that is not a terminal.
pub(super) struct Passed {
    pub(super) digest: Digest,
    pub(super) size: u64,
    pub(super) end: StreamEnd,
}

pub(super) enum StreamEnd {
    Complete,
    /// A process that the command left behind still holds it.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix stops waiting"))]
    LeftOpen,
    /// Passing it on failed.
    Broken(io::Error),
}

pub(super) enum End {
    Code(i32),
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has signals"))]
    Signal(i32),
    NotStarted(io::Error),
}

/// What the system's half of this module saw.
pub(super) struct Seen {
    pub(super) end: End,
    pub(super) ended: Instant,
    /// A signal that asked for the command to stop, whether or not it did.
    pub(super) interrupt: Option<i32>,
    pub(super) passed: Vec<(Stream, Passed)>,
}

pub(super) struct Ran {
    pub(super) started_at: SystemTime,
    pub(super) duration: Duration,
    pub(super) terminals: Vec<Stream>,
    pub(super) seen: Seen,
}

impl Seen {
    pub(super) fn only(end: End) -> Self {
        Self { end, ended: Instant::now(), interrupt: None, passed: Vec::new() }
    }

    /// Why output was lost, unless its reader had simply had enough.
    pub(super) fn lost_output(&self) -> Option<&io::Error> {
        self.passed.iter().find_map(|(_, passed)| match &passed.end {
            StreamEnd::Broken(error) if error.kind() != ErrorKind::BrokenPipe => Some(error),
            _ => None,
        })
    }
}

impl Ran {
    pub(super) fn succeeded(&self) -> bool {
        matches!(self.seen.end, End::Code(0))
    }
}
