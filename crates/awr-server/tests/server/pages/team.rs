//! A workspace with signers, and receipts for it.

use awr_model::sig::Header;
use awr_model::{Document, Receipt, SigningKey};
use serde_json::{Value, json};

use crate::harness::{Database, receipt};

/// Ids with different first letters have different keys.
fn key(key_id: &str) -> SigningKey {
    SigningKey::from_seed(&[key_id.as_bytes()[0]; 32])
}

/// Trusts the key `agents` for every agent, and `ci` for `service:ci`. `more` is added to the first.
pub(crate) fn set_policy(database: &Database, more: &str) {
    let mut policy = String::new();
    for (key_id, actor, more) in [("agents", "agent:*", more), ("ci", "service:ci", "")] {
        let key = key(key_id).public_key();
        policy += &format!(
            "[[signer]]\nkey_id = \"{key_id}\"\nkey = \"{key}\"\nspeaks_for = [\"{actor}\"]\n{more}\n"
        );
    }
    std::fs::write(database.file("policy.toml"), policy).unwrap();
    database.run("trust set policy.toml --workspace default");
}

/// Work that ended at noon on a day of January 2027, and is titled `Task ID.`
pub(crate) fn work(id: &str, actor: &str, day: u8, outcome: &str, dollars: f64) -> Value {
    let (mut work, time) =
        (receipt(id, &format!("Task {id}.")), format!("2027-01-{day:02}T12:00:00Z"));
    work["actor"] =
        json!({"type": "agent", "id": actor, "model": {"provider": "p", "name": "large"}});
    work["timestamps"] = json!({"started_at": time, "completed_at": time, "issued_at": time});
    work["outcome"]["status"] = outcome.into();
    work["cost"] = json!({"currency": "USD", "total": dollars});
    work
}

/// `receipt` with a signature that names `human:lead`.
pub(crate) fn signed(receipt: &Value, key_id: &str) -> Value {
    let signer = Document::parse(r#"{"type": "human", "id": "lead"}"#).unwrap();
    let signed_at = Some("2027-01-31T08:00:00Z");
    let header = Header { signer: Some(signer.root()), signed_at, ..Header::new(key_id) };
    let finished = serde_json::from_value::<Receipt>(receipt.clone()).unwrap().finish().unwrap();
    serde_json::from_str(finished.sign(&key(key_id), &header).unwrap().as_str()).unwrap()
}

/// An unsigned check by `service:ci` of the signed `work`.
pub(crate) fn check(id: &str, work: &Value, outcome: &str) -> Value {
    let mut check = self::work(id, "ci", 30, outcome, 0.0);
    check["actor"] = json!({"type": "service", "id": "ci"});
    let digest = &work["integrity"]["content_hash"];
    let target =
        json!({"system": "awr", "type": "receipt", "id": work["receipt_id"], "digest": digest});
    check["lineage"]["references"] = json!([{"relationship": "reviews", "ref": target}]);
    check
}
