//! Keys in each of their forms, and the rules of a JWKS.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_sig::{KeyError, KeySet, PublicKey, SigningKey};
use base64ct::LineEnding;
use curve25519_dalek::constants::EIGHT_TORSION;
use ed25519_dalek::pkcs8::EncodePrivateKey;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn key(seed: u8) -> PublicKey {
    SigningKey::from_seed(&[seed; 32]).public_key()
}

fn jwk(seed: u8, rest: &str) -> String {
    format!(r#"{{"kty": "OKP", "crv": "Ed25519", "x": "{}"{rest}}}"#, key(seed))
}

fn set(jwks: &[&str]) -> Result<KeySet, KeyError> {
    KeySet::from_jwks(&format!(r#"{{"keys": [{}]}}"#, jwks.join(",")))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(8410), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_public_form_reads_back(seed: [u8; 32], id in "(?s).{1,12}") {
        let key = SigningKey::from_seed(&seed).public_key();
        let forms = [
            key.to_string(),
            key.to_hex(),
            key.to_hex().to_uppercase(),
            key.to_pem(),
            key.to_jwk(&id),
            key.to_jwks(&id),
            #[cfg(feature = "openssh")]
            (key.to_openssh() + " a comment"),
        ];
        for form in forms {
            prop_assert_eq!(&PublicKey::parse(&format!(" {form}\r\n"))?, &key);
        }
        let set = KeySet::from_jwks(&key.to_jwks(&id))?;
        prop_assert_eq!(set.get(&id), Some(&key));
    }

    #[test]
    fn a_private_key_reads_back_however_it_was_pasted(seed: [u8; 32]) {
        let key = SigningKey::from_seed(&seed);
        let v2 = ed25519_dalek::SigningKey::from_bytes(&seed).to_pkcs8_pem(LineEnding::LF)?;
        prop_assert!(key.to_pem().len() < v2.len());
        for pem in [key.to_pem(), v2] {
            for end in ["\n", "\r\n", " ", "\\n", "", "\n\n    "] {
                let text = format!("a note\n{}{}", pem.replace('\n', end), key.public_key().to_pem());
                prop_assert_eq!(SigningKey::parse(&text)?.public_key(), key.public_key());
            }
        }
    }

    #[test]
    fn a_cut_key_is_refused_without_being_shown(seed: [u8; 32], start in 0..90_usize, length in 2..20_usize) {
        let mut pem = SigningKey::from_seed(&seed).to_pem().to_string();
        let secret = pem[52..68].to_owned();
        pem.replace_range(start..start + length, "");
        let error = SigningKey::parse(&pem).unwrap_err();
        let shown = format!("{error} {error:?}");
        prop_assert!(!shown.contains(&secret));
    }
}

#[test]
fn the_thumbprint_of_rfc_8037_appendix_a() {
    let key = PublicKey::parse("11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo").unwrap();
    assert_eq!(key.thumbprint(), "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k");
}

#[test]
fn the_wrong_half_or_kind_is_named() {
    let pem = SigningKey::from_seed(&[1; 32]).to_pem();
    let refusal = |text: &str| SigningKey::parse(text).unwrap_err().to_string();
    assert!(matches!(PublicKey::parse(&pem), Err(KeyError::Private)));
    assert!(refusal(&key(1).to_pem()).contains("this is a public key"));
    assert!(refusal(&key(1).to_jwks("a")).contains("this is a public key"));
    assert!(refusal(&pem.replace("PRIVATE", "ENCRYPTED PRIVATE")).contains("passphrase"));
    assert!(refusal(&pem.replace("PRIVATE", "RSA PRIVATE")).contains("not an Ed25519 key"));
    assert!(refusal(&pem.repeat(2)).contains("more than one"));
    assert!(refusal(&key(1).to_hex()).contains("not a private key"));
}

#[test]
fn debug_shows_only_the_public_half() {
    let shown = format!("{:?}", SigningKey::from_seed(&[1; 32]));
    assert_eq!(shown, format!("SigningKey(public: {})", key(1)));
}

#[test]
fn a_small_order_key_is_refused() {
    for point in EIGHT_TORSION {
        let hex = base16ct::lower::encode_string(point.compress().as_bytes());
        assert!(matches!(PublicKey::parse(&hex), Err(KeyError::SmallOrder)));
    }
}

#[test]
fn a_set_skips_keys_that_are_not_for_verifying() {
    let usable = |rest: &str| {
        let jwk = jwk(1, &format!(r#", "kid": "a"{rest}"#));
        let usable = set(&[&jwk, r#"{"kty": "RSA", "kid": "a"}"#, "7"]).unwrap().get("a").is_some();
        assert_eq!(PublicKey::parse(&jwk).is_ok(), usable);
        usable
    };
    for rest in ["", r#","use":"sig""#, r#","alg":"EdDSA""#, r#","alg":"Ed25519""#] {
        assert!(usable(rest), "{rest}");
    }
    for rest in [r#","use":"enc""#, r#","use":1"#, r#","alg":"RS256""#, r#","key_ops":["sign"]"#] {
        assert!(!usable(rest), "{rest}");
    }
    assert!(usable(r#","key_ops":["sign","verify"]"#));
    assert_eq!(set(&[&jwk(1, "")]).unwrap().get(&key(1).thumbprint()), None);
}

#[test]
fn a_set_with_a_conflict_or_a_malformed_key_is_refused() {
    let (first, second) = (jwk(1, r#", "kid": "a""#), jwk(2, r#", "kid": "a""#));
    assert_eq!(set(&[&first, &first]).unwrap().get("a"), Some(&key(1)));
    assert!(matches!(set(&[&first, &second]), Err(KeyError::Conflict(id)) if id == "a"));
    let short = r#"{"kty": "OKP", "crv": "Ed25519", "kid": "b", "x": "AAAA"}"#;
    assert!(matches!(set(&[&first, short]), Err(KeyError::InSet(id, _)) if id == "b"));
    assert!(matches!(KeySet::from_jwks(&first), Err(KeyError::NotAKeySet)));
    let two = format!(r#"{{"keys": [{first}, {second}]}}"#);
    assert!(matches!(PublicKey::parse(&two), Err(KeyError::NotOneKey(2))));
}

#[test]
fn a_fallback_serves_only_other_ids() {
    let keys = set(&[&jwk(1, r#", "kid": "a""#)]).unwrap().with_fallback(key(2));
    assert_eq!([keys.get("a"), keys.get("A")], [Some(&key(1)), Some(&key(2))]);
}

#[test]
fn a_bare_key_may_spell_the_start_of_another_form() {
    for start in ["-----BEGIN", "ssh-ed25519", "sk-"] {
        let spellings = ('A'..='Z')
            .map(|filler| format!("{start}{}A", filler.to_string().repeat(42 - start.len())));
        let loads = |text: String| PublicKey::parse(&text).is_ok_and(|key| key.to_string() == text);
        // About half of all bytes are points on the curve.
        assert!(spellings.filter(|text| loads(text.clone())).count() > 5, "{start}");
    }
}
