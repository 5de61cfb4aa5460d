//! `awr push` and `awr pull` against the real server.

use std::fs;

use serde_json::json;

use crate::harness::{Database, fixture, receipt};

on_both!(
    #[ignore = "needs the awr command beside awr-server, as a build of the workspace leaves it"]
    what_is_pushed_is_pulled_once
);

fn what_is_pushed_is_pulled_once(database: &Database) {
    let (server, client) = database.serve();
    let [upload, read] =
        ["upload", "read"].map(|role| database.run(&format!("key create --role {role}")));
    let awr = |key: &str, args| server.awr(database, key, args);

    // Several batches and pages, and one receipt far over the limit of the hosted import.
    let mut lines = Vec::new();
    for (index, size) in [5_000_000].into_iter().chain([50_000; 50]).enumerate() {
        let mut receipt = receipt(&format!("r{index}"), "Pushed");
        receipt["extensions"] = json!({"org.example/v1": {"text": "x".repeat(size)}});
        lines.push(receipt.to_string());
    }
    fs::write(database.file("all.jsonl"), lines.join("\n")).unwrap();
    assert_eq!(awr(&read, "push all.jsonl").0, 64);
    let (code, said) = awr(&upload, "push all.jsonl");
    assert!(
        code == 0 && said.contains("Pushed 51 new receipts.\n") && said.contains("51 proofs"),
        "{said}"
    );
    assert_eq!(awr(&upload, "pull").0, 64);
    assert_eq!(
        awr(&read, "pull -o copy.jsonl"),
        (0, "Pulled 51 new receipts into copy.jsonl.\n".into())
    );
    let copy = fs::read_to_string(database.file("copy.jsonl")).unwrap();
    assert!(
        copy.lines().count() == 51 && lines.iter().all(|line| copy.lines().any(|it| it == line))
    );

    // One that came by another route, in another layout, is the same receipt.
    client.with("idempotency-key", "own").import(fixture("signed.json")).is(201);
    fs::write(database.file("signed.json"), fixture("signed.json")).unwrap();
    let again = awr(&upload, "push all.jsonl signed.json");
    assert!(again.0 == 0 && again.1.contains("Pushed 0 new receipts; the server had 52 already."));
    assert_eq!(awr(&read, "pull -o copy.jsonl").1, "Pulled 1 new receipt into copy.jsonl.\n");
    assert_eq!(awr(&read, "pull -o copy.jsonl").1, "Pulled 0 new receipts into copy.jsonl.\n");
    assert_eq!(awr(&database.key("other"), "pull -o copy.jsonl").0, 64);
}
