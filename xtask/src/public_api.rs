//! The API check: a library shows a dependency's types only where it is meant to.
//!
//! A type that shows makes each major release of that dependency one of ours. The check reads
//! rustdoc's JSON, which has every public signature, field, re-export and trait implementation.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::{dist, root};

/// Each library, and the crates or items of others that its API is meant to show.
const INTENDED: &[(&str, &[&str])] = &[
    ("awr-jcs", &[SERDE]),
    // A secret's text is wiped when its caller drops it.
    ("awr-sig", &["zeroize::Zeroizing"]),
    // A receipt's time can be made from one.
    ("awr-model", &[SERDE, "jiff::timestamp::Timestamp"]),
    ("awr-log", &[SERDE]),
    ("awr-policy", &[SERDE]),
    ("awr-record", &[SERDE]),
    ("awr-report", &[SERDE]),
    ("awr-ledger", &[SERDE]),
];

/// Where serde's traits are defined.
const SERDE: &str = "serde_core";

/// The crates that promise no API.
const PROGRAMS: [&str; 3] = ["awr-cli", "awr-server", "awr-verify"];

/// Set when Cargo runs this program in place of rustdoc.
const AS_RUSTDOC: &str = "XTASK_AS_RUSTDOC";

pub(crate) fn run() -> Result<()> {
    let folder = write_json()?;
    let mut faults = BTreeSet::new();
    for entry in fs::read_dir(root().join("crates"))? {
        let name = entry?.file_name().display().to_string();
        if PROGRAMS.contains(&&*name) {
            continue;
        }
        let file = folder.join(name.replace('-', "_")).with_extension("json");
        let json = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let exposures = exposures(&serde_json::from_slice(&json)?)
            .with_context(|| format!("rustdoc's format has changed in {}", file.display()))?;
        faults.extend(compare(&name, &exposures));
    }
    let faults = Vec::from_iter(faults).join("\n");
    ensure!(faults.is_empty(), "the API differs from INTENDED in {}:\n{faults}", file!());
    Ok(())
}

/// An item of a dependency in a public item of ours.
struct Exposure {
    /// Such as `serde_core::ser::Serialize`.
    path: String,
    /// Our file and line.
    place: String,
}

/// What the library `name` shows and should not, and what is listed for it in vain.
fn compare(name: &str, exposures: &[Exposure]) -> Vec<String> {
    let listed = INTENDED.iter().find(|(library, _)| *library == name);
    let intended = listed.map_or(&[][..], |(_, intended)| intended);
    let mut faults = Vec::new();
    for Exposure { path, place } in exposures {
        if !intended.iter().any(|prefix| is_within(path, prefix)) {
            faults.push(format!("{place}: {name} shows {path}"));
        }
    }
    for prefix in intended {
        if !exposures.iter().any(|exposure| is_within(&exposure.path, prefix)) {
            faults.push(format!("{name} does not show {prefix}; take it off the list"));
        }
    }
    faults
}

fn is_within(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// Every exposure in one crate's JSON, or `None` if that is not laid out as expected.
fn exposures(json: &Value) -> Option<Vec<Exposure>> {
    let mut exposures = Vec::new();
    for item in json["index"].as_object()?.values() {
        // A dependency's `impl<T> Trait for T` is listed for each of our types.
        let implementation = &item["inner"]["impl"];
        if item["crate_id"].as_u64()? != 0
            || implementation["is_synthetic"] == true
            || !implementation["blanket_impl"].is_null()
        {
            continue;
        }
        let mut ids = Vec::new();
        collect_ids(item.get("inner")?, &mut ids);
        for id in ids {
            // Only items of our own, such as methods, have no path.
            let Some(summary) = json["paths"].get(id.to_string()) else { continue };
            let parts: Vec<String> = serde_json::from_value(summary["path"].clone()).ok()?;
            let owner = parts.first()?;
            if !owner.starts_with("awr_") && !["core", "alloc", "std"].contains(&&**owner) {
                let (file, line) = (&item["span"]["filename"], &item["span"]["begin"][0]);
                let place = format!("{}:{line}", file.as_str().unwrap_or_default());
                exposures.push(Exposure { path: parts.join("::"), place });
            }
        }
    }
    Some(exposures)
}

/// Each mention of a type or a trait, and each re-export, is an object with an `id`.
fn collect_ids(value: &Value, ids: &mut Vec<u64>) {
    match value {
        Value::Object(members) => {
            ids.extend(value["id"].as_u64());
            for member in members.values() {
                collect_ids(member, ids);
            }
        }
        Value::Array(items) => {
            for item in items {
                collect_ids(item, ids);
            }
        }
        _ => {}
    }
}

/// Has rustdoc describe each library, and returns the folder of its files.
fn write_json() -> Result<PathBuf> {
    let target = root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let mut cargo = dist::cargo(root());
    // CI documents the same packages, so their dependencies are already checked.
    cargo.args(["doc", "--quiet", "--workspace", "--no-deps", "--lib", "--target-dir"]);
    cargo.arg(&target).env("RUSTDOC", env::current_exe()?).env(AS_RUSTDOC, "1");
    cargo.env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json --document-hidden-items");
    // `cargo run` sets these for us, and ring is built again when they change.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    dist::run(&mut cargo)?;
    Ok(target.join("doc"))
}

/// Whether Cargo started this program in place of rustdoc.
pub(crate) fn is_rustdoc() -> bool {
    env::var_os(AS_RUSTDOC).is_some()
}

/// Runs rustdoc with its unstable options, which its JSON needs. If Cargo itself had
/// `RUSTC_BOOTSTRAP`, build scripts would see it, and most dependencies would be built again.
pub(crate) fn rustdoc() -> Result<()> {
    dist::run(Command::new("rustdoc").args(env::args_os().skip(1)).env("RUSTC_BOOTSTRAP", "1"))
}
