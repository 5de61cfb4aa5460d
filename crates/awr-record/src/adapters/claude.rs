//! Claude Code.

use awr_model::Value;

use super::{Hook, PayloadError};
use crate::privacy::label;
use crate::{CallKind, CallResult, Ending, EventKind, Request, Tokens, Transcript, Usage, json};

pub(super) const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "StopFailure",
    "SessionEnd",
];

pub(super) fn events(hook: Hook<'_>) -> Result<Vec<EventKind>, PayloadError> {
    let payload = hook.payload;
    let event = match hook.event {
        "SessionStart" => hook.session_started(),
        "UserPromptSubmit" => hook.turn_started(payload.str("prompt_id")),
        "PreToolUse" => EventKind::CallStarted(request(hook, payload)?),
        "PostToolUse" => EventKind::CallEnded(request(hook, payload)?, success(payload)),
        "PostToolUseFailure" => EventKind::CallEnded(request(hook, payload)?, failure(payload)),
        // Nothing else closes a call that was refused.
        "PostToolBatch" => {
            let mut closed = Vec::new();
            for call in payload.items("tool_calls") {
                closed.push(EventKind::CallClosed(request(hook, call)?));
            }
            return Ok(closed);
        }
        "Stop" | "StopFailure" if hook.subagent().is_some() => EventKind::Note,
        "Stop" => EventKind::TurnEnded(Ending::Finished),
        "StopFailure" => EventKind::TurnEnded(Ending::Failed),
        "SessionEnd" => EventKind::SessionEnded(Ending::Unreported),
        _ => return Ok(Vec::new()),
    };
    Ok(vec![event])
}

pub(super) fn kind(tool: &str) -> CallKind {
    match tool {
        "Read" => CallKind::Read,
        "Glob" | "Grep" | "LS" => CallKind::Search,
        "Edit" | "MultiEdit" | "NotebookEdit" => CallKind::Edit,
        "Write" => CallKind::Write,
        "Bash" | "PowerShell" => CallKind::Run,
        "WebFetch" => CallKind::Fetch,
        "WebSearch" => CallKind::WebSearch,
        "Agent" | "Task" => CallKind::Delegate,
        _ if tool.starts_with("mcp__") => CallKind::Mcp,
        _ => CallKind::Other,
    }
}

/// Whether the `source` of a decision on a call is a person. An abort is none: a signal gives one.
pub(super) fn is_person(source: Option<&str>) -> bool {
    matches!(source, Some("user_temporary" | "user_permanent" | "user_reject"))
}

fn request(hook: Hook<'_>, call: Value<'_>) -> Result<Request, PayloadError> {
    let tool = call.str("tool_name").ok_or(PayloadError::Missing("tool_name"))?;
    let request = hook.redactor.request(tool, kind(tool), call.get("tool_input"), hook.cwd());
    Ok(Request {
        id: call.str("tool_use_id").and_then(label),
        subagent: hook.subagent(),
        ..request
    })
}

/// A command that succeeds comes with no exit code, so none is recorded.
fn success(payload: Value<'_>) -> CallResult {
    let is_command = payload.str("tool_name").map(kind) == Some(CallKind::Run);
    let in_background = json::has(payload, "/tool_response/backgroundTaskId")
        || json::is_true(payload, "/tool_input/run_in_background");
    if json::is_true(payload, "/tool_response/interrupted") {
        CallResult::Interrupted
    } else if is_command && in_background {
        CallResult::Background
    } else {
        CallResult::Succeeded
    }
}

fn failure(payload: Value<'_>) -> CallResult {
    if json::is_true(payload, "/is_interrupt") {
        return CallResult::Interrupted;
    }
    let first_line = payload.str("error").and_then(|error| error.lines().next());
    match first_line.and_then(|line| line.strip_prefix("Exit code ")?.parse().ok()) {
        Some(0) | None => CallResult::Failed,
        Some(code) => CallResult::Exited(code),
    }
}

pub(super) fn read_line(line: Value<'_>, transcript: &mut Transcript) {
    if let Some(version) = line.str("version") {
        transcript.version = label(version);
    }
    match line.str("type") {
        Some("assistant") => read_reply(line, transcript),
        Some("user") => read_results(line, transcript),
        Some("cost-state") => read_totals(line, transcript),
        _ => {}
    }
}

fn read_reply(line: Value<'_>, transcript: &mut Transcript) {
    let Some(usage) = line.pointer("/message/usage") else { return };
    let model = json::text(line, "/message/model");
    // Claude Code's own messages, such as an error, are written as replies too.
    if model == Some("<synthetic>") {
        return;
    }
    let tokens = Tokens {
        input: json::count(usage, "/input_tokens"),
        cache_read: json::count(usage, "/cache_read_input_tokens"),
        cache_write: json::count(usage, "/cache_creation_input_tokens"),
        output: json::count(usage, "/output_tokens"),
        reasoning: json::count(usage, "/output_tokens_details/thinking_tokens"),
    };
    transcript.add_reply(json::text(line, "/message/id"), model, tokens);
}

fn read_results(line: Value<'_>, transcript: &mut Transcript) {
    if json::is_true(line, "/interruptedByCancel") {
        transcript.stop(Ending::Interrupted, line);
    }
    let Some(message) = line.get("message") else { return };
    // `toolDenialKind` says `user-rejected` even with nobody there, so only `source` counts.
    let by_person = is_person(json::text(line, "/permissionDecision/source"));
    let is_refused = json::text(line, "/permissionDecision/decision") == Some("reject");
    for block in message.items("content") {
        let Some(id) = block.str("tool_use_id") else { continue };
        let is_invalid = block.str("content").is_some_and(|it| it.starts_with("<tool_use_error>"));
        let result = if is_refused {
            Some(CallResult::Refused)
        } else if !json::is_true(block, "/is_error") {
            // The hook says so too, and knows more. This serves if its payload was lost.
            let in_background = json::has(line, "/toolUseResult/backgroundTaskId");
            Some(if in_background { CallResult::Background } else { CallResult::Succeeded })
        } else {
            // Other errors here include calls that were cut off, whose results are not known.
            is_invalid.then_some(CallResult::Failed)
        };
        let facts = transcript.call(id, None);
        facts.result = result;
        facts.decided_by_person = by_person;
    }
}

fn read_totals(line: Value<'_>, transcript: &mut Transcript) {
    let total = line.get("totalCostUSD").and_then(Value::as_f64);
    let is_whole = !json::is_true(line, "/hasUnknownModelCost");
    transcript.cost = total.filter(|total| is_whole && (0.0..1e12).contains(total));
    let Some(models) = line.get("modelUsage").and_then(Value::as_object) else { return };
    transcript.totals = Usage::default();
    for (model, usage) in models.iter() {
        let tokens = Tokens {
            input: json::count(usage, "/inputTokens"),
            cache_read: json::count(usage, "/cacheReadInputTokens"),
            cache_write: json::count(usage, "/cacheCreationInputTokens"),
            output: json::count(usage, "/outputTokens"),
            reasoning: json::count(usage, "/thinkingTokens"),
        };
        // A suffix such as `[1m]` names a setting, and replies do not carry it.
        if let Some(model) = model.split('[').next().and_then(label) {
            transcript.totals.add(&model, tokens);
        }
    }
}
