//! Exit codes, and how a command ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::panic;
use std::process::ExitCode;

use crate::terminal::{BAD, NOTE};
use awr_model::sig::quotes_private_key;

/// How a run ends. Of several, the least counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// A fault of ours, or output that could not be written.
    Internal,
    /// A usage error or an unreadable key.
    Usage,
    /// Unreadable or invalid input.
    Invalid,
    /// A hash or a signature that does not hold.
    Integrity,
    /// A requirement that was asked for and not met.
    Unmet,
    /// The reader of our output left before the input was all checked.
    OutputClosed,
    /// Nothing failed.
    Success,
}

impl Exit {
    /// The number that the process exits with.
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Invalid => 1,
            Self::Integrity => 2,
            Self::Unmet => 3,
            Self::Usage => 64,
            Self::Internal => 70,
            // What a shell shows for a process that SIGPIPE ended.
            Self::OutputClosed => 141,
        }
    }
}

impl From<awr_model::ExitCode> for Exit {
    fn from(earned: awr_model::ExitCode) -> Self {
        match earned {
            awr_model::ExitCode::Success => Self::Success,
            awr_model::ExitCode::Invalid => Self::Invalid,
            awr_model::ExitCode::Integrity => Self::Integrity,
            awr_model::ExitCode::Unproven => Self::Unmet,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

/// Why a command stopped early. Users' text in it must already be printable.
#[derive(Debug)]
pub struct Failure {
    exit: Exit,
    message: String,
    help: Option<String>,
}

impl Failure {
    /// A failure that ends the run with `exit`.
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: message.to_string(), help: None }
    }

    /// For input that cannot be used.
    pub fn invalid(what: impl Display, why: impl Display) -> Self {
        Self::new(Exit::Invalid, format_args!("{what}: {why}"))
    }

    /// Names the next step.
    pub fn help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// The cause and the next step, for a report that has one line for it.
    pub fn in_one_line(&self) -> String {
        match &self.help {
            Some(help) => format!("{}; {help}", self.message),
            None => self.message.clone(),
        }
    }

    /// For an error in writing standard output.
    pub fn output(error: io::Error) -> Self {
        let closed = error.kind() == io::ErrorKind::BrokenPipe;
        let exit = if closed { Exit::OutputClosed } else { Exit::Internal };
        Self::new(exit, format_args!("cannot write the output: {error}"))
    }

    /// Ends with `earned` in place of a lesser failure.
    pub fn at_least(self, earned: Exit) -> Result<Exit, Self> {
        if earned < self.exit { Ok(earned) } else { Err(self) }
    }

    fn report(self) -> ExitCode {
        if self.exit != Exit::OutputClosed {
            let help = self.help.map(|help| format!("{NOTE}help:{NOTE:#} {help}\n"));
            let (message, help) = (self.message, help.unwrap_or_default());
            // With standard error gone too, the exit code is all that is left.
            let _ = write!(anstream::stderr(), "{BAD}error:{BAD:#} {message}\n{help}");
        }
        self.exit.into()
    }
}

/// The cause, without the next step.
impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

/// Parses the arguments and runs `command`. Usage errors exit with 64: clap's 2 means "altered".
pub fn main<Args: clap::Parser, Code: Into<ExitCode>>(
    command: fn(Args) -> Result<Code, Failure>,
) -> ExitCode {
    // Any message might quote an argument, and some arguments are written into a receipt.
    let mut own_arguments = std::env::args_os().take_while(|argument| argument != "--");
    if own_arguments.any(|argument| quotes_private_key(&argument.to_string_lossy())) {
        return Failure::new(
            Exit::Usage,
            "an argument holds a private key, where other users can see it",
        )
        .help("give a private key only as a file or an environment variable, and replace this one")
        .report();
    }
    let run = || match Args::try_parse() {
        Ok(args) => command(args).map_or_else(Failure::report, Into::into),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Exit::Usage.into() } else { Exit::Success.into() }
        }
    };
    panic::catch_unwind(run).unwrap_or(Exit::Internal.into())
}
