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

/// One call at two sizes, likewise.
#[derive(Deserialize)]
struct Call {
    call: String,
    usual: f64,
    large: f64,
}

pub(super) fn table(rig: &Rig, rounds: usize) -> Result<String> {
    install(rig)?;
    let mut corpus = Corpus::new(rig.seed);
    fs::write(rig.path("keys.json"), corpus::jwks(3))?;
    rig.lines("hashed.jsonl", RECEIPTS, |_| corpus::hashed(&corpus.receipt(5000)))?;
    rig.lines("signed.jsonl", RECEIPTS, |n| corpus::signed(&corpus.receipt(5000), n % 3))?;

    let mut table = "| Call, per receipt of 5 KB | awr | Baseline | Ratio | Target |\n".to_owned();
    table += "|---|--:|--:|--:|--:|\n";
    for line in in_both_languages(rig, "race", rounds)?.lines() {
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
    Ok(table + &calls(rig, &mut corpus, rounds)?)
}

/// Every call, on a receipt of 5 KB or a trace of 100 spans, and on ten times that.
fn calls(rig: &Rig, corpus: &mut Corpus, rounds: usize) -> Result<String> {
    fs::write(rig.path("policy.toml"), corpus::policy())?;
    for scale in [1, 10] {
        let receipt = corpus::signed(&corpus.receipt(5000 * scale), 0)?;
        fs::write(rig.path(&format!("one-{scale}.json")), receipt)?;
        rig.lines(&format!("spans-{scale}.json"), 100 * scale, |number| {
            let attributes =
                r#"{"gen_ai.operation.name":"execute_tool","gen_ai.tool.name":"read"}"#;
            let times = r#""start_time":"2027-01-01T00:00:00Z","end_time":"2027-01-01T00:00:01Z""#;
            Ok(format!(
                r#"{{"trace_id":"t","span_id":"{number}",{times},"attributes":{attributes}}}"#
            ))
        })?;
    }
    let mut table = "\n| Call | Usual | Ten times that |\n|---|--:|--:|\n".to_owned();
    for line in in_both_languages(rig, "calls", rounds)?.lines() {
        let Call { call, usual, large } = serde_json::from_str(line)?;
        table += &format!("| {call} | {} | {} |\n", shown(usual), shown(large));
    }
    Ok(table)
}

fn install(rig: &Rig) -> Result<()> {
    let (baselines, environment) = (root().join("baselines"), rig.path("python"));
    virtual_environment(&environment)?;
    let mut pip = rig.run(python_in(&environment), "-m pip install --quiet --requirement").command;
    run(pip.arg(baselines.join("python/requirements.txt")).arg(built(".whl")?))?;

    run(npm(&baselines.join("node")).args(["install", "--silent"]))?;
    fs::write(rig.path("package.json"), "{}")?;
    run(npm(&rig.path("")).args(["install", "--silent"]).arg(built(".tgz")?))
}

/// What the Python script of this name prints, and then the JavaScript one.
fn in_both_languages(rig: &Rig, script: &str, rounds: usize) -> Result<String> {
    let mut python = rig.run(python_in(&rig.path("python")), "-B");
    python
        .command
        .arg(root().join(format!("baselines/python/{script}.py")))
        .arg(rounds.to_string());
    let mut node = rig.run("node", "");
    node.command.arg(root().join(format!("baselines/node/{script}.js"))).arg(rounds.to_string());
    Ok(python.output()? + &node.output()?)
}
