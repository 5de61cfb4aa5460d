//! `awr push`, `awr pull` and the overview, on a month of receipts of 5 KB.

use std::fs::{self, File};
use std::io::{BufWriter, Write as _};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::process::Server;
use crate::bench::corpus::{self, Corpus};
use crate::bench::rig::{Run, release};

const OVERVIEW: &str = "/work-ledger/overview?since=2027-01-01&until=2027-01-31";

/// A file of receipts, all of January 2027. Each method gives the seconds that it took.
pub(super) struct Month {
    folder: TempDir,
}

impl Month {
    pub(super) fn new(seed: u64, count: u64) -> Result<Self> {
        let month = Self { folder: tempfile::tempdir_in(crate::root().join("target"))? };
        let (mut corpus, mut out) =
            (Corpus::new(seed), BufWriter::new(File::create(month.file())?));
        corpus.months = 1;
        for _ in 0..count {
            writeln!(out, "{}", corpus::hashed(&corpus.receipt(5000))?)?;
        }
        out.into_inner()?.sync_all()?;
        Ok(month)
    }

    pub(super) fn file(&self) -> PathBuf {
        self.folder.path().join("receipts.jsonl")
    }

    pub(super) fn push(&self, server: &Server) -> Result<f64> {
        // The proofs of an earlier push, which are kept beside the file, are of another log.
        let folder = tempfile::tempdir_in(self.folder.path())?;
        let file = folder.path().join("receipts.jsonl");
        fs::hard_link(self.file(), &file)?;
        awr(server, &["push"], &file)
    }

    /// The server must hold this month and nothing else.
    pub(super) fn pull(&self, server: &Server) -> Result<f64> {
        let folder = tempfile::tempdir_in(self.folder.path())?;
        let pulled = folder.path().join("pulled.jsonl");
        let seconds = awr(server, &["pull", "--output"], &pulled)?;
        ensure!(pulled.metadata()?.len() == self.file().metadata()?.len(), "the pull differs");
        Ok(seconds)
    }

    pub(super) fn overview(&self, server: &Server) -> Result<f64> {
        Ok(server.best_time(OVERVIEW, 3)?.as_secs_f64())
    }

    pub(super) fn verify(&self) -> Result<f64> {
        let mut best = f64::INFINITY;
        for _ in 0..3 {
            let mut command = Command::new(release(crate::root(), "awr-verify"));
            command.arg(self.file());
            best = best.min(seconds(command)?);
        }
        Ok(best)
    }
}

pub(super) fn awr(server: &Server, args: &[&str], file: &Path) -> Result<f64> {
    let mut command = Command::new(release(crate::root(), "awr"));
    command.env("AWR_TOKEN", &server.key).env("AWR_SERVER", format!("http://{}", server.address));
    command.args(args).arg(file);
    seconds(command)
}

fn seconds(command: Command) -> Result<f64> {
    let started = Instant::now();
    Run { command, exit: 0 }.output()?;
    Ok(started.elapsed().as_secs_f64())
}
