//! `awr list`.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use serde_json::{Value, json};
use support::{Ran, Sandbox};

/// A sandbox that is a repository on `main`, after `awr init`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let script = "git init -q -b main; awr init --name first; git add .; git commit -qm policy";
    sandbox.sh(script).exits(0);
    sandbox
}

/// Writes `.awr/receipts/<file>.json`, signed by the agents' key. Its id and request are `file` and
/// its cost is unknown, unless `patch`, which maps JSON pointers to values, says otherwise.
fn receipt(sandbox: &Sandbox, file: &str, patch: Value) {
    let mut receipt = sandbox.awr(&["new"]).exits(0).json();
    let noon = "2027-01-10T12:00:00Z";
    let defaults = json!({
        "/receipt_id": file, "/intent/summary": file, "/outcome/status": "succeeded",
        "/actor": {"type": "agent", "id": "one"}, "/cost": {"currency": "XXX", "total": 0},
        "/timestamps": {"started_at": "2027-01-01T00:00:00Z", "completed_at": noon,
                        "issued_at": "2027-02-01T00:00:00Z"},
    });
    for (pointer, value) in defaults.as_object().unwrap().iter().chain(patch.as_object().unwrap()) {
        let (parent, member) = pointer.rsplit_once('/').unwrap();
        receipt.pointer_mut(parent).unwrap()[member] = value.clone();
    }
    sandbox.write(".git/draft.json", receipt.to_string());
    let signed = sandbox.sh("awr sign .git/draft.json --key ~/.config/awr/agents.key").exits(0);
    sandbox.write(&format!(".awr/receipts/{file}.json"), signed.stdout);
}

fn usd(total: f64) -> Value {
    json!({"currency": "USD", "total": total})
}

fn edge(relationship: &str, id: &str) -> Value {
    json!({"relationship": relationship, "ref": {"system": "awr", "type": "receipt", "id": id}})
}

/// Rewrites a receipt as someone without its key would.
fn forge(sandbox: &Sandbox, from: &str, to: &str, edit: impl Fn(&mut Value)) {
    let mut receipt: Value =
        serde_json::from_str(&sandbox.read(&format!(".awr/receipts/{from}.json"))).unwrap();
    edit(&mut receipt);
    sandbox.write(&format!(".awr/receipts/{to}.json"), receipt.to_string());
}

fn strip(receipt: &mut Value) {
    receipt.as_object_mut().unwrap().remove("integrity");
}

