//! The public routes.

use serde_json::json;

use crate::harness::{Database, Server, VALIDATE, altered, extended, fixture, receipt};

on_both!(describes_a_valid_receipt_and_stores_nothing, names_what_is_wrong, serves_its_schemas);

fn describes_a_valid_receipt_and_stores_nothing(database: &Database) {
    let (server, member) = database.serve();
    let anyone = server.client();
    let answer = anyone.post(VALIDATE, receipt("r1", "Fix it")).is(200);
    let outline = json!({
        "receipt_id": "r1", "actor_id": "docs-agent", "runtime": null,
        "producer_reported_outcome_status": "succeeded",
        "producer_reported_verification_status": "unverified",
        "evidence_count": 1, "human_intervention_count": 0,
    });
    assert_eq!(answer.json["receipt"], outline);
    let state =
        |text: String| anyone.post(VALIDATE, text).is(200).json["content_hash"]["state"].take();
    assert_eq!(state(fixture("minimal.json")), "not_present");
    assert_eq!(
        state(format!("\u{FEFF}{}", fixture("signed.json").replace('\n', "\r\n"))),
        "verified"
    );
    assert_eq!(state(altered(receipt("r1", "Fix it")).to_string()), "mismatch");
    assert_eq!(member.total(), 0);
}

fn names_what_is_wrong(database: &Database) {
    let server = Server::start(database);
    let validate = |text: &str| server.client().post(VALIDATE, text);
    let answer = validate(&receipt("r1", " ").to_string()).fails(422, "invalid_agent_work_receipt");
    assert_eq!(answer.str("/issues/0/path"), "/intent/summary");
    assert_eq!(answer.json["issues"], answer.json["error"]["details"]["issues"]);
    assert_eq!(answer.str("/schema_version"), "agent-work-receipt/v0.1");
    validate("").fails(400, "invalid_json");
    validate(r#"{"a":1,"a":2}"#).fails(400, "invalid_json");

    let text = extended("r1", "0");
    let padded = |length: usize| text.clone() + &" ".repeat(length - text.len());
    validate(&padded(262_144)).is(200);
    validate(&padded(262_145)).fails(413, "receipt_too_large");
    // This client sends all before it reads.
    validate(&padded(40 << 20)).fails(413, "receipt_too_large");
}

fn serves_its_schemas(database: &Database) {
    let server = Server::start(database);
    let client = server.client();
    let about = client.get(VALIDATE).is(200);
    assert_eq!(about.json["max_bytes"], 262_144);
    let path = about.str("/schema_url").strip_prefix(&format!("http://{}", server.address));
    assert_eq!(client.get(path.unwrap()).is(200).json, about.json["schema"]);
    client.get("/schemas/agent-work-receipt/v0.1/schema.json").is(200);
    client.get("/schemas/agent-work-receipt/v0.9/schema.json").fails(404, "not_found");
    client.get(&format!("{VALIDATE}/")).fails(404, "not_found");
    client.send("DELETE", VALIDATE, b"").unwrap().fails(405, "method_not_allowed");
}
