//! `awr new`.

use std::path::PathBuf;

use awr_model::receipt::{Action, ActionStatus, ActorId, Evidence};
use awr_model::{Builder, Version};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::{Exit, Failure};
use crate::terminal::{self, Layout};
use crate::{files, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// What was asked for
    #[arg(long, value_name = "TEXT", default_value = "Say what was asked for.")]
    intent: String,

    /// Who did the work
    #[arg(long, value_name = "TYPE:ID", default_value = "agent:unnamed")]
    actor: ActorId,

    /// The version of the receipt
    #[arg(long, value_name = "VERSION", default_value = short(Version::LATEST))]
    #[arg(value_parser = version())]
    schema_version: Version,

    /// Write to this new file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// `v0.3`, for one.
fn short(version: Version) -> &'static str {
    version.as_str().rsplit('/').next().unwrap_or_default()
}

fn version() -> impl TypedValueParser<Value = Version> {
    let named = |name: String| Version::ALL.into_iter().find(|it| short(*it) == name);
    PossibleValuesParser::new(Version::ALL.map(short)).try_map(move |it| named(it).ok_or("unknown"))
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let (id, now) = (uuid::Uuid::now_v7().to_string(), jiff::Timestamp::now());
    let action = Action::new("action-1", "task", "Say what was done.", ActionStatus::Planned);
    let receipt = Builder::new(id, args.actor.into(), &*args.intent, now)
        .schema_version(args.schema_version)
        .action(action)
        .evidence(Evidence::new("evidence-1", "note", "Say what shows that it was done.", now))
        .draft(now);
    // A starter is there to be edited, so it goes out without the hash that finishing adds.
    receipt.finish().map(drop).map_err(|error| Failure::new(Exit::Usage, error))?;
    let text = terminal::json(&receipt, Layout::Indented);
    match args.output.filter(|path| !files::is_stdin(path)) {
        Some(path) => output::create(&path, &text)?,
        None => output::print(&text)?,
    }
    Ok(Exit::Success)
}
