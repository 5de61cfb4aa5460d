//! Running the command, and what was seen of it.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, IsTerminal};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant, SystemTime};

use awr_model::Digest;
use zeroize::Zeroizing;

use super::system;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::terminal::path_text;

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

/// The variables that no child may inherit: the secret's own, and any other that holds a copy.
pub(super) fn secret_variables(
    name: Option<&OsStr>,
    command: &[OsString],
) -> Result<Vec<OsString>, Failure> {
    let Some(secret) = name.and_then(std::env::var_os) else { return Ok(Vec::new()) };
    let secret = Zeroizing::new(secret.into_encoded_bytes());
    let holds = |bytes: &[u8]| memchr::memmem::find(bytes, secret.trim_ascii()).is_some();
    if command.iter().any(|word| holds(word.as_encoded_bytes())) {
        return Err(Failure::new(Exit::Usage, "an argument of the command holds the signing key"));
    }
    let holder = |(name, value): (_, OsString)| {
        holds(&Zeroizing::new(value.into_encoded_bytes())).then_some(name)
    };
    Ok(std::env::vars_os().filter_map(holder).collect())
}

pub(super) fn run(words: &[OsString], hidden: &[OsString]) -> Result<Ran, Failure> {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    for name in hidden {
        command.env_remove(name);
    }
    let (terminals, piped) = match (io::stdout().is_terminal(), io::stderr().is_terminal()) {
        (true, true) => (vec![Stream::Out, Stream::Error], vec![]),
        (true, false) => (vec![Stream::Out], vec![Stream::Error]),
        (false, true) => (vec![Stream::Error], vec![Stream::Out]),
        (false, false) if system::outputs_are_one() => (vec![], vec![Stream::Both]),
        (false, false) => (vec![], vec![Stream::Out, Stream::Error]),
    };
    let (started_at, start) = (SystemTime::now(), Instant::now());
    let seen = connect(&mut command, &piped).and_then(|pipes| system::watch(command, pipes));
    let seen = seen.map_err(|error| {
        Failure::new(Exit::Internal, format_args!("cannot watch the command: {error}"))
    })?;
    if let End::NotStarted(error) = &seen.end {
        output::note(format_args!("cannot start {}: {error}", path_text(words[0].as_ref())));
    }
    Ok(Ran { started_at, duration: seen.ended - start, terminals, seen })
}

fn connect(command: &mut Command, piped: &[Stream]) -> io::Result<Vec<(Stream, io::PipeReader)>> {
    let connect = |&stream: &Stream| {
        let (reader, writer) = io::pipe()?;
        match stream {
            Stream::Out => command.stdout(writer),
            Stream::Error => command.stderr(writer),
            Stream::Both => command.stdout(writer.try_clone()?).stderr(writer),
        };
        Ok((stream, reader))
    };
    piped.iter().map(connect).collect()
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
    /// Ends as the command ended, unless its output was lost.
    pub(super) fn exit(self) -> Result<ExitCode, Failure> {
        if let Some(error) = self.seen.lost_output() {
            return Err(Failure::output(error.kind().into()));
        }
        let code = match self.seen.end {
            End::Code(code) => code,
            End::Signal(signal) => system::die_of(signal),
            End::NotStarted(error) if error.kind() == ErrorKind::NotFound => 127,
            End::NotStarted(_) => 126,
        };
        // Windows has codes that do not fit in a byte.
        Ok(u8::try_from(code).map_or_else(|_| std::process::exit(code), ExitCode::from))
    }
}
