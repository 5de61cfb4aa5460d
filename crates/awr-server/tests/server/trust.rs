//! Verdicts, revisions and judgments under a workspace's policy.

use std::path::Path;

use awr_model::sig::Attests;
use awr_model::{Digest, marks};
use serde_json::{Value, json};

use crate::harness::{Client, Database, Key, RECEIPTS, Server, receipt};

on_both!(
    a_new_policy_judges_what_is_stored,
    a_weaker_revision_never_displaces_a_stronger,
    an_edited_body_is_never_verified,
    only_trusted_judgments_by_others_count,
    a_judgment_that_the_gate_would_refuse_does_not_count,
    no_number_of_passes_hides_a_failure,
);

const AGENT: Key = Key("agent", 1);
const OLD: Key = Key("old", 2);
const STRANGER: Key = Key("stranger", 3);
const CI: Key = Key("ci", 4);
const PERSON: Key = Key("person", 5);

/// The verdict of a read, which a filter must find too.
#[track_caller]
fn verdict(client: &Client, id: &str) -> String {
    let verdict = client.read(id).is(200).str("/data/verdict").to_owned();
    assert_eq!(client.found(&format!("\"{id}\" trust:{verdict}")), id);
    verdict
}

#[test]
fn a_policy_with_a_private_key_is_not_stored_in_any_encoding() {
    let database = Database::sqlite();
    database.key("default");
    let secret = awr_model::SigningKey::from_seed(&[1; 32]).to_pem().replace('\n', " ");
    let policy = format!("\u{FEFF}{}\n# {secret}\n", AGENT.listed("agent:*", ""));
    let utf16 = policy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, policy.into_bytes()] {
        std::fs::write(database.file("policy.toml"), bytes).unwrap();
        assert!(database.fail("trust set policy.toml").contains("it holds a private key"));
    }
}

#[test]
fn every_program_gives_the_same_verdict() {
    let database = Database::sqlite();
    let (_server, client) = database.serve();
    let signers = [
        AGENT.listed("agent:*", ""),
        OLD.listed("agent:*", "revoked = true"),
        CI.listed("service:ledger", ""),
    ];
    database.trust(&(signers.concat() + "[require]\ntree = \"any\"\n"));
    let seal =
        |receipt: &Value| CI.sign_as(receipt, "2026-09-02T00:00:00Z", Some(Attests::Ingested));
    let mut altered = AGENT.sign(&receipt("altered", "A"));
    altered["cost"]["total"] = 0.into();
    let mut invalid = AGENT.sign(&receipt("invalid", "A"));
    invalid["outcome"]["status"] = "splendid".into();
    let table = [
        (AGENT.sign(&receipt("trusted", "A")), "trusted", "by a trusted key"),
        (seal(&AGENT.sign(&receipt("sealed", "A"))), "trusted", "by a trusted key"),
        (seal(&receipt("custody", "A")), "custody_only", "custody only"),
        (OLD.sign(&receipt("revoked", "A")), "untrusted", "is not trusted"),
        (STRANGER.sign(&OLD.sign(&receipt("junk", "A"))), "untrusted", "is not trusted"),
        (altered, "altered", "altered"),
        (invalid, "invalid", "not a valid receipt"),
    ];
    let run = |program: &str, args: &str| {
        let program = Path::new(Server::BINARY).with_file_name(program);
        let output = database.program(program.to_str().unwrap()).args(args.split(' ')).output();
        let output = output.expect("`cargo test` at the top of the workspace builds every program");
        (output.status.success(), String::from_utf8(output.stdout).unwrap())
    };
    for (receipt, expected, words) in table {
        let id = receipt["receipt_id"].as_str().unwrap();
        std::fs::write(database.file("r.json"), receipt.to_string()).unwrap();
        let (_, verified) = run("awr-verify", "r.json --trust policy.toml --json");
        assert_eq!(serde_json::from_str::<Value>(&verified).unwrap()["verdict"], expected, "{id}");
        let report = run("awr", "report r.json --trust policy.toml --markdown").1.to_lowercase();
        let headline: String = report.lines().take(8).collect();
        assert!(headline.contains(words), "{id}: {headline}");
        let (passed, why) = run("awr", "gate --policy policy.toml r.json");
        assert_eq!(passed, expected == "trusted", "{id}: {why}");
        if expected == "invalid" {
            client.import(&receipt).is(422);
        } else {
            client.import(&receipt).is(201);
            assert_eq!(verdict(&client, id), expected);
        }
    }
}

