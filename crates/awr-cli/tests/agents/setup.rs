//! `awr init --agent`, and what `awr status` says of it.

use serde_json::{Value, json};

use crate::project::{Project, undisturbed};

const FILES: [&str; 4] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".github/hooks/awr.json",
    ".gemini/settings.json",
];

fn init_all(project: &Project) -> crate::support::Ran {
    let agents = ["--agent=claude", "--agent=codex", "--agent=copilot", "--agent=gemini"];
    project.awr(&[&["init"][..], &agents].concat())
}

/// Every shell command in a settings file.
fn commands(settings: &Value) -> Vec<&str> {
    match settings {
        Value::String(text) if text.contains("awr") => vec![text],
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(members) => members.values().flat_map(commands).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn init_can_be_repeated_and_undone() {
    let project = Project::bare();
    let own = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"Stop\": [{\"hooks\": [{\"command\": \"say\"}]}]\n\t}\n}\n";
    project.write(FILES[0], own);
    init_all(&project).exits(0).says("approve the hooks with /hooks");
    let written = FILES.map(|name| project.read(name));
    init_all(&project).exits(0).says("already has the hooks");
    assert_eq!(FILES.map(|name| project.read(name)), written);
    assert!(!written.concat().contains(project.home().to_str().unwrap()));

    let agents = ["claude", "codex", "copilot", "gemini"].map(|it| format!("--remove-agent={it}"));
    project.awr(&[&["init"][..], &agents.each_ref().map(String::as_str)].concat()).exits(0);
    assert_eq!(project.read(FILES[0]), own);
    assert!(FILES[1..].iter().all(|name| !project.path(name).exists()));
}

#[test]
fn every_hook_is_silent_where_awr_is_missing() {
    let project = Project::bare();
    init_all(&project).exits(0);
    for name in FILES {
        let settings: Value = serde_json::from_str(&project.read(name)).unwrap();
        assert!(commands(&settings).len() >= 6, "{name}");
        for command in commands(&settings) {
            let mut shell = project.command("/bin/sh");
            undisturbed(shell.args(["-c", command]).env("PATH", project.home()), b"");
        }
    }
}

#[test]
fn settings_that_cannot_be_parsed_are_left_alone() {
    for (text, cause) in [
        (&b"{ // mine\n}"[..], "not plain JSON"),
        (b"{\"hooks\": []}", "hooks must be an object"),
        (b"[]", "must be an object"),
        (b"{\"a\": \"\xff\"}", "not UTF-8"),
    ] {
        let project = Project::bare();
        project.write(FILES[3], text);
        init_all(&project).exits(1).says(FILES[3]).says(cause);
        assert_eq!(std::fs::read(project.path(FILES[3])).unwrap(), text);
        assert_eq!(project.git(&["status", "--porcelain"]), "?? .gemini/\n");
    }
}

#[test]
fn a_teammate_is_told_to_run_init_and_then_is_recorded() {
    let project = Project::new("claude");
    std::fs::remove_dir_all(project.path(".git/awr")).unwrap();
    project.session("before").start().ask("go").stop();
    assert!(!project.path(".git/awr").exists());
    project.status().says("Nothing is recorded until you run `awr init`");

    project.awr(&["init"]).exits(0);
    project.session("after").start().ask("go").write("a.txt", "a").stop();
    project.gate().exits(0);
}

#[test]
fn status_shows_what_is_left_to_do() {
    let project = Project::new("codex");
    project.status().says("codex    set up      never heard").says("approve the hooks");
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s"});
    project.hook(&["codex"], start.to_string());
    let status = project.status().says("codex    set up      last heard").says("s: between turns");
    assert!(!status.stdout.contains("Next:"), "{status}");

    project.session("c").start().ask("go").write("a.txt", "a").stop();
    project.status().says("Receipts not yet committed: 1");
    project.git(&["add", "-A"]);
    let status = project.awr(&["status", "--json"]).exits(0).json();
    assert_eq!(status["uncommitted_receipts"].as_array().unwrap().len(), 1);
    project.commit();
    project.status().says("Receipts not yet committed: 0");

    project.write(FILES[1], project.read(FILES[1]).replace("\"Stop\"", "\"Other\""));
    project.status().says("Some hooks are missing from .codex/hooks.json");
}
