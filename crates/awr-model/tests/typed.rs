//! The types read every valid receipt, and writing one back keeps its hash.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::fs;
use std::path::{Path, PathBuf};

use awr_model::receipt::Json;
use awr_model::{Receipt, Verifier};
use serde_json::{Value, json};

fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Reads `text` both ways and writes it back. `None` if it is not valid.
fn round_trip(name: &str, text: &str) -> Option<Receipt> {
    let found = Verifier::new().verify(text.as_bytes());
    found.valid()?;
    let receipt = found.receipt().unwrap_or_else(|| panic!("{name} is valid, and was not read"));
    assert_eq!(serde_json::from_str::<Receipt>(text).unwrap(), receipt, "{name}");
    // The canonical form covers `integrity` too, which the hash leaves out.
    let written = serde_json::to_string(&receipt).unwrap();
    let canonical = |text: &str| awr_model::jcs::canonicalize(text.as_bytes()).unwrap();
    assert!(canonical(&written) == canonical(text), "{name} changed:\n{written}");
    Some(receipt)
}

fn valid_in(folder: &str) -> usize {
    let paths = fs::read_dir(workspace(folder)).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| round_trip(path.to_str()?, &fs::read_to_string(&path).ok()?);
    paths.filter_map(read).count()
}

/// The minimal fixture with more members, given as text so that their spelling survives.
fn minimal_with(members: &str) -> String {
    let text = fs::read_to_string(workspace("fixtures/minimal.json")).unwrap();
    text.replacen('{', &format!("{{{members},"), 1)
}

fn minimal() -> Value {
    serde_json::from_str(&minimal_with(r#""extensions": {}"#)).unwrap()
}

#[test]
fn our_fixtures_round_trip() {
    assert!(valid_in("fixtures") >= 8);
}

#[test]
fn integers_may_be_spelled_as_any_number() {
    let mut receipt = minimal();
    receipt["timestamps"]["duration_ms"] = json!("HERE");
    let most = (1 << 53) - 1;
    for (spelling, count) in [("1.0", 1), ("1e3", 1000), ("-0", 0), ("9007199254740991.0", most)] {
        let text = receipt.to_string().replace("\"HERE\"", spelling);
        assert_eq!(round_trip(spelling, &text).unwrap().timestamps.duration_ms, Some(count));
    }
}

#[test]
fn absent_and_empty_stay_apart() {
    let mut receipt = minimal();
    receipt["intent"]["constraints"] = json!([]);
    let read = round_trip("empty", &receipt.to_string()).unwrap();
    assert_eq!((read.intent.constraints, read.intent.acceptance_criteria), (Some(vec![]), None));
    receipt["intent"]["constraints"] = Value::Null;
    assert!(serde_json::from_value::<Receipt>(receipt).is_err());
}

/// This crate's tests turn on serde_json's `raw_value`, as any other crate in a build may.
#[test]
fn the_magic_keys_of_serde_json_are_plain_data() {
    for key in ["$serde_json::private::RawValue", "$serde_json::private::Number"] {
        let text = minimal_with(&format!(r#""extensions": {{"x": {{"{key}": "1"}}, "y": null}}"#));
        let extensions = round_trip(key, &text).unwrap().extensions.unwrap();
        assert_eq!(extensions["x"], Json::Object([(key.into(), "1".into())].into()));
    }
}

#[test]
#[ignore = "needs the shared folder"]
fn the_published_fixtures_round_trip() {
    assert_eq!(valid_in("../shared/upstream/fixtures"), 7);
    assert_eq!(valid_in("../shared/cases/bases"), 3);
}

#[test]
#[ignore = "needs the shared folder"]
fn every_valid_case_round_trips() {
    let read = |name: &str| fs::read_to_string(workspace("../shared/cases").join(name)).unwrap();
    let mut valid = 0;
    for line in [read("boundaries.jsonl"), read("near-misses.jsonl")].concat().lines() {
        // A few invalid cases hold what serde_json refuses.
        if !line.contains(r#""ok":true"#) {
            continue;
        }
        let case: Value = serde_json::from_str(line).unwrap();
        let text = case["text"].as_str().map(String::from).unwrap_or_else(|| {
            let base = Path::new(case["base"].as_str().unwrap()).file_name().unwrap();
            let mut receipt =
                serde_json::from_str(&read(&format!("bases/{}", base.display()))).unwrap();
            let patch: json_patch::Patch = serde_json::from_value(case["patch"].clone()).unwrap();
            json_patch::patch(&mut receipt, &patch).unwrap();
            receipt.to_string()
        });
        let name = case["name"].as_str().unwrap();
        let receipt = round_trip(name, text.trim_start_matches('\u{FEFF}')).expect(name);
        let written = serde_json::to_vec(&receipt).unwrap();
        let hash = Verifier::new().verify(&written).integrity().unwrap().content.computed;
        assert_eq!(hash.to_string(), case["expected"]["sha256_hex"], "{name}");
        valid += 1;
    }
    println!("{valid} valid cases");
    assert!(valid > 100);
}
