//! `awr audit`, of a server and of its copy, beside `awr-verify` on the same receipts.

use std::io::{self, Write as _};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context as _, Result, ensure};

use super::Options;
use super::process::{Database, Server, peak_megabytes};
use super::transfer::{Month, awr};
use crate::bench::corpus;
use crate::bench::rig::{Run, release, shown};

/// The name of each run, its program and its arguments. The first is what the others are set beside.
const RUNS: [(&str, &str, &str); 4] = [
    ("`awr-verify`", "awr-verify", "copy.jsonl --trust policy.toml"),
    ("`awr audit`, of the copy", "awr", "audit copy.jsonl --log-key key --state state"),
    (
        "the same, with `--trust`",
        "awr",
        "audit copy.jsonl --log-key key --state state --trust policy.toml",
    ),
    ("`awr audit`, of a server on the same cores", "awr", "audit --log-key key --state state"),
];

pub(in crate::bench) fn audit(args: &Options, seed: u64, rounds: usize) -> Result<()> {
    let (binary, database) = (release(crate::root(), "awr-server"), Database::sqlite()?);
    let server = Server::ours(&binary, &database)?;
    let month = Month::new(seed, args.audited)?;
    awr(&server, &["push", "--proofs", "none"], &month.file())?;
    drop(month);

    let folder = tempfile::tempdir_in(crate::root().join("target"))?;
    let folder = folder.path();
    awr(&server, &["pull", "--output"], &folder.join("copy.jsonl"))?;
    let mut key = Command::new(&binary);
    key.env("AWR_DATABASE_URL", database.location()).args(["log", "key", "--workspace", "default"]);
    fs::write(folder.join("key"), Run { command: key, exit: 0 }.output()?)?;
    fs::write(folder.join("policy.toml"), corpus::policy())?;

    let mut out = io::stdout();
    writeln!(
        out,
        "| {} hashed receipts of 5 KB | Time | To `awr-verify` | Peak memory |",
        args.audited
    )?;
    let mut best = [(f64::INFINITY, 0); RUNS.len()];
    for _ in 0..rounds {
        for ((_, program, words), (seconds, megabytes)) in RUNS.iter().zip(&mut best) {
            let measured = measure(program, words, folder, &server)?;
            (*seconds, *megabytes) = (seconds.min(measured.0), measured.1.max(*megabytes));
        }
    }
    writeln!(out, "|---|--:|--:|--:|")?;
    for ((name, ..), (seconds, megabytes)) in RUNS.iter().zip(best) {
        writeln!(
            out,
            "| {name} | {} | {:.2}x | {megabytes} MB |",
            shown(seconds),
            seconds / best[0].0
        )?;
    }
    Ok(())
}

/// The seconds and the megabytes that a run takes.
fn measure(program: &str, words: &str, folder: &Path, server: &Server) -> Result<(f64, u64)> {
    let mut command = Command::new(release(crate::root(), program));
    command.env("AWR_TOKEN", &server.key).env("AWR_SERVER", format!("http://{}", server.address));
    command.args(words.split(' ')).current_dir(folder).stdout(Stdio::null());
    let (started, mut child, mut peak) = (Instant::now(), command.spawn()?, None);
    loop {
        peak = peak.max(peak_megabytes(&child));
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{program} {words} ended with {status}");
            return Ok((
                started.elapsed().as_secs_f64(),
                peak.context("no figure for its memory")?,
            ));
        }
        thread::sleep(Duration::from_millis(10));
    }
}
