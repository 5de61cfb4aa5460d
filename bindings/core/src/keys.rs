//! Keys and policies from their text.

use awr_model::jcs::Position;
use awr_model::sig::{KeyError, holds_private_key};
use awr_model::{KeySet, PublicKey};
use awr_policy::Policy;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::json;

/// A private key, with the id that its signatures name.
#[derive(Debug, Clone)]
pub struct SigningKey {
    pub(crate) secret: awr_model::SigningKey,
    pub(crate) id: String,
}

impl SigningKey {
    /// The key with this secret. Its id is `id`, or else its thumbprint.
    ///
    /// # Errors
    /// The secret is not 32 bytes long.
    pub fn from_seed(seed: &[u8], id: Option<String>) -> Result<Self> {
        let seed = seed.try_into().map_err(|_| Error::new("a key's seed is 32 bytes long"))?;
        Ok(Self::named(awr_model::SigningKey::from_seed(seed), id))
    }

    /// Reads a private key. Its id is `id`, or else its JWK's `kid`, or else its thumbprint.
    ///
    /// # Errors
    /// The bytes do not hold exactly one unencrypted Ed25519 private key.
    pub fn read(bytes: &[u8], id: Option<String>) -> Result<Self> {
        match awr_model::SigningKey::read(bytes) {
            Ok((secret, own_id)) => Ok(Self::named(secret, id.or(own_id))),
            Err(error) => Err(Error::about("the private key", error)),
        }
    }

    fn named(secret: awr_model::SigningKey, id: Option<String>) -> Self {
        let id = id.unwrap_or_else(|| secret.public_key().thumbprint());
        Self { secret, id }
    }

    /// The secret, as PKCS#8 PEM.
    pub fn to_pem(&self) -> String {
        self.secret.to_pem().as_str().to_owned()
    }

    /// The public half, as [`describe_public_key`] writes it.
    pub fn describe(&self) -> String {
        describe(&self.secret.public_key(), &self.id)
    }
}

/// Reads a public key, and gives `{key_id, base64url, hex, pem, jwks}`. The last two are texts.
///
/// # Errors
/// The bytes do not hold exactly one sound Ed25519 public key.
pub fn describe_public_key(bytes: &[u8], id: Option<String>) -> Result<String> {
    let key = public_key(bytes)?;
    Ok(describe(&key, &id.unwrap_or_else(|| key.thumbprint())))
}

fn describe(key: &PublicKey, key_id: &str) -> String {
    #[derive(Serialize)]
    struct Forms<'a> {
        key_id: &'a str,
        base64url: String,
        hex: String,
        pem: String,
        jwks: String,
    }
    json::write(&Forms {
        key_id,
        base64url: key.to_string(),
        hex: key.to_hex(),
        pem: key.to_pem(),
        jwks: key.to_jwks(key_id),
    })
}

pub(crate) fn public_key(bytes: &[u8]) -> Result<PublicKey> {
    let text = awr_model::decode(bytes).map_err(|error| Error::about("the key", error))?;
    PublicKey::parse(&text).map_err(|error| Error::about("the key", error))
}

/// The keys of all `texts`, each a JWKS or one key. A key that is given alone serves every
/// signature. Among others it serves its JWK's `kid`, or else its thumbprint.
pub(crate) fn key_set(texts: &[Vec<u8>]) -> Result<KeySet> {
    let mut all = KeySet::new();
    for bytes in texts {
        let text = awr_model::decode(bytes).map_err(|error| Error::about("the keys", error))?;
        all =
            add_keys(all, &text, texts.len() == 1).map_err(|why| Error::about("the keys", why))?;
    }
    Ok(all)
}

fn add_keys(mut all: KeySet, text: &str, is_alone: bool) -> std::result::Result<KeySet, KeyError> {
    match KeySet::from_jwks(text) {
        Ok(set) => return all.join(set),
        Err(KeyError::Json(_) | KeyError::NotAKeySet) => {}
        Err(error) => return Err(error),
    }
    let key = PublicKey::parse(text)?;
    if is_alone {
        return Ok(all.with_fallback(key));
    }
    let jwk = json::parse(text.as_bytes()).ok();
    let own_id = jwk.as_ref().and_then(|jwk| jwk.root().str("kid"));
    all.insert(own_id.unwrap_or(&key.thumbprint()), key)?;
    Ok(all)
}

pub(crate) fn policy(bytes: &[u8]) -> Result<Policy> {
    let text = awr_model::decode(bytes).map_err(|error| Error::about("the policy", error))?;
    let error = match Policy::parse(&text) {
        Ok(policy) => return Ok(policy),
        Err(error) => error,
    };
    // The message may quote a value, and must not quote a secret.
    if holds_private_key(text.as_bytes()) {
        return Err(Error::about("the policy", "it holds a private key"));
    }
    Err(match error.span() {
        Some(span) => {
            let line = Position::of(text.as_bytes(), span.start).line;
            Error::about("the policy", format_args!("line {line}: {error}"))
        }
        None => Error::about("the policy", error),
    })
}

/// A log's key, which is one word, or a C2SP log policy.
pub(crate) fn log_policy(bytes: &[u8]) -> Result<awr_log::Policy> {
    let text = awr_model::decode(bytes).map_err(|error| Error::about("the log", error))?;
    let policy = if text.trim().contains(char::is_whitespace) {
        awr_log::Policy::parse(&text)
    } else {
        text.parse().map(awr_log::Policy::of_log)
    };
    match policy {
        Ok(policy) if policy.logs().is_empty() => {
            Err(Error::about("the log", "the policy has no `log` line"))
        }
        policy => policy.map_err(|error| Error::about("the log", error)),
    }
}
