//! Starting the command, and ending as it did.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, IsTerminal, PipeWriter};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};
use std::time::{Instant, SystemTime};

use zeroize::Zeroizing;

use super::seen::{End, Ran, Seen, Stream};
use super::system::{self, Signals};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::terminal::path_text;

/// How the command is started.
pub(super) struct Launch<'a> {
    pub(super) program: OsString,
    pub(super) arguments: &'a [OsString],
    /// Where it starts, unless that is the current folder.
    pub(super) folder: Option<PathBuf>,
    /// Variables to set, or to remove.
    pub(super) variables: Vec<(&'static str, Option<OsString>)>,
    /// The program as the user gave it.
    name: &'a OsStr,
    hidden: &'a [OsString],
}

impl<'a> Launch<'a> {
    pub(super) fn new(words: &'a [OsString], hidden: &'a [OsString]) -> Self {
        let (name, arguments) = (&words[0], &words[1..]);
        Self { program: name.clone(), arguments, folder: None, variables: Vec::new(), name, hidden }
    }

    fn start(&self, outputs: &[(Stream, PipeWriter)]) -> io::Result<Child> {
        match self.spawn(Command::new(&self.program), outputs) {
            // As `env` and every shell do, take a program of no known format for a shell script.
            Err(error) if system::is_unknown_format(&error) => {
                let mut shell = Command::new("/bin/sh");
                shell.args(["-c", r#"exec "$0" "$@""#]).arg(&self.program);
                self.spawn(shell, outputs)
            }
            started => started,
        }
    }

    fn spawn(&self, mut command: Command, outputs: &[(Stream, PipeWriter)]) -> io::Result<Child> {
        command.args(self.arguments);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for name in self.hidden {
            command.env_remove(name);
        }
        for (stream, pipe) in outputs {
            if *stream != Stream::Error {
                command.stdout(pipe.try_clone()?);
            }
            if *stream != Stream::Out {
                command.stderr(pipe.try_clone()?);
            }
        }
        command.spawn()
    }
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
    let mut holders = Vec::new();
    for (name, value) in std::env::vars_os() {
        if holds(&Zeroizing::new(value.into_encoded_bytes())) {
            holders.push(name);
        }
    }
    Ok(holders)
}

pub(super) fn run(launch: &Launch<'_>, signals: Signals) -> Result<Ran, Failure> {
    let (terminals, piped) = match (io::stdout().is_terminal(), io::stderr().is_terminal()) {
        (true, true) => (vec![Stream::Out, Stream::Error], vec![]),
        (true, false) => (vec![Stream::Out], vec![Stream::Error]),
        (false, true) => (vec![Stream::Error], vec![Stream::Out]),
        (false, false) if system::outputs_are_one() => (vec![], vec![Stream::Both]),
        (false, false) => (vec![], vec![Stream::Out, Stream::Error]),
    };
    let (started_at, start) = (SystemTime::now(), Instant::now());
    let seen = watch(launch, &piped, signals).map_err(|error| {
        Failure::new(Exit::Internal, format_args!("cannot watch the command: {error}"))
    })?;
    if let End::NotStarted(error) = &seen.end {
        output::note(format_args!("cannot start {}: {error}", path_text(launch.name.as_ref())));
    }
    Ok(Ran { started_at, duration: seen.ended - start, terminals, seen })
}

fn watch(launch: &Launch<'_>, piped: &[Stream], mut signals: Signals) -> io::Result<Seen> {
    let (mut readers, mut writers) = (Vec::new(), Vec::new());
    for &stream in piped {
        let (reader, writer) = io::pipe()?;
        readers.push((stream, reader));
        writers.push((stream, writer));
    }
    let started = launch.start(&writers);
    // Only the command may hold them, or its output would never end.
    drop(writers);
    match started {
        Ok(child) => system::watch(child, readers, &mut signals),
        Err(error) => Ok(Seen::only(End::NotStarted(error))),
    }
}

/// Ends as the command ended, unless its output was lost.
pub(super) fn exit_as(ran: &Ran) -> Result<ExitCode, Failure> {
    if let Some(error) = ran.seen.lost_output() {
        return Err(Failure::output(error.kind().into()));
    }
    Ok(match &ran.seen.end {
        End::Code(code) => exit_code(*code),
        End::Signal(signal) => exit_by(*signal),
        End::NotStarted(error) if error.kind() == ErrorKind::NotFound => exit_code(127),
        End::NotStarted(_) => exit_code(126),
    })
}

/// Ends this process by `signal`, or else gives a shell's code for it.
pub(super) fn exit_by(signal: i32) -> ExitCode {
    exit_code(system::die_of(signal))
}

fn exit_code(code: i32) -> ExitCode {
    // Windows has codes that do not fit in a byte.
    u8::try_from(code).map_or_else(|_| std::process::exit(code), ExitCode::from)
}
