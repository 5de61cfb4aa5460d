//! Comparing a result, in the form of `awr-verify --json`, with what a vector expects.

use anyhow::{Result, bail, ensure};
use awr_model::Digest;
use awr_model::digest::Encoding;
use serde_json::{Map, Value, json};

pub(super) fn compare(result: &Value, expected: &Map<String, Value>) -> Result<()> {
    for (name, expected) in expected {
        let found = fact(result, name)?;
        ensure!(found == *expected, "{name} is {found}, and should be {expected}");
    }
    Ok(())
}

/// One thing that a vector may expect; null where the result has nothing.
fn fact(result: &Value, name: &str) -> Result<Value> {
    let (validation, integrity) = (&result["validation"], &result["integrity"]);
    Ok(match name {
        "ok" | "issue_count" | "schema_version" | "claim_level" => validation[name].clone(),
        "highest_supported_claim_level" => validation[name].clone(),
        "issues" => issues(validation),
        "issue_codes" => column(&validation["issues"], "code").collect(),
        "unreadable" => {
            let no_issues = items(&validation["issues"]).is_empty();
            (validation["ok"] == false && no_issues && result["error"].is_string()).into()
        }
        "review" => match &result[name] {
            Value::Null => Value::Null,
            review => json!({ "ok": review["ok"], "issues": issues(review) }),
        },
        "has_integrity" => integrity.is_object().into(),
        "content_state" => integrity["content_hash"]["state"].clone(),
        "computed" => integrity["content_hash"]["computed"]["value"].clone(),
        "sha256_hex" => hex(&integrity["content_hash"]["computed"]).into(),
        "cryptographic_states" => column(&integrity["signatures"], "cryptographic_state").collect(),
        "trust_states" => column(&integrity["signatures"], "trust_state").collect(),
        "attests" => column(&integrity["signatures"], "attests").collect(),
        "exit_code" | "unresolved_key_ids" => result[name].clone(),
        _ => bail!("this runner cannot check {name:?}"),
    })
}

/// The exit code that goes with the rest of `result`.
pub(super) fn exit_code(result: &Value, strict: bool) -> i32 {
    let content = &result["integrity"]["content_hash"]["state"];
    let states: Vec<_> =
        column(&result["integrity"]["signatures"], "cryptographic_state").collect();
    let intact = (content == "verified" || content == "not_present")
        && states.iter().all(|state| state == "verified" || state == "not_checked");
    let proven = !states.is_empty() && states.iter().chain([content]).all(|one| one == "verified");
    match (result["validation"]["ok"] == true, intact) {
        (false, _) => 1,
        (_, false) => 2,
        _ if strict && !proven => 3,
        _ => 0,
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn column<'a>(list: &'a Value, name: &'a str) -> impl Iterator<Item = Value> + 'a {
    items(list).iter().map(move |item| item[name].clone())
}

/// Messages are each implementation's own, so they are left out.
fn issues(verdict: &Value) -> Value {
    let brief = |issue: &Value| json!({ "path": issue["path"], "code": issue["code"] });
    items(&verdict["issues"]).iter().map(brief).collect()
}

fn hex(digest: &Value) -> Option<String> {
    let encoding = Encoding::named(digest["encoding"].as_str()?)?;
    Some(Digest::decode(digest["value"].as_str()?, encoding).ok()?.to_string())
}
