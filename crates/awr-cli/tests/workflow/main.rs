//! `awr run`, the tree digest, `awr policy` and `awr gate`, driven as from a shell.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod gate;
mod process;
mod record;
#[path = "../support/mod.rs"]
mod support;
mod tree;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use support::{AWR, Ran, Sandbox};

impl Sandbox {
    /// Bash, with the binaries on its path, a cache of its own, and this folder as `$S`.
    fn shell(&self, script: &str) -> Command {
        let binaries = Path::new(AWR).parent().unwrap().display();
        let mut bash = self.command("bash");
        bash.args(["-ec", script])
            .env("S", self.path(""))
            .env("XDG_CACHE_HOME", self.path("cache"));
        bash.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        bash
    }

    fn sh(&self, script: &str) -> Ran {
        self.shell(script).output().unwrap().into()
    }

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
