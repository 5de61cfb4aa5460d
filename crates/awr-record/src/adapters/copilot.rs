//! GitHub Copilot CLI.

use awr_model::Value;

use super::{Hook, PayloadError};
use crate::privacy::label;
use crate::{
    CallKind, CallResult, Ending, EventKind, Redactor, Request, Tokens, Transcript, Usage, json,
};

pub(super) const EVENTS: &[&str] = &[
    "sessionStart",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "subagentStart",
    "agentStop",
    "errorOccurred",
    "sessionEnd",
];

pub(super) fn event(hook: Hook<'_>) -> Result<Option<EventKind>, PayloadError> {
    let payload = hook.payload;
    Ok(Some(match hook.event {
        "preToolUse" => EventKind::CallStarted(hook_request(hook)?),
        "postToolUse" => {
            let request = hook_request(hook)?;
            let result = result(payload, request.kind);
            EventKind::CallEnded(request, result)
        }
        "postToolUseFailure" => EventKind::CallEnded(hook_request(hook)?, CallResult::Failed),
        // A subagent has prompts and stops of its own.
        _ if hook.subagent().is_some() => EventKind::Note,
        "sessionStart" => hook.session_started(),
        "userPromptSubmitted" => hook.turn_started(None),
        "agentStop" => EventKind::TurnEnded(match payload.str("stopReason") {
            Some("end_turn") => Ending::Finished,
            _ => Ending::Unreported,
        }),
        "errorOccurred" if payload.str("errorContext") == Some("model_call") => {
            EventKind::ModelFailed
        }
        // It says `complete` even after a signal.
        "sessionEnd" => EventKind::SessionEnded(match payload.str("reason") {
            Some("error") => Ending::Failed,
            Some("abort" | "timeout") => Ending::Interrupted,
            _ => Ending::Unreported,
        }),
        _ => return Ok(None),
    }))
}

fn kind(tool: &str) -> CallKind {
    match tool {
        "view" => CallKind::Read,
        "glob" | "grep" | "rg" => CallKind::Search,
        "edit" | "apply_patch" => CallKind::Edit,
        "create" => CallKind::Write,
        "bash" | "powershell" => CallKind::Run,
        "web_fetch" => CallKind::Fetch,
        "web_search" => CallKind::WebSearch,
        "task" => CallKind::Delegate,
        _ => CallKind::Other,
    }
}

fn hook_request(hook: Hook<'_>) -> Result<Request, PayloadError> {
    let (tool, arguments) = (hook.required("toolName")?, hook.payload.get("toolArgs"));
    let request = request(tool, arguments, hook.cwd(), hook.redactor);
    Ok(Request { subagent: hook.subagent(), ..request })
}

fn request(
    tool: &str,
    arguments: Option<Value<'_>>,
    cwd: Option<&str>,
    redactor: &Redactor,
) -> Request {
    // Some versions send the arguments as JSON inside a string.
    let inner = arguments.and_then(Value::as_str).and_then(|text| json::parse(text).ok());
    let arguments = inner.as_ref().map(|document| document.root()).or(arguments);
    redactor.request(tool, kind(tool), arguments, cwd)
}

fn result(payload: Value<'_>, kind: CallKind) -> CallResult {
    match json::text(payload, "/toolResult/resultType") {
        // It says `success` of exit 3 too. The code is in the last line of the text.
        Some("success") if kind == CallKind::Run => {
            let text = json::text(payload, "/toolResult/textResultForLlm").unwrap_or_default();
            exit_code(text).map_or(CallResult::Unknown, CallResult::Exited)
        }
        Some("success") => CallResult::Succeeded,
        Some("failure") => CallResult::Failed,
        Some("denied" | "rejected") => CallResult::Refused,
        _ => CallResult::Unknown,
    }
}

fn exit_code(text: &str) -> Option<i32> {
    let last_line = text.lines().next_back()?.strip_prefix('<')?.strip_suffix('>')?;
    last_line.rsplit_once(" with exit code ")?.1.parse().ok()
}

pub(super) fn read_line(line: Value<'_>, transcript: &mut Transcript, redactor: &Redactor) {
    let Some(data) = line.get("data") else { return };
    match (line.str("type").unwrap_or_default(), data.str("toolCallId")) {
        ("session.start", _) => transcript.version = data.str("copilotVersion").and_then(label),
        ("session.usage_record", _) => {
            let Some(usage) = data.get("usage") else { return };
            if json::is_true(usage, "/isByok") {
                transcript.provider = usage.str("providerType").and_then(label);
            }
            let id = usage.str("apiCallId").or(line.str("id"));
            transcript.add_reply(id, usage.str("model"), tokens(usage));
        }
        ("session.shutdown", _) => read_totals(data, transcript),
        ("hook.start", _) => {
            let sent_at = data.pointer("/input/timestamp").and_then(Value::as_i64);
            transcript.last_hook_at = transcript.last_hook_at.max(sent_at);
        }
        ("abort", _) => transcript.stop(Ending::Interrupted, line),
        ("tool.execution_start", Some(id)) => {
            let tool = data.str("toolName").unwrap_or_default();
            transcript.call(id, Some(request(tool, data.get("arguments"), None, redactor).key()));
        }
        ("permission.completed", Some(id)) => {
            let answer = json::text(data, "/result/kind").unwrap_or_default();
            let facts = transcript.call(id, None);
            facts.decided_by_person = data.str("decisionSource") == Some("human_response");
            if answer.starts_with("denied") {
                facts.result = Some(CallResult::Refused);
            }
        }
        ("tool.execution_complete", Some(id)) => {
            let facts = transcript.call(id, None);
            if let Some(code) = json::exit_code(data, "/shellExecution/exitCode") {
                facts.result = Some(CallResult::Exited(code));
            } else if json::text(data, "/error/code") == Some("denied") {
                facts.result = Some(CallResult::Refused);
            } else if json::has(data, "/error") {
                facts.result.get_or_insert(CallResult::Failed);
            }
        }
        _ => {}
    }
}

fn read_totals(data: Value<'_>, transcript: &mut Transcript) {
    let Some(models) = data.get("modelMetrics").and_then(Value::as_object) else { return };
    transcript.totals = Usage::default();
    for (model, metrics) in models.iter() {
        if let (Some(model), Some(usage)) = (label(model), metrics.get("usage")) {
            transcript.totals.add(&model, tokens(usage));
        }
    }
}

fn tokens(usage: Value<'_>) -> Tokens {
    let tokens = Tokens {
        input: json::count(usage, "/inputTokens"),
        cache_read: json::count(usage, "/cacheReadTokens"),
        cache_write: json::count(usage, "/cacheWriteTokens"),
        output: json::count(usage, "/outputTokens"),
        reasoning: json::count(usage, "/reasoningTokens"),
    };
    tokens.without_cache_in_input()
}
