//! Near misses and boundary inputs, with the reference's results.

use anyhow::{Result, ensure};
use awr_model::schema::INTEGRITY_REPORT_SCHEMA;
use awr_model::{IntegrityReport, KeySet, Validation, Verifier};
use serde_json::{Value, json};

use crate::{read, read_json};

#[test]
#[ignore = "needs the shared folder"]
fn near_misses() -> Result<()> {
    check_all("cases/near-misses.jsonl", |case| {
        let mut receipt = read_json(&format!("cases/{}", text(&case["base"])))?;
        let patch: json_patch::Patch = serde_json::from_value(case["patch"].clone())?;
        json_patch::patch(&mut receipt, &patch)?;
        Ok(receipt.to_string())
    })
}

#[test]
#[ignore = "needs the shared folder"]
fn boundaries() -> Result<()> {
    check_all("cases/boundaries.jsonl", |case| Ok(text(&case["text"]).into()))
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// Checks each case's result, and that its integrity report fits the published schema and ours.
fn check_all(file: &str, input: impl Fn(&Value) -> Result<String>) -> Result<()> {
    let published = "upstream/conformance/agent-work-receipt-integrity-report.v0.1.schema.json";
    let schemas = [
        jsonschema::validator_for(&read_json(published)?)?,
        jsonschema::validator_for(&serde_json::from_str(INTEGRITY_REPORT_SCHEMA)?)?,
    ];
    let verifier = Verifier::new().keys(KeySet::from_jwks(&read("cases/bases/keys.json")?)?);
    let (mut reports, mut faults) = (0, Vec::new());
    for line in read(file)?.lines() {
        let case: Value = serde_json::from_str(line)?;
        let input = input(&case)?;
        let found = verifier.verify(input.as_bytes());
        let mut result = json!(found.validation());
        result["unreadable"] = matches!(found.validation(), Validation::Unreadable(_)).into();
        result["sha256_hex"] = found.integrity().map(|i| i.content.computed.to_string()).into();
        if let Err(fault) = compare(&result, &case["expected"]) {
            faults.push(format!("{}: {fault}", case["name"]));
        }
        match found.integrity().and_then(IntegrityReport::of).map(|report| json!(report)) {
            Some(report) => {
                assert!(schemas.iter().all(|schema| schema.is_valid(&report)), "{report}");
                reports += 1;
            }
            None => assert!(found.valid().is_none(), "{} has no report", case["name"]),
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    ensure!(reports > 0, "{file} has no cases");
    Ok(())
}

fn compare(result: &Value, expected: &Value) -> Result<()> {
    let issues = result["issues"].as_array().cloned().unwrap_or_default();
    for (name, expected) in expected.as_object().expect("an object") {
        let holds = match (&**name, &issues[..]) {
            ("issues", _) => {
                let brief = issues.iter().map(|i| json!({ "path": i["path"], "code": i["code"] }));
                brief.collect::<Value>() == *expected
            }
            ("one_schema_issue_under", [only]) => {
                let inside = format!("{}/", text(&only["path"]));
                text(&only["code"]).starts_with("schema.")
                    && inside.starts_with(&format!("{}/", text(expected)))
            }
            _ => result[name] == *expected,
        };
        ensure!(holds, "{name} should be {expected} in {result}");
    }
    Ok(())
}
