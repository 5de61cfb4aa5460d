//! Every command at a usual size and at ten times that, and the commands that have targets.

use std::fs::{self, File};
use std::time::Duration;

use anyhow::Result;
use awr_model::Digest;

use super::corpus::{self, Corpus};
use super::rig::{Rig, Run, shown};

/// What is timed, its usual size, the binary and its arguments.
const COMMANDS: [(&str, &str, &str, &str); 17] = [
    ("verify", "5 KB", "awr-verify", "one.json --keys keys.json"),
    ("verify, with errors shown", "5 KB", "awr-verify", "invalid.json"),
    ("sign", "5 KB", "awr", "sign one.json --key key.pem"),
    ("hash", "5 KB", "awr", "hash one.json"),
    ("canon", "5 KB", "awr", "canon one.json"),
    ("report", "5 KB", "awr", "report one.json"),
    ("report, Markdown", "5 KB", "awr", "report one.json --markdown"),
    ("verify", "10,000 receipts", "awr-verify", VERIFY),
    ("gate", "10,000 receipts", "awr", GATE),
    ("report", "10,000 receipts", "awr", "report many.jsonl --trust policy.toml"),
    ("trace root", "100,000 spans", "awr", "trace root spans.jsonl"),
    ("trace commit", "100,000 spans", "awr", COMMIT),
    ("trace prove", "100,000 spans", "awr", PROVE),
    ("trace check", "100,000 spans", "awr", "trace check proof.json --receipt committed.json"),
    ("verify --spans", "100,000 spans", "awr-verify", "committed.json --spans spans.jsonl"),
    ("run", "1,000 files", "awr", RUN),
    ("run, passing output", "100 MB", "awr", PASS),
];
const VERIFY: &str = "many.jsonl --trust policy.toml";
const GATE: &str = "gate --policy policy.toml many.jsonl";
const COMMIT: &str = "trace commit one.json spans.jsonl --rehash";
const PROVE: &str = "trace prove spans.jsonl --span-id 0000000000000007";
const PASS: &str = "run --quiet -- cat ../output";
const RUN: &str = "run --quiet --key ../key.pem -- true";
const SCALES: [usize; 2] = [1, 10];

pub(super) fn table(rig: &Rig) -> Result<String> {
    SCALES.into_iter().try_for_each(|scale| write_inputs(rig, scale))?;
    // `awr run` caches a file's digest only once the file has settled.
    std::thread::sleep(Duration::from_secs(3));
    let mut table =
        String::from("| Command | Usual size | Usual | Ten times that |\n|---|---|--:|--:|\n");
    for (work, size, binary, args) in COMMANDS {
        let exit = i32::from(args.starts_with("invalid"));
        let [usual, large] =
            rig.race(SCALES.map(|scale| at(rig, scale, rig.ours(binary, args)).exits(exit)))?;
        table += &format!("| {work} | {size} | {} | {} |\n", shown(usual), shown(large));
    }
    Ok(table + &targets(rig)?)
}

fn targets(rig: &Rig) -> Result<String> {
    let ours = |binary, args| at(rig, 10, rig.ours(binary, args));
    let other = |program, args| at(rig, 10, rig.run(program, args));
    let mut uncached = ours("awr", RUN);
    uncached.command.env("XDG_CACHE_HOME", "");
    let [verify, gate] = rig.race([ours("awr-verify", VERIFY), ours("awr", GATE)])?;
    let [status, run, uncached] = rig.race([other("git", "status"), ours("awr", RUN), uncached])?;
    let [hash, passing] = rig.race([other("openssl", "sha256 output"), ours("awr", PASS)])?;
    Ok(format!(
        "\n| Work | Against | Time, as a multiple | Target |\n|---|---|--:|--:|\n\
         | Gating 100,000 receipts | verifying them | {:.2} | 1.5 |\n\
         | `awr run` among 10,000 files | `git status`, {} | {:.2} | 3 |\n\
         | the same, with no cache yet | the same | {:.2} | |\n\
         | `awr run` passing 1 GB | `openssl sha256` | {:.2} | close to 1 |\n",
        gate / verify,
        shown(status),
        run / status,
        uncached / status,
        passing / hash,
    ))
}

/// `run` among the inputs of this scale: in their repository, if it looks at one.
fn at(rig: &Rig, scale: usize, mut run: Run) -> Run {
    let in_repository =
        run.command.get_program() == "git" || run.command.get_args().next() == Some("run".as_ref());
    let folder = rig.path(&format!("{scale}/{}", if in_repository { "repository" } else { "" }));
    run.command.current_dir(folder).env("XDG_CACHE_HOME", rig.path("cache"));
    run
}

fn write_inputs(rig: &Rig, scale: usize) -> Result<()> {
    let mut corpus = Corpus::new(rig.seed + scale as u64);
    let name = |name: &str| format!("{scale}/{name}");
    let write = |file: &str, text: &str| fs::write(rig.path(&name(file)), text);
    let awr = |args| at(rig, scale, rig.ours("awr", args)).output();
    for number in 0..1000 * scale {
        fs::create_dir_all(rig.path(&name(&format!("repository/{}", number / 50))))?;
        write(&format!("repository/{}/{number}.txt", number / 50), &corpus.receipt(5000))?;
    }
    for args in
        ["init -q", "add .", "-c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm b"]
    {
        at(rig, scale, rig.run("git", args)).output()?;
    }
    File::create(rig.path(&name("output")))?.set_len(100_000_000 * scale as u64)?;

    let one = corpus::signed(&corpus.receipt(5000 * scale), 0)?;
    write("one.json", &one)?;
    write("invalid.json", &one.replace("\"completed\"", "\"done\""))?;
    write("keys.json", &corpus::jwks(1))?;
    write("policy.toml", &corpus::policy())?;
    rig.lines(&name("many.jsonl"), 10_000 * scale, |_| corpus::signed(&corpus.receipt(5000), 0))?;

    let trace = &Digest::of(rig.seed.to_le_bytes()).to_string()[..32];
    rig.lines(&name("spans.jsonl"), 100_000 * scale, |number| {
        let (start, bytes) = (corpus.below(1 << 30), corpus.below(9000));
        Ok(format!(
            r#"{{"trace_id":"{trace}","span_id":"{number:016x}","name":"tool.call","start_time_unix_nano":"179{start:016}","attributes":{{"tool":"read_file","bytes":{bytes}}}}}"#
        ))
    })?;
    awr("keygen --out key.pem")?;
    write("committed.json", &awr(COMMIT)?)?;
    Ok(write("proof.json", &awr(PROVE)?)?)
}
