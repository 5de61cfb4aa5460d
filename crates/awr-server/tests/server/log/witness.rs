//! Cosigning, against a witness of the test's own.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use awr_log::{Checkpoint, Policy, Proof, SignedCheckpoint, WitnessSigner, merkle};
use awr_model::Digest;
use base64ct::{Base64, Encoding as _};
use serde_json::json;

use super::{digest, fill, key, prefix};
use crate::harness::{Client, Database, Server, receipt};

on_both!(a_quorum_cosigns_in_the_background, a_witness_shows_a_restore);

/// Starts a witness for one log, and returns its line in a policy. It cosigns with `signer`.
fn witness(name: &str, listed: &WitnessSigner, signer: WitnessSigner) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let line =
        format!("witness {name} {} http://{}/\n", listed.key(), listener.local_addr().unwrap());
    let seen = Arc::new(Mutex::new(None));
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (status, body) = answer(&request(&stream), &signer, &mut seen.lock().unwrap());
            let head = format!(
                "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}",
                body.len()
            );
            let _ = write!(&stream, "{head}\r\n\r\n{body}");
        }
    });
    line
}

fn honest(name: &str, seed: u8) -> String {
    let signer = WitnessSigner::from_seed(name, &[seed; 32]).unwrap();
    witness(name, &signer.clone(), signer)
}

/// Its body; empty if the server was killed meanwhile.
fn request(stream: &TcpStream) -> String {
    let (mut reader, mut length) = (BufReader::new(stream), 0);
    for line in reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        if let Some(value) = line.to_lowercase().strip_prefix("content-length: ") {
            length = value.parse().unwrap();
        }
    }
    let mut body = String::new();
    let _ = reader.take(length).read_to_string(&mut body);
    body
}

fn answer(request: &str, signer: &WitnessSigner, seen: &mut Option<Checkpoint>) -> (u16, String) {
    let (head, note) = request.split_once("\n\n").unwrap_or_default();
    let Ok(signed) = SignedCheckpoint::parse(note) else { return (400, String::new()) };
    let mut lines = head.lines();
    let old: u64 = lines.next().unwrap().strip_prefix("old ").unwrap().parse().unwrap();
    let proof: Vec<Digest> =
        lines.map(|it| Digest(Base64::decode_vec(it).unwrap().try_into().unwrap())).collect();
    let (new, (size, root)) = (
        signed.unverified(),
        seen.as_ref().map_or((0, merkle::root(&[])), |it| (it.size, it.root)),
    );
    if old != size {
        return (409, format!("{size}\n"));
    }
    if !merkle::extends(new.root, new.size, root, size, &proof) {
        return (422, String::new());
    }
    *seen = Some(new.clone());
    (200, signer.cosign(&signed, 1_800_000_000))
}

fn serve(database: &Database, checkpoints: &str) -> Server {
    let options = ["serve", "--witnesses", "witnesses", "--checkpoints", checkpoints];
    Server::of(database.program(Server::BINARY).args(options))
}

fn wait_until_witnessed(client: &Client, size: u64) -> SignedCheckpoint {
    for _ in 0..600 {
        let text = client.get(&format!("{}/witnessed", prefix(client))).text;
        match SignedCheckpoint::parse(&text) {
            Ok(witnessed) if witnessed.unverified().size == size => return witnessed,
            _ => thread::sleep(Duration::from_millis(100)),
        }
    }
    panic!("no checkpoint of size {size} was cosigned");
}

fn a_quorum_cosigns_in_the_background(database: &Database) {
    let token = database.key("default");
    let [listed, used] = [3, 4].map(|seed| WitnessSigner::from_seed("liar", &[seed; 32]).unwrap());
    let witnesses = [honest("one", 1), honest("two", 2), witness("liar", &listed, used)].concat();
    let policy = |needed| {
        let log = key(database);
        format!("log {log}\n{witnesses}group some {needed} one two liar\nquorum some\n")
    };

    fs::write(database.file("witnesses"), policy("all")).unwrap();
    let server = serve(database, "noted");
    let client = server.client().key(&token);
    client.get(&format!("{}/witnessed", prefix(&client))).is(404);
    drop(server);

    fs::write(database.file("witnesses"), policy("2")).unwrap();
    let replicas = [serve(database, "noted"), serve(database, "noted")];
    let clients = replicas.each_ref().map(|server| server.client().key(&token));
    let policy = Policy::parse(&policy("2")).unwrap();
    for size in [3, 7] {
        for number in clients[0].total()..size {
            let client = &clients[usize::from(number % 2 == 0)];
            client.import(receipt(&format!("r{number}"), "A")).is(201);
        }
        let witnessed = wait_until_witnessed(&clients[0], size);
        assert_eq!(policy.accept(&witnessed).unwrap().cosignatures.len(), 2);
    }
    policy.accept(&super::checkpoint(&clients[1])).unwrap();
    let first = digest(receipt("r0", "A"));
    let question = json!({"digests": [first.to_string()], "witnessed": true});
    let answer = clients[1].post("/api/v1/work-ledger/proofs", question).is(200);
    Proof::parse(answer.str("/proofs/0")).unwrap().verify_receipt(first, &policy).unwrap();
}

fn a_witness_shows_a_restore(database: &Database) {
    let token = database.key("default");
    fs::write(database.file("witnesses"), honest("one", 1) + "quorum one\n").unwrap();
    fill(database, 0..1);
    database.run("backup copy");
    fill(database, 1..3);
    wait_until_witnessed(&serve(database, "first").client().key(&token), 3);

    // Each start is as on a new machine, so only the witness remembers.
    for (grown, evidence) in
        [(0, "has it at 3 entries"), (2, "has other first 3"), (4, "has other first 3")]
    {
        database.roll_back_to("copy");
        let folder = format!("machine-{grown}");
        for number in 0..grown {
            fs::write(database.file("r.json"), receipt(&format!("f{number}"), "A").to_string())
                .unwrap();
            database.run(&format!("import r.json --checkpoints {folder}"));
        }
        let server = serve(database, &folder);
        server.client().key(&token).import(receipt("fork", "A")).fails(503, "log_halted");
        assert!(database.run("log list").contains(&format!("the witness one {evidence}")));
    }
}

#[test]
fn a_witness_on_another_machine_needs_tls() {
    let database = Database::sqlite();
    database.key("default");
    let key = WitnessSigner::from_seed("far.example", &[1; 32]).unwrap().key().to_string();
    let policy = format!("witness far {key} http://witness.invalid\nquorum far\n");
    std::fs::write(database.file("witnesses"), policy).unwrap();
    assert!(database.fail("log list --witnesses witnesses").contains("needs https://"));
}
