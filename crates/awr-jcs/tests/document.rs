//! Reading and editing a parsed document.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_jcs::{Document, Value};

#[test]
fn pointers_follow_rfc_6901() {
    let document = Document::parse(r#"{"a/b":{"~":[10,11]},"":{"00":1}}"#).unwrap();
    let at = |pointer| document.root().pointer(pointer).map(Value::source);
    assert_eq!(
        (at("/a~1b/~0/1"), at("//00"), at("")),
        (Some("11"), Some("1"), Some(document.text()))
    );
    for nowhere in
        ["/a~1b/~0/01", "/a~1b/~0/+1", "/a~1b/~0/-", "/a~1b/~0/2", "/a~1b/~", "a", "/a/b"]
    {
        assert_eq!(at(nowhere), None, "{nowhere}");
    }
    assert_eq!(document.root().pointer("/a~1b/~0/1").unwrap().path().as_str(), "/a~1b/~0/1");
}

#[test]
fn every_member_of_a_wide_object_is_found() {
    let members: Vec<_> = (0..500).rev().map(|n| format!(r#""same_prefix_{n}":{n}"#)).collect();
    let document = Document::parse(format!("{{{}}}", members.join(","))).unwrap();
    for n in 0..500 {
        assert_eq!(
            document.root().get(&format!("same_prefix_{n}")).and_then(Value::as_i64),
            Some(n)
        );
    }
    assert!(document.root().get("same_prefix_").is_none());
}

#[test]
fn only_integers_written_out_beyond_the_safe_range_count_as_rounded() {
    let first = |text| {
        Document::parse(text).unwrap().root().rounded_integer().map(|v| v.path().to_string())
    };
    assert_eq!(first("[9007199254740991, -9007199254740991, 1e30]"), None);
    assert_eq!(first(r#"[1, {"t": -9007199254740993}]"#).as_deref(), Some("/1/t"));
}

fn with_b(text: &str) -> String {
    let (document, value) =
        (Document::parse(text).unwrap(), Document::parse(r#"{"c":[1.0],"d":{}}"#).unwrap());
    document.root().as_object().unwrap().with_member("b", value.root())
}

#[test]
fn an_edit_keeps_the_layout_and_every_other_byte() {
    assert_eq!(with_b(r#"{"z":1.50,"a":2}"#), r#"{"z":1.50,"a":2,"b":{"c":[1.0],"d":{}}}"#);
    assert_eq!(with_b(r#"{"b": null, "a": 2}"#), r#"{"b": {"c":[1.0],"d":{}}, "a": 2}"#);
    assert_eq!(with_b("{}\n"), "{\"b\":{\"c\":[1.0],\"d\":{}}}\n");
    assert_eq!(
        with_b("{\r\n\t\"a\": 2\r\n}\r\n"),
        "{\r\n\t\"a\": 2,\r\n\t\"b\": {\r\n\t\t\"c\": [\r\n\t\t\t1.0\r\n\t\t],\r\n\t\t\"d\": {}\r\n\t}\r\n}\r\n"
    );
    let document = Document::parse("{\n  \"a\": []\n}").unwrap();
    let list = document.root().get("a").and_then(Value::as_array).unwrap();
    assert_eq!(
        list.with_item(Document::parse("7").unwrap().root()),
        "{\n  \"a\": [\n    7\n  ]\n}"
    );
}
