//! A tool call as a receipt's action.

use awr_model::marks;
use awr_model::receipt::{Action, ActionStatus, Coverage, Metadata, Reference};

use crate::event::time;
use crate::{Call, CallResult, Millis, words};

/// One patch can name any number of files. The receipt's list of changes has them all.
const MAX_TARGETS: usize = 20;

/// The action for `call`, which the agent `system` made in a turn that ended at `turn_end`.
pub(crate) fn action(id: &str, call: &Call, system: &str, turn_end: Millis) -> Action {
    let request = &call.request;
    let mut summary = words::request(request);
    let mut metadata = Metadata::new();
    if let Some(CallResult::Exited(code)) = call.result {
        metadata.insert("exit_code".into(), code.into());
    }
    // The contract has no status for an unknown result. Only `running` claims nothing.
    let (status, error) = match call.result {
        Some(CallResult::Succeeded | CallResult::Exited(0)) => (ActionStatus::Completed, None),
        Some(CallResult::Exited(code)) => {
            (ActionStatus::Failed, Some(format!("Exit code {code}.")))
        }
        Some(CallResult::Failed) => (ActionStatus::Failed, Some("The tool failed.".into())),
        Some(CallResult::Interrupted) => (ActionStatus::Failed, Some("It was stopped.".into())),
        Some(CallResult::Refused) => (ActionStatus::Blocked, Some("It was not allowed.".into())),
        Some(CallResult::Background) => {
            summary += ", in the background";
            (ActionStatus::Running, None)
        }
        Some(CallResult::Unknown) => {
            summary += ", with an unknown result";
            (ActionStatus::Running, None)
        }
        None => (ActionStatus::Running, None),
    };
    let mut action = Action::new(id, request.kind.action_type(), summary, status)
        .tool_ref(Reference::new(system, "tool", &request.tool))
        .coverage(Coverage::ObservedOnly);
    action.error = error;
    action.started_at = call.started_at.map(time);
    if status != ActionStatus::Running {
        // A call whose end only the transcript shows was over when the turn was, at the latest.
        let end = call.ended_at.unwrap_or(turn_end);
        action.completed_at = Some(time(end.max(call.started_at.unwrap_or(end))));
    }
    for path in request.paths.iter().take(MAX_TARGETS) {
        action.target_refs.get_or_insert_default().push(Reference::new("git", marks::FILE, path));
    }
    if let Some(digest) = &request.digest {
        metadata.insert("salted_input_sha256".into(), digest.as_str().into());
    }
    if let Some(subagent) = &request.subagent {
        metadata.insert("subagent".into(), subagent.as_str().into());
    }
    action.metadata = (!metadata.is_empty()).then_some(metadata);
    action
}
