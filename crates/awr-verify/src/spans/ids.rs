//! The ids by which spans are grouped and found.

use std::borrow::Cow;

use awr_model::Value;

/// The trace that `span` says it is in.
pub fn trace_id(span: Value<'_>) -> Option<Cow<'_, str>> {
    id(span, "traceId", "trace_id")
}

/// The id that `span` gives itself.
pub fn span_id(span: Value<'_>) -> Option<Cow<'_, str>> {
    id(span, "spanId", "span_id")
}

fn id<'a>(span: Value<'a>, camel: &str, snake: &str) -> Option<Cow<'a, str>> {
    // OpenTelemetry's console exporter for Python puts the ids under `context`.
    let id = span.get(camel).or(span.get(snake)).or_else(|| span.get("context")?.get(snake))?;
    let text = id.as_str().or_else(|| id.as_f64().map(|_| id.source()));
    text.filter(|text| !text.is_empty()).map(normal_id)
}

/// An id of 16 or 32 hex digits in lower case and without `0x`; any other as it is.
pub fn normal_id(id: &str) -> Cow<'_, str> {
    let digits = id.strip_prefix("0x").unwrap_or(id);
    if !matches!(digits.len(), 16 | 32) || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        id.into()
    } else if digits.bytes().any(|byte| byte.is_ascii_uppercase()) {
        digits.to_ascii_lowercase().into()
    } else {
        digits.into()
    }
}
