//! The sentences of a receipt. With no prompt and no arguments, they are all that a reader has.

use awr_model::changes::Change;
pub(crate) use awr_model::counted;

use crate::{Call, CallKind, CallResult, Ending, Request};

/// How many files or tools a sentence names before it counts the rest.
const MAX_NAMED: usize = 3;
const MAX_NAME: usize = 120;

/// Such as `a, b, c and 2 more`.
fn listed(names: &[String]) -> String {
    let mut shown: Vec<String> = Vec::new();
    for name in names.iter().take(MAX_NAMED) {
        shown.push(name.chars().take(MAX_NAME).collect());
    }
    if names.len() > MAX_NAMED {
        shown.push(format!("{} more", names.len() - MAX_NAMED));
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// Such as `Run cargo` or `Edit src/main.rs`.
pub(crate) fn request(request: &Request) -> String {
    let (verb, names, unnamed) = match request.kind {
        CallKind::Run => ("Run", &request.programs, "a command"),
        CallKind::Read => ("Read", &request.paths, "a file"),
        CallKind::Search => ("Search", &request.paths, "files"),
        CallKind::Edit => ("Edit", &request.paths, "a file"),
        CallKind::Write => ("Write", &request.paths, "a file"),
        CallKind::Fetch => ("Fetch", &request.paths, "a web page"),
        CallKind::WebSearch => ("Search", &request.paths, "the web"),
        CallKind::Delegate => ("Delegate", &request.paths, "to a subagent"),
        CallKind::Mcp | CallKind::Other => ("Call", &request.paths, request.tool.as_str()),
    };
    let object = match request.kind {
        _ if names.is_empty() => unnamed.into(),
        // Programs are often named by plain words, which "and" would join into a sentence.
        CallKind::Run => names.join(", "),
        _ => listed(names),
    };
    match &request.subagent {
        Some(subagent) => format!("{verb} {object} (subagent: {subagent})"),
        None => format!("{verb} {object}"),
    }
}

/// What a turn did, for its title: the files that it changed, or else what it called.
pub(crate) fn title(calls: &[Call], changes: &[Change]) -> String {
    let paths: Vec<String> =
        changes.iter().map(|change| String::from_utf8_lossy(&change.path).into()).collect();
    if !paths.is_empty() {
        return format!("changed {}", listed(&paths));
    }
    let mut tools: Vec<String> = calls.iter().map(|call| call.request.tool.clone()).collect();
    tools.sort();
    tools.dedup();
    if tools.is_empty() { "called no tool".into() } else { format!("used {}", listed(&tools)) }
}

/// How the turn of the agent `name` ended. That it finished says nothing of how well it did.
pub(crate) fn ending(name: &str, ending: Ending) -> String {
    match ending {
        Ending::Finished => format!("{name} ended its turn."),
        Ending::Failed => format!("An error stopped {name} before it ended its turn."),
        Ending::Interrupted => format!("{name} was interrupted before it ended its turn."),
        Ending::Unreported => format!("{name} did not report how its turn ended."),
        Ending::Lost => format!("{name} was killed or crashed before it ended its turn."),
    }
}

/// Such as `3 tool calls: 1 failed.`
pub(crate) fn tally(calls: &[Call]) -> String {
    let (mut failed, mut refused, mut open) = (0, 0, 0);
    for call in calls {
        match call.result {
            Some(CallResult::Succeeded | CallResult::Exited(0)) => {}
            Some(CallResult::Failed | CallResult::Exited(_) | CallResult::Interrupted) => {
                failed += 1;
            }
            Some(CallResult::Refused) => refused += 1,
            Some(CallResult::Background | CallResult::Unknown) | None => open += 1,
        }
    }
    let mut parts = Vec::new();
    for (count, state) in [(failed, "failed"), (refused, "refused"), (open, "with no known result")]
    {
        if count > 0 {
            parts.push(format!("{count} {state}"));
        }
    }
    let colon = if parts.is_empty() { "" } else { ": " };
    format!("{}{colon}{}.", counted(calls.len(), "tool call"), parts.join(", "))
}
