//! What the page of one receipt answers.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use awr_model::schema::Scope;
use awr_model::sig::Header;
use awr_model::{Document, Verifier};
use awr_report::Report;
use serde_json::{Value, json};
use support::*;

/// The minimal receipt with `count` actions, of which those that `fails` picks failed.
fn with_actions(count: usize, fails: fn(usize) -> bool) -> Value {
    let mut receipt = fixture("minimal.json");
    let mut actions = Vec::new();
    for index in 0..count {
        let mut action = receipt["actions"][0].clone();
        action["id"] = json!(format!("a{index}"));
        action["summary"] = json!(format!("Step {index}."));
        action["status"] = json!(if fails(index) { "failed" } else { "completed" });
        actions.push(action);
    }
    receipt["actions"] = json!(actions);
    receipt
}

#[test]
fn a_failure_comes_first_and_no_fold_hides_it() {
    let report = report(&with_actions(500, |index| index == 480));
    let shown = unfolded(&report.html());
    assert_before(&shown, "Step 480.", "<h3>Outcome</h3>");
    assert_before(shown.split("<h3>Timeline").nth(1).unwrap(), "Step 480.", "Step 0.");
    assert!(!shown.contains("Step 479."));
    assert_before(&report.markdown(), "Step 480.", "<b>Outcome</b>");

    let shown = unfolded(&support::report(&with_actions(500, |index| index % 5 == 0)).html());
    for index in (0..500).step_by(5) {
        assert_has(&shown, &[&format!("Step {index}.")]);
    }
}

#[test]
fn it_says_who_signed_and_when_and_whether_that_was_checked() {
    let signer = Document::parse(r#"{"type": "human", "id": "lead"}"#).unwrap();
    let mut header = Header::new("k1");
    header.signer = Some(signer.root());
    header.signed_at = Some("2027-01-05T10:00:00+02:00");
    let receipt = signed_with(&fixture("minimal.json"), &key(), &header);
    let checked = unfolded(&report(&receipt).html());
    assert_has(&checked, &["Signed as human:lead", "2027-01-05 08:00:00 UTC", "key k1"]);

    let keyless = Report::of(&Verifier::new().verify(receipt.to_string().as_bytes())).html();
    assert_has(&keyless, &["Claims to be signed by human:lead"]);
    assert!(!keyless.contains("Signed as"));
}

#[test]
fn changed_files_and_tokens_are_shown() {
    let state = |mode: &str, digit: &str| json!({"mode": mode, "sha256": digit.repeat(64)});
    let mut receipt = fixture("minimal.json");
    receipt["extensions"] = json!({"awr-changes/v1": {"files": [
        {"path": "new.rs", "before": null, "after": state("100644", "1")},
        {"path": "old\n.rs", "before": state("100644", "1"), "after": null},
        {"path": "run.sh", "before": state("100644", "1"), "after": state("100755", "2")},
    ]}});
    receipt["cost"]["usage"] =
        json!([{"name": "cache_read_tokens", "quantity": 12345, "unit": "token"}]);
    let expected = [
        "1 added · 1 edited · 1 removed",
        "**added** new.rs",
        r"**removed** old\\n.rs",
        "run.sh (was a plain file, now executable)",
        "Tokens: 12,345 cache read",
    ];
    assert_has(&report(&receipt).markdown(), &expected);

    receipt["extensions"]["awr-changes/v1"]["files"][1] = json!(7);
    assert_has(&report(&receipt).html(), &["They cannot be shown: item 1"]);
}

#[test]
fn a_cost_never_reads_the_same_as_the_limit_that_it_exceeds() {
    for (currency, total, limit, shown) in [
        ("USD", 5.004, 5.0, ["5.004 USD", "limit of 5.00 USD"]),
        ("USD", 0.1 + 0.2, 0.3, ["0.30000000000000004 USD", "limit of 0.30 USD"]),
        ("JPY", 1500.0, 1000.0, ["1,500 JPY", "limit of 1,000 JPY"]),
        ("KWD", 1.001, 1.0, ["1.001 KWD", "limit of 1.000 KWD"]),
    ] {
        let mut receipt = fixture("minimal.json");
        receipt["cost"] = json!({"currency": currency, "total": total});
        receipt["authority"]["scope"]["spend_limit"] =
            json!({"currency": currency, "amount": limit});
        assert_has(&report(&receipt).html(), &shown);
    }
}

#[test]
fn every_issue_is_at_its_line_and_an_edit_has_a_next_step() {
    let mut receipt = signed(&fixture("minimal.json"));
    receipt["outcome"]["status"] = json!("great");
    receipt["actor"]["type"] = json!("robot");
    let text = serde_json::to_string_pretty(&receipt).unwrap();
    let html = Report::of(&Verifier::new().scope(Scope::All).verify(text.as_bytes())).html();
    for word in ["great", "robot"] {
        let line = text.lines().position(|line| line.contains(word)).unwrap() + 1;
        assert_has(&html, &[&format!("Line {line}, column")]);
    }
    assert_has(&html, &["2 issues", "hash and sign it again once it is valid"]);

    let mut edited = signed(&fixture("minimal.json"));
    assert!(!report(&edited).html().contains("--rehash"));
    edited["outcome"]["summary"] = json!("Mended");
    assert_has(&report(&edited).html(), &["Altered", "--rehash"]);
}

#[test]
fn text_takes_its_own_direction() {
    let mut receipt = fixture("minimal.json");
    let words = "תקן את הבאג.";
    for pointer in ["/intent/summary", "/outcome/summary", "/actions/0/summary", "/actor/id"] {
        *receipt.pointer_mut(pointer).unwrap() = json!(words);
    }
    let html = report(&receipt).html_fragment();
    let pieces: Vec<_> = html.split(words).collect();
    assert!(pieces.len() > 4);
    for before in &pieces[..pieces.len() - 1] {
        let tag = before.rsplit('<').next().unwrap();
        assert!(tag.contains(r#"dir="auto""#) || tag.starts_with("bdi"), "{tag}");
    }
}

#[test]
fn a_huge_receipt_gets_a_small_page_with_every_record() {
    let mut receipt = with_actions(1500, |index| index == 1400);
    for action in receipt["actions"].as_array_mut().unwrap() {
        action["summary"] =
            json!(action["summary"].as_str().unwrap().to_owned() + &"&".repeat(4000));
    }
    let html = report(&receipt).html();
    assert_has(&html, &["long texts are cut short", "Step 1400.", "Step 1499.", "Fix the typo"]);
    assert!(html.len() < 8 << 20, "{}", html.len());
}
