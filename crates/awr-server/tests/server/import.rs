//! Importing and reading back.

use awr_model::{Digest, jcs};
use serde_json::{Value, json};

use crate::harness::*;

on_both!(
    imports_once_for_each_key,
    keeps_revisions,
    an_envelope_is_strict_and_counts_towards_no_limit,
    stores_what_databases_dislike,
    batch_items_are_independent,
    workspaces_are_sealed_off,
    racers_get_one_import_between_them,
    racers_cannot_pass_a_quota,
);

fn imports_once_for_each_key(database: &Database) {
    let (server, client) = database.serve();
    let text = fixture("signed.json");
    server.client().import(&text).fails(401, "unauthorized");
    client.key("oxk_unknown").import(&text).fails(401, "unauthorized");
    let first = client.import(&text).is(201);
    client.holds(first.str("/receipt_id"), &text);
    client.holds(first.str("/external_receipt_id"), &text);

    // Another spelling is the same content, and the default key is its digest.
    let respelled: Value = serde_json::from_str(&text).unwrap();
    let replay = client.import(&respelled).is(200);
    assert_eq!(
        (&replay.json["receipt_id"], replay.json.get("imported_at")),
        (&first.json["receipt_id"], None)
    );
    let digest = Digest::of(jcs::canonicalize(&text).unwrap()).to_string();
    let other = receipt("other", "Other");
    client.with("idempotency-key", &digest).import(&other).fails(409, "idempotency_key_conflict");

    let body = json!({"receipt": other, "idempotency_key": "body", "workspace_id": null});
    client.with("idempotency-key", "a@b:/._-").post(IMPORT, &body).is(201);
    client.post(IMPORT, &body).is(201);
    client.with("idempotency-key", "body").import(&other).is(200);
    for key in ["a b", &"k".repeat(161)] {
        client.with("idempotency-key", key).import(&other).fails(400, "invalid_request");
    }
    let invalid = client.import("{}").fails(422, "invalid_agent_work_receipt");
    assert_eq!(invalid.json["issues"], invalid.json["error"]["details"]["issues"]);
    assert_eq!(client.total(), 3);
}

fn keeps_revisions(database: &Database) {
    let (_server, client) = database.serve();
    let id = "team/a b%2F?é";
    let import = |receipt| client.import(receipt).is(201).json["receipt_id"].take();
    let current = || client.read(id).is(200).json["data"].take();
    let tampered = import(altered(receipt(id, "Zero")));
    let read = current();
    assert_eq!((&read["content_hash_state"], &read["seal"]), (&"mismatch".into(), &Value::Null));
    import(receipt(id, "One"));
    let second = import(receipt(id, "Two"));
    import(altered(receipt(id, "Three")));
    assert_eq!(current()["receipt_id"], second);
    assert_eq!(current()["execution_receipt"]["intent"], "Two");

    // The ledger's own id wins over a producer's that copies it.
    let tampered = tampered.as_str().unwrap();
    import(receipt(tampered, "Impostor"));
    assert_eq!(client.read(tampered).str("/data/receipt/intent/summary"), "Zero");
    client.read("absent").fails(404, "not_found");
}

fn nested(depth: usize) -> String {
    extended("deep", &("[".repeat(depth - 2) + &"]".repeat(depth - 2)))
}

