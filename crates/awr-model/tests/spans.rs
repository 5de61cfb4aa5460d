//! What counts as a span. `conformance/` has the roots of each form, and the proofs.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::error::Error as _;

use awr_model::spans::{self, Collector, Error, ErrorKind, Search};
use serde_json::{Value, json};

const TRACE: &str = "fbefbeff0102030405060708090a0b0c";

fn names(text: &str) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    spans::read(text.as_bytes(), |span| {
        names.push(span.value.str("name").unwrap_or("?").to_owned());
        Ok(())
    })?;
    Ok(names)
}

/// `value` between two spans: on a line of its own, and as an item of an array.
fn among_spans(value: &Value) -> [String; 2] {
    let (first, last) = (json!({"name": "first"}), json!({"name": "last"}));
    [format!("{first}\n{value}\n{last}"), json!([first, value, last]).to_string()]
}

#[test]
fn an_envelope_without_spans_adds_none() {
    for envelope in [
        json!({}),
        json!({"resourceProfiles": [{"scopeProfiles": []}]}),
        json!({"dictionary": {}, "resource_profiles": []}),
        json!({"resource_metrics": [{"exemplars": [{"traceId": TRACE}]}]}),
        json!({"resource_logs": null}),
        json!({"resource": {}, "scopeMetrics": [{}]}),
        json!({"resource": {}, "schemaUrl": ""}),
        json!({"trace": {}, "metrics": {}}),
        json!({"batches": []}),
        json!([]),
    ] {
        for text in among_spans(&envelope) {
            assert_eq!(names(&text).unwrap(), ["first", "last"], "{text}");
        }
    }
}

#[test]
fn another_tools_envelope_is_refused_by_name() {
    let jaeger = json!({"traceID": TRACE, "spans": [{"spanID": "1"}], "processes": {}});
    let observation = json!({"id": "o", "traceId": "t"});
    let span = json!({"span_id": "s"});
    for (envelope, name) in [
        (jaeger.clone(), "a Jaeger trace"),
        (json!({"data": [jaeger], "total": 0}), "Jaeger traces"),
        (json!({"data": null, "errors": [{"code": 404}]}), "a page of results"),
        (json!({"id": "t", "observations": ["o"], "htmlPath": "/"}), "a Langfuse trace"),
        (json!({"data": [observation], "meta": {}}), "Langfuse"),
        (json!({"batch": [{"id": "e", "body": observation}]}), "Langfuse events"),
        (json!({"schema_version": "", "receipt_id": ""}), "a receipt"),
        (json!({"traceId": TRACE, "spans": []}), "/spans"),
        (json!({"hits": {"hits": [{"_source": span}]}}), "/hits/hits"),
        (json!({"a": [[{"b": [span]}]]}), "/a/0/0/b"),
        (json!({"name": "n", "export": {"spans": [{"name": "inner"}]}}), "/export/spans"),
        (json!({"span_id": "parent", "children": [span]}), "/children"),
        (json!({"id": "r", "trace_id": "t", "child_runs": [observation]}), "/child_runs"),
        (json!({"resourceSpans": [{"ScopeSpans": [{"Spans": [span]}]}]}), "/ScopeSpans/0/Spans"),
        (json!({"spans": [{"spans": [span]}]}), "/spans"),
    ] {
        for text in among_spans(&envelope) {
            let error = names(&text).expect_err(&text).to_string();
            assert!(error.contains(name) && error.starts_with("line "), "{text}: {error}");
        }
    }
}

#[test]
fn a_span_that_only_resembles_an_envelope_is_one_span() {
    let other = json!({"traceId": TRACE, "spanId": "other"});
    for span in [
        json!({"name": "it", "links": [other], "References": [other]}),
        json!({"name": "it", "span_id": "s", "notes": [{"span_id": "s"}]}),
        json!({"name": "it", "span_id": "s", "output": {"found": [other]}}),
        json!({"name": "it", "output": {"spans": [{"start": 0, "end": 4}]}}),
        json!({"resource": {"attributes": {}}, "name": "it"}),
        json!({"batches": [{"size": 3}], "name": "it"}),
        json!({"result": {}, "name": "it"}),
        json!({"trace": {}, "name": "it"}),
        json!({"name": "it", "observations": ["the test passed"], "data": [1]}),
    ] {
        for text in among_spans(&span) {
            assert_eq!(names(&text).unwrap(), ["first", "it", "last"], "{text}");
        }
    }
}

#[test]
fn a_span_comes_with_its_own_resource() {
    let scopes = json!([{"spans": [{"name": "s"}]}]);
    let text = format!(
        r#"{{"resourceSpans": [{{"resource": {{"n": 1}}, "scopeSpans": {scopes}}}, {{"scopeSpans": {scopes}}}]}}"#
    );
    let mut resources = Vec::new();
    spans::read(text.as_bytes(), |span| {
        resources.push(span.resource.map(|resource| resource.source().to_owned()));
        Ok(())
    })
    .unwrap();
    assert_eq!(resources, [Some(r#"{"n": 1}"#.to_owned()), None]);
}

#[test]
fn an_id_in_base64_is_found_by_its_hex() {
    for trace in ["++++/wECAwQFBgcICQoLDA==", "----_wECAwQFBgcICQoLDA=="] {
        let mut search = Search::new("0x00000000000000FF", Some(TRACE));
        let span = json!({"traceId": trace, "spanId": "AAAAAAAAAP8="}).to_string();
        search.read(span.as_bytes()).unwrap();
        assert_eq!(search.finish().unwrap().span().source(), span);
    }
    for other in ["AAAA", "run-1=", "AAAAAAAAAP8"] {
        assert_eq!(spans::normal_id(other), other);
    }
}

#[test]
fn a_span_of_very_many_values_is_refused() {
    let span = format!(r#"{{"a": [{}0]}}"#, "0,".repeat(2_000_000));
    let error = Collector::exact().read(span.as_bytes()).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Json(_)) && error.source().is_some());
    assert!(error.to_string().contains("more than 2000000 values"), "{error}");
}
