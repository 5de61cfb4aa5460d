//! The JSON Schema Test Suite's cases for the two formats.

use anyhow::Result;
use awr_model::Timestamp;
use awr_model::schema::is_uri_reference;

use crate::read_json;

/// The suite follows RFC 3339 and RFC 3986. The contract is wider, and accepts these.
const EXCEPTIONS: [&str; 7] = [
    "1985-04-12T23:20:50+01",
    "/a\"b",
    "/[::1]",
    "//example.com:abc/p",
    "//a@b@example.com/",
    "//[::ffff:192.168.0.01]/p",
    "1:b",
];

#[test]
#[ignore = "needs the shared folder"]
fn only_the_listed_exceptions_differ() -> Result<()> {
    let formats = [
        ("date-time", (|text| Timestamp::parse(text).is_some()) as fn(&str) -> bool),
        ("uri-reference", is_uri_reference),
    ];
    let mut accepted_only_by_us = Vec::new();
    for (format, accepts) in formats {
        let groups = read_json(&format!("public/json-schema-formats/{format}.json"))?;
        let groups = groups.as_array().into_iter().flatten();
        for case in groups.flat_map(|group| group["tests"].as_array().into_iter().flatten()) {
            // A format says nothing about what is not a string.
            let Some(text) = case["data"].as_str() else { continue };
            if case["valid"] == true {
                assert!(accepts(text), "{text:?} is a {format}");
            } else if accepts(text) {
                accepted_only_by_us.push(text.to_owned());
            }
        }
    }
    assert_eq!(accepted_only_by_us, EXCEPTIONS);
    Ok(())
}
