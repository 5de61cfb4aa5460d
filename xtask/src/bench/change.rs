//! Gating a small change in a large repository with a long history of receipts.

use std::fs;

use anyhow::{Result, ensure};

use super::corpus::{self, Corpus};
use super::rig::{Rig, Run, release, shown};

const CHANGED_FILES: usize = 20;
const GATE: &str = "gate --base main";
const COMMIT: &str = "-c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm b";
/// Each with whether it writes a receipt.
const OTHER_COMMANDS: [(&str, bool); 7] = [
    ("init", false),
    ("status", false),
    ("list", false),
    ("list --commit HEAD", false),
    ("claim --base main", true),
    ("reject --base main --reason No", true),
    ("check -- true", true),
];

pub(super) fn table(rig: &Rig) -> Result<String> {
    let mut table = String::from(
        "| Files, and earlier receipts | `awr gate --base` | `git status` | `sha256sum` | Multiple of both | Target | Lines printed |\n\
         |--:|--:|--:|--:|--:|--:|--:|\n",
    );
    for count in [1000, 10_000] {
        let folder = format!("change-{count}");
        write_repository(rig, &folder, count)?;
        let mut hash = inside(rig, &folder, rig.run("sh", "-c"));
        hash.command.arg("git ls-files -z | xargs -0 sha256sum");
        let gate = inside(rig, &folder, rig.ours("awr", GATE));
        let [gate, status, hash] =
            rig.race([gate, inside(rig, &folder, rig.run("git", "status")), hash])?;
        let printed = inside(rig, &folder, rig.ours("awr", GATE)).output()?;
        ensure!(printed.contains(&format!("explain {CHANGED_FILES} changed paths")), "{printed}");
        table += &format!(
            "| {count} of each | {} | {} | {} | {:.2} | 3 | {} |\n",
            shown(gate),
            shown(status),
            shown(hash),
            gate / (status + hash),
            printed.lines().count(),
        );
    }
    Ok(table + &other_commands(rig)?)
}

/// The other commands that read a repository, after an edit that no receipt records.
fn other_commands(rig: &Rig) -> Result<String> {
    let folders = ["change-1000", "change-10000"];
    for folder in folders {
        fs::write(rig.path(folder).join("mine.txt"), "An edit by hand")?;
    }
    let mut table = String::from("\n| `awr` | 1,000 of each | 10,000 of each |\n|---|--:|--:|\n");
    for (command, writes) in OTHER_COMMANDS {
        let output = if writes { " --output ../receipt.json" } else { "" };
        let (words, program) = command.split_at(command.find(" -- ").unwrap_or(command.len()));
        let script = format!("rm -f ../receipt.json; exec \"$0\" {words}{output}{program}");
        let [usual, large] = rig.race(folders.map(|folder| {
            let mut run = rig.run("sh", "-c");
            run.command.arg(&script).arg(release(crate::root(), "awr"));
            inside(rig, folder, run)
        }))?;
        table += &format!("| `{command}` | {} | {} |\n", shown(usual), shown(large));
    }
    Ok(table)
}

fn inside(rig: &Rig, folder: &str, mut run: Run) -> Run {
    run.command.current_dir(rig.path(folder));
    run.command.env("XDG_CACHE_HOME", rig.path("cache")).env("XDG_CONFIG_HOME", rig.path("config"));
    run
}

/// `count` files and as many receipts on `main`, and one recorded step on a branch.
fn write_repository(rig: &Rig, folder: &str, count: usize) -> Result<()> {
    let (mut corpus, top) = (Corpus::new(rig.seed), rig.path(folder));
    fs::create_dir_all(top.join(".awr/receipts"))?;
    for number in 0..count {
        fs::create_dir_all(top.join(format!("{}", number / 50)))?;
        fs::write(top.join(format!("{}/{number}.txt", number / 50)), corpus.receipt(5000))?;
        let receipt = corpus::signed(&corpus.receipt(3000), 0)?;
        fs::write(top.join(format!(".awr/receipts/{number}.json")), receipt)?;
    }
    let step = format!("for n in $(seq {CHANGED_FILES}); do echo more >> 0/$n.txt; done");
    let mut record = rig.ours("awr", "run --quiet -- sh -c");
    record.command.arg(step);
    for run in [
        rig.run("git", "init -q -b main"),
        rig.ours("awr", "init --name bench"),
        rig.run("git", "add ."),
        rig.run("git", COMMIT),
        rig.run("git", "checkout -q -b change"),
        record,
        rig.run("git", "add ."),
        rig.run("git", COMMIT),
        // Git rereads a file that is as young as its index, which would flatter us.
        rig.run("sleep", "2"),
        rig.run("git", "status"),
    ] {
        inside(rig, folder, run).output()?;
    }
    Ok(())
}