fn an_envelope_is_strict_and_counts_towards_no_limit(database: &Database) {
    let (_server, client) = database.serve();
    let issue = |text: String| client.import(text).is(422).json["issues"][0].take();
    client.import(nested(64)).is(201);
    client.import(extended("magic", r#"{"$serde_json::private::RawValue":"1"}"#)).is(201);
    for depth in [65, 100_000] {
        assert_eq!(issue(nested(depth))["code"], "input.structure_limit");
    }
    let with_zeros = |count| extended("wide", &format!("[{}0]", "0,".repeat(count)));
    let room = 50_000 - awr_model::Document::parse(with_zeros(0)).unwrap().root().ids().len();
    client.import(with_zeros(room)).is(201);
    assert_eq!(issue(with_zeros(room + 1))["code"], "input.structure_limit");
    let lone = issue(extended("lone", r#""\ud800""#));
    assert_eq!(
        (&lone["code"], &lone["path"]),
        (&"input.invalid_unicode".into(), &"/extensions/org.example~1v1".into())
    );
    assert_eq!(issue(extended("huge", "1e400"))["code"], "schema.type");

    let valid = receipt("r1", "Fix it");
    for body in [
        format!(r#"{{"receipt":{valid},"r\u0065ceipt":{valid}}}"#),
        format!(r#"{{"receipt":{valid},"other":{{"a":1,"a":1}}}}"#),
        wrapped(extended("twice", r#"{"a":1,"a":1}"#)),
        wrapped(&valid) + "x",
        format!(r#"{{"receipt":{valid},}}"#),
        format!(r#"{{"receipt":{valid} "other":1}}"#),
    ] {
        client.post(IMPORT, body).fails(400, "invalid_json");
    }
    client.post(IMPORT, &valid).fails(400, "invalid_request");
    let body = wrapped(&valid);
    let padded = |length: usize| body.clone() + &" ".repeat(length - body.len());
    client.post(IMPORT, padded(278_529)).fails(413, "receipt_import_too_large");
    client.post(IMPORT, padded(278_528)).is(201);
}

fn stores_what_databases_dislike(database: &Database) {
    let (_server, client) = database.serve();
    let id = format!("nul\0{}", "𝒳".repeat(508));
    let mut odd = receipt(&id, &format!("nul\0 ' \" {}", "ẞ".repeat(19_000)));
    odd["actor"]["id"] = "nul\0".into();
    odd["timestamps"]["started_at"] = "0000-01-01T00:00:00+23:59".into();
    odd["timestamps"]["completed_at"] = "0000-01-01T00:00:00+23:59".into();
    client.import(&odd).is(201);
    client.holds(&id, &odd.to_string());
    let found = client.get(&format!("{RECEIPTS}?q=actor:nul%00+nul%00+until:0000-01-01")).is(200);
    assert_eq!(found.str("/data/results/0/external_receipt_id"), id);
}

fn batch_items_are_independent(database: &Database) {
    let (_server, client) = database.serve();
    let keyed =
        |summary| json!({"receipt": receipt("r1", summary), "idempotency_key": "k"}).to_string();
    let batch =
        |items: &[String]| client.post(BATCH, format!(r#"{{"receipts":[{}]}}"#, items.join(",")));
    let (items, statuses): (Vec<_>, Vec<_>) = [
        (keyed("One"), 201),
        (wrapped(extended("lone", r#""\ud800""#)), 422),
        (keyed("One"), 200),
        (keyed("Two"), 409),
        (wrapped(nested(1000)), 422),
        ("7".into(), 400),
        (wrapped(extended("big", &format!("{:?}", "x".repeat(300_000)))), 413),
        (wrapped(nested(64)), 201),
    ]
    .into_iter()
    .unzip();
    let answer = batch(&items).is(200);
    let results = answer.json["results"].as_array().unwrap();
    assert_eq!(
        results.iter().map(|it| it["status"].as_u64().unwrap()).collect::<Vec<_>>(),
        statuses
    );
    assert_eq!(
        (&answer.json["ok"], &results[0]["receipt_id"]),
        (&false.into(), &results[2]["receipt_id"])
    );

    let many: Vec<_> = (0..101).map(|n| wrapped(receipt(&format!("n{n}"), "Many"))).collect();
    batch(&many).fails(400, "invalid_request");
    batch(&[many[0].clone(), r#"{"receipt":{"a":1,"a":1}}"#.into()]).fails(400, "invalid_json");
    assert_eq!(client.total(), 2);
    assert_eq!(batch(&many[1..]).is(200).json["ok"], true);
    assert_eq!(client.total(), 102);
}

fn workspaces_are_sealed_off(database: &Database) {
    let (_server, ours) = database.serve();
    let theirs = ours.key(&database.key("other"));
    let secret = ours.with("idempotency-key", "k").import(receipt("r1", "Secret")).is(201);
    theirs.read("r1").fails(404, "not_found");
    theirs.read(secret.str("/receipt_id")).fails(404, "not_found");
    for query in
        ["", "secret", "1wsecret", "outcome:succeeded", "since:2000-01-01", "&cursor=1099511627777"]
    {
        let found = theirs.get(&format!("{RECEIPTS}?q={query}")).is(200);
        assert_eq!(
            (&found.json["data"]["total"], &found.json["data"]["results"]),
            (&0.into(), &json!([]))
        );
    }
    let page = theirs.get(&format!("/work-ledger/receipts/{}", secret.str("/receipt_id"))).is(404);
    assert!(!page.text.contains("Secret"));

    let me = ours.get("/api/v1/me").is(200);
    let body = json!({"receipt": receipt("r2", "Planted"), "workspace_id": me.str("/data/default_workspace_id")});
    theirs.post(IMPORT, &body).fails(403, "forbidden");
    ours.post(IMPORT, &body).is(201);
    theirs.with("idempotency-key", "k").import(receipt("r1", "Theirs")).is(201);
    assert_eq!(ours.read("r1").str("/data/receipt/intent/summary"), "Secret");
}

/// Clients of two replicas that started at once on a new database.
fn replicas(database: &Database) -> (Vec<Server>, Vec<Client>) {
    let servers = race(2, |_| Server::start(database));
    let key = database.key("default");
    let clients = servers.iter().map(|server| server.client().key(&key)).collect();
    (servers, clients)
}

fn count(answers: &[Answer], status: u16) -> usize {
    answers.iter().filter(|answer| answer.status == status).count()
}

fn racers_get_one_import_between_them(database: &Database) {
    let (_servers, clients) = replicas(database);
    // The first round has one server to itself.
    for (round, servers) in [1, 2, 2, 2].into_iter().enumerate() {
        let (key, receipt) = (format!("race-{round}"), receipt("r1", "Race"));
        let answers =
            race(64, |n| clients[n % servers].with("idempotency-key", &key).import(&receipt));
        assert_eq!((count(&answers, 201), count(&answers, 200)), (1, 63));
        assert!(answers.iter().all(|it| it.str("/receipt_id") == answers[0].str("/receipt_id")));
    }
    assert_eq!(clients[1].total(), 4);
}

fn racers_cannot_pass_a_quota(database: &Database) {
    let (_servers, clients) = replicas(database);
    database.run("workspace quota default 10");
    let import = |n: usize| clients[n % 2].import(receipt(&format!("r{n}"), "Race"));
    let answers = race(32, import);
    assert_eq!((count(&answers, 201), count(&answers, 409)), (10, 22));
    import(answers.iter().position(|it| it.status == 201).unwrap()).is(200);
    import(99).fails(409, "workspace_receipt_import_limit_reached");
    database.run("workspace quota default none");
    import(99).is(201);
}
