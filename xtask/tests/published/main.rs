//! Agreement with the reference implementation's published data, which is kept beside the workspace.

mod cases;
mod differential;
mod fixtures;
mod formats;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(shared(path)).with_context(|| format!("cannot read shared/{path}"))
}

fn read_json(path: &str) -> Result<Value> {
    Ok(serde_json::from_str(&read(path)?)?)
}
