//! The Python wheel.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::tools::{program_in, python_in, run, virtual_environment};
use crate::root;

pub(super) fn build(out: &Path, quick: bool) -> Result<()> {
    let package = root().join("bindings/python");
    let environment = root().join("bindings/target/maturin-environment");
    virtual_environment(&environment)?;
    run(Command::new(python_in(&environment))
        .args(["-m", "pip", "install", "--quiet", "maturin", "--constraint"])
        .arg(package.join("requirements-dev.txt")))?;
    run(Command::new(program_in(&environment, "maturin"))
        .args(["build", "--profile", if quick { "quick" } else { "release" }, "--out"])
        .arg(out)
        .current_dir(package)
        .env_remove("CARGO_TARGET_DIR"))
}
