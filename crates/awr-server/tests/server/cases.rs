//! The shared near misses and boundary inputs, through the API.

use std::fs;

use serde_json::Value;

use crate::harness::{Database, VALIDATE, workspace_file, wrapped};

on_both!(
    #[ignore = "needs the shared folder"]
    valid_cases_read_back_and_the_rest_are_refused
);

fn read(name: &str) -> String {
    fs::read_to_string(workspace_file("../shared/cases").join(name)).unwrap()
}

fn text_of(case: &Value) -> String {
    let Some(base) = case["base"].as_str() else { return case["text"].as_str().unwrap().into() };
    let mut receipt: Value = serde_json::from_str(&read(base)).unwrap();
    let patch: json_patch::Patch = serde_json::from_value(case["patch"].clone()).unwrap();
    json_patch::patch(&mut receipt, &patch).unwrap();
    receipt.to_string()
}

fn valid_cases_read_back_and_the_rest_are_refused(database: &Database) {
    let (_server, client) = database.serve();
    let (lines, mut valid) = (read("near-misses.jsonl") + &read("boundaries.jsonl"), 0);
    for (number, line) in lines.lines().enumerate() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (name, expected, text) = (&case["name"], &case["expected"], text_of(&case));
        let verdict = client.post(VALIDATE, &text);
        // A byte-order mark belongs to a file, and cannot stand inside an envelope.
        let text = text.trim_start_matches('\u{FEFF}');
        let imported = client.with("idempotency-key", &number.to_string()).import(text);
        let statuses = (verdict.status, imported.status);
        if wrapped(text).len() > 278_528 {
            assert_eq!(statuses, (413, 413), "{name}");
        } else if expected["ok"] == true {
            assert_eq!(statuses, (200, 201), "{name}");
            assert_eq!(
                verdict.json["content_hash"]["computed"]["value"], expected["sha256_hex"],
                "{name}"
            );
            client.holds(imported.str("/receipt_id"), text);
            client.get(&format!("/work-ledger/receipts/{}", imported.str("/receipt_id"))).is(200);
            valid += 1;
        } else {
            let status = if expected["unreadable"] == true { 400 } else { 422 };
            assert_eq!(statuses, (status, status), "{name}");
            assert_eq!(verdict.json["issues"], imported.json["issues"], "{name}");
        }
    }
    assert!(valid > 100);
    assert_eq!(client.total(), valid);
}
