//! What recording costs an agent: a tool event, and the end of a turn.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::rig::{Rig, Run, release, shown};
use crate::root;

const FILES: usize = 10_000;
const EVENTS: usize = 5_000;
/// Each figure is the median of this many runs, in turns with what it is compared with.
const SAMPLES: usize = 31;

/// A repository that is set up for Claude Code, and the command that its settings name.
struct Project {
    top: PathBuf,
    home: PathBuf,
    hook: String,
}

pub(super) fn table(rig: &Rig) -> Result<String> {
    let project = Project::new(rig)?;
    let [node, first, late] = tool_events(&project)?;
    let [status, start, end] = turns(&project)?;
    let mut table =
        "| Hook | Time | Compared with | Time | Ratio |\n|---|--:|---|--:|--:|\n".to_owned();
    for (name, ours, baseline, theirs) in [
        ("A session's first tool event", first, "a Node hook that appends", node),
        ("Its 5,000th", late, "the first", first),
        ("Starting a turn among 10,000 files", start, "`git status`", status),
        ("Ending a turn among 10,000 files", end, "`git status`", status),
    ] {
        let ratio = if ours * 2.0 < theirs {
            format!("{:.1}× faster", theirs / ours)
        } else {
            format!("{:.2}× the time", ours / theirs)
        };
        table +=
            &format!("| {name} | {} | {baseline} | {} | {ratio} |\n", shown(ours), shown(theirs));
    }
    Ok(table)
}

/// A Node hook, a session's first tool event, and one after 5,000 others.
fn tool_events(project: &Project) -> Result<[f64; 3]> {
    let script = root().join("baselines/node/hook.js");
    let node = format!("node '{}' ../node.jsonl >/dev/null 2>&1 || true", script.display());
    project.send("long", "UserPromptSubmit", json!({"prompt": "Work"}))?;
    for number in 0..EVENTS {
        project.send("long", "PostToolUse", call(number))?;
    }
    let mut samples = [const { Vec::new() }; 3];
    for number in EVENTS..EVENTS + SAMPLES {
        let fresh = format!("short-{number}");
        project.send(&fresh, "SessionStart", json!({}))?;
        samples[0]
            .push(project.time(&node, &project.payload("node", "PostToolUse", call(number)))?);
        // Each goes first half of the time, so that neither always follows Node.
        let mut sessions = [(1, fresh.as_str()), (2, "long")];
        sessions.rotate_left(number % 2);
        for (index, session) in sessions {
            samples[index].push(project.send(session, "PostToolUse", call(number))?);
        }
        project.send(&fresh, "SessionEnd", json!({}))?;
    }
    // A hook always exits with 0, so only what it left behind shows that it did the work.
    let appended = fs::read_to_string(project.top.join("../node.jsonl"))?;
    ensure!(appended.matches("PostToolUse").count() == SAMPLES, "the Node hook did not run");
    let calls = &project.status()?["open_sessions"][0]["unsealed_calls"];
    ensure!(*calls == EVENTS + SAMPLES, "the journal has {calls} calls");
    project.send("long", "SessionEnd", json!({}))?;
    Ok(samples.map(median))
}

/// `git status`, and the start and end of a turn that edits five files with ten calls.
fn turns(project: &Project) -> Result<[f64; 3]> {
    let mut samples = [const { Vec::new() }; 3];
    project.send("turns", "SessionStart", json!({}))?;
    for turn in 0..SAMPLES {
        samples[1].push(project.send("turns", "UserPromptSubmit", json!({"prompt": "Work"}))?);
        for number in turn * 5..turn * 5 + 5 {
            fs::write(project.top.join(file_name(number)), format!("edited in turn {turn}\n"))?;
            project.send("turns", "PostToolUse", call(number))?;
            project.send("turns", "PostToolUse", call(number + FILES))?;
        }
        samples[2].push(project.send("turns", "Stop", json!({}))?);
        samples[0].push(project.time("git status >/dev/null", "")?);
    }
    let sealed = project.status()?["uncommitted_receipts"].as_array().map_or(0, Vec::len);
    ensure!(sealed == SAMPLES, "{SAMPLES} turns left {sealed} receipts");
    project.shell("awr gate --base main")?;
    Ok(samples.map(median))
}

impl Project {
    fn new(rig: &Rig) -> Result<Self> {
        let mut project =
            Self { top: rig.path("project"), home: rig.path("home"), hook: String::new() };
        fs::create_dir_all(&project.home)?;
        for number in 0..FILES {
            let path = project.top.join(file_name(number));
            fs::create_dir_all(path.parent().context("a file has a folder")?)?;
            fs::write(path, format!("// File {number} of seed {}\n", rig.seed).repeat(100))?;
        }
        // Git and awr both read a file again while its time is too recent to trust.
        std::thread::sleep(Duration::from_secs(3));
        project
            .shell("git init -q -b main && awr init --name bench --agent claude && git add -A")?;
        project.shell(
            "git -c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm Start",
        )?;
        project.shell("git checkout -qb work && sync")?;
        let settings = fs::read(project.top.join(".claude/settings.json"))?;
        let settings: Value = serde_json::from_slice(&settings)?;
        let hook = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str();
        project.hook = hook.context("the settings have no hook")?.into();
        Ok(project)
    }

    fn command(&self, line: &str) -> Result<Command> {
        let mut folders = vec![release(root(), "")];
        folders.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).current_dir(&self.top).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::join_paths(folders)?);
        Ok(command)
    }

    fn shell(&self, line: &str) -> Result<String> {
        Run { command: self.command(line)?, exit: 0 }.output()
    }

    fn status(&self) -> Result<Value> {
        let status: Value = serde_json::from_str(&self.shell("awr status --json")?)?;
        ensure!(status["errors"] == json!([]), "recording failed: {}", status["errors"]);
        Ok(status)
    }

    fn payload(&self, session: &str, event: &str, mut members: Value) -> String {
        members["session_id"] = json!(session);
        members["cwd"] = json!(self.top);
        members["hook_event_name"] = json!(event);
        members.to_string()
    }

    fn send(&self, session: &str, event: &str, members: Value) -> Result<f64> {
        self.time(&self.hook, &self.payload(session, event, members))
    }

    /// The seconds that `line` takes when a shell runs it, as an agent's hooks are run.
    fn time(&self, line: &str, input: &str) -> Result<f64> {
        let mut command = self.command(line)?;
        let start = Instant::now();
        let mut child = command.stdin(Stdio::piped()).spawn()?;
        child.stdin.take().context("no standard input")?.write_all(input.as_bytes())?;
        ensure!(child.wait()?.success(), "`{line}` failed");
        Ok(start.elapsed().as_secs_f64())
    }
}

fn file_name(number: usize) -> String {
    format!("src/part-{}/file-{number}.rs", number % 200)
}

/// A command with 2 KB of output.
fn call(number: usize) -> Value {
    json!({
        "tool_name": "Bash",
        "tool_use_id": format!("call-{number}"),
        "tool_input": {"command": format!("cargo test --package part-{number} 2>&1 | tail -40")},
        "tool_response": {"stdout": "test a_case_of_the_suite ... ok\n".repeat(64), "stderr": ""},
    })
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
