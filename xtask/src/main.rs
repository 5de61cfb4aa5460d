//! The project's own chores. Run `cargo xtask --help`.

mod bench;
mod conformance;
mod dist;
mod examples;
mod layers;
mod public_api;
mod schemas;
mod sync;
mod types;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "The project's own chores")]
enum Task {
    /// Run the conformance vectors
    Conformance(conformance::Args),
    /// Time awr beside its baselines
    Bench(bench::Args),
    /// The part of `bench` that runs in a release build of this program
    #[command(hide = true)]
    BenchLibrary { seed: u64 },
    /// Build all that a release publishes, into target/dist
    Dist(dist::Args),
    /// Check which crates depend on which
    Layers,
    /// Check which dependencies show in the libraries' public API
    PublicApi,
    /// Write the generated files
    Sync {
        /// Only compare them with what would be written
        #[arg(long)]
        check: bool,
    },
}

/// The workspace's folder.
fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

fn main() -> Result<()> {
    if public_api::is_rustdoc() {
        return public_api::rustdoc();
    }
    match Task::parse() {
        Task::Conformance(args) => conformance::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::BenchLibrary { seed } => bench::library::run(seed),
        Task::Dist(args) => dist::build(&args),
        Task::Layers => layers::run(),
        Task::PublicApi => public_api::run(),
        Task::Sync { check } => sync::run(check),
    }
}
