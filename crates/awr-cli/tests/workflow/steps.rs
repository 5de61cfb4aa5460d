//! What a step's receipt says of its changes, its usage and the step before it.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{evidence, sha256};

const START: &str =
    "git init -q -b main repo; cd repo; echo a > a; git add a; git commit -qm Start\n";

fn files(receipt: &Value) -> &[Value] {
    receipt["extensions"]["awr-changes/v1"]["files"].as_array().map_or(&[], |files| files)
}

/// The id that the receipt's edge of this kind leads to, or null.
fn edge<'a>(receipt: &'a Value, relationship: &str) -> &'a Value {
    let mut edges = receipt["lineage"]["references"].as_array().unwrap().iter();
    edges.find(|it| it["relationship"] == relationship).map_or(&Value::Null, |it| &it["ref"]["id"])
}

#[test]
fn each_changed_path_is_recorded_before_and_after() {
    let sandbox = Sandbox::new();
    let script = "touch earlier; awr run -o ../r.json -- sh -c 'echo b > a; chmod +x a; ln -s a l'";
    sandbox.sh(&format!("{START}{script}")).exits(0);
    let state = |mode: &str, text: &str| json!({ "mode": mode, "sha256": sha256(text) });
    let expected = [
        json!({ "path": "a", "before": state("100644", "a\n"), "after": state("100755", "b\n") }),
        json!({ "path": "l", "before": null, "after": state("120000", "a") }),
    ];
    assert_eq!(files(&sandbox.receipt("r.json")), expected);
}

#[test]
fn a_long_list_continues_beside_the_output_and_is_never_cut() {
    let sandbox = Sandbox::new();
    let script = "awr run -o ../r.json -- touch {1..2000}; rm [0-9]*; touch ../taken-part-2.json
        awr run -o ../taken.json -- touch {1..2000}";
    sandbox
        .sh(&format!("{START}{script}"))
        .exits(70)
        .says("r-part-2.json")
        .says("the receipt is in");
    let parts = ["r.json", "r-part-2.json", "r-part-3.json"].map(|it| sandbox.receipt(it));
    assert_eq!(parts.iter().map(|part| files(part).len()).sum::<usize>(), 2000);
    assert_eq!(edge(&parts[2], "continues"), &parts[1]["receipt_id"]);
    assert!(!sandbox.path("taken.json").exists());
    assert_eq!(sandbox.path("repo/.awr/receipts").read_dir().unwrap().count(), 3);
}

#[test]
fn a_step_follows_the_newest_one_of_its_own_branch() {
    let sandbox = Sandbox::new();
    let script = "step() { awr run -o .awr/receipts/$1.json -- true; }
        step z; awr run -q -- true; cp .awr/receipts/0*.json ../unnamed.json
        git checkout -qb secret-name; step other; git checkout -q main
        awr check -- true; step b; step a";
    sandbox.sh(&format!("{START}{script}")).exits(0);
    let [first, other, third, last] = ["z", "other", "b", "a"]
        .map(|it| sandbox.receipt(&format!("repo/.awr/receipts/{it}.json")));
    let second = sandbox.receipt("unnamed.json");
    assert_eq!([edge(&first, "follows"), edge(&other, "follows")], [&Value::Null; 2]);
    assert_eq!(edge(&second, "follows"), &first["receipt_id"]);
    assert_eq!(edge(&third, "follows"), &second["receipt_id"]);
    assert_eq!(edge(&last, "follows"), &third["receipt_id"]);
    assert!(!other.to_string().contains("secret-name"));
}

