//! A database that is older than what its log has signed.

use std::fs;

use awr_log::Entry;
use awr_model::Digest;

use super::{checkpoint, entries, fill, key, proof};
use crate::harness::{Database, Server, receipt};

on_both!(
    a_restored_database_signs_nothing_until_a_successor_starts,
    a_restore_that_grew_elsewhere_is_noticed,
    a_tree_that_does_not_give_its_root_is_not_signed,
    a_successor_repeats_erasures_and_outlives_a_restore,
);

fn a_restored_database_signs_nothing_until_a_successor_starts(database: &Database) {
    let (server, client) = database.serve();
    let (old_key, token, other) = (key(database), database.key("default"), database.key("other"));
    client.import(receipt("kept", "A")).is(201);
    database.run("backup copy");
    let last = proof(&client.import(receipt("lost", "A")).is(201)).checkpoint;
    drop(server);
    database.roll_back_to("copy");

    let server = Server::start(database);
    let client = server.client().key(&token);
    let refusal = client.import(receipt("fork", "A")).fails(503, "log_halted");
    assert!(!refusal.text.contains("checkpoints"), "{}", refusal.text);
    client.read("kept").is(200);
    client.key(&other).import(receipt("elsewhere", "A")).is(201);
    assert!(client.get("/work-ledger/log").text.contains("This log is halted"));
    assert!(database.run("log list").contains("at 2 entries, the database at 1"));
    let advice = database.fail("erase kept --reason why");
    assert!(advice.contains("awr-server log restart --workspace \"default\""), "{advice}");
    // The halt is in the database, so it binds a replica that has no such file.
    fs::write(database.file("r.json"), receipt("fork", "A").to_string()).unwrap();
    assert!(database.fail("import r.json --checkpoints elsewhere").contains("is halted"));
    assert_eq!(entries(&client, &old_key).len(), 1);

    let old_log = super::prefix(&client);
    let new_key = database.run("log restart").parse().unwrap();
    assert_eq!(proof(&client.import(receipt("new", "A")).is(201)).index, 3);
    let logged = entries(&client, &new_key);
    assert_eq!(logged[0], Entry::Successor(Digest::of(last.body())));
    assert!(matches!(logged[1..3], [Entry::Receipt(_), Entry::EndOfBackfill { .. }]));
    assert!(client.get("/work-ledger/receipts/kept").text.contains("Entry 1 of the log."));
    // An auditor who pinned the old key must be able to see the rollback.
    client.get(&format!("{old_log}/checkpoint")).is(200);
}

fn a_restore_that_grew_elsewhere_is_noticed(database: &Database) {
    fill(database, 0..1);
    database.run("backup copy");
    fill(database, 1..2);
    database.roll_back_to("copy");
    for id in ["fork-1", "fork-2"] {
        fs::write(database.file("r.json"), receipt(id, "A").to_string()).unwrap();
        database.run("import r.json --checkpoints elsewhere");
    }
    assert!(database.fail("import r.json").contains("has other first 2 entries"));
}

fn a_tree_that_does_not_give_its_root_is_not_signed(database: &Database) {
    let (_server, client) = database.serve();
    client.import(receipt("r1", "A")).is(201);
    let signed = checkpoint(&client);
    database.execute("UPDATE logs SET edge = (SELECT salt FROM receipts)");
    client.import(receipt("r2", "A")).fails(503, "log_halted");
    assert_eq!((checkpoint(&client), client.total()), (signed, 1));
}

fn a_successor_repeats_erasures_and_outlives_a_restore(database: &Database) {
    fill(database, 0..2);
    database.run("erase r0 --reason leaked");
    database.run("backup copy");
    let new_key = database.run("log restart").parse().unwrap();
    let (server, client) = database.serve();
    assert!(matches!(entries(&client, &new_key)[2], Entry::Erasure { index: 1, .. }));
    assert_eq!(client.get("/api/v1/work-ledger/erasures/2").is(200).str("/reason"), "leaked");

    drop(server);
    database.roll_back_to("copy");
    assert!(database.run("log list").contains("says that it has a successor"));
}

#[test]
fn a_copy_under_another_name_cannot_sign_a_second_history() {
    let database = Database::sqlite();
    fill(&database, 0..1);
    database.run("backup copy");
    fill(&database, 1..2);
    assert!(database.fail("import fill.jsonl --db copy").contains("is halted"));

    fs::remove_dir_all(database.file("awr-checkpoints")).unwrap();
    fs::write(database.file("awr-checkpoints"), "").unwrap();
    assert!(database.fail("import fill.jsonl").contains("awr-checkpoints"));
}
