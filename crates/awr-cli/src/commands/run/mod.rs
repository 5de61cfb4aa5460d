//! `awr run` and `awr check`.

mod check;
mod child;
mod copy;
mod job;
#[cfg(not(unix))]
mod portable;
mod record;
mod seen;
mod step;
mod terms;
#[cfg(unix)]
mod unix;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;

#[cfg(not(unix))]
use portable as system;
#[cfg(unix)]
use unix as system;

use crate::exit::Failure;
use crate::settings::Settings;
use check::Subject;
use job::{Job, Options};

const AFTER_HELP: &str = "\
Example:
  awr run --intent 'Format the code' -- cargo fmt

The exit code is the command's; 127 or 126 if it could not start. Before it starts, 64 is a usage
error, and 1 or 2 an invalid or altered --reviews receipt. Afterwards, 70 means
that the receipt or the output could not be written where it was asked for.";

const AFTER_CHECK_HELP: &str = "\
Example:
  awr check -- cargo test

The command runs in a fresh copy of the files that Git does not ignore.

The exit code is the command's; 127 or 126 if it could not start. Before it starts, 64 is a usage
error. Afterwards, 70 means that the receipt or the output could not be written.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    /// Record the command as a check of the work in this receipt, and not as new work
    #[arg(long, value_name = "RECEIPT")]
    reviews: Option<PathBuf>,

    /// Check here, among ignored files, and not in a fresh copy. The receipt says so
    #[arg(long, requires = "reviews")]
    in_place: bool,

    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
#[command(after_help = AFTER_CHECK_HELP)]
#[command(mut_arg("actor", |it| it.help("Who runs the check [default: you, as `awr init` set up]")))]
pub(super) struct CheckArgs {
    /// The branch that the change is meant for. The receipt names its merge base
    #[arg(long, value_name = "REF")]
    base: Option<String>,

    /// Check here, among ignored files, and not in a fresh copy. The receipt says so
    #[arg(long)]
    in_place: bool,

    #[command(flatten)]
    options: Options,
}

pub(super) fn run(args: Args) -> Result<impl Into<ExitCode>, Failure> {
    let Args { reviews, in_place, mut options } = args;
    if let Some(work) = reviews {
        let identity = options.secret.load()?;
        return check::run(&Job::new(options, identity)?, Subject::Receipt(&work), in_place);
    }
    let mut identity = None;
    if let Some(agent) = options.secret.agent()? {
        if let Some(owner) = agent.owner {
            options.terms.work_for(owner, record::program(&options.command));
        }
        identity = Some(agent.identity);
    }
    step::run(&Job::new(options, identity)?)
}

pub(super) fn check(args: CheckArgs) -> Result<impl Into<ExitCode>, Failure> {
    let CheckArgs { base, in_place, mut options } = args;
    let mut identity = options.secret.load()?;
    // A checker is somebody other than the agent, so the default is the person's key.
    if identity.is_none() && Settings::current()?.is_some() {
        let person = options.secret.person(options.terms.actor.take(), None)?;
        (identity, options.terms.actor) = (Some(person.identity), Some(person.actor));
    }
    check::run(&Job::new(options, identity)?, Subject::Tree { base: base.as_deref() }, in_place)
}
