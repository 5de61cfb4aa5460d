//! Erasures.

use std::fs;

use awr_log::{Entry, Policy};
use base64ct::{Base64, Encoding as _};
use serde_json::json;

use super::{digest, entries, fill, key, proof};
use crate::harness::{Database, Key, RECEIPTS, receipt};

on_both!(an_erasure_leaves_no_trace_but_its_entry, an_erasure_takes_only_what_it_names);

const MARKER: &str = "zq9xmarker";

/// All of SQLite's files, or a dump of PostgreSQL.
fn stored_bytes(database: &Database) -> Vec<u8> {
    if database.is_sqlite() {
        let files = ["awr.db", "awr.db-wal", "awr.db-shm"].map(|it| fs::read(database.file(it)));
        return files.map(Result::unwrap).concat();
    }
    let dump = database.program("pg_dump").arg(database.location()).output().unwrap();
    assert!(dump.status.success());
    dump.stdout
}

/// A dump has bytes in hex.
fn holds(stored: &[u8], wanted: &[u8]) -> bool {
    let hex: String = wanted.iter().map(|byte| format!("{byte:02x}")).collect();
    [wanted, hex.as_bytes()].iter().any(|it| memchr::memmem::find(stored, it).is_some())
}

fn an_erasure_leaves_no_trace_but_its_entry(database: &Database) {
    let (_server, client) = database.serve();
    let (key, signer) = (key(database), Key("agent", 1));
    database.trust(&signer.listed("agent:*", ""));
    let mut secret = receipt(&format!("{MARKER}-id"), &format!("The password is {MARKER}"));
    secret["actor"]["id"] = format!("{MARKER}-actor").into();
    secret["extensions"] = json!({"org.example/v1": format!("{MARKER} ").repeat(2000)});
    let secret = signer.sign(&secret);

    // Others come before and after, so that its pages are split and its terms merged.
    fill(database, 0..150);
    let first = client.import(&secret).is(201);
    let (id, old_proof) = (first.str("/receipt_id"), proof(&first));
    client.with("idempotency-key", MARKER).import(&secret).is(201);
    for number in 0..40 {
        client.import(receipt(&format!("later-{number}"), "Later")).is(201);
    }
    let whole = digest(&secret);
    let content = secret["integrity"]["content_hash"]["value"].as_str().unwrap();
    let traces =
        [MARKER.as_bytes(), &whole.0, content.as_bytes(), &old_proof.extra.as_ref().unwrap()[..32]];
    let before = stored_bytes(database);
    assert!(traces.iter().all(|trace| holds(&before, trace)));

    assert_eq!(database.run(&format!("erase {id} --reason leaked")).lines().count(), 2);
    let after = stored_bytes(database);
    for trace in traces {
        assert!(!holds(&after, trace), "{}", String::from_utf8_lossy(trace));
    }

    assert!(client.read(id).fails(410, "erased").text.contains("leaked"));
    assert!(client.get(&format!("/work-ledger/receipts/{id}")).is(410).text.contains("Erased"));
    assert!(client.get("/work-ledger/log").text.contains("leaked"));
    assert_eq!((client.found(MARKER), client.total()), (String::new(), 190));
    assert_eq!(client.get(RECEIPTS).json["data"]["total"], 190);
    assert_eq!(database.run("export").lines().count(), 190);
    old_proof.verify_receipt(whole, &Policy::of_log(key.clone())).unwrap();

    let logged = entries(&client, &key).remove(192);
    let Entry::Erasure { time, .. } = logged else { panic!("{logged:?}") };
    let told = client.get("/api/v1/work-ledger/erasures/192").is(200);
    let salt = Base64::decode_vec(told.str("/salt")).unwrap().try_into().unwrap();
    assert_eq!(logged, Entry::erasure(150, time, &salt, "leaked"));
    client.key(&database.key("other")).get("/api/v1/work-ledger/erasures/192").is(404);

    assert!(database.run(&format!("erase {id} --reason again")).contains("erased already"));
    assert_eq!(proof(&client.import(&secret).is(201)).index, 194);
}

fn an_erasure_takes_only_what_it_names(database: &Database) {
    let (_server, client) = database.serve();
    database.run("workspace quota default 3");
    let import = |id: &str, summary| {
        client.import(receipt(id, summary)).is(201).str("/receipt_id").to_owned()
    };
    let (older, newer) = (import("work", "Older"), import("work", "Newer"));
    import("alone", "Alone");
    database.key("other");
    assert!(database.fail("erase work --reason why").contains(&format!("{older} {newer}")));
    assert!(database.fail("erase alone --reason why --workspace other").contains("no such"));
    assert!(database.fail("erase alone --reason \u{1b}[2J").contains("printable"));
    assert_eq!(client.total(), 3);

    let output = database.attempt(&format!("erase {newer} alone --reason why"));
    assert!(output.status.success());
    assert!(String::from_utf8(output.stderr).unwrap().contains(&older));
    assert_eq!(client.read("work").is(200).str("/data/receipt_id"), older);
    assert_eq!((client.found(""), client.found("older")), ("work".into(), "work".into()));

    // The quota has room again. A receipt that is named after the erased one is not taken for it.
    import(&newer, "Impostor");
    client.read(&newer).is(410);
    database.run(&format!("erase {newer} --reason why"));
    assert_eq!(client.found("impostor"), newer);
}
