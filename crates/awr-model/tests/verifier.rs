//! The pipeline with a caller's own hooks, and on many receipts at once.

use awr_model::sig::HookError;
use awr_model::{CryptoState, PublicKey, TextError, Verification, Verifier};

const SIGNED: &str = include_str!("../../../fixtures/signed.json");
const KEY: &str = include_str!("../../../fixtures/keys/test.pub.pem");

fn state(found: &Verification<'_>) -> Option<CryptoState> {
    Some(found.integrity()?.signatures.first()?.cryptographic_state)
}

#[test]
fn a_callers_own_verifier_replaces_the_keys() {
    let with_key = Verifier::new().keys(PublicKey::parse(KEY).unwrap());
    assert_eq!(state(&with_key.verify(SIGNED.as_bytes())), Some(CryptoState::Verified));
    let refuse = |_: &str, _: &[u8], _: &[u8; 64]| Ok::<_, HookError>(false);
    let own = with_key.signature_verifier(refuse);
    assert_eq!(state(&own.verify(SIGNED.as_bytes())), Some(CryptoState::Invalid));
}

#[test]
fn many_at_once_each_get_their_own_answer() {
    let forged = SIGNED.replacen("\"signed_at\": \"2", "\"signed_at\": \"1", 1);
    let case = |number: usize| match number % 17 {
        3 | 4 => (Ok(forged.as_bytes()), Some(CryptoState::Invalid)),
        9 => (Ok(&b"{}"[..]), None),
        11 => (Err(TextError::TooLarge), None),
        _ => (Ok(SIGNED.as_bytes()), Some(CryptoState::Verified)),
    };
    // Enough for the key to earn its table.
    let (inputs, expected): (Vec<_>, Vec<_>) = (0..150).map(case).unzip();
    let verifier = Verifier::new().keys(PublicKey::parse(KEY).unwrap());
    let found: Vec<_> = verifier.verify_all(inputs).map(|found| state(&found)).collect();
    assert_eq!(found, expected);
}
