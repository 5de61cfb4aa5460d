//! Archives of other shapes, and the memory that a very large one takes.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use super::corpus::{self, Corpus, Prose};
use super::rig::{Rig, shown};

const COUNT: usize = 10_000;
const FILES: usize = 100_000;

/// What is timed, the arguments, the exit code, and the number of receipts.
const SHAPES: [(&str, &str, i32, usize); 11] = [
    ("JSON Lines", "plain.jsonl", 0, COUNT),
    ("the same, with `--json`", "plain.jsonl --json", 0, COUNT),
    ("one array", "array.json --batch", 0, COUNT),
    ("one indented array", "indented.json --batch", 0, COUNT),
    ("100,000 files of 3 KB", "folder", 0, FILES),
    ("9 in 10 invalid", "invalid.jsonl", 1, COUNT),
    ("the same, with `--json`", "invalid.jsonl --json", 1, COUNT),
    ("signed, each by its own key", "own-keys.jsonl --keys many.json", 0, COUNT),
    ("prose that is all non-ASCII", "non-ascii.jsonl", 0, COUNT),
    ("prose that is all escapes", "escapes.jsonl", 0, COUNT),
    ("one object of 40,000 members (1.3 MB)", "wide.jsonl", 0, 20),
];

pub(super) fn table(rig: &Rig) -> Result<String> {
    write_inputs(rig)?;
    let mut table =
        String::from("| Hashed receipts of 5 KB, one thread | Per receipt |\n|---|--:|\n");
    for (work, args, exit, count) in SHAPES {
        let [seconds] =
            rig.race([rig.ours("awr-verify", &format!("{args} --jobs 1")).exits(exit)])?;
        table += &format!("| {work} | {} |\n", shown(seconds / count as f64));
    }
    let [lines, array] =
        [peak_megabytes(rig, ["", "\n", ""])?, peak_megabytes(rig, ["[", ",", "]"])?];
    Ok(table
        + &format!("\nPeak memory for 1 GB: {lines} MB as JSON Lines, {array} MB as an array.\n"))
}

fn write_inputs(rig: &Rig) -> Result<()> {
    let mut corpus = Corpus::new(rig.seed + 1);
    let plain =
        (0..COUNT).map(|_| corpus::hashed(&corpus.receipt(5000))).collect::<Result<Vec<_>>>()?;
    let item = |n, text| {
        format!("{}{text}{}", if n == 0 { "[" } else { "" }, if n + 1 == COUNT { "]" } else { "," })
    };
    rig.lines("plain.jsonl", COUNT, |n| Ok(plain[n].clone()))?;
    rig.lines("array.json", COUNT, |n| Ok(item(n, plain[n].clone())))?;
    rig.lines("indented.json", COUNT, |n| {
        Ok(item(n, serde_json::to_string_pretty(&awr_model::Document::parse(&plain[n])?.root())?))
    })?;
    let faults =
        [("\"succeeded\"", "\"done\""), ("\"receipt_id\"", "\"id\""), ("[\"c1\"]", "[\"c2\"]")];
    rig.lines("invalid.jsonl", COUNT, |n| {
        let (good, bad) = faults[n % faults.len()];
        Ok(plain[n].replacen(good, bad, usize::from(n % 10 > 0)))
    })?;
    rig.lines("own-keys.jsonl", COUNT, |n| corpus::signed(&plain[n], n))?;
    fs::write(rig.path("many.json"), corpus::jwks(COUNT))?;
    rig.lines("wide.jsonl", 20, |_| corpus::hashed(&corpus.wide_receipt(40_000)))?;
    fs::create_dir(rig.path("folder"))?;
    for number in 0..FILES {
        fs::write(
            rig.path(&format!("folder/{number}.json")),
            corpus::hashed(&corpus.receipt(3000))?,
        )?;
    }
    for (name, prose) in [("non-ascii.jsonl", Prose::NonAscii), ("escapes.jsonl", Prose::Escapes)] {
        corpus.prose = prose;
        rig.lines(name, COUNT, |_| corpus::hashed(&corpus.receipt(5000)))?;
    }
    Ok(())
}

/// Pipes 1 GB through `awr-verify`, and asks Linux for its peak just before the input ends.
fn peak_megabytes(rig: &Rig, [opening, between, closing]: [&str; 3]) -> Result<u64> {
    let receipts = fs::read_to_string(rig.path("plain.jsonl"))?.trim_end().replace('\n', between);
    let mut command = rig.ours("awr-verify", "- --batch --quiet").command;
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().context("no pipe")?;
    write!(input, "{opening}{receipts}")?;
    for _ in 0..1_000_000_000 / receipts.len() {
        write!(input, "{between}{receipts}")?;
    }
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    write!(input, "{closing}")?;
    drop(input);
    ensure!(child.wait()?.success(), "the 1 GB archive did not verify");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("no VmHWM")?.trim().parse::<u64>()?.div_ceil(1000))
}
