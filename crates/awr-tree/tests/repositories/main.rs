//! The library on real repositories, which a shell and Git make.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod artifacts;
mod base;
mod generated;
mod work;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use awr_tree::{Git, Repository};

/// Without these, Git reads none of the user's settings.
const USER_VARIABLES: [&str; 3] = ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"];

const PRELUDE: &str = r#"
    export GIT_AUTHOR_NAME=Tester GIT_AUTHOR_EMAIL=tester@example.com GIT_EDITOR=true
    export GIT_COMMITTER_NAME=Tester GIT_COMMITTER_EMAIL=tester@example.com
    git() { command git -c protocol.file.allow=always -c maintenance.auto=false "$@"; }
    save() { git add -A; git commit -qm "${1:-Work}" --allow-empty; }
    # Each word is a paragraph, so that Git can merge edits to different ones.
    put() { printf '%s\n\n\n' "${@:2}" > "$1"; }
"#;

/// A temporary folder with an empty repository, `repo`, in it.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.sh_in(".", "git init -q -b main --template= repo");
        scratch
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    #[track_caller]
    fn sh(&self, script: &str) -> Vec<u8> {
        self.sh_in("repo", script)
    }

    #[track_caller]
    fn sh_in(&self, folder: &str, script: &str) -> Vec<u8> {
        let mut bash = Command::new("bash");
        bash.args(["-ec", &format!("{PRELUDE}{script}")]).current_dir(self.path(folder));
        let output = bash.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    #[track_caller]
    fn open(&self, folder: &str) -> Repository {
        let git = Git::default().hiding(&USER_VARIABLES.map(OsString::from));
        git.covering(&self.path(folder)).unwrap().unwrap()
    }
}
