//! Pushing and pulling.

use std::io::Write as _;

use awr_model::Digest;
use serde_json::json;

use crate::harness::{Database, VALIDATE, extended, receipt};

on_both!(a_push_is_safe_to_repeat_and_a_pull_returns_it);

const PUSH: &str = "/api/v1/work-ledger/push";

fn a_push_is_safe_to_repeat_and_a_pull_returns_it(database: &Database) {
    let (_server, client) = database.serve();
    let first = receipt("first", "A");
    client.with("idempotency-key", "own").import(format!("{first:#}")).is(201);
    let large = extended("large", &format!("{:?}", "x".repeat(5 << 20)));
    client.import(&large).is(413);
    let small: Vec<_> = (0..200).map(|n| receipt(&n.to_string(), "A").to_string()).collect();
    let body = format!("{first}\n\n{{}}\r\n{large}\n{}", small.join("\n"));
    for (stored, present) in [(201, 1), (0, 202)] {
        let answer = client.post(PUSH, &body).is(200).json;
        let found = json!([answer["stored"], answer["present"], answer["refused"][0]["line"]]);
        assert_eq!(found, json!([stored, present, 3]));
    }
    client.post(PUSH, "\n".repeat(10_001)).fails(400, "invalid_request");
    assert_eq!(client.read("large").is(200).json["data"]["verdict"], "unhashed");

    let digests = [first.to_string(), "{}".into(), small[0].clone()]
        .map(|text| Digest::of(awr_model::jcs::canonicalize(text).unwrap()).to_string());
    let answer = client.post("/api/v1/work-ledger/missing", json!({"digests": digests}));
    assert_eq!(answer.is(200).json["missing"], json!([1]));

    let (mut pulled, mut positions) = (String::new(), vec!["0".to_owned()]);
    for _ in 0..3 {
        let answer =
            client.get(&format!("/api/v1/work-ledger/pull?after={}", positions[0])).is(200);
        positions.insert(0, answer.header("awr-position").to_owned());
        pulled += &answer.text;
    }
    assert_eq!(positions, ["202", "202", "2", "0"]);
    assert!(pulled == database.run("export") && pulled.lines().skip(2).eq(&small));
}

#[test]
fn a_compressed_body_is_read_within_the_same_limit() {
    let database = Database::sqlite();
    let (_server, client) = database.serve();
    for (text, status) in [(receipt("a", "A").to_string(), 200), (" ".repeat(1 << 20), 413)] {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        let client = client.with("content-encoding", "gzip");
        client.send("POST", VALIDATE, &encoder.finish().unwrap()).unwrap().is(status);
    }
    client.with("content-encoding", "br").post(VALIDATE, "x").fails(415, "unsupported_encoding");
}

#[test]
fn a_gzip_body_that_can_never_fit_is_too_large_and_not_worth_retrying() {
    let database = Database::sqlite();
    let (_server, client) = database.serve();
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(&vec![b' '; 21 << 20]).unwrap();
    let client = client.with("content-encoding", "gzip");
    client.send("POST", PUSH, &encoder.finish().unwrap()).unwrap().is(413);
}
