//! `awr trace commit`, `prove` and `check`, and `awr-verify --spans`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use serde_json::{Value, json};
use support::{AWR, Ran, Sandbox, fixture};

const SPANS: &str = r#"{"trace_id": "a", "span_id": "1", "name": "plan"}
{"trace_id": "a", "span_id": "2", "name": "edit"}
{"trace_id": "b", "span_id": "2", "name": "test"}
{"trace_id": "a", "span_id": "3", "name": "push"}
"#;

/// A hashed, unsigned receipt that commits to both traces of `SPANS`.
fn committed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", fixture("evaluation.json")).write("spans", SPANS);
    commit(&sandbox, &["spans"]).exits(0);
    sandbox
}

fn commit(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.awr(&[&["trace", "commit", "r.json", "--in-place"], more].concat())
}

fn states(sandbox: &Sandbox, spans: &str, code: i32) -> Vec<Value> {
    let ran = sandbox.write("given", spans).verify(&["r.json", "--json", "--spans", "given"]);
    let report = ran.exits(code).json();
    report["trace_commitments"].as_array().unwrap().iter().map(|it| it["state"].clone()).collect()
}

#[test]
fn any_change_to_the_spans_fails_its_trace() {
    let sandbox = committed();
    assert_eq!(states(&sandbox, SPANS, 0), ["verified"; 2]);
    let first = SPANS.lines().next().unwrap();
    for spans in
        [SPANS.replace("plan", "play"), SPANS.replace(first, ""), format!("{SPANS}{first}")]
    {
        assert_eq!(states(&sandbox, &spans, 2), ["mismatch", "verified"]);
    }
    assert_eq!(states(&sandbox, &SPANS.replace(r#""b""#, r#""c""#), 2), ["verified", "no_spans"]);
    assert_eq!(states(&sandbox, "[]", 2), ["no_spans"; 2]);
    sandbox.verify(&["r.json", "--spans", "given"]).exits(2).says("NO SPANS").says("FAILED");
    sandbox.verify(&["r.json", "r.json", "--spans", "given"]).exits(2).says("4 with NO SPANS");
    sandbox.verify(&["r.json", "--spans", "absent"]).exits(1).says("absent: cannot read");
}

#[test]
fn what_was_not_checked_is_shown_so() {
    let sandbox = committed();
    let report = sandbox.verify(&["r.json", "--json"]).exits(0).json();
    assert_eq!(report["trace_commitments"][0]["state"], "not_checked");
    sandbox.verify(&["r.json"]).exits(0).says("give its spans with --spans");

    sandbox.write("r.json", fixture("minimal.json")).write("k", fixture("keys/test.key.pem"));
    sandbox.awr(&["sign", "r.json", "--key", "k", "--in-place"]).exits(0);
    sandbox.write("public", fixture("keys/test.pub.pem"));
    let verify = ["r.json", "--key", "public", "--spans", "spans", "--strict"];
    sandbox.verify(&verify[..5]).exits(0).says("commits to no trace");
    sandbox.verify(&verify).exits(3);
}

#[test]
fn commit_neither_replaces_a_commitment_nor_drops_a_signature_unasked() {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", fixture("signed.json")).write("spans", SPANS);
    sandbox.write("own", fixture("spans.jsonl"));
    sandbox.write("fewer", fixture("spans.jsonl").lines().next().unwrap());
    commit(&sandbox, &["own", "--rehash"]).exits(0).says("already committed");
    commit(&sandbox, &["fewer", "--rehash"]).exits(2).says("commits to other spans");
    commit(&sandbox, &["spans"]).exits(2).says("would void the 1 signature");
    assert_eq!(sandbox.read("r.json"), fixture("signed.json"));
    commit(&sandbox, &["spans", "--rehash", "--trace-id", "b"]).exits(0).says("dropped");
    assert_eq!(states(&sandbox, &(fixture("spans.jsonl") + SPANS), 0), ["verified"; 2]);
    sandbox.verify(&["r.json", "--spans", "own", "--spans", "spans"]).exits(0).says("unsigned");
}

#[test]
fn commit_says_what_it_lacks() {
    let sandbox = committed();
    let many: String = (0..101).map(|id| format!("{}\n", json!({"trace_id": id}))).collect();
    sandbox.write("nameless", r#"[{"name": "plan"}]"#).write("none", "[]").write("many", many);
    commit(&sandbox, &["none"]).exits(1).says("no spans");
    commit(&sandbox, &["many"]).exits(1).says("101 traces");
    commit(&sandbox, &["spans", "--trace-id", "c"]).exits(1).says("no span is in the trace");
    commit(&sandbox, &["nameless"]).exits(64).says("--trace-id");
    commit(&sandbox, &["nameless", "--trace-id", "c"]).exits(0);
    assert_eq!(states(&sandbox, &sandbox.read("nameless"), 2)[2], "verified");
    commit(sandbox.write("r.json", fixture("minimal.json")), &["spans"]).exits(1).says("v0.3");
}

#[test]
fn a_proof_discloses_one_span_and_holds_only_as_made() {
    let sandbox = committed();
    let prove = |more: &[&str]| sandbox.awr(&[&["trace", "prove", "spans"], more].concat());
    let check = |proof: &str, option: &str, against: &str| {
        sandbox.pipe(AWR, &["trace", "check", "-", option, against.trim()], proof)
    };
    let root = |id| sandbox.awr(&["trace", "root", "spans", "--trace-id", id]).stdout;
    prove(&["--span-id", "9"]).exits(1).says("no span has the id");
    prove(&["--span-id", "2"]).exits(1).says("several spans");
    let proof = prove(&["--span-id", "2", "--trace-id", "a"]).exits(0).stdout;
    assert!(proof.contains("edit") && !proof.contains("plan") && !proof.contains("push"));
    sandbox.write("span", SPANS.lines().nth(1).unwrap());
    assert_eq!(prove(&["--span", "span"]).stdout, proof);

    check(&proof, "--receipt", "r.json").exits(0).says("Included").says("was not checked");
    check(&proof, "--root", &root("a")).exits(0);
    check(&proof, "--root", &root("b")).exits(2);
    check(&prove(&["--span-id", "2", "--trace-id", "b"]).stdout, "--root", &root("b")).exits(0);
    check(&proof.replace("edit", "exit"), "--receipt", "r.json").exits(2);
    check(&proof.replace(r#"count": 3"#, r#"count": 4"#), "--receipt", "r.json").exits(2);
    check(&proof.replace("audit_path", "path"), "--receipt", "r.json").exits(1).says("audit_path");
    sandbox.write("altered", sandbox.read("r.json").replace(root("b").trim(), root("a").trim()));
    check(&proof, "--receipt", "altered").exits(2).says("declared hash");
}