#[test]
fn receipts_are_folded_away_in_a_diff() {
    let script = "awr run -q -- sh -c 'echo b > a'; git add -A; git diff --cached
        git check-attr linguist-generated .awr/receipts/*";
    let ran = Sandbox::new().sh(&format!("{START}{script}")).exits(0);
    assert!(!ran.says("+b").says("linguist-generated: set").stdout.contains("receipt_id"));
}

#[test]
fn a_log_in_the_tree_is_recorded_with_our_own_notes_in_it() {
    let run = "awr run --artifact run.log --artifact 'none*' -- echo text";
    for redirection in ["> run.log 2>&1", "2> run.log", "2>> run.log"] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("{START}{run} {redirection}; cp .awr/receipts/* ../r.json")).exits(0);
        let (receipt, log) = (sandbox.receipt("r.json"), sandbox.read("repo/run.log"));
        assert!(log.contains("wrote the") && log.contains("matches no file"), "{log}");
        let after = json!({ "mode": "100644", "sha256": sha256(&log) });
        assert_eq!(files(&receipt), [json!({ "path": "run.log", "before": null, "after": after })]);
        assert_eq!(receipt["artifacts"][0]["digest"]["value"], sha256(&log));
        sandbox.sh("cd repo; awr run -q -o ../now.json -- true").exits(0);
        let now = sandbox.receipt("now.json");
        assert_eq!(evidence(&receipt, "tree")["digest"], evidence(&now, "tree")["digest"]);
    }
}

/// Runs a command that copies `usage` to its usage file.
fn reporting(usage: &str, options: &str) -> (String, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("reported", usage);
    let script =
        format!("awr run -q -o r.json {options} -- sh -c 'cp reported \"$AWR_USAGE_FILE\"'");
    (sandbox.sh(&script).exits(0).stderr, sandbox.receipt("r.json"))
}

#[test]
fn the_model_tokens_and_cost_come_from_the_commands_file() {
    let usage = r#"{"model": "m-1", "provider": "acme", "input_tokens": 9, "cost": "EUR:0.5"}"#;
    let tokens = json!([{ "name": "input_tokens", "quantity": 9, "unit": "token" }]);
    for options in ["", "--usage-file named.json"] {
        let (notes, receipt) = reporting(usage, options);
        assert_eq!(notes, "");
        assert_eq!(receipt["actor"]["model"], json!({ "provider": "acme", "name": "m-1" }));
        assert_eq!(receipt["cost"], json!({ "currency": "EUR", "total": 0.5, "usage": tokens }));
    }
    assert_eq!(reporting(usage, "--cost USD:2").1["cost"]["total"], 2);
    let nested = r#"{"total_cost_usd": 3, "usage": {"prompt_tokens": 9}, "result": "secret"}"#;
    let receipt = reporting(nested, "").1;
    assert_eq!(receipt["cost"], json!({ "currency": "USD", "total": 3, "usage": tokens }));
    assert!(!receipt.to_string().contains("secret"));
}

#[test]
fn a_garbled_or_stale_usage_file_costs_only_the_usage() {
    let unknown = json!({ "currency": "XXX", "total": 0 });
    for usage in [
        "",
        "{\"cost\": \"USD:1",
        "[1]",
        r#"{"cost": 5}"#,
        r#"{"cost": "USD:-1"}"#,
        r#"{"cost": "$:1"}"#,
        r#"{"cost": "USD:1", "cost": "USD:2"}"#,
        r#"{"model": " ", "input_tokens": 1.5}"#,
        r#"{"input_tokens": 1e300}"#,
    ] {
        let (notes, receipt) = reporting(usage, "");
        assert!(notes.contains("usage left unknown"), "{usage}: {notes}");
        assert_eq!(receipt["cost"], unknown, "{usage}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("old.json", r#"{"cost": "USD:1"}"#);
    sandbox.sh("awr run -o stale.json --usage-file old.json -- true").says("did not write it");
    sandbox.sh("awr run -o pipe.json -- sh -c 'mkfifo $AWR_USAGE_FILE'").says("not a regular file");
    assert_eq!(
        ["stale.json", "pipe.json"].map(|it| sandbox.receipt(it)["cost"] == unknown),
        [true; 2]
    );
}

#[test]
fn after_init_the_program_is_the_agent_and_the_person_is_the_checker() {
    let sandbox = Sandbox::new();
    let script =
        "awr init --name ada; awr run -o ../step.json --authority delegated -- /bin/sh -c :
        awr check -o ../check.json -- true
        awr-verify --strict --trust .awr/policy.toml ../step.json ../check.json";
    sandbox.sh(&format!("{START}{script}")).exits(0);
    let (step, check) = (sandbox.receipt("step.json"), sandbox.receipt("check.json"));
    let ada = json!({ "type": "human", "id": "ada" });
    assert_eq!(step["actor"], json!({ "type": "agent", "id": "sh" }));
    assert_eq!([&step["authority"]["delegated_by"], &check["actor"]], [&ada; 2]);
}
