//! `awr push`, `awr pull` and `awr audit`, against mocks on loopback. The server's tests run them against it.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod audit;
mod guards;
#[path = "../../../awr-log/tests/log/ledger.rs"]
mod ledger;
mod mock;
mod proofs;
mod pull;
mod push;
#[path = "../support/mod.rs"]
mod support;
mod tls;

use std::process::Command;

use serde_json::Value;
use support::{AWR, Ran, Sandbox, fixture};

const KEY: &str = "oxk_0123456789012345678901234567890123456789";

/// `awr` with a key, and without the proxies of whoever runs the tests.
fn command(sandbox: &Sandbox, url: &str, args: &[&str]) -> Command {
    let mut command = sandbox.command(AWR);
    for name in ["all_proxy", "http_proxy", "https_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.args(args).args(["--server", url]).env("AWR_TOKEN", format!("{KEY}\n"));
    command
}

fn run(sandbox: &Sandbox, url: &str, args: &[&str]) -> Ran {
    let ran = Ran::from(command(sandbox, url, args).output().unwrap());
    assert!(!ran.to_string().contains(KEY));
    ran
}

/// Valid receipts with the ids `r0`, `r1` and so on, each on one line.
fn receipts(count: usize) -> Vec<String> {
    let mut receipt: Value = serde_json::from_str(&fixture("minimal.json")).unwrap();
    let mut lines = Vec::new();
    for index in 0..count {
        receipt["receipt_id"] = format!("r{index}").into();
        lines.push(receipt.to_string());
    }
    lines
}
