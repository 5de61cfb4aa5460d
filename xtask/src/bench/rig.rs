//! Builds the programs, holds the inputs and times whole processes.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::root;

pub(super) struct Rig {
    folder: TempDir,
    rounds: usize,
    pub(super) seed: u64,
}

/// A command, and the exit code that shows that it did the work.
pub(super) struct Run {
    pub(super) command: Command,
    pub(super) exit: i32,
}

impl Run {
    pub(super) fn exits(self, exit: i32) -> Self {
        Self { exit, ..self }
    }

    fn seconds(&mut self) -> Result<f64> {
        let start = Instant::now();
        let status = self.command.stdout(Stdio::null()).stderr(Stdio::null()).status();
        let seconds = start.elapsed().as_secs_f64();
        let status = status.with_context(|| format!("cannot start {:?}", self.command))?;
        ensure!(status.code() == Some(self.exit), "{:?} ended with {status}", self.command);
        Ok(seconds)
    }

    /// Runs it once, for what it prints.
    pub(super) fn output(mut self) -> Result<String> {
        let output = self.command.stdout(Stdio::piped()).stderr(Stdio::piped()).output()?;
        ensure!(
            output.status.code() == Some(self.exit),
            "{:?} ended with {}:\n{}",
            self.command,
            output.status,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// Runs a build step in `folder`, a path from the workspace's own.
pub(super) fn prepare(folder: &str, line: &str) -> Result<()> {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root().join(folder)).env_remove("CARGO_TARGET_DIR");
    Run { command, exit: 0 }
        .output()
        .with_context(|| format!("`{line}` failed in {folder}"))
        .map(drop)
}

impl Rig {
    pub(super) fn new(rounds: usize, seed: u64) -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()?, rounds, seed })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes the file `name`, one line for each number below `count`.
    pub(super) fn lines(
        &self,
        name: &str,
        count: usize,
        mut line: impl FnMut(usize) -> Result<String>,
    ) -> Result<()> {
        let mut file = BufWriter::new(File::create(self.path(name))?);
        for number in 0..count {
            writeln!(file, "{}", line(number)?)?;
        }
        // Writing back in the background would take a core from the runs.
        Ok(file.into_inner()?.sync_all()?)
    }

    /// `program` with the space-separated `args`, run among the inputs.
    pub(super) fn run(&self, program: impl AsRef<OsStr>, args: &str) -> Run {
        let mut command = Command::new(program);
        command.args(args.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null());
        Run { command, exit: 0 }
    }

    /// One of our binaries.
    pub(super) fn ours(&self, binary: &str, args: &str) -> Run {
        self.run(release(root(), binary), args)
    }

    /// One of the binaries in `baselines/rust`.
    pub(super) fn baseline(&self, binary: &str, args: &str) -> Run {
        self.run(release(&root().join("baselines/rust"), binary), args)
    }

    /// The least wall time of each run, in seconds. They take turns, so noise falls on all alike.
    pub(super) fn race<const N: usize>(&self, mut runs: [Run; N]) -> Result<[f64; N]> {
        /// A short run is repeated until about this much time is spent on it.
        const SECONDS_A_TURN: f64 = 0.1;
        let mut best = [f64::INFINITY; N];
        for _ in 0..self.rounds {
            for (run, best) in runs.iter_mut().zip(&mut best) {
                let turn = Instant::now();
                while turn.elapsed().as_secs_f64() < SECONDS_A_TURN {
                    *best = best.min(run.seconds()?);
                }
            }
        }
        Ok(best)
    }
}

pub(super) fn release(workspace: &Path, binary: &str) -> PathBuf {
    workspace.join("target/release").join(binary)
}

/// A time, to three figures.
pub(super) fn shown(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1e-3 => (seconds * 1e6, "µs"),
        ..1.0 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
