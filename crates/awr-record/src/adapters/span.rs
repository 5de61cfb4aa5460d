//! What is kept of one OpenTelemetry span.

use std::collections::HashMap;

use awr_model::Value;
use jiff::Timestamp;

use super::claude;
use crate::privacy::label;
use crate::{Agent, CallKind, CallResult, Ending, Request, Tokens, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operation {
    Agent,
    Tool,
    Model,
    Other,
}

#[derive(Debug, Clone)]
pub(super) struct Span {
    pub(super) id: Option<String>,
    pub(super) parent: Option<String>,
    pub(super) operation: Operation,
    pub(super) start: Option<Timestamp>,
    pub(super) end: Option<Timestamp>,
    pub(super) has_failed: bool,
    pub(super) is_claude_code: bool,
    pub(super) agent: Option<String>,
    pub(super) conversation: Option<String>,
    pub(super) provider: Option<String>,
    pub(super) tool: Option<String>,
    pub(super) call_id: Option<String>,
    pub(super) exit_code: Option<i32>,
    pub(super) is_refused: bool,
    pub(super) decided_by_person: bool,
    pub(super) model: Option<String>,
    pub(super) response_id: Option<String>,
    pub(super) tokens: Tokens,
    pub(super) cost: Option<f64>,
}

impl Span {
    pub(super) fn read(span: Value<'_>) -> Self {
        let attributes = Attributes::of(span);
        // The conventions also put the operation first in a span's name.
        let by_name = span.str("name").and_then(|name| name.split(' ').next());
        let operation = match attributes.text("gen_ai.operation.name").or(by_name) {
            Some("invoke_agent" | "invoke_workflow") => Operation::Agent,
            Some("execute_tool") => Operation::Tool,
            Some("chat" | "generate_content" | "text_completion" | "embeddings") => {
                Operation::Model
            }
            _ => Operation::Other,
        };
        let mut agent = attributes.label(&["gen_ai.agent.name", "gen_ai.workflow.name"]);
        if span.str("name") == Some("claude_code.interaction") {
            agent = Some(Agent::Claude.id().into());
        }
        let tokens = Tokens {
            input: attributes.tokens(&["input_tokens", "prompt_tokens"]),
            cache_read: attributes.tokens(&["cache_read.input_tokens"]),
            cache_write: attributes
                .tokens(&["cache_write.input_tokens", "cache_creation.input_tokens"]),
            output: attributes.tokens(&["output_tokens", "completion_tokens"]),
            reasoning: attributes.tokens(&["reasoning.output_tokens"]),
        };
        let status = span.pointer("/status/code").or(span.pointer("/status/status_code"));
        let is_error = status.is_some_and(|code| {
            code.as_i64() == Some(2) || code.as_str().is_some_and(|it| it.ends_with("ERROR"))
        });
        let id =
            span.str("spanId").or(span.str("span_id")).or(json::text(span, "/context/span_id"));
        let parent = span.str("parentSpanId").or(span.str("parent_span_id"));
        Self {
            id: id.map(str::to_ascii_lowercase),
            parent: parent.or(span.str("parent_id")).map(str::to_ascii_lowercase),
            operation,
            start: instant(span, ["startTimeUnixNano", "start_time_unix_nano", "start_time"]),
            end: instant(span, ["endTimeUnixNano", "end_time_unix_nano", "end_time"]),
            has_failed: is_error || attributes.text("error.type").is_some(),
            is_claude_code: span.str("name").is_some_and(|name| name.starts_with("claude_code.")),
            agent,
            conversation: attributes.label(&["gen_ai.conversation.id"]),
            provider: attributes.label(&["gen_ai.provider.name", "gen_ai.system"]),
            tool: attributes.label(&["gen_ai.tool.name"]).or_else(|| {
                span.str("name")?.strip_prefix("execute_tool ")?.split(' ').next().and_then(label)
            }),
            call_id: attributes.label(&["gen_ai.tool.call.id"]),
            exit_code: attributes.integer("process.exit.code").and_then(|it| it.try_into().ok()),
            is_refused: attributes.text("decision") == Some("reject"),
            decided_by_person: claude::is_person(attributes.text("source")),
            model: attributes.label(&["gen_ai.response.model", "gen_ai.request.model"]),
            response_id: attributes.label(&["gen_ai.response.id"]),
            tokens: tokens.without_cache_in_input(),
            cost: attributes.number("cost_usd").filter(|cost| (0.0..1e9).contains(cost)),
        }
    }

    /// Only Claude Code's own tools are known by name. Of a framework's, a name proves nothing.
    pub(super) fn request(&self, name: Option<&str>, kind: Option<CallKind>) -> Request {
        let name = name.unwrap_or("unnamed");
        let by_name = if self.is_claude_code { claude::kind(name) } else { CallKind::Other };
        Request::of(name.into(), kind.unwrap_or(by_name))
    }

    /// By OpenTelemetry's rule, a span that ended and is not marked as an error went well.
    pub(super) fn result(&self, details: &[&Span]) -> CallResult {
        let has_failed = self.has_failed || details.iter().any(|detail| detail.has_failed);
        match self.exit_code {
            _ if details.iter().any(|detail| detail.is_refused) => CallResult::Refused,
            Some(0) | None if has_failed => CallResult::Failed,
            Some(code) => CallResult::Exited(code),
            None => CallResult::Succeeded,
        }
    }

    pub(super) fn ending(&self) -> Ending {
        match self.end {
            _ if self.has_failed => Ending::Failed,
            Some(_) => Ending::Finished,
            None => Ending::Unreported,
        }
    }
}

/// The name and version of the service in an OTLP `resource`.
pub(super) fn service(resource: Value<'_>) -> Option<(String, Option<String>)> {
    let attributes = Attributes::of(resource);
    Some((attributes.label(&["service.name"])?, attributes.label(&["service.version"])))
}

/// The time in the first of these members that the span has: nanoseconds, or RFC 3339.
fn instant(span: Value<'_>, names: [&str; 3]) -> Option<Timestamp> {
    let value = names.into_iter().find_map(|name| span.get(name))?;
    let text = value.as_str().unwrap_or(value.source());
    match text.parse::<u64>() {
        // OTLP's zero is a time that was never set.
        Ok(0) => None,
        Ok(nanoseconds) => Timestamp::from_nanosecond(nanoseconds.into()).ok(),
        Err(_) => text.parse().ok(),
    }
}

/// A span's attributes by name.
struct Attributes<'a>(HashMap<&'a str, Value<'a>>);

impl<'a> Attributes<'a> {
    fn of(span: Value<'a>) -> Self {
        let mut found = HashMap::new();
        if let Some(object) = span.get("attributes").and_then(Value::as_object) {
            found.extend(object.iter());
        }
        // OTLP has a list of `{"key": …, "value": {"stringValue": …}}`.
        for item in span.items("attributes") {
            let typed = item.get("value").and_then(Value::as_object);
            if let (Some(key), Some((_, value))) =
                (item.str("key"), typed.and_then(|it| it.iter().next()))
            {
                found.insert(key, value);
            }
        }
        Self(found)
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.0.get(name)?.as_str()
    }

    /// The first of these attributes that is a name.
    fn label(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| label(self.text(name)?))
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    /// OTLP writes integers as strings.
    fn integer(&self, name: &str) -> Option<i64> {
        let value = self.0.get(name)?;
        value.as_i64().or_else(|| value.as_str()?.parse().ok())
    }

    /// The first of these counts under `gen_ai.usage.`, or zero.
    fn tokens(&self, names: &[&str]) -> u64 {
        let count = names.iter().find_map(|name| self.integer(&format!("gen_ai.usage.{name}")));
        count.and_then(|count| count.try_into().ok()).unwrap_or(0)
    }
}
