//! `awr-verify` on one receipt: what people read, and what they are spared.

mod support;

use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::{Value, json};
use support::{AWR_VERIFY, Ran, Sandbox, fixture};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("keys.json", fixture("keys/test.jwks.json"));
    sandbox
}

fn verify(receipt: impl AsRef<[u8]>, args: &[&str]) -> Ran {
    sandbox().write("receipt.json", receipt).verify(&[&["receipt.json"], args].concat())
}

fn edited(name: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut receipt = serde_json::from_str(&fixture(name)).expect("a fixture is JSON");
    edit(&mut receipt);
    receipt.to_string()
}

#[test]
fn a_good_result_says_what_was_and_was_not_checked() {
    assert_snapshot!(
        "signed",
        verify(fixture("signed.json"), &["--keys", "keys.json", "--strict"])
    );
    assert_snapshot!("no_key", verify(fixture("signed.json"), &[]));
    assert_snapshot!("unhashed_strict", verify(fixture("minimal.json"), &["--strict"]));
    assert_eq!(verify(fixture("minimal.json"), &["--quiet"]).exits(0).stdout, "");
}

#[test]
fn altered_content_is_unmistakable_though_its_signature_verifies() {
    let altered = edited("signed.json", |receipt| receipt["cost"]["total"] = json!(0));
    let ran = verify(&altered, &["--keys", "keys.json"]);
    assert!(!ran.stdout.contains("verified"));
    assert_snapshot!(ran);
    let integrity =
        &verify(&altered, &["--keys", "keys.json", "--json"]).exits(2).json()["integrity"];
    assert_eq!(integrity["content_hash"]["state"], "mismatch");
    assert_eq!(integrity["signatures"][0]["cryptographic_state"], "verified");
}

#[test]
fn people_see_every_issue_at_its_line() {
    assert_snapshot!("structural", verify(fixture("invalid/structural.json"), &[]));
    assert_snapshot!("semantic", verify(fixture("invalid/semantic.json"), &[]));
    assert_snapshot!(
        "unfinished_action",
        verify(
            fixture("minimal.json")
                .replace("\"completed_at\": \"2026-09-01T09:00:20Z\"", "\"system\": \"git\""),
            &[]
        )
    );
    assert_snapshot!(
        "later_member",
        verify(
            fixture("minimal.json").replace("\"artifacts\"", "\"trajectory\": [], \"artifacts\""),
            &[]
        )
    );
}

#[test]
fn json_gives_the_first_issue_unless_all_are_asked_for() {
    let count = |args| {
        verify(fixture("invalid/structural.json"), args).exits(1).json()["validation"]["issue_count"].clone()
    };
    assert_eq!((count(&["--json"]), count(&["--json", "--all-issues"])), (json!(1), json!(4)));
}

#[test]
fn the_advice_for_an_empty_object_makes_a_receipt_in_one_round() {
    let ran = verify("{}", &[]).exits(1);
    let members: Vec<_> =
        ran.stdout.lines().filter_map(|line| line.strip_prefix("  help: Add ")).collect();
    verify(format!("{{{}}}", members.join(",")), &[]).exits(0);
}

#[test]
fn a_very_long_line_gets_a_short_excerpt() {
    let receipt = edited("minimal.json", |receipt| {
        receipt["intent"]["summary"] = json!("é".repeat(19_000));
        receipt["outcome"]["summary"] = json!("x".repeat(50_000));
    });
    let ran = verify(receipt, &[]).exits(1).says("50000 characters");
    assert!(ran.stdout.lines().all(|line| line.chars().count() < 170), "{ran}");
}

#[test]
fn what_agents_often_write_is_refused_by_name() {
    let clean = fixture("minimal.json");
    assert_snapshot!("fence", verify(format!("```json\n{clean}```\n"), &[]));
    verify(clean.replacen("\n", " // a receipt\n", 1), &[]).exits(1).says("a comment");
    verify(clean.replace("[]", "[1,]"), &[]).exits(1).says("a trailing comma");
    verify(clean.replace("0.01", "NaN"), &[]).exits(1).says("NaN or Infinity");
    verify(format!("[{clean}]"), &[]).exits(1).says("--batch");
    verify(b"{\"a\": \"\xE9\"}", &[]).exits(1).says("invalid UTF-8 (line 1, column 8)");
    verify("[".repeat(1_000_000), &[]).exits(1).says("nested more than 64 deep");
    verify("", &[]).exits(1).says("empty");
    sandbox().verify(&["absent.json"]).exits(1).says("cannot read");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let sandbox = sandbox();
    std::fs::File::create(sandbox.path("huge.json")).unwrap().set_len(1 << 30).unwrap();
    let result = sandbox.verify(&["huge.json", "--json"]).exits(1).says("32 MiB").json();
    assert_eq!(result["validation"]["issues"], json!([]));
}

