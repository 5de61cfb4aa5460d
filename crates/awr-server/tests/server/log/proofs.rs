//! The proofs that imports get, and the key that signs them.

use std::fs;
use std::sync::mpsc;
use std::thread;

use awr_log::{Entry, Policy, Proof, merkle};
use serde_json::json;

use super::{checkpoint, digest, entries, key, prefix, proof};
use crate::harness::{Client, Database, IMPORT, Server, fixture, receipt, wrapped};

on_both!(
    an_acknowledged_import_is_in_the_log,
    a_log_is_its_workspaces_own,
    no_kill_and_no_replica_forks_the_log,
    the_database_alone_cannot_sign_once_there_is_a_secret,
);

fn an_acknowledged_import_is_in_the_log(database: &Database) {
    let (_server, client) = database.serve();
    let (key, signed) = (key(database), fixture("signed.json"));
    let (log, policy) = (client.get("/api/v1/log").is(200), Policy::of_log(key.clone()));
    assert_eq!((log.str("/origin"), log.str("/vkey")), (key.origin(), &*key.to_string()));
    assert_eq!(checkpoint(&client).verify(&key).unwrap().size, 0);

    let first = proof(&client.import(&signed).is(201));
    assert_eq!(first.verify_receipt(digest(&signed), &policy).unwrap().index, 0);
    let mut stripped: serde_json::Value = serde_json::from_str(&signed).unwrap();
    stripped["integrity"].as_object_mut().unwrap().remove("signatures").unwrap();
    assert!(first.verify_receipt(digest(&stripped), &policy).is_err());

    let [second, absent] = ["second", "absent"].map(|id| receipt(id, "Pushed"));
    let lines = format!("{second}\n{{}}\n{}", signed.replace('\n', ""));
    let pushed = client.post("/api/v1/work-ledger/push?proofs=true", lines).is(200);
    let index = |text: &str, receipt: &dyn ToString| {
        let digest = digest(receipt.to_string());
        Proof::parse(text).unwrap().verify_receipt(digest, &policy).unwrap().index
    };
    assert_eq!(index(pushed.str("/proofs/0/proof"), &second), 1);
    assert_eq!(index(pushed.str("/proofs/1/proof"), &signed), 0);
    assert_eq!(pushed.json["proofs"][1]["line"], 3);
    assert_eq!(index(&proof(&client.import(&signed).is(200)).to_string(), &signed), 0);

    let digests = [&absent, &second].map(|it| digest(it).to_string());
    let asked = client.post("/api/v1/work-ledger/proofs", json!({"digests": digests})).is(200);
    assert!(asked.json["proofs"][0].is_null());
    assert_eq!(index(asked.str("/proofs/1"), &second), 1);

    let page = || client.get("/work-ledger/receipts/second").is(200).text;
    assert!(page().contains("Entry 1 of the log."));
    assert!(client.get("/work-ledger/log").is(200).text.contains(&key.to_string()));
    database.execute("UPDATE logs SET witnessed = checkpoint");
    assert!(!page().contains("cosigned"));
    database.execute("UPDATE receipts SET imported_at = 5");
    assert!(page().contains("does not cover this receipt") && !page().contains("Entry 1"));
}

fn a_log_is_its_workspaces_own(database: &Database) {
    let (_server, client) = database.serve();
    let stranger = client.key(&database.key("other"));
    let same = receipt("r1", "The same in both");
    let [own, other] = [&client, &stranger].map(|it| proof(&it.import(&same).is(201)));
    // Equal entries would tell one who reads only the log that a guessed receipt is in it.
    assert_ne!(own.checkpoint.unverified().root, other.checkpoint.unverified().root);
    assert!(other.checkpoint.verify(&key(database)).is_err());

    let prefix = prefix(&client);
    for path in ["checkpoint", "tile/0/000.p/1", "tile/entries/000.p/1"] {
        let answer = client.get(&format!("{prefix}/{path}")).is(200);
        assert_eq!(answer.header("cache-control").starts_with("private, "), path != "checkpoint");
        stranger.get(&format!("{prefix}/{path}")).is(404);
    }
    for path in ["tile/0/000.p/2", "tile/0/000", "tile/1/000.p/1", "tile/0/0.p/1", "witnessed"] {
        let answer = client.get(&format!("{prefix}/{path}")).is(404);
        assert_eq!(answer.header("cache-control"), "no-store");
    }
    client.get("/api/v1/log/%00/checkpoint").is(404);
}

