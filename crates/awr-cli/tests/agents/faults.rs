//! The hook never disturbs the agent, and what went wrong shows in `awr status`.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::project::{Project, actions, undisturbed};
use crate::support::{AWR, Sandbox};

#[test]
fn bad_arguments_are_silent() {
    let project = Project::new("claude");
    for args in
        [&[][..], &["--help"], &["cursor"], &["claude", "--bad", "x"], &["-----PRIVATE KEY-----"]]
    {
        project.hook(args, "{}");
    }
    project.status().says("names no known agent");
    undisturbed(Sandbox::new().command(AWR).args(["hook", "claude"]), b"{\"session_id\": \"s\"}");
}

#[test]
fn a_garbled_payload_is_silent_shows_in_the_status_and_spoils_nothing() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go");
    let no_tool = session.payload("PreToolUse", json!({}));
    let deep = "[".repeat(100_000);
    for (payload, cause) in [
        (&b""[..], "not a JSON object"),
        (b"{\"prompt\": \"MARKER", "not a JSON object"),
        (b"\xff\xfe\0", "not a JSON object"),
        (deep.as_bytes(), "not a JSON object"),
        (b"{}", "no hook_event_name"),
        (b"{\"hook_event_name\": \"Stop\", \"session_id\": 7}", "no session id"),
        (no_tool.as_bytes(), "no tool_name"),
    ] {
        project.awr(&["status", "--clear"]).exits(0).says("Recording errors: none");
        project.hook(&["claude"], payload);
        assert!(!project.status().says(cause).stdout.contains("MARKER"));
    }
    session.write("a.txt", "a").stop();
    project.gate().exits(0);
}

#[test]
fn a_sessions_id_cannot_lead_out_of_the_recorders_folder() {
    let project = Project::new("claude");
    let payload =
        json!({"hook_event_name": "SessionStart", "session_id": "/../../../../x\u{1b}[2J"});
    project.hook(&["claude"], payload.to_string());
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.status().says("between turns").says("Recording errors: none");
}

#[test]
fn a_disk_that_takes_no_byte_is_silent_and_shows_in_the_status() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go");
    let lost = session.payload("PreToolUse", json!({"tool_name": "Read", "tool_use_id": "lost"}));
    let mut limited = project.program("sh");
    undisturbed(limited.args(["-c", "ulimit -f 0; exec awr hook claude"]), lost.as_bytes());

    project.status().says("an event could not be written").says("the disk may have been full");
    session.write("a.txt", "a").stop();
    assert_eq!(actions(&project.receipts()[0]), ["file.write completed"]);
}

#[test]
fn half_a_line_on_a_full_disk_does_not_spoil_the_next() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go");
    let call = json!({"tool_name": "Read", "tool_use_id": "lost"});
    let lost = session.payload("PostToolBatch", json!({"tool_calls": vec![call; 100]}));
    let mut limited = project.program("sh");
    undisturbed(limited.args(["-c", "ulimit -f 4; exec awr hook claude"]), lost.as_bytes());
    session.write("a.txt", "a").stop();

    assert_eq!(actions(&project.receipts()[0]), ["file.write completed"]);
    project.status().says("File too large");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_device_is_named_in_the_status() {
    let project = Project::new("claude");
    symlink("/dev/full", project.path(".git/awr/recorder/sessions/claude.s.jsonl")).unwrap();
    project.session("s").start();
    project.status().says("No space left on device");
}

#[test]
fn a_tool_event_runs_no_git() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go");
    let spy = project.home().join("git");
    std::fs::write(&spy, "#!/bin/sh\n: > \"$0.ran\"\n").unwrap();
    std::fs::set_permissions(&spy, PermissionsExt::from_mode(0o755)).unwrap();
    for (event, runs_git) in [("PreToolUse", false), ("PostToolUse", false), ("Stop", true)] {
        let payload = session.payload(event, json!({"tool_name": "Read", "tool_use_id": "c"}));
        let mut hook = project.program(AWR);
        undisturbed(hook.args(["hook", "claude"]).env("PATH", project.home()), payload.as_bytes());
        assert_eq!(spy.with_extension("ran").exists(), runs_git, "{event}");
    }
}

#[test]
fn another_agents_payload_is_not_recorded_as_claudes() {
    let project = Project::new("claude");
    for foreign in [json!({"timestamp": "2027-01-01T00:00:00Z"}), json!({"cursor_version": "2"})] {
        let mut session = project.session("s");
        session.send("UserPromptSubmit", foreign.clone()).send("Stop", foreign);
    }
    assert_eq!(project.all_receipts().len(), 0);
    let status = project.status().says("claude   set up      never heard");
    status.says("Copilot CLI has worked here and was not recorded").says("Cursor has worked here");
}
