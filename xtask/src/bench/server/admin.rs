//! The operator's commands, on a ledger of a usual size and of ten times that.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};

use super::Options;
use super::process::Database;
use crate::bench::corpus::{self, Corpus};
use crate::bench::rig::{Rig, release, shown};

/// Most change the ledger, so each is run once, in this order. `ID` is that of one receipt.
const COMMANDS: [&str; 10] = [
    "import receipts.jsonl",
    "trust set policy.toml",
    "key create",
    "workspace list",
    "log checkpoint",
    "sealing-key rotate",
    "export",
    "backup copy",
    "erase ID --reason Test",
    "log restart",
];

pub(crate) fn admin(args: &Options, rig: &Rig) -> Result<String> {
    let sizes = [args.receipts / 10, args.receipts];
    let mut table =
        format!("| Database | `awr-server` | {} stored | {} stored |\n", sizes[0], sizes[1]);
    table += "|---|---|--:|--:|\n";
    fs::write(rig.path("policy.toml"), corpus::policy())?;
    for (small, large) in args.databases().zip(args.databases()) {
        let (small, large) = (small?, large?);
        let (usual, tenfold) = (seconds(rig, &small, sizes[0])?, seconds(rig, &large, sizes[1])?);
        for (index, command) in COMMANDS.iter().enumerate() {
            let (name, usual, tenfold) = (small.name(), shown(usual[index]), shown(tenfold[index]));
            table += &format!("| {name} | `{command}` | {usual} | {tenfold} |\n");
        }
    }
    Ok(table)
}

/// The time of each command, on a ledger that the first fills with `count` signed receipts.
fn seconds(rig: &Rig, database: &Database, count: u64) -> Result<Vec<f64>> {
    let (mut corpus, mut last) = (Corpus::new(rig.seed + count), String::new());
    rig.lines("receipts.jsonl", count.try_into()?, |_| {
        last = corpus::signed(&corpus.receipt(5000), 0)?;
        Ok(last.clone())
    })?;
    let last: serde_json::Value = serde_json::from_str(&last)?;
    let id = last["receipt_id"].as_str().context("a receipt has an id")?;

    let mut all = Vec::new();
    for words in COMMANDS {
        let mut command = Command::new(release(crate::root(), "awr-server"));
        command.args(words.replace("ID", id).split(' ')).current_dir(rig.path(""));
        command.env("AWR_DATABASE_URL", database.location());
        command.env("AWR_CHECKPOINTS", rig.path("checkpoints"));
        let started = Instant::now();
        let output = command.stdout(Stdio::null()).output()?;
        all.push(started.elapsed().as_secs_f64());
        ensure!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
    }
    fs::remove_file(rig.path("copy"))?;
    Ok(all)
}
