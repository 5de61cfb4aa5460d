//! Runs the real binaries in a folder of their own.
#![allow(dead_code, reason = "each test file uses its own part of this")]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

pub(crate) mod manual;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fmt, fs};

pub(crate) const AWR: &str = env!("CARGO_BIN_EXE_awr");
pub(crate) const AWR_VERIFY: &str = env!("CARGO_BIN_EXE_awr-verify");

/// A path from the workspace's folder.
pub(crate) fn workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The text of one of our fixtures.
pub(crate) fn fixture(name: &str) -> String {
    fs::read_to_string(workspace("fixtures").join(name)).unwrap()
}

/// A temporary working folder, and a home folder outside it.
pub(crate) struct Sandbox(tempfile::TempDir, tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap())
    }

    /// The `HOME` of every command. `XDG_CONFIG_HOME` is its `.config`.
    pub(crate) fn home(&self) -> &Path {
        self.1.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `program`, set to run here without colour and without the user's settings or keys.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.env("GIT_CONFIG_GLOBAL", self.path("no-such-file")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("HOME", self.home()).env("XDG_CONFIG_HOME", self.home().join(".config"));
        command.env("USER", "tester").env_remove("SSH_AUTH_SOCK").env_remove("AWR_USAGE_FILE");
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Tester");
            command.env(format!("GIT_{role}_EMAIL"), "tester@example.com");
        }
        command
    }

    pub(crate) fn run(&self, program: &str, args: &[&str]) -> Ran {
        self.command(program).args(args).output().unwrap().into()
    }

    /// Runs `program` with `input` on its standard input.
    pub(crate) fn pipe(&self, program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command(program);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        std::thread::scope(|scope| {
            // A program may rightly stop reading early.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    /// Bash, with the binaries on its path, a cache of its own, and this folder as `$S`.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let binaries = Path::new(AWR).parent().unwrap().display();
        let mut bash = self.command("bash");
        bash.args(["-ec", script])
            .env("S", self.path(""))
            .env("XDG_CACHE_HOME", self.path("cache"));
        bash.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
        bash
    }

    pub(crate) fn sh(&self, script: &str) -> Ran {
        self.shell(script).output().unwrap().into()
    }

    pub(crate) fn awr(&self, args: &[&str]) -> Ran {
        self.run(AWR, args)
    }

    pub(crate) fn verify(&self, args: &[&str]) -> Ran {
        self.run(AWR_VERIFY, args)
    }
}

/// A finished run. It displays as all that a person would see, for snapshots.
pub(crate) struct Ran {
    /// -1 if a signal ended it.
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that either stream has `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{self}"
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json_lines(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let code = output.status.code().unwrap_or(-1);
        Self { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}
