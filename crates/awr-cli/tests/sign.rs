//! `awr sign` and `awr hash`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use serde_json::{Value, json};
use support::{AWR, Ran, Sandbox, fixture};

fn sandbox(receipt: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", receipt).write("k.pem", fixture("keys/test.key.pem"));
    sandbox
}

fn sign(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.awr(&[&["sign", "r.json", "--key", "k.pem"], more].concat())
}

fn signatures(sandbox: &Sandbox) -> Vec<Value> {
    let receipt: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    receipt["integrity"]["signatures"].as_array().cloned().unwrap_or_default()
}

fn verify(sandbox: &Sandbox) -> Ran {
    sandbox.write("keys", fixture("keys/test.jwks.json"));
    sandbox.verify(&["r.json", "--keys", "keys", "--strict"])
}

fn altered() -> String {
    fixture("signed.json").replacen(r#""receipt_id": ""#, r#""receipt_id": "altered-"#, 1)
}

#[test]
fn signing_only_adds_to_the_text() {
    let extension = r#"{ "extensions": {"org.example/v1": {"z": 1.50, "a": "\u0041"}},"#;
    let receipt = fixture("minimal.json").replacen('{', extension, 1);
    let sandbox = sandbox(&receipt);
    let signed = sign(&sandbox, &["--signer", "service:ci:7", "--attests", "observed"]).exits(0);
    assert!(signed.stdout.starts_with(receipt.trim_end().strip_suffix('}').unwrap().trim_end()));
    assert_eq!(sandbox.read("r.json"), receipt);
    let signature = &signed.json()["integrity"]["signatures"][0];
    assert_eq!(signature["signer"], json!({"type": "service", "id": "ci:7"}));
    assert_eq!(signature["attests"], "observed");
    verify(sandbox.write("r.json", signed.stdout)).exits(0);
}

#[test]
fn another_key_adds_a_signature_and_a_repeat_does_not() {
    let sandbox = sandbox(&fixture("coding-agent.json"));
    sign(&sandbox, &["--in-place"]).exits(0);
    let first = signatures(&sandbox);
    sign(&sandbox, &["--in-place", "--rehash"]).exits(0).says("already has this signature");
    assert_eq!(signatures(&sandbox), first);

    sandbox.awr(&["keygen", "--out", "b.pem"]).exits(0);
    let other = ["sign", "r.json", "--key", "b.pem", "--in-place", "--key-id"];
    let taken = first[0]["key_id"].as_str().unwrap();
    sandbox.awr(&[&other[..], &[taken]].concat()).exits(2).says("not this key's");
    sandbox.awr(&[&other[..], &["second"]].concat()).exits(0);
    let both = signatures(&sandbox);
    assert_eq!((both.len(), &both[0], &both[1]["key_id"]), (2, &first[0], &json!("second")));
}

#[test]
fn an_altered_receipt_needs_rehash_and_what_it_drops_is_named() {
    for command in [&["sign", "r.json", "--key", "k.pem"][..], &["hash", "r.json"]] {
        let sandbox = sandbox(&altered());
        let earlier = signatures(&sandbox).remove(0);
        sandbox.awr(&[command, &["--in-place"]].concat()).exits(2).says("--rehash");
        assert_eq!(sandbox.read("r.json"), altered());
        let ran = sandbox.awr(&[command, &["--in-place", "--rehash"]].concat()).exits(0);
        ran.says("dropped the signature").says(earlier["key_id"].as_str().unwrap());
        assert!(!signatures(&sandbox).contains(&earlier));
        verify(&sandbox).exits(if command[0] == "sign" { 0 } else { 3 });
    }
}

#[test]
fn bad_input_is_shown_as_the_verifier_shows_it_and_left_alone() {
    for receipt in [&fixture("invalid/structural.json"), &fixture("invalid/semantic.json"), "{,}"] {
        let sandbox = sandbox(receipt);
        let ran = sign(&sandbox, &["--in-place"]).exits(1);
        let (faults, _) = ran.stderr.rsplit_once("error: r.json is not a valid receipt").unwrap();
        assert!(faults.contains("r.json:") && verify(&sandbox).stdout.starts_with(faults), "{ran}");
        assert_eq!(sandbox.read("r.json"), receipt);
    }
}

#[test]
fn bad_options_are_usage_errors() {
    let sandbox = sandbox(&fixture("minimal.json"));
    for options in [
        ["--signer", "ci"],
        ["--signer", "robot:ci"],
        ["--signer", "agent: "],
        ["--key-id", ""],
        ["--signed-at", "today"],
        ["--attests", "all"],
        ["--output", "."],
        ["--in-place", "--output=x"],
    ] {
        sign(&sandbox, &options).exits(64);
    }
    sandbox.pipe(AWR, &["sign", "-", "--key", "k.pem", "--in-place"], "").exits(64);
    sign(&sandbox, &["--output", "absent/r.json"]).exits(70).says("cannot write absent/r.json");
}

#[test]
fn a_result_that_would_be_invalid_is_not_written() {
    let mut receipt: Value = serde_json::from_str(&fixture("signed.json")).unwrap();
    receipt["integrity"]["signatures"] =
        vec![receipt["integrity"]["signatures"][0].clone(); 100].into();
    let sandbox = sandbox(&receipt.to_string());
    sign(&sandbox, &["--key-id", "one-more", "--in-place"]).exits(1).says("would be invalid");
    assert_eq!(sandbox.read("r.json"), receipt.to_string());
}

#[cfg(unix)]
#[test]
fn in_place_keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = sandbox(&fixture("minimal.json"));
    std::fs::set_permissions(sandbox.path("r.json"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("r.json", sandbox.path("link")).unwrap();
    sandbox.awr(&["sign", "link", "--key", "k.pem", "--in-place"]).exits(0);
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(sandbox.path("r.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    verify(&sandbox).exits(0);
}

#[cfg(unix)]
#[test]
fn signers_at_once_lose_no_signature() {
    let sandbox = &sandbox(&fixture("minimal.json"));
    std::thread::scope(|scope| {
        for id in ["a", "b", "c", "d", "e", "f"] {
            scope.spawn(move || sign(sandbox, &["--in-place", "--key-id", id]).exits(0));
        }
    });
    assert_eq!(signatures(sandbox).len(), 6);
}

#[test]
fn hash_prints_the_hash_and_attaches_it_without_losing_a_signature() {
    let sandbox = sandbox(&fixture("signed.json"));
    let same = sandbox.awr(&["hash", "r.json", "--attach"]).exits(0);
    assert_eq!(same.stdout, fixture("signed.json"));
    let hash = sandbox.awr(&["hash", "r.json"]).exits(0).stdout;
    assert_eq!(same.json()["integrity"]["content_hash"]["value"], hash.trim());
    sandbox.awr(&["hash", "r.json", "--in-place", "--encoding", "base64"]).exits(0);
    assert!(!sandbox.read("r.json").contains(hash.trim()));
    verify(&sandbox).exits(0);

    assert_ne!(sandbox.pipe(AWR, &["hash", "-"], altered()).says("altered").stdout, hash);
    let attached = sandbox.pipe(AWR, &["hash", "-", "--attach"], fixture("minimal.json"));
    let report = sandbox.write("r.json", attached.stdout).verify(&["r.json", "--json"]).json();
    assert_eq!(report["integrity"]["content_hash"]["state"], "verified");
}

#[test]
fn signing_a_starter_as_it_is_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("k.pem", fixture("keys/test.key.pem"));
    let sign =
        |text: &str| sandbox.pipe(support::AWR, &["sign", "-", "--key", "k.pem"], text).exits(0);
    let all = "placeholders of `awr new` were signed, at /actor/id, /intent/summary, \
               /actions/0/summary, /evidence/0/summary;";
    let starter = sandbox.awr(&["new"]).stdout;
    assert!(sign(&starter).stderr.contains(all));
    assert_eq!(sign(&starter.replace("Say what", "What").replace("unnamed", "docs")).stderr, "");
}
