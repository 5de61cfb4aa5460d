//! `awr trace`.

mod check;
mod commit;
mod disclosure;
mod prove;
mod root;

use std::path::PathBuf;

use awr_model::digest::{Commitment, Tree};
use awr_model::receipt::parse_id;
use serde::Serialize;

use crate::exit::{Exit, Failure};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the Merkle root of a trace, or of each trace and its id
    Root(root::Args),
    /// Add a commitment to a receipt for each trace; awr-verify --spans checks them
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

/// An item of `lineage.trace_commitments`.
#[derive(Serialize)]
struct Item<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_id: Option<&'a str>,
    algorithm: &'static str,
    construction: &'static str,
    root: String,
    leaf_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    committed_at: Option<String>,
}

impl<'a> Item<'a> {
    fn new(trace_id: Option<&'a str>, tree: &Tree) -> Self {
        Self {
            trace_id,
            algorithm: "sha256",
            construction: Commitment::CONSTRUCTION,
            root: tree.root().to_string(),
            leaf_count: tree.leaf_count(),
            committed_at: None,
        }
    }
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    match args.command {
        Command::Root(args) => root::run(&args),
        Command::Commit(args) => commit::run(&args),
        Command::Prove(args) => prove::run(&args),
        Command::Check(args) => check::run(&args),
    }
}
