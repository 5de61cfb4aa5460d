//! `awr report`, as a user runs it.

mod support;

use support::{AWR, Sandbox, fixture, workspace};

/// A folder with the signed fixture, an altered copy, and the test key as a JWKS.
fn sandbox() -> Sandbox {
    let (sandbox, signed) = (Sandbox::new(), fixture("signed.json"));
    sandbox.write("signed.json", &signed).write("keys.json", fixture("keys/test.jwks.json"));
    sandbox.write("altered.json", signed.replace(r#""total": "#, r#""total": 1"#));
    sandbox
}

/// A trust file for the test key, with `lines` about it.
fn trust(lines: &str) -> String {
    let keys: serde_json::Value =
        serde_json::from_str(&fixture("keys/test.jwks.json")).expect("JSON");
    format!(
        "[[signer]]\nkey_id = {}\nkey = {}\n{lines}\n",
        keys["keys"][0]["kid"], keys["keys"][0]["x"]
    )
}

#[test]
fn a_receipt_reads_well_as_a_comment() {
    let ran = sandbox().awr(&["report", "signed.json", "--keys", "keys.json", "--markdown"]);
    insta::assert_snapshot!(ran);
}

#[test]
fn the_format_follows_the_option_and_then_the_file_name() {
    let sandbox = sandbox();
    for (options, start) in [
        (&["-o", "out.html"][..], "<!DOCTYPE html>"),
        (&["-o", "out.MD"], "> ⚠️"),
        (&["-o", "out.txt", "--format", "markdown"], "> ⚠️"),
        (&["-o", "out.md", "--format", "html"], "<!DOCTYPE html>"),
    ] {
        let ran = sandbox.awr(&[&["report", "signed.json"], options].concat()).exits(0);
        assert_eq!((&*ran.stdout, &*ran.stderr), ("", ""));
        assert!(sandbox.read(options[1]).starts_with(start), "{options:?}");
    }
    let piped = sandbox.pipe(AWR, &["report", "-"], fixture("signed.json")).exits(0);
    assert_eq!(piped.stdout, sandbox.read("out.html"));
}

#[test]
fn trust_comes_only_from_a_signer_who_speaks_for_the_actor() {
    let sandbox = sandbox();
    let report = |lines: &str| {
        sandbox.write("trust.toml", trust(lines));
        sandbox.awr(&["report", "signed.json", "--trust", "trust.toml"])
    };
    let own = r#"speaks_for = ["agent:checkout-agent"]"#;
    report(own).exits(0).says("Intact, and signed by a trusted key");
    report(&format!("{own}\nrevoked = true")).exits(0).says("its signer is not trusted");
    report(r#"speaks_for = ["agent:other"]"#).exits(0).says("its signer is not trusted");
    report("speaks = 1").exits(64);
    sandbox
        .awr(&["report", "signed.json", "--trust", "trust.toml", "--keys", "keys.json"])
        .exits(64);
}

#[test]
fn a_failure_gets_its_report_and_its_exit_code() {
    let sandbox = sandbox();
    sandbox.write("invalid.json", fixture("invalid/structural.json"));
    sandbox
        .awr(&["report", "altered.json"])
        .exits(2)
        .says("<title>Altered")
        .says("1 receipt failed");
    sandbox.awr(&["report", "invalid.json"]).exits(1).says("Not a valid receipt").says("4 issues");
    sandbox.awr(&["report", "signed.json", "altered.json"]).exits(2).says("1 altered");
    let all = sandbox.awr(&["report", "altered.json", "invalid.json", "gone.json", "signed.json"]);
    all.exits(1).says("2 invalid · 1 altered").says("gone.json").says("0.84 USD");
}

#[test]
fn a_folder_of_one_gets_that_receipts_page() {
    let sandbox = Sandbox::new();
    sandbox.write("all/a.json", fixture("signed.json"));
    sandbox.awr(&["report", "all"]).exits(0).says("Claim ladder");
    sandbox.write("all/b.json", fixture("minimal.json"));
    sandbox.awr(&["report", "all"]).exits(0).says("2 agent work receipts");
}

#[test]
fn a_slip_of_the_hand_loses_nothing() {
    let sandbox = sandbox();
    sandbox.write("old.html", "old").write("empty.jsonl", "\n");
    sandbox.awr(&["report", "gone.json", "-o", "old.html"]).exits(1).says("gone.json: cannot read");
    sandbox.awr(&["report", "empty.jsonl", "-o", "old.html"]).exits(1).says("no receipt");
    sandbox.awr(&["report", "signed.json", "-o", "./signed.json"]).exits(64).says("it is an input");
    assert_eq!(sandbox.read("old.html"), "old");
    assert_eq!(sandbox.read("signed.json"), fixture("signed.json"));
}

#[test]
#[ignore = "needs the shared folder"]
fn the_published_review_fits_both_formats() {
    let path = workspace("../shared/upstream/fixtures/hatch-2216-review.v0.2.json");
    let (sandbox, path) = (Sandbox::new(), path.to_string_lossy());
    sandbox.awr(&["report", &path]).exits(0).says("3 met · 2 unmet").says("11 episodes");
    let comment = sandbox.awr(&["report", &path, "--markdown"]).exits(0).says("15 failed");
    assert!(comment.stdout.len() <= 60_000);
}
