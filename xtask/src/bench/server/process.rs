//! The servers under test, and their databases.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;
use std::path::Path;
use std::process::{self, Child, Command};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context as _, Result, bail, ensure};
use tempfile::{NamedTempFile, TempDir};

use crate::bench::rig::{Run, prepare};

static DATABASES: AtomicU64 = AtomicU64::new(0);

fn output(command: Command) -> Result<String> {
    Run { command, exit: 0 }.output()
}

/// A new database, which is removed when this is dropped.
pub(super) enum Database {
    Sqlite(TempDir),
    Postgres { server: String, name: String },
}

impl Database {
    /// It is under `target/`, because the system's temporary folder may not be on a disk.
    pub(super) fn sqlite() -> Result<Self> {
        let target = crate::root().join("target");
        fs::create_dir_all(&target)?;
        Ok(Self::Sqlite(TempDir::new_in(target)?))
    }

    pub(super) fn postgres(server: &str) -> Result<Self> {
        let name = format!("awr_bench_{}_{}", process::id(), DATABASES.fetch_add(1, Relaxed));
        psql(server, &format!("CREATE DATABASE {name}"))?;
        Ok(Self::Postgres { server: server.to_owned(), name })
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "SQLite",
            Self::Postgres { .. } => "PostgreSQL",
        }
    }

    pub(super) fn location(&self) -> String {
        match self {
            Self::Sqlite(folder) => folder.path().join("bench.db").display().to_string(),
            Self::Postgres { server, name } => {
                format!("{server}{}dbname={name}", if server.contains('?') { '&' } else { '?' })
            }
        }
    }
}

fn psql(server: &str, statement: &str) -> Result<()> {
    let mut psql = Command::new("psql");
    psql.args([server, "--command", statement]);
    output(psql).map(drop)
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Self::Postgres { server, name } = self {
            let _ = psql(server, &format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

/// A server on loopback, which is killed when this is dropped.
pub(super) struct Server {
    child: Child,
    pub(super) address: String,
    pub(super) key: String,
}

impl Server {
    /// It runs with its defaults, so it logs every request.
    pub(super) fn ours(binary: &Path, database: &Database) -> Result<Self> {
        Self::of_workspace(binary, database, "default")
    }

    /// As [`Self::ours`], with a key to `workspace`.
    pub(super) fn of_workspace(
        binary: &Path,
        database: &Database,
        workspace: &str,
    ) -> Result<Self> {
        let command = |args: &[&str]| {
            let mut command = Command::new(binary);
            command.env("AWR_DATABASE_URL", database.location()).args(args);
            command.env("XDG_STATE_HOME", crate::root().join("target/bench-state"));
            command
        };
        let key = output(command(&[
            "key",
            "create",
            "--scope",
            "gateway:drive",
            "--workspace",
            workspace,
        ]))?;
        Self::start(&mut command(&["serve", "--listen", "127.0.0.1:0"]), key.trim())
    }

    /// With `hashing` it computes the content hash that a validation answers with, as ours does.
    pub(super) fn node(database: &Database, hashing: bool) -> Result<Self> {
        let folder = crate::root().join("baselines/node-server");
        if !folder.join("node_modules/better-sqlite3/build").exists() {
            prepare("baselines/node-server", "npm ci")?;
        }
        let (mut node, key) = (Command::new("node"), "bench");
        node.arg(folder.join("server.js")).arg(database.location()).env("API_KEY", key);
        Self::start(node.args((!hashing).then_some("--no-hash")), key)
    }

    /// A request with this server's key.
    pub(super) fn request(&self, line: &str, body: &str) -> String {
        let Self { address, key, .. } = self;
        format!(
            "{line} HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer {key}\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
    }

    /// Sends one request on a connection of its own, and waits for the whole of a 200.
    pub(super) fn ask(&self, request: &str) -> Result<()> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address)?, String::new());
        stream.write_all(request.replacen("\r\n", "\r\nconnection: close\r\n", 1).as_bytes())?;
        stream.read_to_string(&mut answer)?;
        ensure!(answer.starts_with("HTTP/1.1 200"), "got {answer:.500}");
        Ok(())
    }

    /// The least time that getting `path` takes in so many `rounds`.
    pub(super) fn best_time(&self, path: &str, rounds: usize) -> Result<Duration> {
        let (request, mut best) = (self.request(&format!("GET {path}"), ""), Duration::MAX);
        for _ in 0..rounds {
            let started = Instant::now();
            self.ask(&request)?;
            best = best.min(started.elapsed());
        }
        Ok(best)
    }

    pub(super) fn peak_memory(&self) -> String {
        peak_megabytes(&self.child).map_or("unknown".into(), |peak| format!("{peak} MB"))
    }

    fn start(command: &mut Command, key: &str) -> Result<Self> {
        let log = NamedTempFile::new()?;
        let child = command.stderr(log.reopen()?).spawn().context("cannot start a server")?;
        let mut server = Self { child, address: String::new(), key: key.to_owned() };
        for _ in 0..600 {
            thread::sleep(Duration::from_millis(50));
            let text = fs::read_to_string(log.path())?;
            ensure!(server.child.try_wait()?.is_none(), "the server stopped: {text}");
            let url =
                text.split_once(r#""url":"http://"#).and_then(|(_, rest)| rest.split_once('"'));
            if let Some((address, _)) = url {
                address.clone_into(&mut server.address);
                return Ok(server);
            }
        }
        bail!("the server did not start")
    }
}

/// The most resident memory of a running process so far, where the system is Linux.
pub(super) fn peak_megabytes(process: &Child) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024 / 1_000_000)
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
