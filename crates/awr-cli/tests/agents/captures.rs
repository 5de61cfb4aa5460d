//! Replays what the real agents sent, and compares the receipts with what the scripted model did.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::privacy::assert_nowhere;
use crate::project::{Project, actions, changed, dollars, files_below, tokens};
use crate::support::workspace;

const RAN: &str = "process.run completed";
const RAN_0: &str = "process.run completed 0";
const RAN_3: &str = "process.run failed 3";
const RUNNING: &str = "process.run running";
const BLOCKED: &str = "process.run blocked";
const WROTE: &str = "file.write completed";
const PATCHED: &str = "file.edit completed";
const NOT_READ: &str = "file.read failed";
const DELEGATED: &str = "agent.delegate completed";
const REPLIED: &str = "conversation.reply completed";
const NO_REPLY: &str = "conversation.reply failed";

/// A capture, how many replies its transcripts show, and each turn's outcome and actions.
type Case = (&'static str, u64, &'static [(&'static str, &'static [&'static str])]);

// The `hook-exit` captures have no transcripts. In some of them the capturing hook blocked the call.
const CLAUDE: &[Case] = &[
    ("apierror", 0, &[("failed", &[NO_REPLY])]),
    ("basic", 4, &[("succeeded", &[RAN, RAN_3, WROTE])]),
    ("compact", 4, &[("succeeded", &[RAN])]),
    ("denied", 2, &[("succeeded", &[BLOCKED])]),
    ("hook-exit-1", 0, &[("succeeded", &[RAN])]),
    ("hook-exit-127", 0, &[("succeeded", &[RAN])]),
    ("hook-exit-2", 0, &[("succeeded", &[BLOCKED])]),
    ("otel", 4, &[("succeeded", &[RAN, RAN_3, WROTE])]),
    ("parallel", 3, &[("succeeded", &[RAN, RAN, NOT_READ])]),
    ("resume", 3, &[("succeeded", &[RAN]), ("succeeded", &[REPLIED])]),
    ("sigint", 1, &[("cancelled", &[RUNNING])]),
    ("sigkill", 1, &[("unknown", &[RUNNING])]),
    ("sigterm", 1, &[("cancelled", &[RUNNING])]),
    ("subagent", 5, &[("succeeded", &[DELEGATED, RAN, RAN])]),
];
const CODEX: &[Case] = &[
    ("apierror", 0, &[("failed", &[NO_REPLY])]),
    ("basic", 4, &[("succeeded", &[RAN_0, RAN_3, PATCHED])]),
    ("codemode", 2, &[("succeeded", &[RAN_0, RAN_3, PATCHED])]),
    ("hook-exit-1", 0, &[("succeeded", &[RUNNING])]),
    ("hook-exit-127", 0, &[("succeeded", &[RUNNING])]),
    ("hook-exit-2", 0, &[("succeeded", &[RUNNING])]),
    ("parallel", 3, &[("succeeded", &[RAN_0, RAN_0, "file.edit failed"])]),
    ("resume", 3, &[("succeeded", &[RAN_0]), ("succeeded", &[REPLIED])]),
    ("sigint", 1, &[("cancelled", &[RUNNING])]),
    ("sigkill", 1, &[("unknown", &[RUNNING])]),
    ("sigterm", 1, &[("cancelled", &[RUNNING])]),
    ("subagent", 5, &[("succeeded", &[DELEGATED, RAN_0, RAN_0])]),
    ("untrusted", 0, &[]),
];
const COPILOT: &[Case] = &[
    ("apierror", 0, &[("failed", &[NO_REPLY])]),
    ("basic", 4, &[("succeeded", &[RAN_0, RAN_3, WROTE])]),
    ("claude-settings", 0, &[]),
    ("denied", 2, &[("succeeded", &[BLOCKED])]),
    ("hook-exit-1", 0, &[("succeeded", &[RUNNING])]),
    ("hook-exit-127", 0, &[("succeeded", &[RUNNING])]),
    ("hook-exit-2", 0, &[("succeeded", &[RUNNING])]),
    ("parallel", 3, &[("succeeded", &[RAN_0, RAN_0, NOT_READ])]),
    ("resume", 3, &[("succeeded", &[RAN_0]), ("succeeded", &[REPLIED])]),
    ("sigint", 1, &[("cancelled", &[RUNNING])]),
    ("sigkill", 1, &[("unknown", &[RUNNING])]),
    ("sigterm", 1, &[("cancelled", &[RUNNING])]),
    ("subagent", 5, &[("succeeded", &[DELEGATED, RAN_0, RAN_0])]),
];
const GEMINI: &[Case] = &[
    ("apierror", 0, &[("unknown", &["conversation.reply running"])]),
    ("basic", 4, &[("succeeded", &[RAN, RAN_3, WROTE])]),
    ("denied", 2, &[("succeeded", &[BLOCKED])]),
    ("hook-exit-1", 0, &[("succeeded", &[RAN])]),
    ("hook-exit-127", 0, &[("succeeded", &[RUNNING])]),
    ("hook-exit-2", 0, &[("succeeded", &[RUNNING])]),
    ("parallel", 3, &[("succeeded", &[RAN, RAN, NOT_READ])]),
    ("resume", 3, &[("succeeded", &[RAN]), ("succeeded", &[REPLIED])]),
    ("sigint", 1, &[("cancelled", &[RUNNING])]),
    ("sigkill", 1, &[("unknown", &[RUNNING])]),
    ("sigterm", 1, &[("cancelled", &[RUNNING])]),
    ("subagent", 5, &[("succeeded", &[DELEGATED, RAN, "tool.call completed", RAN])]),
];

fn captures(agent: &str) -> PathBuf {
    workspace("../shared/agents/captures").join(agent)
}

#[test]
#[ignore = "needs the shared folder"]
fn claude() {
    check_all("claude", CLAUDE, ".claude/projects", [100, 1000, 10, 20, 0]);
}

#[test]
#[ignore = "needs the shared folder"]
fn codex() {
    check_all("codex", CODEX, ".codex/sessions", [100, 1000, 0, 20, 5]);
}

#[test]
#[ignore = "needs the shared folder"]
fn copilot() {
    check_all("copilot", COPILOT, ".copilot/session-state", [100, 1000, 0, 20, 5]);
}

#[test]
#[ignore = "needs the shared folder"]
fn gemini() {
    check_all("gemini", GEMINI, ".gemini/tmp", [100, 1000, 0, 25, 5]);
}

#[test]
#[ignore = "needs the shared folder"]
fn claudes_own_trace() {
    let project = Project::new("claude");
    let spans = captures("claude").join("otel/otlp-traces.jsonl");
    project.awr(&["trace", "receipt", spans.to_str().unwrap()]).exits(0);
    let receipts = project.receipts();
    assert_eq!(actions(&receipts[0]), [RAN, "process.run failed", WROTE]);
    assert_eq!(receipts[0]["actor"]["id"], "claude-code");
    assert_eq!(receipts[0]["actor"]["runtime"]["version"], "2.1.358");
    assert_eq!(token_totals(&receipts), [400, 4000, 40, 80, 0]);
    assert_eq!(dollars(&receipts), "0.0037500");
}

fn token_totals(receipts: &[Value]) -> [u64; 5] {
    let kinds = ["input", "cache_read", "cache_write", "output", "reasoning"];
    kinds.map(|kind| tokens(receipts, &format!("{kind}_tokens")))
}

fn check_all(agent: &str, cases: &[Case], transcripts: &str, per_reply: [u64; 5]) {
    let folder = captures(agent);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), cases.len(), "a capture has no answer");
    for (name, replies, turns) in cases {
        let project = Project::new(agent);
        // This capture is of Copilot running the hooks in Claude Code's settings.
        let hook = if *name == "claude-settings" { "claude" } else { agent };
        replay(&project, hook, &folder.join(name), transcripts);

        let receipts = project.all_receipts();
        assert_eq!(receipts.len(), turns.len(), "{name}");
        for (receipt, (outcome, expected)) in receipts.iter().zip(*turns) {
            assert_eq!(actions(receipt), *expected, "{name}");
            assert_eq!(receipt["outcome"]["status"], *outcome, "{name}");
            assert!(receipt["actor"]["id"].as_str().unwrap().starts_with(agent), "{name}");
            assert_eq!(receipt["authority"].get("approvals"), None, "{name}: nobody was there");
            assert_eq!(receipt["human_interventions"], Value::Array(Vec::new()), "{name}");
        }
        assert_eq!(token_totals(&receipts), per_reply.map(|count| count * replies), "{name}");
        let has_cost = agent == "claude" && *name != "sigkill" && !name.starts_with("hook-exit");
        let cost = format!("{:.7}", *replies as f64 * 0.0009375);
        assert_eq!(dollars(&receipts), if has_cost { &cost } else { "unknown" }, "{name}");

        let files = fs::read_to_string(folder.join(name).join("files.txt")).unwrap();
        if files.is_empty() || turns.is_empty() {
            assert_eq!(project.receipts().len(), 0, "{name}");
        } else {
            assert_eq!(changed(&receipts[0]), files.lines().collect::<Vec<_>>(), "{name}");
            project.gate().exits(0);
        }
        project.status().says("Open sessions: none").says("Recording errors: none");
    }
}

/// Sends a capture's payloads from a shell that then exits, with the finished transcripts in place.
fn replay(project: &Project, hook: &str, capture: &Path, transcripts: &str) {
    let source = capture.join("transcripts");
    for path in files_below(&source) {
        let copy = project.home().join(transcripts).join(path.strip_prefix(&source).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(path, copy).unwrap();
    }
    let read = |name| fs::read_to_string(capture.join(name)).unwrap();
    let (top, home) = (project.path(""), project.home().display().to_string());
    let top = top.to_str().unwrap().trim_end_matches('/');
    let mut script = String::new();
    let mut files = read("files.txt");
    for (event, payload) in read("events.txt").lines().zip(read("hooks.jsonl").lines()) {
        if matches!(event, "Stop" | "AfterAgent" | "agentStop") {
            for file in std::mem::take(&mut files).lines() {
                script += &format!("echo hello > {file}\n");
            }
        }
        let payload = payload.replace("\"/project", &format!("\"{top}"));
        let payload = payload.replace("/home/user", &home);
        script += &format!("awr hook {hook} {event} <<'END'\n{payload}\nEND\n");
    }
    // Journals are removed when a session ends, so they are looked at just before that.
    script = script.replace(
        "awr hook",
        "cp .git/awr/recorder/sessions/*.jsonl .git/awr/recorder 2>/dev/null\nawr hook",
    );
    crate::project::undisturbed(&mut project.program("sh"), script.as_bytes());
    project.session("next").start().end(0.0);
    assert_nowhere(project, &["MAIN-TASK", "CHILD-TASK", "oops", "Run a command", "/tmp/started"]);
}
