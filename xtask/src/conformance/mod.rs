//! Runs conformance vectors, on this workspace or on another program.

mod canonical;
mod case;
mod facts;
mod integrity;
mod library;
mod policy;
mod program;
mod signatures;
mod spans;
mod suite;
mod tally;
mod traces;
mod trees;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use crate::root;
use program::Program;
use suite::{Test, Vector};
use tally::Tally;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Another suite: a folder of vector files, or one that has them in conformance/
    #[arg(long, value_name = "DIR")]
    suite: Option<PathBuf>,

    /// Run the receipt-level vectors on this program, which takes awr-verify's arguments.
    /// It is split into words as a shell would
    #[arg(long, value_name = "COMMAND")]
    against: Option<String>,

    /// Leave out a layer, such as one that the program does not implement
    #[arg(long, value_name = "LAYER")]
    skip: Vec<String>,

    /// How long the program may take on one vector
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,

    /// This workspace's awr-verify, in place of building it
    #[arg(long, value_name = "FILE", conflicts_with = "against")]
    built: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let vectors = suite::load(args.suite.as_deref().unwrap_or(root()))?;
    let skipped = |vector: &Vector| args.skip.contains(&vector.layer);
    let timeout = Duration::from_secs(args.timeout);
    let needs_command = |vector| !skipped(vector) && matches!(vector.test, Test::Command(_));
    let mut program = match (&args.against, &args.built) {
        (Some(command), _) => Some(Program::named(command, timeout)?),
        (_, Some(file)) => Some(Program::at(file, timeout)?),
        _ if vectors.iter().any(needs_command) => Some(Program::build(timeout)?),
        _ => None,
    };

    let mut tally = Tally::default();
    let foreign = args.against.is_some();
    for vector in &vectors {
        let outcome = match (&vector.test, &mut program) {
            _ if skipped(vector) => Err("left out with --skip"),
            (Test::Function(_), _) if foreign => Err("below the command line, so for a library"),
            (Test::Function(test), _) => Ok(test()),
            (Test::Receipt(case), Some(program)) if foreign => program.check(case),
            (Test::Command(case), Some(program)) => program.check(case),
            (Test::Receipt(case) | Test::Command(case), _) => Ok(library::check(case)),
        };
        tally.record(vector, outcome);
    }
    tally.finish(&mut io::stdout().lock())
}

/// A vector's result, or why it was not run.
type Outcome = Result<Result<()>, &'static str>;