/// Imports until the server dies, and returns each receipt that was acknowledged, with its proof.
fn import_until_death(
    client: &Client,
    name: &str,
    progress: &mpsc::Sender<()>,
) -> Vec<(String, Proof)> {
    let mut proven = Vec::new();
    loop {
        let text = receipt(&format!("{name}-{}", proven.len()), "Under load").to_string();
        let Ok(answer) = client.send("POST", IMPORT, wrapped(&text).as_bytes()) else {
            return proven;
        };
        proven.push((text, proof(&answer.is(201))));
        progress.send(()).unwrap();
    }
}

fn no_kill_and_no_replica_forks_the_log(database: &Database) {
    let (token, mut proven) = (database.key("default"), Vec::new());
    for round in 0..8 {
        let replicas = [Server::start(database), Server::start(database)];
        let clients = replicas.each_ref().map(|server| server.client().key(&token));
        let (progress, acknowledged) = mpsc::channel();
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for number in 0..12 {
                let (client, progress) = (&clients[number % 2], progress.clone());
                let name = format!("{round}-{number}");
                threads.push(scope.spawn(move || import_until_death(client, &name, &progress)));
            }
            drop(progress);
            for replica in replicas {
                acknowledged.iter().nth(15 + 3 * round).unwrap();
                drop(replica);
            }
            proven.extend(threads.into_iter().flat_map(|thread| thread.join().unwrap()));
        });
    }
    let (server, key) = (Server::start(database), key(database));
    let leaves: Vec<_> =
        entries(&server.client().key(&token), &key).iter().map(Entry::leaf).collect();
    assert!(proven.len() > 256);
    assert_eq!(leaves.len(), database.run("export").lines().count());
    let policy = Policy::of_log(key);
    for (text, proof) in proven {
        let tree = proof.verify_receipt(digest(text), &policy).unwrap().accepted.checkpoint;
        assert_eq!(merkle::root(&leaves[..tree.size.try_into().unwrap()]), tree.root);
    }
}

fn the_database_alone_cannot_sign_once_there_is_a_secret(database: &Database) {
    let (token, key) = (database.key("default"), key(database));
    for (name, text) in [("secret", "a".repeat(64) + "\n"), ("other", "b".repeat(64))] {
        fs::write(database.file(name), text).unwrap();
    }
    fs::write(database.file("short"), "hunter2").unwrap();
    fs::write(database.file("r.json"), receipt("r0", "A").to_string()).unwrap();
    assert!(database.fail("log key --log-secret short").contains("at least 32"));
    database.run("import r.json --log-secret secret");

    for option in ["", " --log-secret other"] {
        for command in ["serve --listen 127.0.0.1:0", "import r.json", "key create --workspace new"]
        {
            assert!(database.fail(&format!("{command}{option}")).contains("--log-secret"));
        }
    }
    assert!(database.fail("log restart").contains("--log-secret"));
    // As an editor on Windows saves it.
    fs::write(database.file("secret"), format!("\u{feff}{}\r\n", "a".repeat(64))).unwrap();
    let server =
        Server::of(database.program(Server::BINARY).args(["serve", "--log-secret", "secret"]));
    let client = server.client().key(&token);
    client.import(receipt("r1", "A")).is(201);
    assert_eq!(entries(&client, &key).len(), 2);

    // A lost secret costs the log, and no receipt.
    drop(server);
    assert_ne!(database.run("log restart --log-secret other").trim(), key.to_string());
    database.run("import r.json --log-secret other");
}
