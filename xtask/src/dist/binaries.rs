//! The archive of the commands, for this machine's system and processor.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::javascript::PAGE;
use super::tools::{cargo, run};
use crate::root;

/// Each binary, after its package.
const BINARIES: [(&str, &str); 3] =
    [("awr-cli", "awr"), ("awr-cli", "awr-verify"), ("awr-server", "awr-server")];

pub(super) fn build(out: &Path, quick: bool) -> Result<()> {
    ensure!(out.join(PAGE).exists(), "the archive holds {PAGE}; build the part `javascript` first");
    let name = format!("awr-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let scratch = tempfile::tempdir()?;
    let staged = scratch.path().join(&name);
    fs::create_dir(&staged)?;
    // The server serves the page that lies beside it.
    fs::copy(out.join(PAGE), staged.join(PAGE))?;
    for file in ["README.md", "LICENSE", "CHANGELOG.md"] {
        fs::copy(root().join(file), staged.join(file))?;
    }
    let (profile, built) =
        if quick { ("dev", "target/debug") } else { ("release", "target/release") };
    for (package, binary) in BINARIES {
        let mut command = cargo(root());
        command.args(["rustc", "--profile", profile, "--package", package, "--bin", binary]);
        command.args(["--", "-C", "strip=symbols"]);
        if cfg!(target_os = "linux") {
            // Only the last step needs to know, so the libraries of an ordinary build serve.
            command.args(["-C", "target-feature=+crt-static"]);
        }
        run(&mut command)?;
        let file = format!("{binary}{EXE_SUFFIX}");
        fs::copy(root().join(built).join(&file), staged.join(&file))?;
    }
    // GNU tar takes a Windows drive letter for a host, so it is given no whole path.
    let archive = format!("{name}.tar.gz");
    run(Command::new("tar").args(["-czf", &archive, &name]).current_dir(scratch.path()))?;
    fs::copy(scratch.path().join(&archive), out.join(&archive))?;
    Ok(())
}
