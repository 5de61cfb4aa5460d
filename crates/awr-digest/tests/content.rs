//! The content hash, its spellings, and attaching it.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_digest::{
    ContentCheck, ContentState, Digest, Encoding, Error, Signatures, attach, content_hash,
};
use awr_jcs::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse(text: &str) -> Document<'_> {
    Document::parse(text).unwrap()
}

fn state(text: &str) -> ContentState {
    ContentCheck::of(parse(text).root()).unwrap().state
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(8785), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_digest_has_one_spelling_in_each_encoding(bytes: [u8; 32], at in 0..43_usize, other in "[ -~]") {
        for encoding in Encoding::ALL {
            let text = Digest(bytes).encode(encoding);
            prop_assert_eq!(Digest::decode(&text, encoding)?, Digest(bytes));
            let mut changed = text.clone();
            changed.replace_range(at..=at, &other);
            let same = changed == text || (encoding == Encoding::Hex && changed.to_lowercase() == text);
            prop_assert_eq!(Digest::decode(&changed, encoding).ok() == Some(Digest(bytes)), same);
            for wrong in [&text[1..], &text[..text.len() - 4], &format!("{text}="), &format!("{text}AAAA")] {
                prop_assert!(Digest::decode(wrong, encoding).is_err());
            }
        }
    }
}

#[test]
fn the_spellings_of_the_fips_180_example() {
    let spelled = Encoding::ALL.map(|encoding| Digest::of("abc").encode(encoding));
    let expected = [
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=",
        "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0",
    ];
    assert_eq!(spelled, expected);
}

#[test]
fn only_the_roots_integrity_is_left_out() {
    let receipt = parse(r#"{"z": 1.0, "integrity": 5, "a": {"integrity": 6}}"#);
    let expected = Digest::of(r#"{"a":{"integrity":6},"z":1}"#);
    assert_eq!(content_hash(receipt.root()).unwrap(), expected);
    assert!(matches!(content_hash(parse("[]").root()), Err(Error::NotAnObject)));
}

#[test]
fn each_state_in_its_order() {
    let hash = Digest::of(r#"{"a":1}"#);
    let check = |algorithm: &str, value: &str, rest: &str| {
        let hash = format!(r#"{{"algorithm": "{algorithm}", "value": "{value}"{rest}}}"#);
        state(&format!(r#"{{"a": 1, "integrity": {{"content_hash": {hash}}}}}"#))
    };
    let (hex, url) = (hash.to_string(), hash.encode(Encoding::Base64Url));
    assert_eq!(state(r#"{"a": 1}"#), ContentState::NotPresent);
    assert_eq!(check("md5", "?", ""), ContentState::Unsupported);
    assert_eq!(check("sha-256", &url, ""), ContentState::Malformed);
    assert_eq!(check("sha-256", &hex, r#", "encoding": "base32""#), ContentState::Malformed);
    assert_eq!(check("sha256", &hex.to_uppercase(), ""), ContentState::Verified);
    assert_eq!(check("sha-256", &url, r#", "encoding": "base64url""#), ContentState::Verified);
    assert_eq!(check("sha-256", &"0".repeat(64), ""), ContentState::Mismatch);
}

#[test]
fn attaching_keeps_the_text_and_keeps_signatures_only_if_asked() {
    let receipt = parse(r#"{"z": 1.50, "integrity": {"signatures": ["s"]}, "a": "\u0041"}"#);
    for encoding in Encoding::ALL {
        for signatures in [Signatures::Keep, Signatures::Drop] {
            let text = attach(&receipt, encoding, signatures).unwrap();
            assert_eq!(state(&text), ContentState::Verified);
            assert!(text.starts_with(r#"{"z": 1.50, "#) && text.ends_with(r#", "a": "\u0041"}"#));
            assert_eq!(text.contains("signatures"), signatures == Signatures::Keep);
        }
    }
}

#[test]
fn a_hash_that_would_round_is_checked_and_never_made() {
    let text = r#"{"a": [9007199254740993]}"#;
    let error = attach(&parse(text), Encoding::Hex, Signatures::Drop).unwrap_err().to_string();
    assert!(error.contains("/a/0") && error.contains("string"), "{error}");
    assert_eq!(state(text), ContentState::NotPresent);
}
