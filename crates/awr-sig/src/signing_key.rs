//! An Ed25519 secret key.

use std::fmt;

use ed25519_dalek::Signer as _;
use zeroize::Zeroizing;

use crate::{KeyError, PublicKey, pem};

/// An Ed25519 secret key. It is zeroized when dropped, and `Debug` shows only its public half.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

impl SigningKey {
    /// The key with this RFC 8032 secret: 32 random bytes.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(seed))
    }

    /// Reads PKCS#8 PEM (v1 or v2) or, with the `openssh` feature, an OpenSSH private key. Text
    /// around the key, and how its lines are broken, do not matter.
    ///
    /// # Errors
    /// The text does not hold exactly one sound, unencrypted Ed25519 private key.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        pem::private_key(text).map(Self).map_err(|error| match error {
            KeyError::NotPrivate if is_public(text) => KeyError::Public,
            error => error,
        })
    }

    /// The secret as PKCS#8 v1 PEM. OpenSSL 3.0 and Node.js refuse v2.
    pub fn to_pem(&self) -> Zeroizing<String> {
        pem::write_private(&self.0)
    }

    /// The public half.
    pub fn public_key(&self) -> PublicKey {
        PublicKey::new(self.0.verifying_key())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

/// Bare hex or base64url could be either half, and so could a JWK.
fn is_public(text: &str) -> bool {
    ["PUBLIC KEY-----", "ssh-ed25519 ", r#""keys""#].iter().any(|mark| text.contains(mark))
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey(public: {})", self.public_key())
    }
}