fn a_new_policy_judges_what_is_stored(database: &Database) {
    let (_server, client) = database.serve();
    client.import(AGENT.sign_as(&receipt("early", "A"), "2026-09-01T10:00:00Z", None)).is(201);
    client.import(AGENT.sign_as(&receipt("late", "A"), "2026-12-01T10:00:00Z", None)).is(201);
    client.import(Key("agent", 9).sign(&receipt("forged", "A"))).is(201);
    let verdicts = || ["early", "late", "forged"].map(|id| verdict(&client, id)).join(" ");
    assert_eq!(verdicts(), "unchecked unchecked unchecked");

    database.trust(&AGENT.listed("agent:*", "owner = \"human:lead\""));
    assert_eq!(verdicts(), "trusted trusted bad_signature");
    // The server has not read this policy for an import yet.
    database
        .trust(&(AGENT.listed("agent:*", "owner = \"human:lead\"") + &OLD.listed("agent:*", "")));
    client.import(OLD.sign(&receipt("new", "A"))).is(201);
    assert_eq!(verdict(&client, "new"), "trusted");
    assert_eq!(client.found("person:lead"), "late early");
    assert_eq!(client.found("signer:agent trust:failed"), "forged");

    for (policy, expected) in [
        (
            AGENT.listed("agent:*", "not_after = 2026-10-01T00:00:00Z"),
            "trusted untrusted bad_signature",
        ),
        (AGENT.listed("agent:other", ""), "untrusted untrusted bad_signature"),
        (Key("agent", 9).listed("agent:*", ""), "bad_signature bad_signature trusted"),
        (AGENT.listed("agent:*", ""), "trusted trusted bad_signature"),
        (AGENT.listed("agent:*", "revoked = true"), "untrusted untrusted bad_signature"),
    ] {
        database.trust(&policy);
        assert_eq!(verdicts(), expected, "{policy}");
    }
    let signer =
        &client.get(&format!("{RECEIPTS}?q=early")).json["data"]["results"][0]["signers"][0];
    assert_eq!((&signer["key_id"], &signer["distrust"]), (&"agent".into(), &"revoked".into()));
    database.run("trust remove");
    assert_eq!(verdicts(), "unchecked unchecked unchecked");
}

fn a_weaker_revision_never_displaces_a_stronger(database: &Database) {
    let (_server, client) = database.serve();
    let revision = |summary: &str, day: u8| {
        let mut revision = receipt("work", summary);
        revision["timestamps"]["issued_at"] = format!("2026-10-0{day}T00:00:00Z").into();
        revision
    };
    let current = |query: &str| {
        let answer = client.get(&format!("{RECEIPTS}/work{query}")).is(200);
        answer.str("/data/receipt/intent/summary").to_owned()
    };
    database.trust(&(AGENT.listed("agent:*", "") + &OLD.listed("agent:*", "")));
    client.import(AGENT.sign(&revision("First", 1))).is(201);
    client.import(OLD.sign(&revision("Second", 2))).is(201);
    client.import(STRANGER.sign(&revision("Stranger", 3))).is(201);
    client.import(revision("Stripped", 4)).is(201);
    assert_eq!(current(""), "Second");
    assert_eq!(client.get(RECEIPTS).json["data"]["total"], 1);
    assert_eq!((client.found("second"), client.found("stripped")), ("work".into(), String::new()));
    assert_eq!(client.found("revisions:all"), "work work work work");

    database.trust(&(AGENT.listed("agent:*", "") + &OLD.listed("agent:*", "revoked = true")));
    assert_eq!((current(""), client.found("first")), ("First".into(), "work".into()));

    let mut other = revision("Other", 9);
    other["actor"]["id"] = "other".into();
    client.import(AGENT.sign(&other)).is(201);
    assert_eq!([current(""), current("?actor=agent:other")], ["First", "Other"]);
    assert_eq!(client.get(&format!("{RECEIPTS}?q=work&limit=1")).json["data"]["total"], 2);
}

