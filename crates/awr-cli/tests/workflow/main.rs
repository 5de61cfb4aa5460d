//! `awr run`, the tree digest, `awr policy` and `awr gate`, driven as from a shell.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod check;
mod evasions;
mod gate;
mod process;
mod record;
mod steps;
#[path = "../support/mod.rs"]
mod support;
mod team;
mod tree;
mod week;

use serde_json::Value;
use support::Sandbox;

impl Sandbox {
    /// A receipt that passes `awr-verify`.
    #[track_caller]
    fn receipt(&self, name: &str) -> Value {
        self.verify(&[name]).exits(0);
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

/// The receipt's evidence with this id, or null.
fn evidence<'a>(receipt: &'a Value, id: &str) -> &'a Value {
    let mut all = receipt["evidence"].as_array().unwrap().iter();
    all.find(|evidence| evidence["id"] == id).unwrap_or(&Value::Null)
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    awr_model::Digest::of(bytes).to_string()
}
