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

/// Make, sign, gate and report on Agent Work Receipts. To verify them, use awr-verify.
#[derive(clap::Parser)]
#[command(name = "awr", version)]
enum Command {
    /// Set this repository up: your keys, its policy and, if asked, its CI
    Init(init::Args),
    /// Show which agents are recorded, and what is left to do
    Status(status::Args),
    /// Run a command, and write a receipt of what really happened
    Run(run::Args),
    /// Run a check on the working tree, and write a receipt of it
    Check(run::CheckArgs),
    /// Decide whether a change, or some receipts, meet a policy
    Gate(gate::Args),
    /// Sign a change's unrecorded edits as your own work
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
    /// Commit to a trace's spans, and prove one span
    Trace(trace::Args),
    /// Start a policy, or add and revoke its keys
    Policy(policy::Args),
    /// List receipts, or their totals
    List(list::Args),
    /// Write receipts as a page for people
    Report(report::Args),
    /// Send receipts to a team's ledger
    Push(push::Args),
    /// Fetch a ledger's receipts
    Pull(pull::Args),
    /// Check that a ledger has dropped, changed and reordered nothing
    Audit(audit::Args),
    /// Print the RFC 8785 form of any JSON
    Canon(canon::Args),
    /// Print a JSON Schema
    Schema(schema::Args),
    /// Record one event of an agent. `awr init --agent` has the agent run this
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

fn dispatch(command: Command) -> Result<ExitCode, Failure> {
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
