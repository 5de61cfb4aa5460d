//! Generated files: written by `cargo xtask sync`, committed, and compared in CI.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::{examples, root, schemas, types};

pub(crate) fn run(check: bool) -> Result<()> {
    let mut stale = Vec::new();
    for (name, content) in files()? {
        let path = root().join(&name);
        if fs::read(&path).is_ok_and(|held| held == content.as_bytes()) {
            continue;
        }
        if check {
            stale.push(name);
        } else {
            fs::create_dir_all(path.parent().unwrap_or(root()))?;
            fs::write(&path, content).with_context(|| format!("cannot write {name}"))?;
        }
    }
    ensure!(stale.is_empty(), "out of date; run `cargo xtask sync`:\n  {}", stale.join("\n  "));
    Ok(())
}

/// Every generated file, by its path from the workspace's folder.
fn files() -> Result<Vec<(String, String)>> {
    let mut files = examples::files()?;
    files.extend(types::files());
    for (name, schema) in schemas::all() {
        let text = format!("{schema:#}\n");
        // A packaged crate can embed only what is inside it.
        files.push((format!("crates/awr-schema/schema/{name}"), text.clone()));
        files.push((format!("schema/{name}"), text));
    }
    Ok(files)
}
