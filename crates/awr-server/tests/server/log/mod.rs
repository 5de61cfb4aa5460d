//! The append-only log: its proofs, erasures, restores, witnesses and audits.

mod audit;
mod erase;
mod proofs;
mod restore;
mod tlogcheck;
mod witness;

use std::fs;

use awr_log::tile::{Level, Tile};
use awr_log::{Entry, LogKey, Proof, SignedCheckpoint, merkle};
use awr_model::{Digest, Document};
use base64ct::{Base64, Encoding as _};

use crate::harness::{Answer, Client, Database, receipt};

fn digest(receipt: impl ToString) -> Digest {
    Digest::of(Document::parse(receipt.to_string()).unwrap().root().canonical().unwrap())
}

/// The proof that came with an import.
fn proof(answer: &Answer) -> Proof {
    let text = Base64::decode_vec(answer.header("awr-log-proof")).unwrap();
    Proof::parse(str::from_utf8(&text).unwrap()).unwrap()
}

fn key(database: &Database) -> LogKey {
    database.run("log key").parse().unwrap()
}

/// The path of the client's current log.
fn prefix(client: &Client) -> String {
    let url = client.get("/api/v1/log").is(200).str("/url").to_owned();
    url[url.find("/api/").unwrap()..].into()
}

fn checkpoint(client: &Client) -> SignedCheckpoint {
    SignedCheckpoint::parse(&client.get(&format!("{}/checkpoint", prefix(client))).is(200).text)
        .unwrap()
}

/// Every entry, shown to give the root that `key` signed.
fn entries(client: &Client, key: &LogKey) -> Vec<Entry> {
    let (prefix, tree) = (prefix(client), checkpoint(client).verify(key).unwrap().clone());
    let mut entries = Vec::new();
    for tile in (0..).map_while(|index| Tile::in_tree(Level::Entries, index, tree.size)) {
        let bundle = client.get(&format!("{prefix}/{tile}")).is(200).bytes;
        for entry in tile.read_entries(&bundle).unwrap() {
            entries.push(Entry::decode(entry).unwrap());
        }
    }
    assert_eq!(merkle::root(&entries.iter().map(Entry::leaf).collect::<Vec<_>>()), tree.root);
    entries
}

/// Imports a receipt `r<number>` for each number, without a server.
fn fill(database: &Database, numbers: std::ops::Range<usize>) {
    let template = receipt("<id>", "Logged").to_string() + "\n";
    let lines: String = numbers.map(|it| template.replace("<id>", &format!("r{it}"))).collect();
    fs::write(database.file("fill.jsonl"), lines).unwrap();
    database.run("import fill.jsonl");
}
