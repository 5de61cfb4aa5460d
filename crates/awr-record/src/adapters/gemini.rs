//! Gemini CLI.

use awr_model::Value;

use super::{Hook, PayloadError};
use crate::{CallKind, CallResult, Ending, EventKind, Redactor, Request, Tokens, Transcript, json};

pub(super) const EVENTS: &[&str] =
    &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"];

pub(super) fn event(hook: Hook<'_>) -> Result<Option<EventKind>, PayloadError> {
    Ok(Some(match hook.event {
        "SessionStart" => hook.session_started(),
        "BeforeAgent" => hook.turn_started(None),
        "BeforeTool" => EventKind::CallStarted(request(hook)?),
        "AfterTool" => {
            let request = request(hook)?;
            let result = result(hook.payload, request.kind);
            EventKind::CallEnded(request, result)
        }
        "AfterAgent" => EventKind::TurnEnded(Ending::Finished),
        "SessionEnd" => EventKind::SessionEnded(Ending::Unreported),
        _ => return Ok(None),
    }))
}

fn kind(tool: &str) -> CallKind {
    match tool {
        "read_file" | "read_many_files" => CallKind::Read,
        "glob" | "grep_search" | "search_file_content" | "list_directory" => CallKind::Search,
        "replace" => CallKind::Edit,
        "write_file" => CallKind::Write,
        "run_shell_command" => CallKind::Run,
        "web_fetch" => CallKind::Fetch,
        "google_web_search" => CallKind::WebSearch,
        "invoke_agent" => CallKind::Delegate,
        _ if tool.starts_with("mcp_") => CallKind::Mcp,
        _ => CallKind::Other,
    }
}

fn request(hook: Hook<'_>) -> Result<Request, PayloadError> {
    let tool = hook.required("tool_name")?;
    let kind = if json::has(hook.payload, "/mcp_context") { CallKind::Mcp } else { kind(tool) };
    Ok(hook.redactor.request(tool, kind, hook.payload.get("tool_input"), hook.cwd()))
}

fn result(payload: Value<'_>, kind: CallKind) -> CallResult {
    if json::has(payload, "/tool_response/error") {
        CallResult::Failed
    } else if !json::has(payload, "/tool_response") {
        CallResult::Unknown
    } else if kind != CallKind::Run {
        CallResult::Succeeded
    } else if json::is_true(payload, "/tool_input/is_background") {
        CallResult::Background
    } else {
        command_result(json::text(payload, "/tool_response/llmContent").unwrap_or_default())
    }
}

/// Reads the lines that Gemini puts after a command's output. Only a failure has an exit code.
fn command_result(text: &str) -> CallResult {
    let text = text.strip_prefix("<untrusted_context>\n").unwrap_or(text);
    if text.starts_with("Command was cancelled") || text.starts_with("Command was automatically") {
        return CallResult::Interrupted;
    }
    if !text.starts_with("Output: ") {
        return CallResult::Unknown;
    }
    // From the end, since the output above may hold such lines too.
    for line in text.lines().rev() {
        if let Some(code) = line.strip_prefix("Exit Code: ") {
            return code.parse().map_or(CallResult::Unknown, CallResult::Exited);
        }
        if line.starts_with("Signal: ") {
            return CallResult::Interrupted;
        }
        let is_trailer = line == "</untrusted_context>"
            || line.starts_with("Process Group PGID: ")
            || line.starts_with("Background PIDs: ");
        if !is_trailer {
            break;
        }
    }
    CallResult::Succeeded
}

pub(super) fn read_line(line: Value<'_>, transcript: &mut Transcript, redactor: &Redactor) {
    if line.str("type") != Some("gemini") {
        return;
    }
    if let Some(counts) = line.get("tokens").filter(|_| json::has(line, "/tokens")) {
        let reasoning = json::count(counts, "/thoughts");
        let tokens = Tokens {
            input: json::count(counts, "/input") + json::count(counts, "/tool"),
            cache_read: json::count(counts, "/cached"),
            cache_write: 0,
            // Gemini alone counts reasoning apart from the output.
            output: json::count(counts, "/output") + reasoning,
            reasoning,
        };
        transcript.add_reply(line.str("id"), line.str("model"), tokens.without_cache_in_input());
    }
    for call in line.items("toolCalls") {
        read_call(call, transcript, redactor);
    }
}

fn read_call(call: Value<'_>, transcript: &mut Transcript, redactor: &Redactor) {
    let (Some(id), Some(tool)) = (call.str("id"), call.str("name")) else { return };
    let request = redactor.request(tool, kind(tool), call.get("args"), None);
    let error = json::text(call, "/result/0/functionResponse/response/error").unwrap_or_default();
    // A tool that is not allowed is withheld, and a call of it fires no hook.
    let is_refused = error.starts_with(&format!("Tool \"{tool}\" not found"))
        || error.starts_with("Tool execution denied by policy")
        || error.contains("User denied execution");
    let facts = transcript.call(id, Some(request.key()));
    match call.str("status") {
        Some("error" | "cancelled") if is_refused => {
            facts.result = Some(CallResult::Refused);
            facts.unhooked = Some(request);
        }
        Some("error") => facts.result = Some(CallResult::Failed),
        Some("cancelled") => transcript.stop(Ending::Interrupted, call),
        // `success` is also said of a command that exits with 3.
        _ => {}
    }
}
