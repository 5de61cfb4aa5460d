//! Several sessions at once, killed sessions, and sealing twice.

use serde_json::{Value, json};

use crate::project::{Project, actions, changed, later};

fn of_session<'a>(receipts: &'a [Value], id: &str) -> &'a Value {
    receipts.iter().find(|receipt| receipt["lineage"]["run_ref"]["id"] == id).unwrap()
}

#[test]
fn fifty_hooks_at_once_lose_no_event() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go");
    std::thread::scope(|scope| {
        for index in 0..50 {
            let (project, session) = (&project, &session);
            let input = json!({"command": format!("program-{index} {}", "x".repeat(20_000))});
            let call = json!({"tool_name": "Bash", "tool_input": input, "tool_use_id": format!("c{index}")});
            scope.spawn(move || {
                project.hook(&["claude"], session.payload("PreToolUse", call.clone()));
                project.hook(&["claude"], session.payload("PostToolUse", call));
            });
        }
    });
    session.stop();

    let receipt = &project.held()[0];
    assert_eq!(actions(receipt), ["process.run completed"; 50]);
    assert!(receipt["actions"].as_array().unwrap().iter().all(|it| it["started_at"].is_string()));
}

#[test]
fn two_sessions_keep_their_own_calls_and_files() {
    let project = Project::new("claude");
    let (mut one, mut two) = (project.session("one"), project.session("two"));
    one.start().ask("go").write("one.txt", "1");
    two.start().ask("go").write("two.txt", "2").bash("touch two-by-shell.txt");
    later();
    one.bash("touch one-by-shell.txt").stop();
    two.stop();

    let receipts = project.receipts();
    assert_eq!(changed(of_session(&receipts, "one")), ["one-by-shell.txt", "one.txt"]);
    assert_eq!(changed(of_session(&receipts, "two")), ["two-by-shell.txt", "two.txt"]);
    assert!(receipts.iter().all(|receipt| actions(receipt).len() == 2));
    project.gate().exits(0);
}

#[test]
fn two_sessions_that_edit_one_file_explain_it_together() {
    for first_ends_first in [true, false] {
        let project = Project::new("claude");
        let (mut one, mut two) = (project.session("one"), project.session("two"));
        one.start().ask("go").bash("echo one >> README");
        two.start().ask("go").write("README", "two");
        if first_ends_first {
            one.stop();
        }
        two.stop();
        one.stop();

        let receipts = project.receipts();
        let [one, two] = ["one", "two"]
            .map(|id| &of_session(&receipts, id)["extensions"]["awr-changes/v1"]["files"][0]);
        assert_eq!(one["after"], two["before"]);
        project.gate().exits(0);
    }
}

#[test]
fn a_killed_session_is_sealed_at_the_next_start_and_a_live_one_is_not() {
    let project = Project::new("claude");
    let mut killed = project.session("killed").in_own_process();
    killed.start().ask("go").write("a.txt", "a").begin("Bash", json!({"command": "sleep 9"}));
    project.session("second").start().end(0.0);
    assert_eq!(project.all_receipts().len(), 0);
    project.status().says("killed: in a turn");

    killed.kill();
    later();
    project.write("mine.txt", "mine");
    project.status().says("killed: gone").says("awr status --seal");
    project.session("third").start().end(0.0);
    project.session("fourth").start().end(0.0);

    let [receipt] = &project.all_receipts()[..] else { panic!("not one receipt") };
    assert_eq!(actions(receipt), ["file.write completed", "process.run running"]);
    assert_eq!(changed(receipt), ["a.txt"]);
    assert_eq!(receipt["outcome"]["status"], "unknown");
    assert!(receipt["outcome"]["summary"].as_str().unwrap().contains("killed or crashed"));
    project.status().says("Open sessions: none");
}

#[test]
fn a_resumed_session_seals_its_killed_turn_and_compaction_does_not() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session
        .start()
        .ask("go")
        .write("a.txt", "a")
        .send("SessionStart", json!({"source": "compact"}));
    assert_eq!(project.all_receipts().len(), 0);
    session.resume().ask("again").write("b.txt", "b").stop();

    let receipts = project.receipts();
    assert_eq!(receipts.iter().map(changed).collect::<Vec<_>>(), [["a.txt"], ["b.txt"]]);
    assert_eq!(receipts[0]["outcome"]["status"], "unknown");
    project.gate().exits(0);
}