fn an_edited_body_is_never_verified(database: &Database) {
    let (_server, client) = database.serve();
    database.trust(&AGENT.listed("agent:*", ""));
    client.import(AGENT.sign(&receipt("work", "Honest"))).is(201);
    assert_eq!(client.read("work").json["data"]["as_imported"], true);
    database.execute(match database.is_sqlite() {
        true => "UPDATE receipt_contents SET body = replace(body, 'Honest', 'Edited')",
        false => {
            "UPDATE receipt_contents
            SET body = convert_to(replace(convert_from(body, 'UTF8'), 'Honest', 'Edited'), 'UTF8')"
        }
    });
    let (read, list) = (client.read("work").is(200).json, client.get(RECEIPTS).is(200).json);
    for row in [&read["data"], &list["data"]["results"][0]] {
        let found = json!([row["verdict"], row["content_hash_state"], row["as_imported"]]);
        assert_eq!(found, json!(["altered", "mismatch", false]));
    }
}

/// A receipt of `actor` about the content of `work`: a check, or with a `decision` that.
fn judging(id: &str, actor: Value, work: &Value, decision: Option<&str>) -> Value {
    let mut judge = receipt(id, "Judge");
    let digest = &work["integrity"]["content_hash"];
    let to =
        json!({"system": "awr", "type": "receipt", "id": work["receipt_id"], "digest": digest});
    let relationship = if decision.is_some() { marks::DECIDES_ON } else { marks::REVIEWS };
    judge["actor"] = actor;
    judge["lineage"]["references"] = json!([{"relationship": relationship, "ref": to}]);
    if let Some(status) = decision {
        judge["outcome"]["acceptance"] = json!({"status": status});
        judge["evidence"][0]["kind"] = marks::CHANGE.into();
        let change = Digest::of("change").to_string();
        judge["evidence"][0]["digest"] = json!({"algorithm": "sha-256", "value": change});
    }
    judge
}

fn only_trusted_judgments_by_others_count(database: &Database) {
    let (_server, client) = database.serve();
    let (ci, lead) =
        (json!({"type": "service", "id": "ci"}), json!({"type": "human", "id": "lead"}));
    let policy = |more: &str| {
        let own = Key("own", AGENT.1).listed("service:ci", "");
        let others = CI.listed("service:ci", more) + &PERSON.listed("human:lead", more);
        database.trust(&(AGENT.listed("agent:*", "") + &own + &others));
    };
    let assessed = |id: &str| {
        let row = client.read(id).is(200).json["data"].take();
        let assessment = &row["receipt_assessment"];
        json!([
            assessment["verification_status"],
            assessment["acceptance_status"],
            row["human_judgment"]["actor"]
        ])
    };
    let nothing = json!(["producer_reported", "awaiting_human_review", null]);
    policy("");
    let work = AGENT.sign(&receipt("work", "A"));
    client.import(&work).is(201);
    client.import(STRANGER.sign(&judging("stranger", ci.clone(), &work, None))).is(201);
    client.import(Key("own", AGENT.1).sign(&judging("own", ci.clone(), &work, None))).is(201);
    client.import(judging("typed", lead.clone(), &work, Some("accepted"))).is(201);
    assert_eq!(assessed("work"), nothing);

    client.import(CI.sign(&judging("check", ci, &work, None))).is(201);
    client.import(PERSON.sign(&judging("yes", lead.clone(), &work, Some("accepted")))).is(201);
    assert_eq!(assessed("work"), json!(["verified", "accepted", "human:lead"]));
    let copy = client.import(AGENT.sign(&receipt("work", "Other content"))).is(201);
    assert_eq!(assessed(copy.str("/receipt_id")), nothing);
    let again = client.with("idempotency-key", "again").import(&work).is(201);
    client.import(PERSON.sign(&judging("no", lead, &work, Some("rejected")))).is(201);
    assert_eq!(assessed(again.str("/receipt_id")), json!(["verified", "rejected", "human:lead"]));
    policy("revoked = true");
    assert_eq!(assessed("work"), nothing);
}

