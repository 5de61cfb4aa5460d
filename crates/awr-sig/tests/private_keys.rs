//! The forms in which private keys are kept, and keys that live elsewhere.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::error::Error as _;

use awr_sig::{
    Document, Error, Header, HookError, KeyError, KeySet, PublicKey, Signer, SigningKey,
    holds_private_key,
};
use base64ct::{Base64, Base64UrlUnpadded, Encoding as _};

/// Its base64 has both `+` and `/`, which some writers escape.
const SEED: [u8; 32] = [0xFB; 32];

fn key() -> SigningKey {
    SigningKey::from_seed(&SEED)
}

fn private_jwk(rest: &str) -> String {
    let (x, d) = (key().public_key(), Base64UrlUnpadded::encode_string(&SEED));
    format!(r#"{{"kty": "OKP", "crv": "Ed25519", "x": "{x}", "d": "{d}"{rest}}}"#)
}

#[track_caller]
fn reads(bytes: impl AsRef<[u8]>) {
    let (bytes, expected) = (bytes.as_ref(), key().public_key());
    let text = String::from_utf8_lossy(bytes);
    assert_eq!(SigningKey::read(bytes).expect(&text).0.public_key(), expected);
    assert_eq!(PublicKey::of_private(bytes).unwrap().0, expected);
    assert!(holds_private_key(bytes), "{text}");
}

#[test]
fn a_pem_is_read_however_it_was_escaped() {
    let pem = key().to_pem();
    assert!(pem.contains('+') && pem.contains('/'));
    for end in [r"\r\n", r"\r", r"\\n", r"\\r\\n", r"\n\t", r"\u000d\u000a", "%0A", "`r`n", "\\\n"]
    {
        reads(format!("\"{}\"", pem.replace('\n', end)));
    }
    let in_json = pem.replace('\n', r"\n").replace('/', r"\/").replace('+', r"\u002B");
    reads(format!(r#"{{"private_key": "{in_json}"}}"#));
}

#[test]
fn each_form_is_read_plain_and_in_base64() {
    let pem = key().to_pem();
    let der = Base64::decode_vec(pem.lines().nth(1).unwrap()).unwrap();
    let public = SigningKey::from_seed(&[1; 32]).public_key().to_jwk("other");
    let set = format!(r#"{{"keys": [{public}, {}]}}"#, private_jwk(r#", "key_ops": ["sign"]"#));
    for form in [pem.as_bytes(), &der, private_jwk("").as_bytes(), set.as_bytes()] {
        let encoded = Base64::encode_string(form);
        reads(form);
        reads(&encoded);
        reads(Base64UrlUnpadded::encode_string(form));
        reads(format!("'{}\r\n{}'\n", &encoded[..30], &encoded[30..]));
        assert!(matches!(PublicKey::parse(&encoded), Err(KeyError::Private)));
    }
}

#[test]
fn a_private_jwk_is_known_whatever_stands_around_it() {
    let jwk = private_jwk("");
    reads(format!("'{jwk}'"));
    reads(format!("```json\n{jwk}\n```"));
    reads(format!("[{jwk}]"));
    reads(format!("{jwk:?}"));
    reads(format!(r#"{{"publicKey": {}, "privateKey": {jwk}}}"#, key().public_key().to_jwk("k")));
    for damaged in [private_jwk(","), jwk.replace('"', "'"), jwk.replace('}', "")] {
        assert!(holds_private_key(damaged.as_bytes()), "{damaged}");
        assert!(matches!(SigningKey::parse(&damaged), Err(KeyError::Json(_))), "{damaged}");
    }
}

#[test]
fn a_private_jwk_keeps_its_id_and_its_restrictions() {
    let (_, id) = SigningKey::read(private_jwk(r#", "kid": "ci""#).as_bytes()).unwrap();
    assert_eq!(id.as_deref(), Some("ci"));
    let (own, other) = (key().public_key(), SigningKey::from_seed(&[1; 32]).public_key());
    for (text, why) in [
        (private_jwk(r#", "use": "enc""#), r#""use""#),
        (private_jwk(r#", "key_ops": ["verify"]"#), r#"lacks "sign""#),
        (private_jwk("").replace("Ed25519", "X25519"), "not an Ed25519 key"),
        (private_jwk("").replace(&own.to_string(), &other.to_string()), "not the public half"),
        (private_jwk("").replace(r#""d": ""#, r#""d": "AAAA"#), r#""d" is not"#),
        (format!(r#"{{"keys": [{0}, {0}]}}"#, private_jwk("")), "more than one"),
        ("PuTTY-User-Key-File-3: ssh-ed25519\n".into(), "puttygen"),
    ] {
        let error = SigningKey::parse(&text).unwrap_err().to_string();
        assert!(error.contains(why) && holds_private_key(text.as_bytes()), "{error}");
    }
}

#[test]
fn what_is_public_or_only_quotes_a_key_holds_none() {
    let public = key().public_key();
    let quoting = r#"{"evidence": [{"summary": "-----BEGIN PRIVATE KEY-----"}]}"#.to_owned();
    for text in [public.to_pem(), public.to_jwks("d"), public.to_hex(), public.to_string(), quoting]
    {
        assert!(!holds_private_key(text.as_bytes()), "{text}");
        assert!(!holds_private_key(Base64::encode_string(text.as_bytes()).as_bytes()), "{text}");
    }
}

#[cfg(feature = "openssh")]
#[test]
fn an_openssh_key_is_read_with_any_padding_and_comment() {
    fn string(bytes: &[u8]) -> Vec<u8> {
        [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat()
    }
    let public = *key().public_key().as_bytes();
    let blob = [string(b"ssh-ed25519"), string(&public)].concat();
    let file = |seed: [u8; 32], comment: &[u8]| {
        let mut section =
            [&[7; 8], &*blob, &string(&[seed, public].concat()), &string(comment)].concat();
        // PuTTYgen pads to sixteen bytes, where OpenSSH pads to eight.
        section.extend((1..=16).take(16 - section.len() % 16));
        let header = [string(b"none"), string(b"none"), string(b""), vec![0, 0, 0, 1]].concat();
        let bytes = [b"openssh-key-v1\0", &*header, &string(&blob), &string(&section)].concat();
        let label = "OPENSSH PRIVATE KEY-----";
        format!("-----BEGIN {label}\n{}\n-----END {label}\n", Base64::encode_string(&bytes))
    };
    for length in 0..16 {
        reads(file(SEED, &vec![0xE9; length]));
    }
    assert!(SigningKey::parse(&file([1; 32], b"")).unwrap_err().to_string().contains("damaged"));
}

struct Remote(Option<SigningKey>);

impl Signer for Remote {
    fn public_key(&self) -> PublicKey {
        key().public_key()
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], HookError> {
        self.0.as_ref().ok_or("the token is not plugged in")?.sign(message)
    }
}

#[test]
fn a_key_elsewhere_signs_as_one_in_memory_does() {
    let (receipt, header) = (Document::parse(r#"{"a": 1}"#).unwrap(), Header::new("k"));
    let signed = awr_sig::sign(&receipt, &Remote(Some(key())), &header).unwrap();
    assert_eq!(signed, awr_sig::sign(&receipt, &std::sync::Arc::new(key()), &header).unwrap());
    let error = awr_sig::sign(&receipt, &Remote(None), &header).unwrap_err();
    assert!(matches!(error, Error::Signer(_)));
    assert_eq!(error.source().unwrap().to_string(), "the token is not plugged in");
}

#[test]
fn sets_are_joined_unless_they_disagree() {
    let (one, two) = (key().public_key(), SigningKey::from_seed(&[2; 32]).public_key());
    let set = |id, key: &PublicKey| KeySet::from_jwks(&key.to_jwks(id)).unwrap();
    let both = set("b", &one).join(set("a", &two)).unwrap().join(set("b", &one)).unwrap();
    assert_eq!(Vec::from_iter(both.iter()), [("a", &two), ("b", &one)]);
    assert!(matches!(both.clone().join(set("a", &one)), Err(KeyError::Conflict(_))));

    let fallback = |key: &PublicKey| KeySet::new().with_fallback(key.clone());
    assert_eq!(both.join(fallback(&one)).unwrap().get("c"), Some(&one));
    assert!(matches!(fallback(&one).join(fallback(&two)), Err(KeyError::TwoFallbacks)));
}

#[test]
fn a_set_of_very_many_values_is_refused() {
    let text = format!(r#"{{"keys": [{}0]}}"#, "0,".repeat(2_000_000));
    assert!(KeySet::from_jwks(&text).unwrap_err().to_string().contains("more than 2000000 values"));
}
