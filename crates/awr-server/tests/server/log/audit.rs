//! `awr audit`, against a ledger whose operator edits it by SQL.

use std::fs;

use awr_log::{LogSigner, merkle};
use serde_json::Value;

use super::{fill, key};
use crate::harness::{Database, Key, Server, receipt};

on_both!(
    #[ignore = "needs the awr command beside awr-server, as a build of the workspace leaves it"]
    an_audit_catches_each_edit,
    #[ignore = "needs the awr command beside awr-server, as a build of the workspace leaves it"]
    an_audit_catches_a_rollback,
);

/// The place of the default workspace's receipt at `position`, from 1.
fn place(position: i64) -> i64 {
    (1 << 40) + position
}

fn audit(database: &Database, server: &Server, token: &str, state: &str) -> (i32, String) {
    server.awr(database, token, &format!("audit --log-key {} --state {state}", key(database)))
}

fn set_body(database: &Database, position: i64, body: &Value) -> String {
    let bytes = match database.is_sqlite() {
        true => format!("CAST('{body}' AS BLOB)"),
        false => format!("convert_to('{body}', 'UTF8')"),
    };
    format!("UPDATE receipt_contents SET body = {bytes} WHERE place = {}", place(position))
}

fn delete(condition: &str) -> String {
    format!(
        "DELETE FROM receipts WHERE {condition}; DELETE FROM receipt_contents WHERE {condition}"
    )
}

fn swap(table: &str) -> String {
    let (one, other) = (place(2), place(3));
    let step = |to, from| format!("UPDATE {table} SET place = {to} WHERE place = {from};");
    [step(0, one), step(one, other), step(other, 0)].concat()
}

fn an_audit_catches_each_edit(database: &Database) {
    let token = database.key("default");
    fill(database, 0..4);
    let signed = Key("agent", 1).sign(&receipt("signed", "Signed"));
    fs::write(database.file("signed.json"), signed.to_string()).unwrap();
    database.run("import signed.json");
    database.run("erase r0 --reason leaked");
    database.run("backup honest");

    let server = Server::start(database);
    let (code, first) = audit(database, &server, &token, "state");
    assert!(code == 0 && first.contains("leaked") && first.contains("history"), "{first}");
    assert_eq!(audit(database, &server, &token, "state").0, 0);
    assert_eq!(audit(database, &server, "oxk_unknown", "state").0, 1);
    drop(server);

    let mut stripped = signed.clone();
    stripped["integrity"].as_object_mut().unwrap().remove("signatures").unwrap();
    let (second, last) = (format!("place = {}", place(2)), format!("place = {}", place(5)));
    let unlogged_erasure = format!(
        "INSERT INTO erasures SELECT place, id, slot, salt, 'quietly', 0 FROM receipts WHERE {second};
         UPDATE workspaces SET erased = erased + 1; {}",
        delete(&second)
    );
    let slipped_in = format!(
        "CREATE TABLE one AS SELECT * FROM receipts WHERE {second};
         UPDATE one SET place = place + 9, id = 'other', slot = NULL; INSERT INTO receipts SELECT * FROM one;
         INSERT INTO receipt_contents SELECT place + 9, abstract, seal, body FROM receipt_contents WHERE {second}"
    );
    for (name, edit) in [
        ("removed", delete(&second)),
        ("edited", set_body(database, 2, &receipt("r1", "Edited"))),
        ("bodies swapped", swap("receipt_contents")),
        ("rows swapped", swap("receipt_contents") + &swap("receipts")),
        ("back-dated", format!("UPDATE receipts SET imported_at = imported_at - 1 WHERE {second}")),
        ("stripped", set_body(database, 5, &stripped)),
        ("cut", format!("{}; UPDATE workspaces SET receipts = 4", delete(&last))),
        ("erased without an entry", unlogged_erasure),
        ("entry removed", format!("DELETE FROM log_entries WHERE slot = {}", place(5))),
        ("slipped in", slipped_in),
        ("reason reworded", "UPDATE erasures SET reason = 'tidied'".into()),
    ] {
        database.roll_back_to("honest");
        database.execute(&edit);
        let server = Server::start(database);
        let (code, said) = audit(database, &server, &token, "new-state");
        assert_eq!(code, 2, "{name}: {said}");
        assert!(!database.file("new-state").exists(), "{name}");
    }
}

fn an_audit_catches_a_rollback(database: &Database) {
    let token = database.key("default");
    fill(database, 0..2);
    database.run("backup early");
    fill(database, 2..4);
    assert_eq!(audit(database, &Server::start(database), &token, "state").0, 0);
    let state = fs::read(database.file("state")).unwrap();

    // The operator cuts the tail of the log too, and hides that from the server.
    database.roll_back_to("early");
    let server =
        Server::of(database.program(Server::BINARY).args(["serve", "--checkpoints", "elsewhere"]));
    for grown in 2..6 {
        assert_eq!(audit(database, &server, &token, &format!("first-{grown}")).0, 0);
        let (code, said) = audit(database, &server, &token, "state");
        assert_eq!(code, 2, "at {grown}: {said}");
        server.client().key(&token).import(receipt(&format!("f{grown}"), "Fork")).is(201);
    }
    assert_eq!(fs::read(database.file("state")).unwrap(), state);

    // Nor does it help to put another key in the log's place.
    let (pinned, signer) = (key(database), LogSigner::from_seed(key(database).origin(), &[1; 32]));
    let forged = signer.unwrap().sign(0, merkle::root(&[]));
    database.execute(&format!("UPDATE logs SET checkpoint = '{forged}'"));
    let args = format!("audit --log-key {pinned} --state unused");
    assert_eq!(server.awr(database, &token, &args).0, 2);
}
