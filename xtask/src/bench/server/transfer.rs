//! `awr push`, `awr pull` and the overview, on receipts of 5 KB.

use std::fs::{self, File};
use std::io::{BufWriter, Write as _};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::process::Server;
use crate::bench::corpus::{self, Corpus};
use crate::bench::rig::{Run, release};

/// Seconds for each.
pub(super) struct Times {
    pub(super) push: f64,
    pub(super) pull: f64,
    pub(super) overview: f64,
    pub(super) verify: f64,
}

pub(super) fn write_receipts(path: &Path, seed: u64, count: u64) -> Result<()> {
    let (mut corpus, mut out) = (Corpus::new(seed), BufWriter::new(File::create(path)?));
    for _ in 0..count {
        writeln!(out, "{}", corpus::hashed(&corpus.receipt(5000))?)?;
    }
    Ok(out.into_inner()?.sync_all()?)
}

pub(super) fn measure(server: &Server, receipts: &Path) -> Result<Times> {
    let url = format!("http://{}", server.address);
    let seconds = |program: &str, args: &[&str], file: &Path| {
        let mut command = Command::new(release(crate::root(), program));
        command.env("AWR_TOKEN", &server.key).args(args).arg(file);
        let started = Instant::now();
        Run { command, exit: 0 }.output().map(|_| started.elapsed().as_secs_f64())
    };
    let folder = tempfile::tempdir_in(crate::root().join("target"))?;
    let pulled = folder.path().join("pulled.jsonl");
    let push = seconds("awr", &["push", "--server", &url], receipts)?;
    let pull = seconds("awr", &["pull", "--server", &url, "--output"], &pulled)?;
    ensure!(fs::metadata(&pulled)?.len() == fs::metadata(receipts)?.len(), "the pull differs");
    let overview = server.best_time("/work-ledger/overview?q=since:2020-01-01", 3)?.as_secs_f64();
    Ok(Times { push, pull, overview, verify: seconds("awr-verify", &[], receipts)? })
}