fn assessment(client: &Client, id: &str) -> Value {
    let found = client.read(id).is(200).json["data"]["receipt_assessment"].take();
    json!([found["verification_status"], found["acceptance_status"]])
}

/// `receipt` with evidence of one of our kinds.
fn with_mark(mut receipt: Value, kind: &str, digest_of: &str, metadata: Value) -> Value {
    let mut mark = receipt["evidence"][0].clone();
    mark["id"] = kind.into();
    mark["kind"] = kind.into();
    mark["digest"] = json!({"algorithm": "sha-256", "value": Digest::of(digest_of).to_string()});
    mark["metadata"] = metadata;
    receipt["evidence"].as_array_mut().unwrap().push(mark);
    receipt
}

fn a_judgment_that_the_gate_would_refuse_does_not_count(database: &Database) {
    let (_server, client) = database.serve();
    let (ci, lead) =
        (json!({"type": "service", "id": "ci"}), json!({"type": "human", "id": "lead"}));
    let others = CI.listed("service:ci", "") + &PERSON.listed("human:lead", "");
    let owned = OLD.listed("agent:*", "owner = \"human:lead\"");
    database.trust(&(AGENT.listed("agent:*", "") + &owned + &others));
    let nothing = json!(["producer_reported", "awaiting_human_review"]);

    let mut delegated = receipt("delegated", "A");
    delegated["authority"]["delegated_by"] = lead.clone();
    for work in [AGENT.sign(&delegated), OLD.sign(&receipt("owned", "A"))] {
        let id = work["receipt_id"].as_str().unwrap();
        client.import(&work).is(201);
        let approval = judging(&format!("{id}-yes"), lead.clone(), &work, Some("accepted"));
        client.import(PERSON.sign(&approval)).is(201);
        assert_eq!(assessment(&client, id), nothing, "{id}");
    }

    let work = AGENT.sign(&with_mark(receipt("work", "A"), marks::TREE, "tree", json!({})));
    client.import(&work).is(201);
    let check = |id: &str| judging(id, ci.clone(), &work, None);
    let mut denied = check("denied");
    denied["authority"]["status"] = "denied".into();
    let in_subfolder = with_mark(check("below"), marks::ARGUMENTS, "test", json!({"folder": "d"}));
    let on_another_tree = with_mark(check("elsewhere"), marks::TREE, "other", json!({}));
    for refused in [denied, in_subfolder, on_another_tree] {
        client.import(CI.sign(&refused)).is(201);
        assert_eq!(assessment(&client, "work"), nothing, "{}", refused["receipt_id"]);
    }
    client.import(CI.sign(&with_mark(check("here"), marks::TREE, "tree", json!({})))).is(201);
    assert_eq!(assessment(&client, "work")[0], "verified");
}

fn no_number_of_passes_hides_a_failure(database: &Database) {
    let (_server, client) = database.serve();
    let signers = [AGENT.listed("agent:*", ""), CI.listed("service:ci", "")];
    database.trust(&(signers.concat() + &PERSON.listed("human:lead", "")));
    let work = AGENT.sign(&receipt("work", "A"));
    client.import(&work).is(201);
    let check = |id: &str, actor: &Value| {
        with_mark(judging(id, actor.clone(), &work, None), marks::ARGUMENTS, id, json!({}))
    };
    let (ci, lead) =
        (json!({"type": "service", "id": "ci"}), json!({"type": "human", "id": "lead"}));
    let mut failed = check("failed", &ci);
    failed["outcome"]["status"] = "failed".into();
    client.import(CI.sign(&failed)).is(201);
    for (key, actor, expected) in [(PERSON, lead, "failed"), (CI, ci, "producer_reported")] {
        for number in 0..70 {
            client.import(key.sign(&check(&format!("{}-{number}", key.0), &actor))).is(201);
        }
        assert_eq!(assessment(&client, "work")[0], expected);
    }
}
