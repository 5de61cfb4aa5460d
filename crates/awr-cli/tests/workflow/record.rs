//! What a run's receipt says, and what it keeps to itself.

use serde_json::json;

use crate::support::Sandbox;
use crate::{evidence, sha256};

#[test]
fn it_claims_no_more_than_it_saw() {
    let sandbox = Sandbox::new();
    let script = "awr keygen --out key > keys.json
        TOKEN=hunter2 awr run --key key -- /bin/sh -c 'echo hunter2' hunter2
        awr-verify --strict --keys keys.json .awr/receipts; mv .awr/receipts/*.json r.json";
    sandbox.sh(script).exits(0);
    let receipt = sandbox.receipt("r.json");
    assert!(
        !["hunter2", "/bin", "awr-arguments"].iter().any(|it| sandbox.read("r.json").contains(it))
    );
    assert_eq!(receipt["actions"][0]["tool_ref"]["id"], "sh");
    let signature = &receipt["integrity"]["signatures"][0];
    assert_eq!(receipt["actor"], json!({ "type": "agent", "id": signature["key_id"] }));
    assert_eq!(receipt["cost"], json!({ "currency": "XXX", "total": 0 }));
    assert_eq!(receipt["authority"]["status"], "unknown");
    assert_eq!(receipt["verification"]["status"], "unverified");
    assert_eq!(receipt["outcome"]["claim_level"], "executed");
}

#[test]
fn it_records_what_it_is_told() {
    let sandbox = Sandbox::new();
    let script = "awr run -o r.json --intent Fix --actor service:ci --cost '1.25 usd' --record-args \
        --authority delegated --delegated-by human:lead --spend-limit USD:5 echo --cost x";
    sandbox.sh(script).exits(0).says("unsigned receipt");
    let receipt = sandbox.receipt("r.json");
    assert_eq!(receipt["actions"][0]["metadata"]["command"], json!(["echo", "--cost", "x"]));
    assert_eq!(receipt["cost"], json!({ "currency": "USD", "total": 1.25 }));
    assert_eq!(receipt["authority"]["status"], "granted");
    assert_eq!(receipt["authority"]["scope"]["spend_limit"]["amount"], 5);
}

#[test]
fn the_secret_reaches_neither_the_command_nor_the_receipt() {
    let sandbox = Sandbox::new();
    let export = "export SIGNING=\"$(cat key)\"; export COPY=\"x $SIGNING\" OTHER=kept";
    let script =
        format!("awr keygen --out key; {export}; awr run --key-env SIGNING -o r.json -- env");
    let seen = sandbox.sh(&script).exits(0).says("OTHER=kept").stdout + &sandbox.read("r.json");
    assert!(!seen.contains(sandbox.read("key").lines().nth(1).unwrap()));
    let script = format!("{export}; awr run --key-env SIGNING -- echo \"$SIGNING\"");
    sandbox.sh(&script).exits(64).says("holds the signing key");
}

#[test]
fn what_can_be_refused_is_refused_before_the_command_runs() {
    let sandbox = Sandbox::new();
    let setup = "echo old > taken; ln -s nowhere dangling; awr run -o r.json -- true
        sed s/true/false/ r.json > altered.json";
    sandbox.sh(setup).exits(0);
    for (options, code, reason) in [
        ("--output taken", 64, "already exists"),
        ("--output dangling", 64, "already exists"),
        ("--output taken/r.json", 64, "cannot write"),
        ("--output -", 64, "standard output"),
        ("--key taken", 64, "key file"),
        ("--key-env UNSET_NAME", 64, "not set"),
        ("--intent ' '", 64, "/intent/summary"),
        ("--cost 5", 64, "USD:1.25"),
        ("--authority none:granted", 64, "/authority/status"),
        ("--artifact '[a'", 64, "unclosed"),
        ("--reviews taken", 1, "not a valid receipt"),
        ("--reviews altered.json", 2, "altered"),
    ] {
        sandbox.sh(&format!("awr run {options} -- touch ran")).exits(code).says(reason);
        assert!(!sandbox.path("ran").exists(), "{options}");
    }
    assert_eq!(sandbox.read("taken"), "old\n");
}

#[test]
fn the_receipt_survives_what_the_command_does_to_its_place() {
    let sandbox = Sandbox::new();
    sandbox.sh("awr run -- rm -r .awr; awr-verify .awr/receipts/*.json; rm -r .awr").exits(0);
    sandbox.sh("awr run -o r.json -- touch r.json").exits(70).says("the receipt is in");
    sandbox.sh("test ! -s r.json; awr-verify .awr/receipts/*.json").exits(0);
    sandbox.sh("git init -q; awr run -o in.json -- true").exits(0).says("changed the tree");
}

#[test]
fn artifacts_are_named_from_the_top_of_the_repository() {
    let sandbox = Sandbox::new();
    let script = "git init -q repo; echo x > outside; cd repo; mkdir -p sub/deep docs; cd sub
        for name in a.rs deep/b.rs deep/c.txt '[id].ts' ../docs/d; do echo x > $name; done
        mkfifo pipe.rs; ln -s . loop
        awr run -o $S/r.json --artifact '**/*.rs' --artifact ./a.rs --artifact '*.txt' \
            --artifact '[id].ts' --artifact ../docs --artifact $S/outside -- true";
    sandbox.sh(script).exits(0).says("*.txt matches no file").says("pipe.rs is recorded without");
    let receipt = sandbox.receipt("r.json");
    let artifacts = receipt["artifacts"].as_array().unwrap();
    let paths: Vec<_> = artifacts.iter().map(|it| &it["ref"]["id"]).collect();
    let expected =
        ["../outside", "docs/d", "sub/[id].ts", "sub/a.rs", "sub/deep/b.rs", "sub/pipe.rs"];
    assert_eq!(paths, expected);
    assert_eq!(artifacts[1]["digest"]["value"], sha256("x\n"));
    assert_eq!([&artifacts[1]["size_bytes"], &artifacts[5]["digest"]], [&json!(2), &json!(null)]);
}

#[test]
fn too_many_artifacts_still_make_a_receipt_that_says_so() {
    let sandbox = Sandbox::new();
    let script = "mkdir many; touch many/{1..3002}
        awr run -o r.json --artifact many --record-args -- true {1..4999}";
    sandbox.sh(script).exits(0).says("2 more files left out");
    assert!(sandbox.receipt("r.json")["artifacts"][3000]["digest"].is_null());
}

#[test]
fn a_checker_takes_the_tree_first_and_leaves_the_work_alone() {
    let sandbox = Sandbox::new();
    let script = "git init -q repo; cd repo; git commit -qm Start --allow-empty
        awr run -o ../work.json -- touch a; cp ../work.json ../copy.json; git rev-parse HEAD
        awr run -o ../check.json --reviews ../work.json -- touch b; cmp ../work.json ../copy.json";
    let head = sandbox.sh(script).exits(0).stdout;
    let (work, check) = (sandbox.receipt("work.json"), sandbox.receipt("check.json"));
    assert_eq!(evidence(&work, "commit")["ref"]["id"], head.trim());
    assert_eq!(evidence(&work, "tree")["digest"], evidence(&check, "tree")["digest"]);
    assert_eq!(evidence(&check, "arguments")["digest"]["value"], sha256("touch\0b\0"));
    let edge = &check["lineage"]["references"][0];
    assert_eq!(edge["relationship"], "reviews");
    assert_eq!(edge["ref"]["digest"]["value"], work["integrity"]["content_hash"]["value"]);
}
