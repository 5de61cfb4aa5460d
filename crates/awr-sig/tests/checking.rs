//! Signing, and the three answers under each kind of resolver, verifier and trust policy.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_sig::{
    Attests, Checker, ContentState, CryptoState, Digest, Document, Error, Header, HookError,
    Integrity, KeySet, PublicKey, SignatureReport, SigningKey, Trust, TrustState, Value, payload,
    sign,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RECEIPT: &str = r#"{"z": 1.50, "a": "work"}"#;

fn key(seed: u8) -> SigningKey {
    SigningKey::from_seed(&[seed; 32])
}

fn with_key() -> Checker {
    Checker::new().keys(key(1).public_key())
}

fn sign_as(text: &str, seed: u8, id: &str) -> Result<String, Error> {
    let signer = Document::parse(r#"{"type": "service", "id": "ci"}"#)?;
    let header = Header {
        signer: Some(signer.root()),
        signed_at: Some("2027-01-01T00:00:00Z"),
        attests: Some(Attests::Ingested),
        ..Header::new(id)
    };
    sign(&Document::parse(text)?, &key(seed), &header)
}

fn signed() -> String {
    sign_as(RECEIPT, 1, "first").unwrap()
}

fn check(checker: &Checker, text: &str) -> Integrity {
    checker.check(Document::parse(text).unwrap().root()).unwrap()
}

fn states(checker: &Checker, text: &str) -> Vec<CryptoState> {
    check(checker, text).signatures.iter().map(|it| it.cryptographic_state).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(8032), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn only_the_signing_key_verifies(seed: u8, id in "(?s).{1,20}") {
        let text = sign_as(RECEIPT, seed, &id)?;
        let under = |seed| states(&Checker::new().keys(key(seed).public_key()), &text);
        prop_assert_eq!(under(seed), [CryptoState::Verified]);
        prop_assert_eq!(under(!seed), [CryptoState::Invalid]);
        prop_assert_eq!(check(&Checker::new(), &text).signatures.remove(0).key_id, id);
    }
}

#[test]
fn the_payload_is_the_canonical_form_of_the_profiles_object() {
    let (text, hash) = (signed(), Digest::of(r#"{"a":"work","z":1.5}"#));
    let document = Document::parse(&text).unwrap();
    let expected = awr_jcs::canonicalize(format!(
        r#"{{"profile": "agent-work-receipt-signature/v0.1",
            "protected": {{"signer": {{"type": "service", "id": "ci"}}, "attests": "ingested",
                "signed_at": "2027-01-01T00:00:00Z", "key_id": "first",
                "encoding": "base64url", "algorithm": "ed25519"}},
            "content_hash": {{"value": "{hash}", "algorithm": "sha-256"}}}}"#
    ));
    let signature = document.root().pointer("/integrity/signatures/0").unwrap();
    assert_eq!(payload(&hash, signature).unwrap(), expected.unwrap());
}

#[test]
fn each_edit_has_its_state() {
    for (old, new, state) in [
        ("first", "other", CryptoState::Invalid),
        ("ingested", "observed", CryptoState::Invalid),
        ("2027-01", "2026-01", CryptoState::Invalid),
        ("service", "human", CryptoState::Invalid),
        ("ed25519", "rsa", CryptoState::Unsupported),
        ("base64url", "hex", CryptoState::Unsupported),
        (r#"","key_id"#, r#"==","key_id"#, CryptoState::Malformed),
        ("sha-256", "md5", CryptoState::Malformed),
    ] {
        assert_eq!(states(&with_key(), &signed().replace(old, new)), [state], "{new}");
    }
}

#[test]
fn altered_content_is_told_apart_and_never_signed() {
    let altered = signed().replace("work", "play");
    assert_eq!(check(&with_key(), &altered).content.state, ContentState::Mismatch);
    assert_eq!(states(&with_key(), &altered), [CryptoState::Verified]);
    assert!(matches!(sign_as(&altered, 2, "b"), Err(Error::StaleHash(ContentState::Mismatch))));
    assert!(matches!(sign_as(r#"{"n": 9007199254740993}"#, 1, "a"), Err(Error::Digest(_))));
}

#[test]
fn a_resolver_answers_for_each_id() {
    let ids = [(2, "second"), (3, "down"), (4, "absent"), (4, "absent")];
    let text = ids.iter().fold(signed(), |text, (seed, id)| sign_as(&text, *seed, id).unwrap());
    assert!(text.starts_with(r#"{"z": 1.50, "a": "work","#));
    let mut keys = KeySet::new();
    keys.insert("first", key(1).public_key()).unwrap();
    keys.insert("second", key(2).public_key()).unwrap();
    let checker = Checker::new().keys(move |id: &str| match id {
        "down" => Err(HookError::from("the key service is down")),
        _ => Ok(keys.get(id).cloned()),
    });
    use CryptoState::{Error, NotChecked, Verified};
    assert_eq!(states(&checker, &text), [Verified, Verified, Error, NotChecked, NotChecked]);
    assert_eq!(check(&checker, &text).unresolved_key_ids(), ["absent"]);
}

#[test]
fn a_callers_verifier_replaces_the_resolver() {
    let unasked = |_: &str| -> Result<Option<PublicKey>, HookError> { panic!("it was asked") };
    let checker =
        Checker::new().keys(unasked).verifier(|id: &str, payload: &[u8], signature: &[u8; 64]| {
            match id {
                "down" => Err(HookError::from("the key service is down")),
                _ => Ok(key(1).public_key().verifies(payload, signature)),
            }
        });
    let text = sign_as(&sign_as(&signed(), 2, "second").unwrap(), 1, "down").unwrap();
    let expected = [CryptoState::Verified, CryptoState::Invalid, CryptoState::Error];
    assert_eq!(states(&checker, &text), expected);
}

#[test]
fn trust_stands_only_on_a_verified_signature() {
    let trust = |checker: Checker, answer: Option<Trust>| {
        let policy = move |receipt: Value<'_>, signature: Value<'_>, report: &SignatureReport| {
            assert_eq!(receipt.str("a"), Some("work"));
            assert_eq!(signature.str("key_id"), Some(&*report.key_id));
            answer.ok_or(HookError::from("no answer"))
        };
        check(&checker.trust(policy), &signed()).signatures[0].trust_state
    };
    let wrong_key = Checker::new().keys(key(2).public_key());
    assert_eq!(check(&with_key(), &signed()).signatures[0].trust_state, TrustState::NotEvaluated);
    assert_eq!(trust(with_key(), Some(Trust::Trusted)), TrustState::Trusted);
    assert_eq!(trust(with_key(), Some(Trust::Untrusted)), TrustState::Untrusted);
    assert_eq!(trust(with_key(), Some(Trust::Unknown)), TrustState::Unknown);
    assert_eq!(trust(with_key(), None), TrustState::Error);
    assert_eq!(trust(Checker::new(), Some(Trust::Trusted)), TrustState::Unknown);
    assert_eq!(trust(wrong_key, Some(Trust::Trusted)), TrustState::Untrusted);
}