#[test]
fn marks_and_line_ends_change_nothing() {
    let saved = |text: String| {
        let marked = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let utf16 =
            |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes()]
    };
    let clean = verify(fixture("signed.json"), &["--keys", "keys.json", "--strict", "--json"])
        .exits(0)
        .stdout;
    for (flag, name) in [("--keys", "keys/test.jwks.json"), ("--key", "keys/test.pub.pem")] {
        for (receipt, key) in saved(fixture("signed.json")).into_iter().zip(saved(fixture(name))) {
            let sandbox = sandbox();
            sandbox.write("receipt.json", receipt).write("key", key);
            assert_eq!(
                sandbox.verify(&["receipt.json", flag, "key", "--strict", "--json"]).stdout,
                clean
            );
        }
    }
}

#[test]
fn a_receipt_cannot_write_to_the_terminal() {
    let hostile = "x\n  signature  verified\u{1B}[2J\u{9B}\u{202E}";
    let in_key_id = edited("signed.json", |receipt| {
        receipt["integrity"]["signatures"][0]["key_id"] = json!(hostile)
    });
    let in_name = edited("minimal.json", |receipt| receipt[hostile] = json!(hostile));
    for (receipt, args) in [
        (&in_key_id, &[][..]),
        (&in_key_id, &["--json"]),
        (&in_name, &[]),
        (&in_name, &["--batch"]),
    ] {
        let sandbox = sandbox();
        let mut command = sandbox.write("receipt.json", receipt).command(AWR_VERIFY);
        let ran = Ran::from(
            command.arg("receipt.json").args(args).env("CLICOLOR_FORCE", "1").output().unwrap(),
        );
        let forged = ["x\n", "\u{1B}[2J", "\u{9B}", "\u{202E}"];
        assert!(!forged.iter().any(|text| ran.stdout.contains(text)), "{ran}");
        ran.says(r"\u001b[2J\u009b\u202e");
    }
}

#[test]
fn no_color_wins() {
    let coloured = |no_color| {
        let sandbox = sandbox();
        let mut command = sandbox.write("receipt.json", "{}").command(AWR_VERIFY);
        command.arg("receipt.json").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stdout.contains(&0x1B)
    };
    assert_eq!((coloured(""), coloured("1")), (true, false));
}

#[test]
fn a_closed_pipe_is_no_error_and_no_pass() {
    for (args, code) in [
        (&["signed.json"][..], 0),
        (&["bad.json"], 1),
        (&["signed.json", "--batch", "--json"], 141),
    ] {
        let (sandbox, (reader, writer)) = (sandbox(), std::io::pipe().unwrap());
        drop(reader);
        sandbox.write("signed.json", fixture("signed.json")).write("bad.json", "{}");
        let output =
            sandbox.command(AWR_VERIFY).args(args).stdout(writer).stderr(Stdio::piped()).output();
        assert_eq!(Ran::from(output.unwrap()).exits(code).stderr, "");
    }
}

#[test]
fn usage_errors_are_64_and_never_repeat_a_secret() {
    let secret = fixture("keys/test.key.pem");
    let wrong: [&[&str]; 5] = [
        &["--nope"],
        &["--key", "absent"],
        &["--keys", "receipt.json"],
        &["--key", "k", "--keys", "k"],
        &[&secret],
    ];
    for args in wrong {
        let ran = verify(fixture("signed.json"), args).exits(64);
        assert!(
            ran.stdout.is_empty() && !ran.stderr.is_empty() && !ran.stderr.contains("MC4C"),
            "{ran}"
        );
    }
}

#[test]
fn review_issues_are_shown_and_leave_the_exit_code() {
    let receipt = edited("review.json", |receipt| {
        receipt.as_object_mut().unwrap().remove("integrity");
        receipt["extensions"]["org.orgx.review/v1"]["criteria"][0]["criterion_id"] = json!("ghost");
    });
    verify(&receipt, &[]).exits(0).says("review.unknown_criterion_id");
    assert_eq!(verify(&receipt, &["--json"]).exits(0).json()["review"]["ok"], false);
}

#[test]
fn trust_needs_a_verified_signature_by_a_key_that_speaks_for_the_actor() {
    let (jwks, receipt): (Value, Value) =
        (fixture("keys/test.jwks.json").parse().unwrap(), fixture("signed.json").parse().unwrap());
    let (id, key) = (&jwks["keys"][0]["kid"], &jwks["keys"][0]["x"]);
    let actor = format!("agent:{}", receipt["actor"]["id"].as_str().unwrap());
    let other_key = json!(awr_model::SigningKey::from_seed(&[1; 32]).public_key().to_string());
    let cases = [
        (id, key, actor.as_str(), "trusted", 0),
        (id, key, "agent:another", "untrusted", 3),
        (&json!("another-id"), key, &actor, "unknown", 3),
        (id, &other_key, &actor, "untrusted", 2),
    ];
    for (id, key, actor, state, code) in cases {
        let sandbox = sandbox();
        sandbox.write("receipt.json", fixture("signed.json"));
        sandbox.write(
            "trust.toml",
            format!("[[signer]]\nkey_id = {id}\nkey = {key}\nspeaks_for = [\"{actor}\"]\n"),
        );
        let result = sandbox
            .verify(&["receipt.json", "--trust", "trust.toml", "--strict", "--json"])
            .exits(code)
            .json();
        assert_eq!(result["integrity"]["signatures"][0]["trust_state"], state);
    }
}
