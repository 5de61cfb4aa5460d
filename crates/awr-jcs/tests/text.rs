//! From text: the canonical form, and each refusal with its place.

use awr_jcs::{Document, Limits, canonicalize, canonicalize_to};

#[track_caller]
fn check(text: &str, expected: &str) {
    let found = canonicalize(text).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(found.unwrap_or_else(|error| error.to_string()), expected);
}

#[track_caller]
fn refused(text: impl AsRef<[u8]>, cause: &str, pointer: &str, offset: usize) {
    let error = canonicalize(text).expect_err("it has no canonical form");
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!((error.pointer(), error.position().map(|at| at.offset)), (pointer, Some(offset)));
}

#[test]
fn numbers_are_written_as_ecmascript_writes_them() {
    check("[-0, -0.0, 1.0, 1E3, 10e-1, 0.10, 1e-400]", "[0,0,1,1000,1,0.1,0]");
    check("[0.000001, 0.0000001, 1e20, 1e21]", "[0.000001,1e-7,100000000000000000000,1e+21]");
    check(
        "[0.000021000000000000002, 9007199254740993]",
        "[0.000021000000000000002,9007199254740992]",
    );
}

#[test]
fn strings_have_only_the_escapes_that_they_need() {
    check(r#""\u0041\/\u007f\u000B\u000a\ud83d\ude00""#, "\"A/\u{7f}\\u000b\\n😀\"");
    check(r#"{"\u0062\n":"\\","a":"\""}"#, r#"{"a":"\"","b\n":"\\"}"#);
}

#[test]
fn names_sort_by_utf16_unit() {
    check("{\"\u{FB33}\":1,\"😀\":2,\"é\":3}", "{\"é\":3,\"😀\":2,\"\u{FB33}\":1}");
    check("{\"longname\u{FB33}\":1,\"longname😀\":2}", "{\"longname😀\":2,\"longname\u{FB33}\":1}");
    check(r#"{"a\u0000":1,"a":2,"":3,"10":4,"9":5}"#, r#"{"":3,"10":4,"9":5,"a":2,"a\u0000":1}"#);
}

#[test]
fn a_mark_and_white_space_change_nothing() {
    check("\u{FEFF} {\r\n\t\"a\" : [ ] , \"b\":{ }}\n", r#"{"a":[],"b":{}}"#);
}

#[test]
fn the_first_repeated_name_is_refused() {
    refused(r#"{"x":[{"a/b":1,"a\/b":2}]}"#, "duplicate member \"a/b\"", "/x/0/a~1b", 15);
    refused(r#"{"b":1,"b":{"a":1,"a":2}}"#, "duplicate member \"b\"", "/b", 7);
    refused(r#"{"z":1,"a":1,"z":2,"a":2}"#, "duplicate member \"z\"", "/z", 13);
}

#[test]
fn a_lone_surrogate_is_refused_unless_the_text_is_not_json() {
    refused(r#"{"a":["\ud83d"]}"#, "lone surrogate", "/a/0", 7);
    refused(r#"{"a":{"\ude00":1}}"#, "lone surrogate", "/a", 7);
    refused(r#"{"\ud800":1,"\ud801":2}"#, "lone surrogate", "", 2);
    refused(r#"["\ud83d",]"#, "trailing comma", "", 9);
    refused(r#"{"a":"\ud83d","a":1}"#, "duplicate", "/a", 14);
}

#[test]
fn common_mistakes_are_named() {
    refused("```json\n{}\n```", "Markdown code fence", "", 0);
    refused("Here it is:\n```\n{}\n```", "Markdown code fence", "", 12);
    refused("{\"a\":1 // one\n}", "comment", "", 7);
    refused(r#"{"a":[1,]}"#, "trailing comma", "/a", 7);
    refused(r#"{"a":NaN}"#, "NaN", "/a", 5);
    refused("[-Infinity]", "Infinity", "/0", 1);
    refused("[None]", "Python", "/0", 1);
    refused("{'a':1}", "quotes", "", 1);
    refused("[01]", "number", "/0", 1);
    refused("[1e]", "number", "/0", 1);
    refused(r#"["C:\dir"]"#, "escape", "/0", 4);
    refused("[\"a\nb\"]", "line break", "/0", 3);
    refused("{\0\"\0", "UTF-16", "", 1);
    refused("{} {}", "more text", "", 3);
    refused(r#"{"a":"#, "ends too early", "/a", 5);
    refused(" ", "empty", "", 1);
    refused(b"[\"\xE9\"]", "invalid UTF-8", "", 2);
    refused(r#"{"a":[0,1e400]}"#, "not finite", "/a/1", 8);
}

#[test]
fn limits_stop_the_parse_at_the_value_past_them() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    check(&nested(128), &nested(128));
    refused("[".repeat(1_000_000), "deeper than 128", &"/0".repeat(128), 128);
    let unbounded = Limits { max_depth: usize::MAX, ..Limits::default() };
    assert!(Document::parse_with(nested(Limits::DEEPEST), unbounded).is_ok());
    assert!(Document::parse_with(nested(Limits::DEEPEST + 1), unbounded).is_err());

    let four = Limits { max_values: 4, ..Limits::default() };
    assert!(Document::parse_with(r#"{"a":[1],"b":2}"#, four).is_ok());
    assert_eq!(Document::parse_with(r#"{"a":[1,2],"b":2}"#, four).unwrap_err().pointer(), "/b");
}

#[test]
fn a_writer_gets_all_or_nothing() {
    let mut out = Vec::new();
    assert!(canonicalize_to(&mut out, "[1, 1e999]").is_err());
    canonicalize_to(&mut out, "[1, 2]").unwrap();
    assert_eq!(out, b"[1,2]");
    assert!(canonicalize_to(&mut [0; 2][..], "[1, 2]").is_err());
}
