//! Nothing unchecked or altered looks like good news, alone or in a total.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use awr_model::sig::{Attests, Header};
use awr_model::{SigningKey, Verifier};
use awr_report::Report;
use serde_json::{Value, json};
use support::*;

fn revision(id: &str, day: u8, currency: &str, cost: f64) -> Value {
    let (mut receipt, time) = (fixture("minimal.json"), format!("2027-01-{day:02}T12:00:00Z"));
    receipt["receipt_id"] = json!(id);
    receipt["timestamps"] = json!({"started_at": time, "completed_at": time, "issued_at": time});
    receipt["cost"] = json!({"currency": currency, "total": cost});
    receipt
}

fn altered(receipt: &Value) -> Value {
    let mut receipt = signed(receipt);
    receipt["cost"]["total"] = json!(777);
    receipt
}

fn by_a_stranger(receipt: &Value) -> Value {
    signed_with(receipt, &SigningKey::from_seed(&[1; 32]), &Header::new("test"))
}

#[test]
fn the_verdict_says_how_much_was_shown() {
    let plain = fixture("signed.json");
    let ingested = Header { attests: Some(Attests::Ingested), ..Header::new("ledger") };
    for (receipt, verdict) in [
        (plain.clone(), "⚠️ **Valid, with no hash or signature"),
        (signed(&plain), "⚠️ **Intact and signed, but trust is not established"),
        (signed_with(&plain, &key(), &ingested), "⚠️ **Intact, and signed for custody only"),
        (by_a_stranger(&signed(&plain)), "# ❌ A signature does not hold"),
        (json!([]), "# ❌ Not a valid receipt"),
    ] {
        assert_has(&report(&receipt).markdown(), &[verdict]);
    }
    let keyless = Report::of(&Verifier::new().verify(signed(&plain).to_string().as_bytes()));
    assert_has(&keyless.markdown(), &["its signature was not checked", "⚠️ **not checked**"]);
}

