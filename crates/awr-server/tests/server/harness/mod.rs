//! Databases, servers, clients and receipts for the tests.

mod client;
mod database;
mod keys;
mod openapi;
mod server;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use client::{Answer, Client};
pub(crate) use database::Database;
pub(crate) use keys::Key;
use serde_json::Value;
pub(crate) use server::Server;

pub(crate) const IMPORT: &str = "/api/v1/agent-work-receipts";
pub(crate) const BATCH: &str = "/api/v1/agent-work-receipts/batch";
pub(crate) const VALIDATE: &str = "/api/v1/agent-work-receipts/validate";
pub(crate) const RECEIPTS: &str = "/api/v1/work-ledger/receipts";

pub(crate) fn workspace_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub(crate) fn fixture(name: &str) -> String {
    fs::read_to_string(workspace_file("fixtures").join(name)).unwrap()
}

/// A valid receipt without a hash.
pub(crate) fn receipt(id: &str, summary: &str) -> Value {
    let mut receipt: Value = serde_json::from_str(&fixture("minimal.json")).unwrap();
    receipt["receipt_id"] = id.into();
    receipt["intent"]["summary"] = summary.into();
    receipt
}

/// `receipt` with a hash that does not hold.
pub(crate) fn altered(mut receipt: Value) -> Value {
    let hash = serde_json::json!({"algorithm": "sha-256", "value": "0".repeat(64)});
    receipt["integrity"]["content_hash"] = hash;
    receipt
}

/// A receipt whose one extension is the JSON text `value`.
pub(crate) fn extended(id: &str, value: &str) -> String {
    let text = receipt(id, "Extended").to_string();
    format!(r#"{},"extensions":{{"org.example/v1":{value}}}}}"#, &text[..text.len() - 1])
}

pub(crate) fn wrapped(receipt: impl std::fmt::Display) -> String {
    format!(r#"{{"receipt":{receipt}}}"#)
}

pub(crate) fn encoded(text: &str) -> String {
    text.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

/// Runs `count` calls at once.
pub(crate) fn race<T: Send>(count: usize, call: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, call) = (&std::sync::Barrier::new(count), &call);
    std::thread::scope(|scope| {
        let run = |index| {
            scope.spawn(move || {
                start.wait();
                call(index)
            })
        };
        let threads: Vec<_> = (0..count).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
