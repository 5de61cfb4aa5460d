//! `awr trace`.

mod check;
mod commit;
mod prove;
mod receipt;
mod root;

use std::path::PathBuf;

use awr_model::receipt::parse_id;

use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a signed receipt from an OpenTelemetry GenAI trace
    Receipt(receipt::Args),
    /// Print the hash (Merkle root) of a trace's spans, or of each trace and its id
    Root(root::Args),
    /// Put each trace's hash into a receipt; awr-verify --spans checks it
    Commit(commit::Args),
    /// Print one span, with proof that it is in its trace
    Prove(prove::Args),
    /// Check such a proof against a receipt or a root
    Check(check::Args),
}

/// The spans that a subcommand works on.
#[derive(clap::Args)]
struct Spans {
    /// A JSON array of spans, JSON Lines, OTLP/JSON, or - for standard input
    #[arg(value_name = "SPANS", required = true)]
    paths: Vec<PathBuf>,

    /// Take only this trace; or, if the spans name none, call it this
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    trace_id: Option<String>,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    match args.command {
        Command::Receipt(args) => receipt::run(args),
        Command::Root(args) => root::run(&args),
        Command::Commit(args) => commit::run(&args),
        Command::Prove(args) => prove::run(&args),
        Command::Check(args) => check::run(&args),
    }
}
