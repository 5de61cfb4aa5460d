//! The ids by which spans are grouped and found.

use std::borrow::Cow;

use awr_jcs::Value;
use base64ct::{Base64, Base64Url, Encoding as _};

/// The trace that `span` says it is in, as [`normal_id`] spells it.
pub fn trace_id(span: Value<'_>) -> Option<Cow<'_, str>> {
    // OpenTelemetry's console exporter for Python puts the ids under `context`.
    let id = span.get("traceId").or_else(|| span.get("trace_id"));
    text_of(id.or_else(|| span.get("context")?.get("trace_id"))?)
}

/// The id that `span` gives itself, as [`normal_id`] spells it.
pub fn span_id(span: Value<'_>) -> Option<Cow<'_, str>> {
    for name in ["spanId", "span_id", "spanID"] {
        if let Some(id) = span.get(name) {
            return text_of(id);
        }
    }
    // The console exporters for Python and for Go.
    for (context, name) in [("context", "span_id"), ("SpanContext", "SpanID")] {
        if let Some(id) = span.get(context).and_then(|context| context.get(name)) {
            return text_of(id);
        }
    }
    // Zipkin and Langfuse say `id`, which is a span's only beside a trace id.
    trace_id(span)?;
    text_of(span.get("id")?)
}

fn text_of(id: Value<'_>) -> Option<Cow<'_, str>> {
    let text = if id.as_f64().is_some() { id.source() } else { id.as_str()? };
    if text.is_empty() { None } else { Some(normal_id(text)) }
}

/// One spelling for an id of 8 or 16 bytes: lower-case hex, as trace viewers show it. It may come
/// as hex in either case, with or without `0x`, or as the padded base64 of Protocol Buffers' JSON.
/// Any other id stays as it is.
pub fn normal_id(id: &str) -> Cow<'_, str> {
    let digits = id.strip_prefix("0x").unwrap_or(id);
    if matches!(digits.len(), 16 | 32) && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        if digits.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return digits.to_ascii_lowercase().into();
        }
        return digits.into();
    }
    if id.ends_with('=')
        && let Ok(bytes) = Base64::decode_vec(id).or_else(|_| Base64Url::decode_vec(id))
        && matches!(bytes.len(), 8 | 16)
    {
        return base16ct::lower::encode_string(&bytes).into();
    }
    id.into()
}
