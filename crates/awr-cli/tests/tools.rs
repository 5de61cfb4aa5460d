//! `awr new`, `canon`, `schema` and `completions`.

mod support;

use support::{AWR, Sandbox, workspace};

#[test]
fn a_starter_is_valid_in_every_version_and_claims_nothing() {
    let sandbox = Sandbox::new();
    for version in ["v0.1", "v0.2", "v0.3"] {
        sandbox.awr(&["new", "--schema-version", version, "--output", version]).exits(0);
        let validation = &sandbox.verify(&[version, "--json"]).exits(0).json()["validation"];
        assert_eq!(validation["schema_version"], format!("agent-work-receipt/{version}"));
        assert_eq!(validation["highest_supported_claim_level"], "asserted");
    }
    sandbox.awr(&["new", "--output", "v0.3"]).exits(64).says("already exists");
    let receipt = sandbox.awr(&["new", "--intent", "Tidy \"up\"", "--actor", "team:docs"]).json();
    assert_eq!(receipt["intent"]["summary"], "Tidy \"up\"");
    assert_eq!(receipt["actor"], serde_json::json!({"type": "team", "id": "docs"}));
    assert_ne!(receipt["receipt_id"], sandbox.awr(&["new"]).json()["receipt_id"]);
    sandbox.awr(&["new", "--intent", " "]).exits(64);
}

#[test]
fn canon_prints_exactly_the_canonical_bytes() {
    let canon = |json: &str| Sandbox::new().pipe(AWR, &["canon", "-"], json);
    let json = "\u{FEFF}{\"b\": [1.0, 1E30, \"\\u202e\\n\"],\r\n \"a\": null}";
    assert_eq!(canon(json).exits(0).stdout, "{\"a\":null,\"b\":[1,1e+30,\"\u{202e}\\n\"]}");
    assert_eq!(canon("9007199254740993").says("rounds").stdout, "9007199254740992");
    for (json, why) in [(r#"{"a": 1, "a": 2}"#, "duplicate"), ("[1e999]", "finite"), ("", "empty")]
    {
        assert_eq!(canon(json).exits(1).says(why).stdout, "");
    }
}

#[test]
fn schema_prints_the_committed_files() {
    for (name, file) in [
        (None, "receipt.v0.3"),
        (Some("v0.1"), "receipt.v0.1"),
        (Some("v0.2"), "receipt.v0.2"),
        (Some("review"), "review.v1"),
        (Some("integrity-report"), "integrity-report.v0.1"),
    ] {
        let printed = Sandbox::new().awr(&Vec::from_iter(["schema"].into_iter().chain(name)));
        let file = std::fs::read_to_string(workspace(&format!("schema/{file}.json"))).unwrap();
        assert_eq!(printed.stdout, file);
    }
}

#[test]
fn completions_know_both_binaries() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        sandbox.awr(&["completions", shell]).exits(0).says("keygen").says("rehash");
        sandbox.awr(&["completions", shell, "awr-verify"]).exits(0).says("all-issues");
    }
}

#[test]
fn canon_refuses_very_many_values() {
    let json = format!("[{}0]", "0,".repeat(2_000_000));
    Sandbox::new()
        .pipe(support::AWR, &["canon", "-"], json)
        .exits(1)
        .says("more than 2000000 values");
}

#[test]
fn awr_verify_with_a_space_names_the_other_program() {
    for args in [&["verify"][..], &["verify", "--strict", "r.json"], &["verify", "--help"]] {
        Sandbox::new().awr(args).exits(64).says("run `awr-verify` with the same arguments");
    }
}
