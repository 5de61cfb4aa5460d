//! `awr new`.

use std::path::PathBuf;

use awr_model::receipt::{Action, ActionStatus, ActorId, Evidence};
use awr_model::{Builder, Value, Version};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::{Exit, Failure};
use crate::terminal::{self, Layout};
use crate::{files, output};

// What a starter says where its user has yet to.
const INTENT: &str = "Say what was asked for.";
const ACTOR: &str = "agent:unnamed";
const ACTION: &str = "Say what was done.";
const EVIDENCE: &str = "Say what shows that it was done.";

#[derive(clap::Args)]
pub(super) struct Args {
    /// What was asked for
    #[arg(long, value_name = "TEXT", default_value = INTENT)]
    intent: String,

    /// Who did the work
    #[arg(long, value_name = "TYPE:ID", default_value = ACTOR)]
    actor: ActorId,

    /// The version of the receipt
    #[arg(long, value_name = "VERSION", default_value = short(Version::LATEST))]
    #[arg(value_parser = version())]
    schema_version: Version,

    /// Write to this new file [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The pointers at which `receipt` still has a starter's words.
pub(super) fn placeholders(receipt: Value<'_>) -> Vec<String> {
    let mut found = Vec::new();
    if receipt.get("actor").and_then(ActorId::of).is_some_and(|actor| actor.to_string() == ACTOR) {
        found.push("/actor/id".to_owned());
    }
    let records = receipt.get("intent").into_iter();
    for record in records.chain(receipt.items("actions")).chain(receipt.items("evidence")) {
        if let Some(summary) = record.get("summary")
            && matches!(summary.as_str(), Some(INTENT | ACTION | EVIDENCE))
        {
            found.push(summary.path().into());
        }
    }
    found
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
    let action = Action::new("action-1", "task", ACTION, ActionStatus::Planned);
    let receipt = Builder::new(id, args.actor.into(), &*args.intent, now)
        .schema_version(args.schema_version)
        .action(action)
        .evidence(Evidence::new("evidence-1", "note", EVIDENCE, now))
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
