//! The forms in which spans come, through `awr trace root`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use awr_model::Document;
use awr_model::digest::Trace;
use serde_json::{Value, json};
use support::{AWR, Ran, Sandbox};

const ID: &str = "0af7651916cd43dd8448eb211c80319c";

fn root(input: impl AsRef<[u8]>) -> Ran {
    Sandbox::new().pipe(AWR, &["trace", "root", "-"], input)
}

/// The root by the library alone, with no stream to split.
fn expected(spans: &[Value]) -> String {
    let mut trace = Trace::new();
    for span in spans {
        trace.add(Document::parse(span.to_string()).unwrap().root()).unwrap();
    }
    format!("{}\n", trace.finish().root())
}

fn export(spans: &[Value]) -> Value {
    let scopes = json!([{"scope": {"name": "]}"}, "spans": spans}, {"spans": null}, {}]);
    json!({"resourceSpans": [{"resource": {"spans": [1]}, "scopeSpans": scopes, "url": ""}]})
}

#[test]
fn every_form_gives_the_same_root() {
    // Enough to cross the reader's buffer, at escapes and brackets of every kind.
    let span = |n: usize| json!({"traceId": ID, "name": "\\\"}]é😀,\n".repeat(n % 37), "n": [n]});
    let spans: Vec<_> = (0..900).map(span).collect();
    let lines = |values: &[Value], end| values.iter().map(|it| format!("{it}{end}")).collect();
    let mut exports: Vec<_> = spans.chunks(400).map(export).collect();
    exports.insert(1, json!({"resourceLogs": [{"scopeLogs": []}]}));
    let array = json!(spans).to_string();
    let forms: [String; 9] = [
        format!("\u{FEFF}{array}"),
        format!("{:#}", json!(spans)),
        lines(&spans, "\r\n\r\n"),
        spans.iter().rev().map(|span| format!("{span:#}\n")).collect(),
        export(&spans).to_string(),
        format!("{:#}", export(&spans)),
        export(&spans).to_string().replacen('{', r#"{"first": 1 , "#, 1),
        lines(&exports, "\n"),
        json!(exports).to_string(),
    ];
    let wide = Vec::from_iter(forms[0].encode_utf16().flat_map(u16::to_be_bytes));
    for form in forms.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(root(form).exits(0).stdout, expected(&spans));
    }
}

#[test]
fn spans_are_grouped_by_trace_id_in_any_spelling() {
    let first = [
        json!({"traceId": ID.to_uppercase()}),
        json!({"trace_id": ID}),
        json!({"context": {"trace_id": format!("0x{ID}")}}),
    ];
    let second = [json!({"traceId": "Run\u{1b}"})];
    let ran = root(json!([first[0], second[0], first[1], first[2]]).to_string());
    let (first, second) = (expected(&first), expected(&second));
    assert_eq!(ran.stdout, format!("{}  {ID}\n{}  Run\\u001b\n", first.trim(), second.trim()));

    let partly = [json!({"traceId": ID}), json!({"name": "no id"}), json!(7), json!("]")];
    assert_eq!(root(json!(partly).to_string()).stdout, expected(&partly));
    root(r#"[{"trace_id": "a"}, {"trace_id": "b"}, {"n": 1}]"#).exits(1).says("without a trace id");
}

#[test]
fn a_64_bit_number_is_hashed_exactly_or_refused() {
    let span = |time: Value| [json!({"endTimeUnixNano": time, "events": [{"t": time}], "kind": 2})];
    let (number, text) = (span(json!(1798761600000000001_u64)), span(json!("1798761600000000001")));
    assert_eq!(root(export(&number).to_string()).stdout, expected(&text));
    root(json!(number).to_string()).exits(1).says("/endTimeUnixNano").says("as a string");
}

#[test]
fn bad_input_is_named_by_its_line() {
    for (input, message) in [
        (" \n", "the file is empty"),
        ("{}\n{\"a\": 1, \"a\": 2}", "line 2: duplicate member"),
        ("{}\n\n{\"a\": \"cut\n{}", "line 3: not JSON"),
        ("{}\n{\"a\": \"\\", "line 2: not JSON"),
        ("[{},\n{}", "line 2: the text ends too early"),
        ("[{},\n]", "line 2: a trailing comma"),
        ("[{} {}]", "expected a comma"),
        ("{}\n]", "line 2: not JSON"),
        ("42", "expected an array of spans"),
        (r#"{"data": [{"spans": [{"name": "a"}]}]}"#, "a list of spans at /data/0/spans"),
        (r#"{"resourceSpans": {}}"#, "expected an array"),
        (r#"{"resourceSpans": [], "resourceSpans": []}"#, "duplicate member"),
        (r#"{"resourceSpans": [{"scopeSpans": [{"spans": [1]}]}]}"#, "an object for each span"),
        (r#"{"resourceSpans": [{"resource": {,}}]}"#, "not JSON"),
        (&format!("{}[", "{}\n".repeat(30_000)), "line 30001:"),
        (&format!("{}{}", "[".repeat(999), "]".repeat(999)), "nesting"),
    ] {
        assert_eq!(root(input).exits(1).says(message).stdout, "");
    }
    root(b"{\"a\": \"\xFF\"}").exits(1).says("UTF-8");
}
