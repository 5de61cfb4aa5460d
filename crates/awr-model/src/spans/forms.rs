//! Tells a span from the envelopes that tracing tools put around spans.
//!
//! An envelope that passed for one span would give a root that looks right and counts wrongly, and
//! from which no span can be disclosed. So an object that holds a list of spans is never a span.

use awr_jcs::{Kind, Value};

use super::error::ErrorKind;
use super::ids::{span_id, trace_id};

/// An export's list of resources. Tempo's first API calls it `batches`.
const RESOURCE_LISTS: [&str; 3] = ["resourceSpans", "resource_spans", "batches"];
/// A resource's list of scopes. The last two are the names from before OTLP 0.15.
const SCOPE_LISTS: [&str; 4] =
    ["scopeSpans", "scope_spans", "instrumentationLibrarySpans", "instrumentation_library_spans"];
/// Tempo's second API has the export under `trace`, and Jaeger's third has it under `result`.
const WRAPPERS: [&str; 2] = ["trace", "result"];
/// What stands beside a wrapper.
const BESIDE_A_WRAPPER: [&str; 3] = ["metrics", "status", "message"];
/// What a resource or a scope says of itself.
const DESCRIPTIONS: [&str; 6] = [
    "resource",
    "scope",
    "instrumentationLibrary",
    "instrumentation_library",
    "schemaUrl",
    "schema_url",
];
/// The members of one page of a query's answer, in Jaeger and in Langfuse.
const PAGE: [&str; 6] = ["data", "meta", "total", "limit", "offset", "errors"];
/// Lists in a span whose items name spans without being spans.
const MENTIONS: [&str; 7] =
    ["links", "span_links", "spanLinks", "references", "events", "logs", "scores"];

/// The three levels of OTLP above a span. A file may start at any of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Export,
    Resource,
    Scope,
}

/// What a member of an OTLP envelope is.
pub(super) enum Member {
    /// The list of the next level's envelopes.
    Envelopes(Level),
    Spans,
    /// It holds an export.
    Wrapper,
    /// Logs, metrics or profiles, which a collector may write to the same file.
    OtherSignal,
    Description,
    Unknown,
}

impl Level {
    pub(super) fn member(self, name: &str) -> Member {
        match self {
            Self::Export if RESOURCE_LISTS.contains(&name) => Member::Envelopes(Self::Resource),
            Self::Export if WRAPPERS.contains(&name) => Member::Wrapper,
            Self::Export if is_other_signal(name, "resource") => Member::OtherSignal,
            Self::Resource if SCOPE_LISTS.contains(&name) => Member::Envelopes(Self::Scope),
            Self::Resource if is_other_signal(name, "scope") => Member::OtherSignal,
            Self::Scope if name == "spans" => Member::Spans,
            _ if DESCRIPTIONS.contains(&name) => Member::Description,
            _ => Member::Unknown,
        }
    }
}

/// Such as `resourceLogs` or `resource_metrics`, for the prefix `resource`.
fn is_other_signal(name: &str, prefix: &str) -> bool {
    let signals = ["Logs", "Metrics", "Profiles", "_logs", "_metrics", "_profiles"];
    name.strip_prefix(prefix).is_some_and(|signal| signals.contains(&signal))
}

/// Whether the text starts as an export does. One may be too large to be parsed whole.
pub(super) fn starts_as_export(text: &[u8]) -> bool {
    let Some((name, value)) = first_member(text) else { return false };
    match Level::Export.member(name) {
        Member::Wrapper => starts_as_export(value),
        // A span could well start with a member of this name.
        _ if name == "batches" => {
            let item = value.strip_prefix(b"[").and_then(first_member);
            item.is_some_and(|(name, _)| !matches!(Level::Resource.member(name), Member::Unknown))
        }
        Member::Envelopes(_) | Member::OtherSignal => true,
        _ => false,
    }
}

/// The name of the first member of the object that `text` starts with, and the text after the colon.
fn first_member(text: &[u8]) -> Option<(&str, &[u8])> {
    let inside = text.trim_ascii_start().strip_prefix(b"{")?;
    let quoted = inside.trim_ascii_start().strip_prefix(b"\"")?;
    let (name, rest) = quoted.split_at(memchr::memchr(b'"', quoted)?);
    let value = rest[1..].trim_ascii_start().strip_prefix(b":")?;
    Some((std::str::from_utf8(name).ok()?, value.trim_ascii_start()))
}

/// The level of OTLP that `object` is at, or `None` if it is a span. Anything else is an error.
pub(super) fn level_of(object: Value<'_>) -> Result<Option<Level>, ErrorKind> {
    if let Some(own_id) = span_id(object) {
        refuse_children(object, &own_id)?;
        return Ok(None);
    }
    if is_export(object) {
        return Ok(Some(Level::Export));
    }
    if is_resource(object) {
        return Ok(Some(Level::Resource));
    }
    if object.get("spans").is_some() && has_only(object, &[&["spans"], &DESCRIPTIONS]) {
        return Ok(Some(Level::Scope));
    }
    if let Some(what) = other_format(object) {
        return Err(ErrorKind::NotASpan(what));
    }
    for (name, member) in members(object) {
        if name == "spans" && member.kind() == Kind::Array {
            return Err(holds_spans(member));
        }
        if let Some(list) = list_of_spans(name, member) {
            return Err(holds_spans(list));
        }
    }
    Ok(None)
}

