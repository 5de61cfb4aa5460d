//! Codex.

use awr_model::Value;

use super::{Hook, PayloadError};
use crate::privacy::label;
use crate::{CallKind, CallResult, Ending, EventKind, Request, Tokens, Transcript, json};

pub(super) const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "SubagentStart",
    "Stop",
    "Interrupt",
    "SessionEnd",
];

pub(super) fn event(hook: Hook<'_>) -> Result<Option<EventKind>, PayloadError> {
    Ok(Some(match hook.event {
        "PreToolUse" => EventKind::CallStarted(request(hook)?),
        "PostToolUse" => {
            let request = request(hook)?;
            let result = match request.kind {
                // The payload has the bare output, so exit 3 looks like exit 0.
                CallKind::Run => CallResult::Unknown,
                _ if json::is_true(hook.payload, "/tool_response/isError") => CallResult::Failed,
                _ => CallResult::Succeeded,
            };
            EventKind::CallEnded(request, result)
        }
        // Its own events name its own transcript, and start or end nothing of its parent's.
        _ if hook.subagent().is_some() => EventKind::Note,
        "SessionStart" => hook.session_started(),
        "UserPromptSubmit" => hook.turn_started(hook.payload.str("turn_id")),
        "Stop" => EventKind::TurnEnded(Ending::Finished),
        "Interrupt" => EventKind::TurnEnded(Ending::Interrupted),
        "SessionEnd" => EventKind::SessionEnded(Ending::Unreported),
        _ => return Ok(None),
    }))
}

fn request(hook: Hook<'_>) -> Result<Request, PayloadError> {
    let tool = hook.required("tool_name")?;
    let kind = match tool {
        "Bash" => CallKind::Run,
        "apply_patch" => CallKind::Edit,
        "view_image" => CallKind::Read,
        "spawn_agent" => CallKind::Delegate,
        _ if tool.starts_with("mcp__") => CallKind::Mcp,
        _ => CallKind::Other,
    };
    let request = hook.redactor.request(tool, kind, hook.payload.get("tool_input"), hook.cwd());
    let id = hook.payload.str("tool_use_id").and_then(label);
    Ok(Request { id, subagent: hook.subagent(), ..request })
}

pub(super) fn read_line(line: Value<'_>, transcript: &mut Transcript) {
    let Some(payload) = line.get("payload") else { return };
    let is_own_turn =
        payload.str("root_turn_id").is_none_or(|id| payload.str("turn_id") == Some(id));
    match (line.str("type").unwrap_or_default(), payload.str("type")) {
        ("session_meta", _) => {
            transcript.version = payload.str("cli_version").and_then(label);
            transcript.provider = payload.str("model_provider").and_then(label);
        }
        ("turn_context", _) if is_own_turn => {
            transcript.mode = json::text(payload, "/sandbox_policy/type").and_then(label);
        }
        ("token_usage_record", _) => {
            let tokens = Tokens {
                input: json::count(payload, "/usage/input_tokens"),
                cache_read: json::count(payload, "/usage/cached_input_tokens"),
                cache_write: json::count(payload, "/usage/cache_write_input_tokens"),
                output: json::count(payload, "/usage/output_tokens"),
                reasoning: json::count(payload, "/usage/reasoning_output_tokens"),
            };
            let (id, model) = (payload.str("response_id"), payload.str("model"));
            transcript.add_reply(id, model, tokens.without_cache_in_input());
        }
        ("event_msg", Some("item_completed")) => read_item(payload, transcript),
        ("event_msg", Some("turn_aborted")) if is_own_turn => {
            transcript.stop(Ending::Interrupted, line);
        }
        ("event_msg", Some("task_complete")) if is_own_turn && json::has(payload, "/error") => {
            transcript.stop(Ending::Failed, line);
        }
        // A patch that does not apply fires no hook at its end, and makes no item.
        ("response_item", Some("custom_tool_call_output" | "function_call_output")) => {
            let output = payload.str("output").unwrap_or_default();
            if let Some(id) = payload.str("call_id") {
                if output.starts_with("apply_patch verification failed") {
                    transcript.call(id, None).result = Some(CallResult::Failed);
                } else if output.starts_with("patch rejected") {
                    transcript.call(id, None).result = Some(CallResult::Refused);
                }
            }
        }
        _ => {}
    }
}

fn read_item(payload: Value<'_>, transcript: &mut Transcript) {
    let Some(item) = payload.get("item") else { return };
    let (Some(id), Some(kind)) = (item.str("id"), item.str("type")) else { return };
    let result = match (kind, item.str("status")) {
        (_, Some("declined")) => CallResult::Refused,
        ("CommandExecution", _) => match json::exit_code(item, "/exit_code") {
            // Codex writes -1 for a command whose end it did not see.
            Some(-1) | None => return,
            Some(code) => CallResult::Exited(code),
        },
        (_, Some("failed")) => CallResult::Failed,
        (_, Some("completed")) | ("WebSearch", None) => CallResult::Succeeded,
        _ => return,
    };
    let facts = transcript.call(id, None);
    facts.result = Some(result);
    // The provider runs this tool, so no hook fires.
    if kind == "WebSearch" {
        facts.unhooked = Some(Request::of("web_search".into(), CallKind::WebSearch));
    }
}
