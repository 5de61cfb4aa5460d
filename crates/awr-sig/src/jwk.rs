//! Keys as JSON Web Keys (RFC 7517, RFC 8037).

use awr_jcs::{Array, Document, Limits, Value, quote};
use ed25519_dalek::SigningKey;
use zeroize::Zeroizing;

use crate::base64::{self, base64url};
use crate::error::KeyError;

const NOT_ED25519: &str = r#"the JWK is not an Ed25519 key ("kty": "OKP", "crv": "Ed25519")"#;

pub(crate) fn parse(text: &str) -> Result<Document<'_>, KeyError> {
    Document::parse_with(text, Limits::UNTRUSTED).map_err(KeyError::Json)
}

/// The keys of `root`, if it is a JWKS.
pub(crate) fn keys(root: Value<'_>) -> Option<Array<'_>> {
    root.get("keys")?.as_array()
}

/// The public key of a JWK, or of a JWKS that has just one usable key.
pub(crate) fn only_public_key(root: Value<'_>) -> Result<[u8; 32], KeyError> {
    let Some(keys) = keys(root) else {
        return match unfit_to_verify(root) {
            Some(why) => Err(KeyError::Malformed(why)),
            None => public_key(root),
        };
    };
    let usable: Vec<_> = keys.iter().filter(|jwk| unfit_to_verify(*jwk).is_none()).collect();
    match usable[..] {
        [only] => public_key(only),
        _ => Err(KeyError::NotOneKey(usable.len())),
    }
}

pub(crate) fn public_key(jwk: Value<'_>) -> Result<[u8; 32], KeyError> {
    let bytes = jwk.str("x").and_then(base64url);
    bytes.ok_or(KeyError::Malformed(r#"the JWK's "x" is not 43 base64url characters"#))
}

/// Why this JWK is not for verifying Ed25519 signatures, if it is not.
pub(crate) fn unfit_to_verify(jwk: Value<'_>) -> Option<&'static str> {
    unfit(jwk).or(forbids(jwk, "verify").then_some(r#"the JWK's "key_ops" lacks "verify""#))
}

/// The private keys, of any algorithm, in a JWK, a JWKS, or an object such as WebCrypto's key pair.
pub(crate) fn private_keys(root: Value<'_>) -> Vec<Value<'_>> {
    let mut all = vec![root];
    all.extend(root.items("keys"));
    if let Some(object) = root.as_object() {
        all.extend(object.iter().map(|(_, member)| member));
    }
    all.retain(|jwk| jwk.get("kty").is_some() && jwk.get("d").is_some());
    all
}

/// The one private Ed25519 key of a JWK or a JWKS, and its `kid`.
pub(crate) fn only_private_key(root: Value<'_>) -> Result<(SigningKey, Option<&str>), KeyError> {
    let mut usable = Vec::new();
    let mut why_not = NOT_ED25519;
    for jwk in private_keys(root) {
        match unfit(jwk) {
            Some(why) => why_not = why,
            None => usable.push(jwk),
        }
    }
    let jwk = match usable[..] {
        [] => return Err(KeyError::Malformed(why_not)),
        [only] => only,
        _ => return Err(KeyError::Malformed("the JWKS holds more than one private key")),
    };
    if forbids(jwk, "sign") {
        return Err(KeyError::Malformed(r#"the JWK's "key_ops" lacks "sign""#));
    }
    let secret = jwk.str("d").and_then(base64::pasted).unwrap_or(Zeroizing::new(Vec::new()));
    let Ok(key) = SigningKey::try_from(&secret[..]) else {
        return Err(KeyError::Malformed(r#"the JWK's "d" is not 43 base64url characters"#));
    };
    if jwk.get("x").is_some() && public_key(jwk)? != key.verifying_key().to_bytes() {
        return Err(KeyError::Malformed(r#"the JWK's "x" is not the public half of its "d""#));
    }
    Ok((key, jwk.str("kid")))
}

/// A JWK on one line. `x` is the key in base64url.
pub(crate) fn write(x: &str, id: &str) -> String {
    let mut kid = Vec::new();
    quote(id, &mut kid);
    let kid = String::from_utf8_lossy(&kid);
    format!(r#"{{"kty":"OKP","crv":"Ed25519","x":"{x}","kid":{kid},"use":"sig","alg":"EdDSA"}}"#)
}

/// Why this JWK is not for Ed25519 signatures, if it is not.
fn unfit(jwk: Value<'_>) -> Option<&'static str> {
    if jwk.str("kty") != Some("OKP") || jwk.str("crv") != Some("Ed25519") {
        Some(NOT_ED25519)
    } else if jwk.get("use").is_some() && jwk.str("use") != Some("sig") {
        Some(r#"the JWK's "use" is not "sig""#)
    } else if jwk.get("alg").is_some() && !matches!(jwk.str("alg"), Some("EdDSA" | "Ed25519")) {
        Some(r#"the JWK's "alg" is not "EdDSA" or "Ed25519""#)
    } else {
        None
    }
}

fn forbids(jwk: Value<'_>, operation: &str) -> bool {
    jwk.get("key_ops").is_some() && !jwk.items("key_ops").any(|it| it.as_str() == Some(operation))
}
