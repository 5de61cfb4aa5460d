//! The comparisons that have targets.

use std::fs;

use anyhow::{Result, ensure};

use super::corpus::{self, Corpus};
use super::rig::{Rig, Run, shown};
use crate::root;

const JCS_CRATES: [&str; 3] = ["json-canon", "serde_jcs", "serde_json_canonicalizer"];

/// One comparison. Times are seconds for one receipt.
pub(super) struct Row {
    pub(super) work: String,
    pub(super) ours: f64,
    pub(super) rival: String,
    pub(super) theirs: f64,
    pub(super) target: f64,
    pub(super) floor: Option<f64>,
    pub(super) node: Option<f64>,
}

pub(super) fn measure(rig: &Rig) -> Result<Vec<Row>> {
    let mut corpus = Corpus::new(rig.seed);
    fs::write(rig.path("keys.json"), corpus::jwks(3))?;
    rig.lines("hashed.jsonl", 20_000, |_| corpus::hashed(&corpus.receipt(5000)))?;
    rig.lines("signed.jsonl", 20_000, |n| corpus::signed(&corpus.receipt(5000), n % 3))?;
    rig.lines("large.jsonl", 500, |n| corpus::signed(&corpus.receipt(200_000), n % 3))?;
    rig.lines("one.json", 1, |_| corpus::signed(&corpus.receipt(5000), 0))?;
    Ok(vec![
        archive(rig, "20,000 of 5 KB, hashed", "hashed.jsonl", 20_000, 4.0)?,
        archive(rig, "20,000 of 5 KB, signed by 3 keys", "signed.jsonl", 20_000, 3.5)?,
        archive(rig, "500 of 200 KB, signed", "large.jsonl", 500, 4.25)?,
        canonical(rig)?,
        threads(rig)?,
        cold(rig)?,
    ])
}

fn verify(rig: &Rig, file: &str, jobs: u8) -> Run {
    rig.ours("awr-verify", &format!("{file} --keys keys.json --jobs {jobs}"))
}

fn node(rig: &Rig, file: &str) -> Run {
    let mut run = rig.run("node", "");
    run.command.arg(root().join("baselines/node/verify.js")).args([file, "keys.json"]);
    run
}

fn row(work: &str, rival: &str, [ours, theirs]: [f64; 2], count: u32, target: f64) -> Row {
    let [ours, theirs] = [ours, theirs].map(|seconds| seconds / f64::from(count));
    Row { work: work.into(), ours, rival: rival.into(), theirs, target, floor: None, node: None }
}

fn archive(rig: &Rig, work: &str, file: &str, count: u32, target: f64) -> Result<Row> {
    let args = format!("{file} keys.json");
    let [ours, crates, node] =
        rig.race([verify(rig, file, 1), rig.baseline("crates", &args), node(rig, file)])?;
    let floor: f64 = rig.baseline("floor", &args).output()?.trim().parse()?;
    let [floor, node] = [floor, node].map(|seconds| Some(seconds / f64::from(count)));
    Ok(Row { floor, node, ..row(work, "existing crates", [ours, crates], count, target) })
}

fn canonical(rig: &Rig) -> Result<Row> {
    let run = |name| rig.baseline("jcs", &format!("{name} hashed.jsonl"));
    let [a, b, c] = JCS_CRATES;
    ensure!(run("awr-jcs").output()? == run(a).output()?, "the canonical forms differ in length");
    let [ours, theirs @ ..] = rig.race(["awr-jcs", a, b, c].map(run))?;
    let rivals = theirs.into_iter().zip(JCS_CRATES);
    let (theirs, name) =
        rivals.fold((f64::INFINITY, a), |best, one| if one.0 < best.0 { one } else { best });
    Ok(row("awr-jcs alone, 5 KB", name, [ours, theirs], 20_000, 5.0))
}

fn threads(rig: &Rig) -> Result<Row> {
    let times = rig.race([2, 1].map(|jobs| verify(rig, "signed.jsonl", jobs)))?;
    Ok(row("two threads, 5 KB, signed", "our one thread", times, 20_000, 1.8))
}

fn cold(rig: &Rig) -> Result<Row> {
    let times = rig.race([verify(rig, "one.json", 1), node(rig, "one.json")])?;
    Ok(row("one receipt, cold start", "Node", times, 1, 80.0))
}

pub(super) fn table(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let ratio = row.theirs / row.ours;
        let [floor, node] = [row.floor, row.node].map(|time| time.map(shown).unwrap_or_default());
        format!(
            "| {} | {} | {}, {} | {ratio:.2}x | {}x{} | {floor} | {node} |\n",
            row.work,
            shown(row.ours),
            row.rival,
            shown(row.theirs),
            row.target,
            if ratio < row.target { ", missed" } else { "" },
        )
    };
    let head = "| Work, per receipt | awr | Against | Ratio | Target | Floor | Node |\n|---|--:|---|--:|--:|--:|--:|\n";
    head.to_owned() + &rows.iter().map(line).collect::<String>()
}
