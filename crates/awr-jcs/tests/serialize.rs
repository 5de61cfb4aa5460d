//! From `Serialize` values.
#![cfg(feature = "serde")]

use std::collections::BTreeMap;

use awr_jcs::{to_string, to_vec, to_writer};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
enum Shape {
    Dot,
    Circle(f32),
    Line(u8, i128),
    Box { width: u64, label: Option<char> },
}

#[test]
fn rust_values_map_as_in_serde_json() {
    let shapes = (
        Shape::Dot,
        Shape::Circle(0.1),
        Shape::Line(1, -2),
        Shape::Box { width: 3, label: Some('\n') },
        (),
    );
    let expected =
        r#"["Dot",{"Circle":0.1},{"Line":[1,-2]},{"Box":{"label":"\n","width":3}},null]"#;
    assert_eq!(to_string(&shapes).unwrap(), expected);
    let mut out = Vec::new();
    to_writer(&mut out, &BTreeMap::from([(9, true), (10, false), (u64::MAX, true)])).unwrap();
    assert_eq!(out, br#"{"10":false,"18446744073709551615":true,"9":true}"#);
}

#[test]
fn raw_json_is_canonicalized_too() {
    let raw = serde_json::value::RawValue::from_string(r#"{"b": 1.0, "a": 2}"#.into()).unwrap();
    assert_eq!(to_string(&[raw]).unwrap(), r#"[{"a":2,"b":1}]"#);
}

#[track_caller]
fn refused(value: &impl Serialize, message: &str) {
    let error = to_vec(value).expect_err("it has no canonical form");
    assert!(error.to_string().starts_with(message) && error.position().is_none(), "{error}");
}

#[test]
fn faults_have_a_pointer() {
    #[derive(Serialize)]
    struct Twice {
        a: u8,
        #[serde(flatten)]
        rest: BTreeMap<&'static str, u8>,
    }
    refused(
        &[Twice { a: 1, rest: [("a", 2)].into() }],
        "duplicate member \"a\"; keep only one (at /0/a)",
    );
    let nan = BTreeMap::from([("cost", [1.0, f64::NAN])]);
    refused(&nan, "the number is not finite; write it as a string (at /cost/1)");
    refused(
        &[BTreeMap::from([((1, 2), 3)])],
        "a map key must be a string, a number or a boolean (at /0)",
    );
}

#[test]
fn endless_nesting_is_refused() {
    struct Endless;
    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            [Endless].serialize(serializer)
        }
    }
    refused(&Endless, "nesting is deeper than 128");
}