#[test]
fn sealing_many_times_at_once_makes_one_receipt() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go").write("a.txt", "a");
    for event in ["Stop", "SessionEnd"] {
        session.log(json!({"type": "cost-state", "totalCostUSD": 0.5}));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| project.hook(&["claude"], session.payload(event, json!({}))));
                scope.spawn(|| project.awr(&["status", "--seal"]).exits(0));
            }
        });
    }

    let [receipt] = &project.all_receipts()[..] else { panic!("not one receipt") };
    assert_eq!((changed(receipt), &receipt["cost"]["total"]), (vec!["a.txt"], &json!(0.5)));
    project.status().says("Open sessions: none").says("Recording errors: none");
}

#[test]
fn a_seal_that_was_cut_off_is_finished_later_as_it_was() {
    let project = Project::new("claude");
    project.put_on_base(".gitignore", "/.awr/receipts\n!/.awr/receipts/\n");
    let mut session = project.session("s");
    session.start().ask("go").write("a.txt", "a");
    // The receipt is signed, and then cannot be put in its place.
    std::fs::remove_dir(project.path(".awr/receipts")).unwrap();
    project.write(".awr/receipts", "in the way");
    session.stop();
    project.status().says("sealing failed");
    project.write("a.txt", "a person's edit");
    std::fs::remove_file(project.path(".awr/receipts")).unwrap();
    project.awr(&["status", "--seal"]).exits(0);
    project.awr(&["status", "--seal"]).exits(0);

    assert_eq!(project.all_receipts().len(), 1);
    project.gate().exits(3).says("a.txt");
    project.write("a.txt", "a");
    project.gate().exits(0);
}

#[test]
fn turns_wait_in_the_journal_while_the_key_is_away() {
    let project = Project::new("claude");
    let (keys, away) = (project.home().join(".config/awr"), project.home().join("away"));
    std::fs::rename(&keys, &away).unwrap();
    let mut session = project.session("s");
    session.start().ask("one").write("a.txt", "a").stop();
    later();
    session.ask("two").write("b.txt", "b").stop();
    project.status().says("is gone").says("2 with 2 calls not yet");
    std::fs::rename(&away, &keys).unwrap();
    session.end(0.5);

    assert_eq!(project.receipts().iter().map(changed).collect::<Vec<_>>(), [["a.txt"], ["b.txt"]]);
    project.gate().exits(0);
}

#[test]
fn a_subagents_subagent_belongs_to_the_main_session() {
    let project = Project::new("copilot");
    let call =
        json!({"sessionId": "b", "parentAgentId": "a", "agentType": "task", "toolName": "view"});
    for (event, payload) in [
        ("userPromptSubmitted", json!({"sessionId": "main"})),
        ("subagentStart", json!({"sessionId": "main", "agentId": "a", "parentAgentId": "main"})),
        ("subagentStart", json!({"sessionId": "a", "agentId": "b", "parentAgentId": "a"})),
        ("preToolUse", call),
        ("agentStop", json!({"sessionId": "b", "parentAgentId": "a", "stopReason": "end_turn"})),
        ("agentStop", json!({"sessionId": "main", "stopReason": "end_turn"})),
    ] {
        project.hook(&["copilot", event], payload.to_string());
    }
    let [receipt] = &project.held()[..] else { panic!("not one receipt") };
    assert_eq!(receipt["actions"][0]["summary"], "Read a file (subagent: task)");
}

#[test]
fn an_agent_in_its_turn_does_not_sign_as_the_person() {
    let project = Project::new("claude");
    project.write("mine.txt", "mine");
    // This test's process is the agent, so what it starts is the agent's.
    let mut session = project.session("own");
    session.start().ask("make the gate pass");
    for command in [&["claim", "--base", "main"][..], &["check", "--", "true"]] {
        project.awr(command).exits(64).says("only they use it");
    }
    session.stop();

    let mut other = project.session("other").in_own_process();
    other.start().ask("go");
    project.awr(&["claim", "--base", "main"]).exits(0);
    other.kill();
}
