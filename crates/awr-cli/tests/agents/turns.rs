//! What one turn's receipt says.

use serde_json::json;

use crate::project::{Project, actions, changed, files_below, later, receipts_in, tokens};

#[test]
fn each_turn_is_a_signed_receipt_that_the_gate_accepts() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("one").bash("exit 3").write("a.txt", "a").stop();
    session.ask("two").bash("echo b > b.txt && rm README").stop();

    let [first, second] = &project.receipts()[..] else { panic!("not two receipts") };
    assert_eq!(actions(first), ["process.run failed 3", "file.write completed"]);
    assert_eq!(changed(first), ["a.txt"]);
    assert_eq!(changed(second), ["README", "b.txt"]);
    assert_eq!(first["intent"]["summary"], "Claude Code, turn 1: changed a.txt");
    assert_eq!(first["actor"]["runtime"], json!({"name": "claude-code", "version": "9.8.7"}));
    assert_eq!(first["actor"]["model"]["name"], "test-model");
    assert_eq!(first["authority"]["delegated_by"], json!({"type": "human", "id": "dev"}));
    assert_eq!(first["authority"]["mode"], "explicit");
    assert_eq!(second["lineage"]["parent_receipt_refs"][0]["id"], first["receipt_id"]);
    assert_eq!(tokens(std::slice::from_ref(second), "input_tokens"), 1000);
    project.gate().exits(0);
    project.commit();
    project.gate().exits(0);
}

#[test]
fn a_persons_edits_between_turns_are_not_the_agents() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start();
    project.write("before.txt", "mine");
    session.ask("one").write("a.txt", "a").stop();
    project.write("between.txt", "mine");
    session.ask("two").write("b.txt", "b").stop();
    // A background task wakes the agent, and no prompt announces that turn.
    project.write("idle.txt", "mine");
    later();
    session.bash("touch c.txt").stop();

    let receipts = project.receipts();
    assert_eq!(receipts.iter().map(changed).collect::<Vec<_>>(), [["a.txt"], ["b.txt"], ["c.txt"]]);
    project.gate().exits(3).says("between.txt").says("before.txt").says("idle.txt");
}

#[test]
fn edits_after_an_interrupted_turn_are_not_the_agents() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    // Esc sends no event: the next prompt is the first sign that the turn is over.
    session.start().ask("one").write("a.txt", "a").begin("Bash", json!({"command": "sleep 9"}));
    later();
    project.write("mine.txt", "mine");
    session.ask("two").stop();

    let first = &project.receipts()[0];
    assert_eq!(changed(first), ["a.txt"]);
    assert_eq!(actions(first), ["file.write completed", "process.run running"]);
    assert_eq!(first["outcome"]["status"], "unknown");
    assert!(first["outcome"]["summary"].as_str().unwrap().contains("Left out: 1 file"));
}

#[test]
fn what_a_pull_brought_in_is_not_the_agents_and_its_own_commit_is() {
    let project = Project::new("claude");
    project.git(&["checkout", "-q", "main"]);
    project.write("theirs.txt", "theirs");
    project.commit();
    project.git(&["checkout", "-q", "work"]);
    let mut session = project.session("s");
    session.start().ask("update").bash("git pull -q --ff-only . main");
    session.write("own.txt", "own").bash("git add own.txt && git commit -q -m Own").stop();

    assert_eq!(changed(&project.receipts()[0]), ["own.txt"]);
    project.gate().exits(0);
}

#[test]
fn a_session_that_changes_nothing_leaves_git_status_clean_and_is_listed() {
    let project = Project::new("claude");
    project.session("s").start().ask("explain").stop().end(0.5);

    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
    let [only] = &project.held()[..] else { panic!("not one receipt") };
    assert_eq!(actions(only), ["conversation.reply completed"]);
    project.awr(&["list", "--json"]).exits(0).says(only["receipt_id"].as_str().unwrap());
    project.status().says("Receipts outside the working tree: 1");
}

#[test]
fn only_a_persons_own_decision_names_the_person() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("go");
    for (decision, source) in [
        ("accept", "config"),
        ("reject", "config"),
        ("accept", "user_temporary"),
        ("reject", "user_reject"),
    ] {
        let call = session.begin("Bash", json!({"command": source}));
        if decision == "accept" {
            session.send("PostToolUse", call.clone());
        }
        session.send("PostToolBatch", json!({"tool_calls": [call]})).log(json!({
            "type": "user",
            "toolDenialKind": "user-rejected",
            "permissionDecision": {"decision": decision, "source": source},
            "message": {"content": [{"tool_use_id": call["tool_use_id"]}]},
        }));
    }
    session.write("a.txt", "a").stop();

    let receipt = &project.receipts()[0];
    let (done, blocked) = ("process.run completed", "process.run blocked");
    assert_eq!(actions(receipt)[..4], [done, blocked, done, blocked]);
    let approvals = receipt["authority"]["approvals"].as_array().unwrap();
    assert_eq!((approvals.len(), &approvals[0]["scope"]), (1, &json!("Run user_temporary")));
    let refusals = receipt["human_interventions"].as_array().unwrap();
    assert_eq!((refusals.len(), &refusals[0]["summary"]), (1, &json!("Refused: Run user_reject")));
    project.gate().exits(0);
}

