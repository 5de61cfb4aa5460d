//! An Ed25519 public key, and the forms in which it is written.

use std::fmt;
use std::sync::Arc;

use awr_digest::{Digest, Encoding};
use base64ct::{Base64UrlUnpadded, Encoding as _};
use ed25519_dalek::{Signature, VerifyingKey};

use crate::attempt::Attempt;
use crate::base64::base64url;
use crate::error::KeyError;
use crate::private_key::{self, Found, holds_private_key};
use crate::{jwk, pem, pkcs8};

/// An Ed25519 public key that is not of small order. It displays as base64url; clones are cheap.
#[derive(Clone)]
pub struct PublicKey(Arc<Inner>);

struct Inner {
    key: VerifyingKey,
    #[cfg(feature = "tables")]
    table: crate::table::Slot,
}

impl PublicKey {
    pub(crate) fn new(key: VerifyingKey) -> Self {
        Self(Arc::new(Inner {
            key,
            #[cfg(feature = "tables")]
            table: Default::default(),
        }))
    }

    /// The key with these RFC 8032 bytes.
    ///
    /// # Errors
    /// They are not a point on the curve, or are one of small order.
    pub fn from_bytes(bytes: &[u8; 32]) -> Result<Self, KeyError> {
        let key = VerifyingKey::from_bytes(bytes)
            .map_err(|_| KeyError::Malformed("not an Ed25519 public key: no point on the curve"))?;
        if key.is_weak() { Err(KeyError::SmallOrder) } else { Ok(Self::new(key)) }
    }

    /// Reads 64 hex digits, 43 base64url characters, a JWK, a JWKS with one usable key, PEM or,
    /// with the `openssh` feature, an `ssh-ed25519` line. White space around the key is ignored.
    ///
    /// # Errors
    /// [`KeyError::Unrecognized`] if the text is in none of these forms; else what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        let text = text.trim();
        // The bare forms come first: base64url can spell what the others are known by.
        if let Some(bytes) = base64url(text).or_else(|| hex(text)) {
            return Self::from_bytes(&bytes);
        }
        #[cfg(feature = "openssh")]
        if crate::openssh::is_public_key(text) {
            return Self::from_bytes(&crate::openssh::public_key(text)?);
        }
        if text.starts_with('{') {
            return Self::from_bytes(&jwk::only_public_key(jwk::parse(text)?.root())?);
        }
        if holds_private_key(text.as_bytes()) {
            return Err(KeyError::Private);
        }
        match pem::Block::only(text, "PUBLIC KEY")? {
            Some(block) => Self::from_bytes(&pkcs8::public_key(&block.bytes()?)?),
            None if text.contains("-----BEGIN") => {
                Err(KeyError::Malformed("the PEM holds no PUBLIC KEY"))
            }
            None => Err(KeyError::Unrecognized),
        }
    }

    /// The public half of a private key, in any form that
    /// [`SigningKey::read`](crate::SigningKey::read) knows, and its JWK's `kid` if it has one. An
    /// OpenSSH key shows its public half even under a passphrase.
    ///
    /// # Errors
    /// The bytes do not hold exactly one Ed25519 private key whose public half can be read.
    pub fn of_private(bytes: &[u8]) -> Result<(Self, Option<String>), KeyError> {
        match private_key::read(bytes)? {
            Found::Key(key, id) => Ok((Self::new(key.verifying_key()), id)),
            #[cfg(feature = "openssh")]
            Found::OpenSsh(file) => Ok((Self::from_bytes(&file.public)?, None)),
        }
    }

    /// The key's RFC 8032 bytes.
    pub fn as_bytes(&self) -> &[u8; 32] {
        self.0.key.as_bytes()
    }

    /// The RFC 7638 thumbprint, in base64url: the key's id, unless its owner names another.
    pub fn thumbprint(&self) -> String {
        let required = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{self}"}}"#);
        Digest::of(required).encode(Encoding::Base64Url)
    }

    /// The key as 64 hex digits.
    pub fn to_hex(&self) -> String {
        base16ct::lower::encode_string(self.as_bytes())
    }

    /// The key as a JWK whose `kid` is `key_id`, on one line.
    pub fn to_jwk(&self, key_id: &str) -> String {
        jwk::write(&self.to_string(), key_id)
    }

    /// A JWKS of this one key, on one line.
    pub fn to_jwks(&self, key_id: &str) -> String {
        format!(r#"{{"keys":[{}]}}"#, self.to_jwk(key_id))
    }

    /// The key as a PEM `PUBLIC KEY`, with a final line end.
    pub fn to_pem(&self) -> String {
        pkcs8::write_public(&self.0.key)
    }

    /// The key as an `ssh-ed25519` line, without a comment or a line end.
    #[cfg(feature = "openssh")]
    pub fn to_openssh(&self) -> String {
        crate::openssh::write_public(self.as_bytes())
    }

    /// Whether `signature` is this key's signature of `message`, by the strict rules.
    #[must_use]
    pub fn verifies(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        Attempt::verdicts([self.attempt(message, signature)].iter()) == [true]
    }

    pub(crate) fn attempt(&self, message: &[u8], signature: &[u8; 64]) -> Attempt {
        let signature = Signature::from_bytes(signature);
        #[cfg(feature = "tables")]
        if let Some(table) = self.0.table.earned(&self.0.key) {
            return table
                .equation(message, &signature)
                .map_or(Attempt::Decided(false), Attempt::Open);
        }
        Attempt::Decided(self.0.key.verify_strict(message, &signature).is_ok())
    }
}

fn hex(text: &str) -> Option<[u8; 32]> {
    base16ct::mixed::decode(text, &mut [0; 32]).ok()?.try_into().ok()
}

impl std::str::FromStr for PublicKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        Self::parse(text)
    }
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl Eq for PublicKey {}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Base64UrlUnpadded::encode_string(self.as_bytes()))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({self})")
    }
}