/// One member of each listed receipt, with spaces between.
fn column(ran: &Ran, member: &str) -> String {
    let answer = ran.json();
    let rows = answer["receipts"].as_array().unwrap().iter();
    rows.map(|row| row[member].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn requests(sandbox: &Sandbox, options: &str) -> String {
    column(&sandbox.sh(&format!("awr list --json {options}")).exits(0), "request")
}

/// Four receipts over three days, by two agents and one person.
fn month() -> Sandbox {
    let sandbox = project();
    let model = |name| json!({"provider": "test", "name": name});
    let ended = "/timestamps/completed_at";
    receipt(&sandbox, "a", json!({"/cost": usd(0.1), "/actor/model": model("small-1")}));
    // In UTC this is still the 10th.
    let late = "2027-01-11T00:30:00+01:00";
    receipt(
        &sandbox,
        "b",
        json!({"/cost": usd(0.2), "/actor/model": model("small-2"), ended: late}),
    );
    let (euros, day) = (json!({"currency": "EUR", "total": 3}), "2027-01-11T00:00:00Z");
    receipt(
        &sandbox,
        "c",
        json!({"/cost": euros, "/actor/id": "two", ended: day, "/outcome/status": "failed"}),
    );
    let person = json!({"type": "human", "id": "second"});
    receipt(&sandbox, "d", json!({"/actor": person, ended: "2027-01-12T08:00:00Z"}));
    sandbox
}

#[test]
fn the_table_and_totals_read_well() {
    let sandbox = month();
    let all = "awr list; for by in day actor person model; do awr list --by $by; done
        awr list --csv; awr list --by day --csv; awr list --by model --json";
    // Key ids differ from run to run.
    let ran = sandbox.sh(&format!("({all}) | sed 's/Key [^ ]* /Key … /'"));
    insta::assert_snapshot!(ran);
}

#[test]
fn filters_narrow_the_list() {
    let sandbox = month();
    for (options, expected) in [
        ("", "a b c d"),
        ("--since 2027-01-11", "c d"),
        ("--until 2027-01-10", "a b"),
        ("--since 2027-01-11 --until 2027-01-11", "c"),
        ("--since 2027-01-10T13:00:01+01:00", "b c d"),
        ("--actor agent:one", "a b"),
        ("--actor agent:on", ""),
        ("--actor 'agent:t*' --actor human:second", "c d"),
        ("--person first", "a b c"),
        ("--person human:second", "d"),
        ("--model 'small*' --since 2027-01-10T13:00:00Z", "b"),
        ("--trusted", "a b c"),
        ("--verdict unsigned,untrusted", "d"),
    ] {
        assert_eq!(requests(&sandbox, options), expected, "{options}");
    }
    sandbox.sh("awr list --since 01/02/2027").exits(64).says("such as 2027-01-31");
    sandbox.sh("awr list --since 2027-02-01 --until 2027-01-01").exits(64).says("is before");
    sandbox.sh("awr list --verdict good").exits(64).says("trusted");
    sandbox.sh("awr list --commit nowhere").exits(64).says("nowhere");
    sandbox.sh("awr list --path ../x").exits(64).says("outside the repository");
}

#[test]
fn both_stores_are_read_from_any_folder_and_trust_can_be_replaced() {
    let sandbox = project();
    sandbox.sh("awr list").exits(0).says("no receipts here yet");
    receipt(&sandbox, "kept", json!({}));
    sandbox.sh("mv .awr/receipts .git/awr/; mkdir below").exits(0);
    receipt(&sandbox, "committed", json!({}));
    let ran = sandbox.sh("cd below; awr list --json").exits(0);
    assert_eq!(column(&ran, "request"), "committed kept");
    assert_eq!(column(&ran, "verdict"), "trusted trusted");
    let keys = "awr key ~/.config/awr/agents.key > keys.json; awr list .awr/receipts --keys keys.json --json";
    assert_eq!(column(&sandbox.sh(keys).exits(0), "verdict"), "signed");

    sandbox.sh("awr list -o out.csv; awr list -o out.json").exits(0);
    assert!(
        sandbox.read("out.csv").starts_with("completed_at,")
            && sandbox.read("out.json").starts_with('{')
    );
    sandbox.sh("awr list -o .awr/policy.toml").exits(64).says("it is an input");
    sandbox.sh("awr report .awr/receipts -o x.csv").exits(64).says("awr list");
    assert!(!sandbox.path("x.csv").exists());
}

#[test]
fn a_revision_counts_once_and_a_forged_one_never() {
    let sandbox = project();
    receipt(
        &sandbox,
        "old",
        json!({"/receipt_id": "w", "/cost": usd(1.0), "/timestamps/completed_at": "2027-01-05T00:00:00Z"}),
    );
    receipt(
        &sandbox,
        "new",
        json!({"/receipt_id": "w", "/cost": usd(2.0), "/timestamps/issued_at": "2027-02-02T00:00:00Z"}),
    );
    forge(&sandbox, "new", "stripped", |receipt| {
        strip(receipt);
        receipt["cost"]["total"] = 50.into();
        receipt["timestamps"]["issued_at"] = "2027-03-01T00:00:00Z".into();
    });
    assert_eq!(sandbox.sh("awr list --json").exits(0).json()["total"]["cost"], json!({"USD": 2.0}));
    assert_eq!(requests(&sandbox, "--until 2027-01-06"), "");
}

#[test]
fn an_altered_receipt_is_shown_and_never_summed() {
    let sandbox = project();
    receipt(&sandbox, "good", json!({"/cost": usd(1.0)}));
    forge(&sandbox, "good", "altered", |receipt| receipt["cost"]["total"] = 900.into());
    let ran = sandbox.sh("awr list --json").exits(2).says("altered.json: altered");
    assert_eq!(column(&ran, "verdict"), "trusted altered");
    assert_eq!(ran.json()["total"]["cost"], json!({"USD": 1.0}));
    for options in ["", "--csv", "--by actor", "--by day --csv"] {
        assert!(!sandbox.sh(&format!("awr list {options}")).exits(2).stdout.contains("90"));
    }
    sandbox.sh("awr list --actor agent:other").exits(2).says("altered.json");

    sandbox.write(".awr/receipts/broken.json", "{");
    let ran = sandbox.sh("awr list --json --verdict invalid").exits(1);
    assert_eq!(
        (column(&ran, "file"), &ran.json()["left_out"]),
        (".awr/receipts/broken.json".into(), &json!(2))
    );
}

#[test]
fn only_a_step_that_nothing_covers_has_an_unknown_cost() {
    let sandbox = project();
    let edges = "/lineage/references";
    for id in ["1-covered", "2-bare"] {
        receipt(&sandbox, id, json!({}));
    }
    receipt(&sandbox, "3-part", json!({edges: [edge("continues", "2-bare")]}));
    let later = "2027-01-11T00:00:00Z";
    receipt(
        &sandbox,
        "4-bill",
        json!({edges: [edge("covers_cost", "1-covered")], "/cost": usd(2.0), "/timestamps/completed_at": later}),
    );
    // Neither another actor nor an unsigned receipt can cover a trusted step.
    receipt(
        &sandbox,
        "5-other",
        json!({edges: [edge("covers_cost", "2-bare")], "/cost": usd(0.0), "/actor/id": "two"}),
    );
    forge(&sandbox, "5-other", "6-unsigned", |receipt| {
        strip(receipt);
        receipt["actor"]["id"] = "one".into();
    });
    let ran = sandbox.sh("awr list --json").exits(0);
    assert_eq!(column(&ran, "cost_state"), "covered unknown none known known known");
    assert_eq!(ran.json()["total"]["unknown_cost"], 1);
    sandbox
        .sh("awr report .awr/receipts --trust .awr/policy.toml --markdown")
        .exits(0)
        .says("unknown for 1");
    // The sum for these days lacks the bill, and must not look complete.
    assert_eq!(sandbox.sh("awr list --json --until 2027-01-10").json()["total"]["unknown_cost"], 2);
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_a_terminal() {
    let sandbox = project();
    let cases = [
        ("=1+1", "'=1+1"),
        ("  @SUM(A1)", "'  @SUM(A1)"),
        ("a;-2+3", "a;'-2+3"),
        ("007", "'007"),
        ("1/2", "'1/2"),
        ("one, \"two\"\n=3", "one, \"two\"\\n=3"),
        ("\u{1b}[2J\u{202e}x", "\\u001b[2J\\u202ex"),
    ];
    for (number, (text, _)) in cases.iter().enumerate() {
        let model = json!({"provider": "test", "name": text});
        receipt(
            &sandbox,
            &format!("r{number}"),
            json!({"/intent/summary": text, "/actor/model": model}),
        );
    }
    let cells = |options: &str, column: usize| -> Vec<String> {
        let csv = sandbox.sh(&format!("awr list --csv {options}")).exits(0).stdout;
        let mut reader = csv::Reader::from_reader(csv.as_bytes());
        reader.records().map(|record| record.unwrap()[column].into()).collect()
    };
    assert_eq!(cells("", 10), cases.map(|(_, cell)| cell));
    assert!(cells("--by model", 0).contains(&"'=1+1".into()));
    for options in ["", "--by model", "--json", "--by model --json"] {
        let text = sandbox.sh(&format!("awr list {options}")).exits(0).stdout;
        assert!(!text.contains(['\u{1b}', '\u{202e}']) && !text.contains("\n=3"), "{text}");
    }
}

/// Shell functions: `step NAME SCRIPT` records a step, and `commit NAME` commits and tags.
const STEPS: &str = r#"step() { awr run -q --intent "$1" -- sh -c "$2"; }
    commit() { git add -A; git commit -qm "$1"; git tag "$1"; }"#;

#[test]
fn paths_are_files_folders_or_globs_from_the_current_folder() {
    let sandbox = project();
    let work = "mkdir -p src/deep; step lib 'touch src/lib.rs'; step page 'touch src/deep/[id].tsx'
        step other 'touch src.txt'; step removal 'rm src/lib.rs'";
    sandbox.sh(&format!("{STEPS}; {work}")).exits(0);
    for (options, expected) in [
        ("--path src/lib.rs", "lib removal"),
        ("--path src/", "lib page removal"),
        ("--path 'src/deep/[id].tsx' --path src.txt", "page other"),
        ("--path '**/*.rs'", "lib removal"),
        ("--path '*.rs'", ""),
    ] {
        assert_eq!(requests(&sandbox, options), expected, "{options}");
    }
    let below = sandbox.sh("cd src/deep; awr list --json --path . --path ../../src.txt").exits(0);
    assert_eq!(column(&below, "request"), "page other");
}

#[test]
fn a_commit_holds_its_steps_through_a_squash_and_a_merge() {
    let sandbox = project();
    let history = "step earlier 'echo 0 > f'; commit start
        git switch -qc abandoned; step dropped 'echo 9 > f'; commit abandoned-work
        git switch -qc squashed main; step one 'echo 1 > f'; commit c1; step two 'echo 2 > f'
        step idle true; step three 'echo 3 > f; echo 3 > g'; commit c2
        git switch -q main; git merge -q --squash squashed; commit squash
        git switch -qc merged; step four 'rm g'; commit c3; step five 'echo 5 > h'; commit c4
        git switch -q main; step beside 'echo 6 > i'; commit c5
        git merge -q --no-ff -m merge merged; git checkout -q abandoned -- .awr/receipts";
    sandbox.sh(&format!("{STEPS}; {history}")).exits(0);
    for (commit, expected) in [
        ("start", "earlier"),
        ("c1", "one"),
        ("c2", "two three"),
        ("squash", "one two three"),
        ("HEAD", "four five"),
        ("start~", ""),
        ("squash --path g", "three"),
    ] {
        assert_eq!(requests(&sandbox, &format!("--commit {commit}")), expected, "{commit}");
    }
}

#[test]
fn a_change_made_twice_goes_to_the_right_commit_and_a_forgery_hides_nothing() {
    let sandbox = project();
    let state = |content: &str| json!({"mode": "100644", "sha256": awr_model::Digest::of(content).to_string()});
    // A day each: a receipt at noon, if any, and then a commit of the file's new content.
    let days = [
        (Some("made"), None, "a"),
        (Some("first"), Some("a"), "b"),
        (None, Some("b"), "a"),
        (Some("again"), Some("a"), "b"),
        (Some("after-a-gap"), Some("typed"), "c"),
    ];
    for (day, (id, before, after)) in days.into_iter().enumerate() {
        let date = format!("2027-01-1{day}");
        if let Some(id) = id {
            let files = json!([{"path": "f", "before": before.map(state), "after": state(after)}]);
            let noon = format!("{date}T12:00:00Z");
            receipt(
                &sandbox,
                id,
                json!({
                    "/extensions": {"awr-changes/v1": {"files": files}},
                    "/timestamps/started_at": noon, "/timestamps/completed_at": noon,
                }),
            );
        }
        sandbox.write("f", after);
        let commit = format!(
            "git add .; GIT_COMMITTER_DATE={date}T13:00:00Z git commit -qm x; git tag day{day}"
        );
        sandbox.sh(&commit).exits(0);
    }
    forge(&sandbox, "again", "forged", |receipt| {
        strip(receipt);
        (receipt["receipt_id"], receipt["intent"]["summary"]) = ("forged".into(), "forged".into());
        for time in ["started_at", "completed_at"] {
            receipt["timestamps"][time] = "2027-01-13T12:59:00Z".into();
        }
    });
    for (day, (id, ..)) in days.into_iter().enumerate() {
        assert_eq!(requests(&sandbox, &format!("--commit day{day}")), id.unwrap_or_default());
    }
}

#[test]
fn a_path_in_a_continuation_brings_the_part_that_states_the_cost() {
    let sandbox = project();
    let work = "awr run -q --cost USD:2 -- sh -c 'mkdir many; cd many; touch $(seq 1500); touch z'";
    sandbox.sh(work).exits(0);
    let ran = sandbox.sh("awr list --json --path many/z").exits(0);
    assert!(column(&ran, "kind").contains("continuation"), "{ran}");
    assert_eq!(ran.json()["total"]["cost"], json!({"USD": 2.0}));
}

#[test]
fn a_squash_lists_its_claim_and_approval() {
    let sandbox = project();
    let history = "awr keygen --out ~/second.key; awr policy add ~/second.key --speaks-for human:second
        commit trust; git switch -qc change; step work 'echo 1 > f'; echo 2 > f; awr claim --base main
        awr approve --base main --key ~/second.key --actor human:second; commit done
        git switch -q main; git merge -q --squash change; commit squash";
    sandbox.sh(&format!("{STEPS}; {history}")).exits(0);
    let ran = sandbox.sh("awr list --json --commit squash").exits(0);
    assert_eq!(column(&ran, "kind"), "step claim approval");
    assert_eq!(column(&ran, "person"), "human:first human:first human:second");
    assert_eq!(column(&ran, "cost_state"), "unknown none none");
}
