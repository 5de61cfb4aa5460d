//! Receipts to report on.
#![allow(dead_code, reason = "each test file uses its own part of this")]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_model::sig::Header;
use awr_model::{Receipt, SigningKey, Verifier};
use awr_report::{Entry, Report, Summary};
use serde_json::Value;

pub(crate) fn key() -> SigningKey {
    SigningKey::from_seed(&[9; 32])
}

pub(crate) fn verifier() -> Verifier {
    Verifier::new().keys(key().public_key())
}

/// One of our fixtures, without its hash and signatures.
pub(crate) fn fixture(name: &str) -> Value {
    let path = format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    let mut receipt: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    receipt.as_object_mut().unwrap().remove("integrity");
    receipt
}

pub(crate) fn signed_with(receipt: &Value, key: &SigningKey, header: &Header<'_>) -> Value {
    let finished = serde_json::from_value::<Receipt>(receipt.clone()).unwrap().finish().unwrap();
    serde_json::from_str(finished.sign(key, header).unwrap().as_str()).unwrap()
}

pub(crate) fn signed(receipt: &Value) -> Value {
    signed_with(receipt, &key(), &Header::new("test"))
}

pub(crate) fn report(receipt: &Value) -> Report {
    Report::of(&verifier().verify(receipt.to_string().as_bytes()))
}

pub(crate) fn summary<'a>(receipts: impl IntoIterator<Item = &'a Value>) -> Report {
    let (mut summary, verifier) = (Summary::default(), verifier());
    for (index, receipt) in receipts.into_iter().enumerate() {
        let text = receipt.to_string();
        summary.add(Entry::of(format!("input-{index}"), &verifier.verify(text.as_bytes())));
    }
    summary.report()
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[track_caller]
pub(crate) fn assert_before(text: &str, first: &str, second: &str) {
    assert_has(text, &[first, second]);
    assert!(text.find(first) < text.find(second), "{first:?} comes after {second:?}");
}

/// The HTML that a reader sees without opening a fold.
pub(crate) fn unfolded(html: &str) -> String {
    let (mut shown, mut depth) = (String::new(), 0);
    for piece in html.split_inclusive('>') {
        depth += piece.matches("<details").count();
        if depth == 0 {
            shown.push_str(piece);
        }
        depth -= piece.matches("</details").count();
    }
    shown
}