#[test]
fn altered_content_comes_first_and_silences_all_good_news() {
    let report = report(&altered(&fixture("signed.json")));
    let (html, markdown) = (report.html(), report.markdown());
    assert!(markdown.starts_with("> [!CAUTION]\n> # ❌ Altered"));
    assert!(!markdown.contains('✅') && !markdown.contains("1 verified"), "{markdown}");
    let banner =
        r#"<article class="awr tainted"><div class="verdict bad" role="alert"><strong>Altered"#;
    assert_has(&html, &["<title>Altered", banner, r#"class="claimed void""#]);
}

#[test]
fn an_invalid_receipt_shows_its_issues_and_no_claim() {
    let markdown = report(&fixture("invalid/semantic.json")).markdown();
    assert_has(&markdown, &["Not a valid receipt", "semantic."]);
    assert!(!markdown.contains("producer claims"));
}

#[test]
fn an_invalid_review_is_named_and_not_shown() {
    let mut receipt = fixture("review.json");
    assert_has(&report(&receipt).html(), &["<h3>Review</h3>", "four lenses", "Episodes"]);
    receipt["extensions"]["org.orgx.review/v1"]["episodes"] = json!(7);
    let html = report(&receipt).html();
    assert_has(&html, &["The review extension is invalid", "producer claims"]);
    assert!(!html.contains("four lenses"));
}

#[test]
fn a_cost_over_its_limit_stands_out() {
    let mut receipt = fixture("signed.json");
    receipt["cost"]["total"] = json!(200);
    assert_has(&report(&receipt).markdown(), &["❌ **200.00 USD**", "Over its limit of 5.00 USD"]);
}

#[test]
fn each_id_counts_once_and_currencies_stay_apart() {
    let receipts = [
        revision("a", 2, "USD", 2.0),
        revision("a", 1, "USD", 100.0),
        revision("b", 3, "USD", 0.5),
        revision("c", 3, "EUR", 4.0),
        revision("d", 5, "XXX", 0.0),
    ];
    for report in [summary(&receipts), summary(receipts.iter().rev())] {
        let totals = ["| USD | 2 | 2.50 USD |", "| EUR | 1 | 4.00 EUR |", "| unknown | 1 |  |"];
        assert_has(&report.markdown(), &totals);
        assert_has(&report.markdown(), &["1 superseded", "2027-01-02 `▄█·▄` 2027-01-05"]);
    }
}

#[test]
fn no_failed_or_stripped_revision_displaces_a_signed_one() {
    let (good, later) = (signed(&revision("a", 1, "USD", 1.0)), revision("a", 2, "USD", 777.0));
    let mut invalid = later.clone();
    invalid["actions"] = json!([]);
    let receipts =
        [good, altered(&revision("a", 2, "USD", 1.0)), by_a_stranger(&later), invalid, later];
    for report in [summary(&receipts), summary(receipts.iter().rev())] {
        let markdown = report.markdown();
        let failures = "1 invalid · 1 altered · 1 bad signature";
        assert_has(&markdown, &["3 receipts failed", failures, "| USD | 1 | 1.00 USD |"]);
        assert!(!markdown.contains("777"));
    }
}

#[test]
fn charts_stay_small_whatever_the_range() {
    let receipts = (0..300).map(|index| {
        let mut receipt = revision(&format!("r{index}"), 1, &format!("C{index:03}"), 1.0);
        let time = json!(format!("{:04}-01-01T00:00:00+01:00", index * 33));
        receipt["timestamps"] =
            json!({"started_at": time, "completed_at": time, "issued_at": time});
        receipt["actor"]["id"] = json!(format!("agent-{index}"));
        receipt
    });
    let report = summary(&receipts.collect::<Vec<_>>());
    assert_has(&report.html(), &["100 others"]);
    assert!(report.html().matches("<g>").count() <= 120 && report.markdown().len() <= 60_000);
}

#[test]
fn the_largest_costs_and_every_amount_can_be_seen() {
    let mut receipts = Vec::new();
    for index in 0..60 {
        let mut receipt = revision(&format!("r{index}"), 9, "USD", 0.5);
        receipt["actor"]["id"] = json!(format!("busy-{}", index % 20));
        receipts.push(receipt);
    }
    receipts.push(revision("big", 1, "USD", 4800.0));
    receipts[60]["actor"]["id"] = json!("zealous");
    for currency in ["EUR", "GBP", "JPY", "KWD"] {
        receipts.push(revision(currency, 2, currency, 7.0));
    }
    let shown = unfolded(&summary(&receipts).html());
    let tiles = shown.split("<dt>Cost</dt>").nth(1).unwrap().split("</dd>").next().unwrap();
    assert_has(tiles, &["4,830.00 USD", "7.00 EUR", "7.00 GBP", "7 JPY", "7.000 KWD"]);
    assert_before(shown.split("Costliest work").nth(1).unwrap(), "input-60", "0.50 USD");
    assert_before(shown.split("By actor").nth(1).unwrap(), "zealous", "busy-");
}

#[test]
fn every_receipt_that_is_left_out_or_unproven_is_named() {
    let mut receipts = vec![json!({}); 300];
    receipts.push(altered(&revision("forged", 1, "USD", 1.0)));
    for index in 0..150 {
        receipts.extend([1, 2].map(|day| revision(&format!("r{index}"), day, "USD", 1.0)));
    }
    let report = summary(&receipts);
    let (html, shown) = (report.html(), unfolded(&report.html()));
    assert_before(&shown, ">input-300<", ">input-0<");
    assert_before(&report.markdown(), "input-300", "input-0");
    for index in 0..300 {
        assert_has(&shown, &[&format!(">input-{index}<")]);
    }
    let (unproven, superseded) = html.split_once("Not counted: superseded").unwrap();
    for index in 0..150 {
        assert_has(superseded, &[&format!("input-{} · r{index}<", 301 + 2 * index)]);
        assert_has(unproven, &[&format!("input-{} · r{index}<", 302 + 2 * index)]);
    }
}
