//! The `awr` command: one module for each subcommand.

mod audit;
mod canon;
mod completions;
mod gate;
mod hash;
mod hook;
mod init;
mod key;
mod keygen;
mod list;
mod new;
mod overview;
mod people;
mod policy;
mod pull;
mod push;
mod report;
mod run;
mod schema;
mod sign;
mod status;
mod trace;

use std::process::ExitCode;

use crate::exit::{self, Failure};

/// Record what AI agents do as signed receipts, gate merges on them, and share them with a team
#[derive(clap::Parser)]
#[command(name = "awr", version, help_template = overview::template())]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Set this repository up: keys, a policy, and agents' hooks
    Init(init::Args),
    /// Show which agents are recorded, and what is left to do
    Status(status::Args),
    /// Run a command, and write a receipt of the files it changed
    Run(run::Args),
    /// Run the tests, or another check, and sign the result
    Check(run::CheckArgs),
    /// Pass or fail a branch by its receipts and your policy
    Gate(gate::Args),
    /// Sign edits that no receipt records as your own work
    Claim(people::claim::Args),
    /// Approve someone else's change
    Approve(people::decide::Approve),
    /// Reject a change, or take your approval back
    Reject(people::decide::Reject),
    /// Make a signing key
    Keygen(keygen::Args),
    /// Print a key's public half
    Key(key::Args),
    /// Validate, hash and sign a receipt
    Sign(sign::Args),
    /// Print a valid starter receipt
    New(new::Args),
    /// Print a receipt's content hash, or attach it
    Hash(hash::Args),
    /// Make a receipt from an OpenTelemetry trace, or tie one to it
    Trace(trace::Args),
    /// Start a policy, or add and revoke the keys that it trusts
    Policy(policy::Args),
    /// List who did what, and add up what it cost
    List(list::Args),
    /// Write receipts as an HTML page or as Markdown
    Report(report::Args),
    /// Send receipts to your team's ledger, which awr-server hosts
    Push(push::Args),
    /// Fetch a ledger's receipts
    Pull(pull::Args),
    /// Check that a ledger has dropped, changed and reordered nothing
    Audit(audit::Args),
    /// Print any JSON in the canonical form that is hashed (RFC 8785)
    Canon(canon::Args),
    /// Print the JSON Schema of a receipt
    Schema(schema::Args),
    /// Record one event of an agent. Agents run this, not you
    Hook(hook::Args),
    /// Print shell completions
    Completions(completions::Args),
}

/// Runs `awr` on the process's arguments.
pub fn main() -> ExitCode {
    // The parser would print, and exit with an error, on arguments that it does not like.
    if std::env::args_os().nth(1).is_some_and(|first| first == "hook") {
        return hook::run(&hook::Args { words: std::env::args_os().skip(2).collect() }).into();
    }
    exit::main(dispatch)
}

fn dispatch(Cli { command }: Cli) -> Result<ExitCode, Failure> {
    Ok(match command {
        Command::Init(args) => init::run(args)?.into(),
        Command::Status(args) => status::run(&args)?.into(),
        Command::Hook(args) => hook::run(&args).into(),
        Command::Run(args) => run::run(args)?.into(),
        Command::Check(args) => run::check(args)?.into(),
        Command::Keygen(args) => keygen::run(args)?.into(),
        Command::Key(args) => key::run(args)?.into(),
        Command::Sign(args) => sign::run(args)?.into(),
        Command::New(args) => new::run(args)?.into(),
        Command::Hash(args) => hash::run(args)?.into(),
        Command::Trace(args) => trace::run(args)?.into(),
        Command::Policy(args) => policy::run(args)?.into(),
        Command::Gate(args) => gate::run(args)?.into(),
        Command::Claim(args) => people::claim::run(&args)?.into(),
        Command::Approve(args) => people::decide::approve(&args)?.into(),
        Command::Reject(args) => people::decide::reject(&args)?.into(),
        Command::List(args) => list::run(args)?.into(),
        Command::Report(args) => report::run(args)?.into(),
        Command::Push(args) => push::run(args)?.into(),
        Command::Pull(args) => pull::run(args)?.into(),
        Command::Audit(args) => audit::run(&args)?.into(),
        Command::Canon(args) => canon::run(args)?.into(),
        Command::Schema(args) => schema::run(args)?.into(),
        Command::Completions(args) => completions::run(args)?.into(),
    })
}
