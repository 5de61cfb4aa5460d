//! What each release stored, and what its manual showed, still works. The ledgers are opened in
//! `awr-server`'s tests.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::fs;
use std::path::PathBuf;

use support::{Ran, Sandbox, manual, workspace};

/// Each release's folder of samples, which is named after its commit.
fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(workspace("../shared/released")).unwrap();
    let folders: Vec<_> = entries.map(|it| it.unwrap().path()).filter(|it| it.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

#[test]
#[ignore = "needs ../shared"]
fn released_receipts_policies_and_proofs_hold() {
    for release in releases() {
        let sandbox = Sandbox::new();
        let sample = |name: &str| release.join(name).display().to_string();
        sandbox.run("git", &["clone", "-q", &sample("project.bundle"), "project"]).exits(0);
        let (policy, traced) = (sample("policy.toml"), sample("traced.json"));
        let gate = ["gate", "--policy", &policy, "--root", "project", "project/.awr/receipts"];
        sandbox.awr(&gate).exits(0).says("PASSED");

        let json = sandbox.verify(&[&traced, "--spans", &sample("spans.jsonl"), "--json"]).json();
        assert_eq!(json["trace_commitments"][0]["state"], "verified");
        let check = ["trace", "check", &sample("proof.json"), "--receipt", &traced];
        sandbox.awr(&check).exits(0).says("Included");
    }
}

#[test]
#[ignore = "needs ../shared, and the project's history"]
fn each_released_manual_works_as_written() {
    for release in releases() {
        let (sandbox, commit) = (Sandbox::new(), release.file_name().unwrap());
        let mut archive = sandbox.command("git");
        archive.arg("-C").arg(workspace("")).arg("archive").arg("-o").arg(sandbox.path("all.tar"));
        Ran::from(archive.arg(commit).output().unwrap()).exits(0);
        sandbox.run("tar", &["-xf", "all.tar"]).exits(0);
        manual::follow_all(&sandbox.path(""));
    }
}