fn is_export(object: Value<'_>) -> bool {
    // Protocol Buffers' JSON leaves empty lists out, so an export of nothing is `{}`.
    if is_empty_object(object) {
        return true;
    }
    for (name, member) in members(object) {
        let found = match Level::Export.member(name) {
            // A span could have an empty `result` of its own.
            Member::Wrapper if name == "result" && is_empty_object(member) => false,
            Member::Wrapper => is_export(member) && has_only(object, &[&[name], &BESIDE_A_WRAPPER]),
            _ if name == "batches" => {
                object.items(name).any(is_resource) || has_only(object, &[&[name]])
            }
            Member::Envelopes(_) | Member::OtherSignal => true,
            _ => false,
        };
        if found {
            return true;
        }
    }
    false
}

fn is_resource(object: Value<'_>) -> bool {
    for (name, _) in members(object) {
        if matches!(Level::Resource.member(name), Member::Envelopes(_) | Member::OtherSignal) {
            return true;
        }
    }
    // One whose empty list of scopes was left out.
    object.get("resource").is_some() && has_only(object, &[&DESCRIPTIONS])
}

/// What `object` is, if it is something known that is neither a span nor OTLP.
fn other_format(object: Value<'_>) -> Option<&'static str> {
    let has = |name| object.get(name).is_some();
    if has("schema_version") && has("receipt_id") {
        Some("a receipt")
    } else if has("spans") && (has("traceID") || has("processes")) {
        Some("a Jaeger trace (`jq .spans` takes its spans out)")
    } else if object.items("data").any(|trace| trace.get("traceID").is_some()) {
        Some("a list of Jaeger traces (`jq '.data[].spans'` takes their spans out)")
    } else if has("observations") && (has("htmlPath") || has("scores") || has("trace")) {
        Some("a Langfuse trace (`jq .observations` takes its spans out)")
    } else if object.items("batch").any(|event| event.get("body").is_some()) {
        Some("a batch of Langfuse events")
    } else if has("data") && PAGE[1..].iter().copied().any(has) && has_only(object, &[&PAGE]) {
        Some("a page of results, as Langfuse and Jaeger send (`jq .data` takes them out)")
    } else {
        None
    }
}

/// Refuses a list of other spans directly in a span. Deeper down is the span's own data, such as what a
/// tool returned, which may hold anything.
pub(super) fn refuse_children(span: Value<'_>, own_id: &str) -> Result<(), ErrorKind> {
    for (name, member) in members(span) {
        let Some(list) = member.as_array() else { continue };
        if is_mention(name) {
            continue;
        }
        for item in list.iter() {
            if (name == "spans" && item.kind() == Kind::Object)
                || is_resource(item)
                || span_id(item).is_some_and(|id| id != own_id)
            {
                return Err(holds_spans(member));
            }
        }
    }
    Ok(())
}

/// The first list of spans in the member `name`, at any depth.
pub(super) fn list_of_spans<'a>(name: &str, member: Value<'a>) -> Option<Value<'a>> {
    if is_mention(name) {
        return None;
    }
    let Some(list) = member.as_array() else {
        return members(member).find_map(|(name, inner)| list_of_spans(name, inner));
    };
    for item in list.iter() {
        // Elasticsearch has each span under `_source`.
        let span = item.get("_source").unwrap_or(item);
        let is_named_span = name == "spans" && span.get("name").is_some();
        if is_named_span || span_id(span).is_some() || trace_id(span).is_some() {
            return Some(member);
        }
        if let Some(deeper) = list_of_spans(name, item) {
            return Some(deeper);
        }
    }
    None
}

fn holds_spans(list: Value<'_>) -> ErrorKind {
    ErrorKind::HoldsSpans(list.path().into())
}

fn is_mention(name: &str) -> bool {
    MENTIONS.iter().any(|mention| mention.eq_ignore_ascii_case(name))
}

fn is_empty_object(value: Value<'_>) -> bool {
    value.as_object().is_some_and(|object| object.is_empty())
}

/// Whether every member's name is in one of the `allowed` lists.
fn has_only(object: Value<'_>, allowed: &[&[&str]]) -> bool {
    members(object).all(|(name, _)| allowed.iter().any(|names| names.contains(&name)))
}

/// The members of an object. Any other value has none.
fn members<'a>(value: Value<'a>) -> impl Iterator<Item = (&'a str, Value<'a>)> {
    value.as_object().into_iter().flat_map(|object| object.iter())
}
