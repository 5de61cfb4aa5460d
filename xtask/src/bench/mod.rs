//! Benchmarks: whole processes from a plain release build, on fresh inputs, as ratios from one run.

mod bindings;
mod change;
mod chart;
mod commands;
mod corpus;
mod headline;
mod hooks;
pub(crate) mod library;
mod rig;
mod server;
mod shapes;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use anyhow::Result;

use rig::{Rig, prepare};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// awr-verify and awr-jcs beside their baselines
    Headline,
    /// Archives of other shapes, and peak memory
    Shapes,
    /// Every command, at a usual size and at ten times that
    Commands,
    /// Gating a change in a large repository, and the other commands there
    Change,
    /// An agent's hooks, beside a Node hook and `git status`
    Hooks,
    /// The Python and npm packages of `cargo xtask dist`, beside their baselines
    Bindings,
    /// Every library call, at a usual size and at ten times that
    Library,
    /// Every route of the server, likewise
    Routes,
    /// Every command of the server, likewise
    Admin,
    /// awr-server beside a plain Node server
    Server,
    /// Latency, the list page and the overview, as the ledger grows
    Growth,
    /// Imports with their proofs, beside a server that keeps no log
    Proofs,
    /// A workspace's imports while another client does its worst
    Loads,
    /// awr push and awr pull
    Transfers,
    /// awr audit beside awr-verify. It needs 20 GB of disk
    Audit,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// Take the best of this many rounds
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// Make the inputs from this seed [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    /// Also draw the headline ratios into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    server: server::Options,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let wanted = |part| args.parts.is_empty() || args.parts.contains(&part);
    let seed = args.seed.unwrap_or(UNIX_EPOCH.elapsed()?.as_secs());
    let rig = || Rig::new(args.rounds, seed);
    if args.parts != [Part::Bindings] {
        prepare(".", "cargo build --release")?;
    }
    let mut out = io::stdout();
    writeln!(out, "Seed {seed}, best of {} rounds.\n", args.rounds)?;
    if wanted(Part::Headline) {
        prepare("baselines/rust", "cargo build --release")?;
        prepare("baselines/node", "npm install --silent")?;
        let rows = headline::measure(&rig()?)?;
        writeln!(out, "{}", headline::table(&rows))?;
        args.chart.iter().try_for_each(|path| std::fs::write(path, chart::svg(&rows)))?;
    }
    if wanted(Part::Shapes) {
        writeln!(out, "{}", shapes::table(&rig()?)?)?;
    }
    if wanted(Part::Commands) {
        writeln!(out, "{}", commands::table(&rig()?)?)?;
    }
    if wanted(Part::Bindings) {
        writeln!(out, "{}", bindings::table(&rig()?, args.rounds)?)?;
    }
    if wanted(Part::Change) {
        writeln!(out, "{}", change::table(&rig()?)?)?;
    }
    if wanted(Part::Hooks) {
        writeln!(out, "{}", hooks::table(&rig()?)?)?;
    }
    if wanted(Part::Library) {
        writeln!(out, "{}", rig()?.ours("xtask", &format!("bench-library {seed}")).output()?)?;
    }
    if wanted(Part::Routes) {
        writeln!(out, "{}", server::routes(seed)?)?;
    }
    if wanted(Part::Admin) {
        writeln!(out, "{}", server::admin(&args.server, &rig()?)?)?;
    }
    if wanted(Part::Server) {
        server::run(&args.server)?;
    }
    if wanted(Part::Growth) {
        server::growth(&args.server, seed)?;
    }
    if wanted(Part::Proofs) {
        server::proofs(&args.server, args.rounds)?;
    }
    if wanted(Part::Loads) {
        server::loads(&args.server)?;
    }
    if wanted(Part::Transfers) {
        server::transfers(&args.server, seed)?;
    }
    if wanted(Part::Audit) {
        server::audit(&args.server, seed, args.rounds)?;
    }
    Ok(())
}
