//! `awr push`.

use serde_json::json;

use crate::mock::{Ledger, Mock, response};
use crate::support::{Sandbox, fixture};
use crate::{receipts, run};

#[test]
fn a_repository_pushes_its_own_receipts_once() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(2));
    let server = Mock::of(&ledger);
    sandbox.run("git", &["init", "-q"]).exits(0);
    run(&sandbox, &server.url, &["push"]).exits(0).says("no receipts here yet");

    sandbox.write(".awr/receipts/a.json", fixture("signed.json").replace('\n', "\r\n"));
    sandbox.write(".git/awr/receipts/b.json", &lines[0]);
    run(&sandbox, &server.url, &["push"]).exits(0).says("Pushed 2 new receipts.");
    sandbox.write("pushed.jsonl", ledger.lines().join("\n")).verify(&["pushed.jsonl"]).exits(0);

    server.take_requests();
    sandbox.write(".awr/receipts/c.json", &lines[1]);
    run(&sandbox, &server.url, &["push"]).exits(0).says("1 new receipt; the server had 2 already");
    assert_eq!(server.take_requests()[1].body.trim(), lines[1]);
}

#[test]
fn what_is_not_a_receipt_is_named_and_never_sent() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(1));
    let server = Mock::of(&ledger);
    sandbox.write("all.jsonl", format!("{}\n{{\"password\": 1}}\n", lines[0]));
    let ran = run(&sandbox, &server.url, &["push", "all.jsonl", "gone.json"]).exits(1);
    ran.says("refused: all.jsonl:2").says("refused: gone.json").says("1 new receipt; 2 refused");
    assert_eq!(ledger.lines(), lines);
    run(sandbox.write("none.jsonl", ""), &server.url, &["push", "none.jsonl"])
        .exits(1)
        .says("no receipts");
}

#[test]
fn the_servers_refusal_names_the_receipts_place() {
    let refused = [json!({"line": 1, "status": 409, "error": {"message": "over the quota"}})];
    let server = Mock::start(move |request| match request.head.contains("/missing") {
        true => response(200, "", json!({"missing": [2]})),
        false if request.head.contains("/proofs") => response(404, "", ""),
        false => response(200, "", json!({"stored": 0, "present": 0, "refused": refused})),
    });
    let sandbox = Sandbox::new();
    sandbox.write("all.jsonl", receipts(3).join("\n"));
    run(&sandbox, &server.url, &["push", "all.jsonl"]).exits(1).says("all.jsonl:3: over the quota");
}

#[test]
fn it_outlasts_a_busy_server_a_lost_connection_and_a_strict_proxy() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(20));
    let mut troubles =
        vec![response(429, "retry-after: 0\r\n", ""), Vec::new(), response(502, "", "")];
    let (behind, most) = (ledger.clone(), 6 * lines[0].len());
    let server = Mock::start(move |request| match troubles.pop() {
        Some(trouble) => trouble,
        None if request.body.len() > most => response(413, "", "<html>"),
        None => behind.answer(request),
    });
    sandbox.write("all.jsonl", lines.join("\n"));
    run(&sandbox, &server.url, &["push", "all.jsonl"]).exits(0).says("Pushed 20 new receipts.");
    assert_eq!(ledger.lines(), lines);
}

#[test]
fn a_server_that_asks_for_a_long_wait_is_not_asked_again() {
    let server = Mock::start(|_| response(503, "retry-after: 86400\r\n", ""));
    let sandbox = Sandbox::new();
    sandbox.write("r.json", &receipts(1)[0]);
    run(&sandbox, &server.url, &["push", "r.json"]).exits(70).says("503").says("same command");
    assert_eq!(server.take_requests().len(), 1);
}

#[test]
fn a_large_input_goes_in_batches_and_revisions_keep_their_order() {
    let (sandbox, ledger) = (Sandbox::new(), Ledger::default());
    let mut receipt: serde_json::Value = serde_json::from_str(&receipts(1)[0]).unwrap();
    let mut lines = Vec::new();
    for size in [1_500_000, 900_000, 600_000, 500_000, 10] {
        receipt["extensions"] = json!({"org.example/v1": {"text": "x".repeat(size)}});
        lines.push(receipt.to_string());
    }
    let server = Mock::of(&ledger);
    sandbox.write("all.jsonl", lines.join("\n"));
    run(&sandbox, &server.url, &["push", "all.jsonl"]).exits(0).says("Pushed 5 new receipts.");
    assert!(ledger.lines() == lines);
    let requests = server.take_requests();
    let asks: Vec<_> = requests.iter().map(|request| request.head.contains("/missing")).collect();
    assert_eq!(asks, [true, false].repeat(4));
}