#[test]
fn a_long_turn_continues_in_receipts_that_a_server_takes() {
    let project = Project::new("claude");
    project.limit_cost(1);
    let mut session = project.session("s");
    session.start().ask("go");
    let mut calls = Vec::new();
    for index in 0..1500 {
        let input = json!({"file_path": project.path(&format!("{}/{index}", "d".repeat(100)))});
        calls.push(
            json!({"tool_name": "Read", "tool_input": input, "tool_use_id": format!("c{index}")}),
        );
        project.write(&format!("{}/{index}.txt", "f".repeat(100)), "new");
    }
    session.send("PostToolBatch", json!({"tool_calls": calls})).stop().end(0.75);

    for path in files_below(&project.path(".awr/receipts")) {
        assert!(path.metadata().unwrap().len() <= 256 << 10, "{}", path.display());
    }
    let receipts = project.receipts();
    assert_eq!(receipts.iter().flat_map(changed).count(), 1500);
    let all_actions = receipts.iter().flat_map(actions);
    assert_eq!(all_actions.filter(|action| action.starts_with("file.read")).count(), 1500);
    assert_eq!(crate::project::dollars(&receipts), "0.7500000");
    project.gate().exits(0);
}

#[test]
fn an_agent_may_work_below_the_top_in_a_nested_repository_or_outside() {
    let project = Project::new("claude");
    project.put_on_base(".gitignore", "vendor/\n");
    project.write("app/keep", "");
    project.git(&["init", "-q", "vendor"]);
    let mut session = project.session("s");
    session.cwd = project.path("app");
    session.start().ask("go").write("a.txt", "a");
    session.cwd = project.path("vendor");
    session.bash("true");
    session.cwd = project.home().into();
    session.write("outside.txt", "x").stop();

    let [receipt] = &project.receipts()[..] else { panic!("not one receipt") };
    assert_eq!(changed(receipt), ["app/a.txt"]);
    let summaries = receipt["actions"].as_array().unwrap().iter().map(|it| &it["summary"]);
    assert_eq!(summaries.collect::<Vec<_>>(), ["Write app/a.txt", "Run true", "Write a file"]);
}

#[test]
fn a_linked_worktree_gets_its_own_receipts() {
    let project = Project::new("claude");
    let linked = project.home().join("linked");
    project.git(&["worktree", "add", "-q", "-b", "other", linked.to_str().unwrap()]);
    let (mut here, mut there) =
        (project.session("here"), project.session("there").in_own_process());
    there.cwd = linked.clone();
    there.start().ask("go").write("same.txt", "there");
    here.start().ask("go").write("same.txt", "here").stop();
    there.stop().ask("more").write("late.txt", "there").kill();
    // A start in one worktree seals a session that was killed in another.
    project.session("next").start();

    assert_eq!(project.receipts().iter().map(changed).collect::<Vec<_>>(), [["same.txt"]]);
    let theirs = receipts_in(&linked.join(".awr/receipts"));
    assert_eq!(theirs.iter().map(changed).collect::<Vec<_>>(), [["same.txt"], ["late.txt"]]);
    project.status().says("Recording errors: none");
}

#[test]
fn an_interrupted_turn_that_changed_nothing_does_not_fail_the_work_after_it() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask("one").begin("Bash", json!({"command": "sleep 9"}));
    session.ask("two").write("a.txt", "a").stop();

    assert_eq!(project.receipts()[0]["outcome"]["status"], "unknown");
    project.gate().exits(0);
}

#[test]
fn a_forbidden_call_late_in_a_long_turn_fails_both_gates() {
    let project = Project::new("claude");
    let policy = project.read(".awr/policy.toml").replace("# actions", "actions");
    project.put_on_base(".awr/policy.toml", &policy);
    let mut calls = Vec::new();
    for index in 0..600 {
        let tool = if index < 599 { "Read" } else { "WebFetch" };
        calls
            .push(json!({"tool_name": tool, "tool_input": {}, "tool_use_id": format!("c{index}")}));
    }
    let mut session = project.session("s");
    session.start().ask("go").write("a.txt", "a");
    session.send("PostToolBatch", json!({"tool_calls": calls})).stop();
    assert!(project.receipts().len() > 2);
    project.gate().exits(3).says("web.fetch");
    let without_a_base = ["gate", "--policy", ".awr/policy.toml", ".awr/receipts"];
    project.awr(&without_a_base).exits(3).says("no work on this tree meets every rule");
}
