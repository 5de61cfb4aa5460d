//! Keys as JSON Web Keys (RFC 7517, RFC 8037).

use awr_jcs::{Array, Document, Value, quote};

use crate::public_key::base64url;
use crate::{KeyError, KeySet, PublicKey};

/// The usable keys of a JWKS.
pub(crate) fn key_set(text: &str) -> Result<KeySet, KeyError> {
    let document = Document::parse(text).map_err(KeyError::Json)?;
    let mut set = KeySet::new();
    for jwk in keys(document.root()).ok_or(KeyError::NotAKeySet)?.iter() {
        if let Some(id) = jwk.str("kid").filter(|_| unfit(jwk).is_none()) {
            let key = key(jwk).map_err(|error| KeyError::InSet(id.into(), error.into()))?;
            set.insert(id, key)?;
        }
    }
    Ok(set)
}

/// The key of a JWK, or of a JWKS that has just one.
pub(crate) fn only_key(text: &str) -> Result<PublicKey, KeyError> {
    let document = Document::parse(text).map_err(KeyError::Json)?;
    let root = document.root();
    let Some(keys) = keys(root) else {
        return unfit(root).map_or_else(|| key(root), |why| Err(KeyError::Malformed(why)));
    };
    match keys.iter().filter(|jwk| unfit(*jwk).is_none()).collect::<Vec<_>>()[..] {
        [only] => key(only),
        ref usable => Err(KeyError::NotOneKey(usable.len())),
    }
}

pub(crate) fn write(key: &PublicKey, id: &str) -> String {
    let mut kid = Vec::new();
    quote(id, &mut kid);
    let kid = String::from_utf8_lossy(&kid);
    format!(r#"{{"kty":"OKP","crv":"Ed25519","x":"{key}","kid":{kid},"use":"sig","alg":"EdDSA"}}"#)
}

fn keys(root: Value<'_>) -> Option<Array<'_>> {
    root.get("keys")?.as_array()
}

/// Why this JWK is not for verifying Ed25519 signatures, if it is not.
fn unfit(jwk: Value<'_>) -> Option<&'static str> {
    let other_than = |name, allowed: &[&str]| {
        jwk.get(name).is_some_and(|value| !value.as_str().is_some_and(|v| allowed.contains(&v)))
    };
    let may_verify = jwk.items("key_ops").any(|operation| operation.as_str() == Some("verify"));
    if jwk.str("kty") != Some("OKP") || jwk.str("crv") != Some("Ed25519") {
        Some(r#"the JWK is not an Ed25519 key ("kty": "OKP", "crv": "Ed25519")"#)
    } else if other_than("use", &["sig"]) {
        Some(r#"the JWK's "use" is not "sig""#)
    } else if other_than("alg", &["EdDSA", "Ed25519"]) {
        Some(r#"the JWK's "alg" is not "EdDSA" or "Ed25519""#)
    } else if jwk.get("key_ops").is_some() && !may_verify {
        Some(r#"the JWK's "key_ops" lacks "verify""#)
    } else {
        None
    }
}

fn key(jwk: Value<'_>) -> Result<PublicKey, KeyError> {
    let bytes = jwk.str("x").and_then(base64url);
    let malformed = KeyError::Malformed(r#"the JWK's "x" is not 43 base64url characters"#);
    PublicKey::from_bytes(&bytes.ok_or(malformed)?)
}
