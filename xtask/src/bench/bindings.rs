//! The Python and npm packages, installed as users install them, beside each language's own stack.

use std::fs;

use anyhow::Result;
use serde::Deserialize;

use super::corpus::{self, Corpus};
use super::rig::{Rig, shown};
use crate::dist::{built, npm, python_in, run, virtual_environment};
use crate::root;

const RECEIPTS: usize = 2000;

/// One comparison, as the two scripts print it. Times are seconds for one call.
#[derive(Deserialize)]
struct Row {
    work: String,
    ours: f64,
    theirs: f64,
    target: Option<f64>,
}

pub(super) fn table(rig: &Rig, rounds: usize) -> Result<String> {
    let mut corpus = Corpus::new(rig.seed);
    fs::write(rig.path("keys.json"), corpus::jwks(3))?;
    rig.lines("hashed.jsonl", RECEIPTS, |_| corpus::hashed(&corpus.receipt(5000)))?;
    rig.lines("signed.jsonl", RECEIPTS, |n| corpus::signed(&corpus.receipt(5000), n % 3))?;

    let mut table = "| Call, per receipt of 5 KB | awr | Baseline | Ratio | Target |\n".to_owned();
    table += "|---|--:|--:|--:|--:|\n";
    for line in (python(rig, rounds)? + &node(rig, rounds)?).lines() {
        let Row { work, ours, theirs, target } = serde_json::from_str(line)?;
        let ratio = theirs / ours;
        let target = match target {
            Some(target) if ratio < target => format!("{target}x, missed"),
            Some(target) => format!("{target}x"),
            None => String::new(),
        };
        let (ours, theirs) = (shown(ours), shown(theirs));
        table += &format!("| {work} | {ours} | {theirs} | {ratio:.2}x | {target} |\n");
    }
    Ok(table)
}

fn python(rig: &Rig, rounds: usize) -> Result<String> {
    let (folder, environment) = (root().join("baselines/python"), rig.path("python"));
    virtual_environment(&environment)?;
    let mut install = rig.run(python_in(&environment), "-m pip install --quiet").command;
    run(install.arg(built(".whl")?).arg("--requirement").arg(folder.join("requirements.txt")))?;
    let mut race = rig.run(python_in(&environment), "-B");
    race.command.arg(folder.join("race.py")).arg(rounds.to_string());
    race.output()
}

fn node(rig: &Rig, rounds: usize) -> Result<String> {
    let folder = root().join("baselines/node");
    run(npm(&folder).args(["install", "--silent"]))?;
    fs::write(rig.path("package.json"), "{}")?;
    run(npm(&rig.path("")).args(["install", "--silent"]).arg(built(".tgz")?))?;
    let mut race = rig.run("node", "");
    race.command.arg(folder.join("race.js")).arg(rounds.to_string());
    race.output()
}
