//! The layer check: each crate depends only on the crates that it is meant to.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::root;

/// Each crate, bottom up, and the crates of ours that it may name.
const LAYERS: &[(&str, &[&str])] = &[
    ("awr-jcs", &[]),
    ("awr-digest", &["awr-jcs"]),
    ("awr-sig", &["awr-jcs", "awr-digest"]),
    ("awr-schema", &["awr-jcs"]),
    ("awr-semantic", &["awr-jcs", "awr-schema"]),
    ("awr-model", &["awr-jcs", "awr-digest", "awr-sig", "awr-schema", "awr-semantic"]),
    ("awr-log", &["awr-model"]),
    ("awr-policy", &["awr-model", "awr-log"]),
    ("awr-record", &["awr-model"]),
    ("awr-report", &["awr-model"]),
    ("awr-tree", &["awr-model", "awr-log"]),
    ("awr-ledger", &["awr-model", "awr-log", "awr-policy"]),
    // It names awr-sig only to turn on a feature.
    ("awr-verify", &["awr-model", "awr-log", "awr-policy", "awr-sig"]),
    (
        "awr-cli",
        &[
            "awr-model",
            "awr-log",
            "awr-policy",
            "awr-record",
            "awr-report",
            "awr-tree",
            "awr-verify",
        ],
    ),
    ("awr-server", &["awr-model", "awr-log", "awr-report", "awr-ledger"]),
];

const MOST_UNDER_JCS: usize = 3;
/// HTTP clients, async runtimes and database drivers.
const NEVER_UNDER_VERIFY: [&str; 10] = [
    "reqwest",
    "hyper",
    "ureq",
    "curl",
    "tokio",
    "async-std",
    "smol",
    "sqlx",
    "rusqlite",
    "postgres",
];

pub(crate) fn run() -> Result<()> {
    let crates = std::fs::read_dir(root().join("crates"))?.count();
    ensure!(
        crates == LAYERS.len(),
        "crates/ has {crates} crates, and the layer table {}",
        LAYERS.len()
    );
    for (name, allowed) in LAYERS {
        for direct in dependencies(name, &["--depth", "1", "--all-features"])? {
            ensure!(
                !direct.starts_with("awr-") || allowed.contains(&&*direct),
                "{name} may not use {direct}"
            );
        }
    }
    let under_jcs = dependencies("awr-jcs", &[])?;
    ensure!(under_jcs.len() <= MOST_UNDER_JCS, "awr-jcs pulls in too much: {under_jcs:?}");
    for used in dependencies("awr-verify", &[])? {
        ensure!(!NEVER_UNDER_VERIFY.contains(&&*used), "awr-verify may not contain {used}");
    }
    Ok(())
}

/// The names of the crates that someone who depends on `name` builds with it.
fn dependencies(name: &str, options: &[&str]) -> Result<BTreeSet<String>> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--edges", "normal,build", "--prefix", "none", "--package", name]);
    let output = tree.args(options).current_dir(root()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout)?;
    Ok(lines.lines().skip(1).filter_map(|line| line.split(' ').next()).map(Into::into).collect())
}
