//! Finds the spans in JSON arrays, JSON Lines and OTLP/JSON exports.

use std::ops::Range;

use awr_model::jcs::Kind;
use awr_model::{Document, Value};

use super::scanner::{Fault, Scanner};

/// The arrays that lead from an export to its spans, in each spelling that exporters have used.
const OTLP_PATH: [&[&str]; 3] = [
    &["resourceSpans", "resource_spans"],
    &["scopeSpans", "scope_spans", "instrumentationLibrarySpans"],
    &["spans"],
];
/// A collector may write its other signals to the same file.
const OTHER_SIGNALS: [&str; 2] = ["resourceLogs", "resourceMetrics"];
/// Enough of an object to see the name of its first member.
const OPENING_BYTES: usize = 256;

/// Takes one span, or says why not.
pub(super) type Each<'a> = dyn FnMut(Value<'_>) -> Result<(), String> + 'a;

/// Calls `each` on every span of the stream.
pub(super) fn walk(scanner: &mut Scanner, each: &mut Each<'_>) -> Result<(), Fault> {
    if scanner.peek()?.is_none() {
        return Err("the file is empty".into());
    }
    while let Some(next) = scanner.peek()? {
        if next == b'[' {
            scanner.inside(*b"[]", |scanner| span_or_export(scanner, each))?;
        } else {
            span_or_export(scanner, &mut |span| match is_lone_span(span) {
                true => each(span),
                false => Err("expected an array of spans, one span a line, or OTLP/JSON".into()),
            })?;
        }
    }
    Ok(())
}

/// Another tool's envelope would otherwise pass for a trace of one span.
fn is_lone_span(value: Value<'_>) -> bool {
    let holds_spans = |it: Value<'_>| it.items("spans").len() + it.items("batches").len() > 0;
    let other = ["schema_version", "receipt_id"].iter().all(|name| value.get(name).is_some());
    value.kind() == Kind::Object
        && !(other || holds_spans(value) || value.items("data").any(holds_spans))
}

fn span_or_export(scanner: &mut Scanner, each: &mut Each<'_>) -> Result<(), Fault> {
    let marks = || OTLP_PATH[0].iter().chain(&OTHER_SIGNALS);
    scanner.peek()?;
    // An export may be too large to parse at once, so it is known by its start if it can be.
    let first = first_name(scanner.ahead(OPENING_BYTES)?);
    let is_export = marks().any(|name| first == Some(name.as_bytes()))
        || scanner
            .value(|document| match marks().any(|name| document.root().get(name).is_some()) {
                true => Ok(None),
                false => each(document.root()).map(Some),
            })?
            .is_none();
    if is_export { envelope(scanner, &OTLP_PATH, each) } else { Ok(()) }
}

fn first_name(object: &[u8]) -> Option<&[u8]> {
    let name = object.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"\"")?;
    name.split(|&byte| byte == b'"').next()
}

/// Follows `path` down from the next object, and passes over its other members.
fn envelope(scanner: &mut Scanner, path: &[&[&str]], each: &mut Each<'_>) -> Result<(), Fault> {
    let Some((names, below)) = path.split_first() else {
        return scanner.value(|span| otlp_span(span, each).map(Some)).map(drop);
    };
    let mut seen = false;
    scanner.inside(*b"{}", |scanner| {
        let leads_down = scanner.value(|name| match name.root().as_str() {
            Some(name) if names.contains(&name) && std::mem::replace(&mut seen, true) => {
                Err(format!("duplicate member \"{name}\"; keep only one"))
            }
            Some(name) => Ok(Some(names.contains(&name))),
            None => Err("expected a member name".into()),
        })?;
        scanner.expect(b':', "a colon")?;
        // Protocol Buffers' JSON may write an empty list as null.
        if leads_down == Some(true) && scanner.peek()? != Some(b'n') {
            scanner.inside(*b"[]", |scanner| envelope(scanner, below, each))
        } else {
            scanner.value(|_| Ok(Some(()))).map(drop)
        }
    })
}

/// In OTLP a 64-bit integer means the same as a number and as a string, and only the string can
/// be hashed exactly.
fn otlp_span(span: &Document<'_>, each: &mut Each<'_>) -> Result<(), String> {
    if span.root().kind() != Kind::Object {
        return Err("an OTLP span must be an object".into());
    }
    if span.root().rounded_integer().is_none() {
        return each(span.root());
    }
    let mut integers = Vec::new();
    large_integers(span.root(), &mut integers);
    let (text, mut copied) = (span.text(), 0);
    let mut quoted = String::with_capacity(text.len() + 2 * integers.len());
    for integer in integers {
        quoted.extend([&text[copied..integer.start], "\"", &text[integer.clone()], "\""]);
        copied = integer.end;
    }
    each(Document::parse(quoted + &text[copied..]).map_err(|error| error.to_string())?.root())
}

fn large_integers(value: Value<'_>, found: &mut Vec<Range<usize>>) {
    match (value.as_object(), value.as_array()) {
        (Some(object), _) => object.iter().for_each(|(_, member)| large_integers(member, found)),
        (_, Some(array)) => array.iter().for_each(|item| large_integers(item, found)),
        _ => found.extend(value.rounded_integer().map(Value::span)),
    }
}
