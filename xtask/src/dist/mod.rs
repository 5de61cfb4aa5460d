//! `cargo xtask dist`: all that a release publishes, in `target/dist`.

mod binaries;
mod javascript;
mod tools;
mod wheel;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use awr_model::Digest;

use crate::root;
pub(crate) use tools::{cargo, npm, python_in, run, virtual_environment};

const CHECKSUMS: &str = "SHA256SUMS";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The npm tarball and verify.html
    Javascript,
    /// The Python wheel
    Wheel,
    /// The archive of awr, awr-verify and awr-server, with verify.html
    Binaries,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The parts to build [default: all]
    parts: Vec<Part>,
    /// For tests: optimise the wheel little and the binaries not at all, into target/dist-quick
    #[arg(long)]
    quick: bool,
}

/// The file of the last release build whose name ends so.
pub(crate) fn built(ending: &str) -> Result<PathBuf> {
    for entry in fs::read_dir(folder()).into_iter().flatten() {
        let path = entry?.path();
        if path.to_string_lossy().ends_with(ending) {
            return Ok(path);
        }
    }
    bail!("target/dist has no {ending} file; run `cargo xtask dist` first")
}

fn folder() -> PathBuf {
    root().join("target/dist")
}

pub(crate) fn build(args: &Args) -> Result<()> {
    let wanted = |part| args.parts.is_empty() || args.parts.contains(&part);
    // What is not fit to publish never lies among what is.
    let out = if args.quick { root().join("target/dist-quick") } else { folder() };
    if args.parts.is_empty() && out.exists() {
        fs::remove_dir_all(&out)?;
    }
    fs::create_dir_all(&out)?;
    if wanted(Part::Javascript) {
        javascript::build(&out)?;
    }
    if wanted(Part::Wheel) {
        wheel::build(&out, args.quick)?;
    }
    if wanted(Part::Binaries) {
        binaries::build(&out, args.quick)?;
    }
    write_checksums(&out)
}

fn write_checksums(out: &Path) -> Result<()> {
    let mut names = Vec::new();
    for entry in fs::read_dir(out)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name != CHECKSUMS);
    names.sort();
    let mut sums = String::new();
    for name in names {
        let bytes = fs::read(out.join(&name))?;
        sums += &format!("{}  {name}\n", Digest::of(&bytes));
        writeln!(io::stdout(), "{:>10}  {}", bytes.len(), out.join(name).display())?;
    }
    Ok(fs::write(out.join(CHECKSUMS), sums)?)
}
