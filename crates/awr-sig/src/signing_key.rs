//! An Ed25519 secret key.

use std::fmt;

use zeroize::Zeroizing;

use crate::error::KeyError;
use crate::hooks::HookError;
use crate::pkcs8;
use crate::private_key::{self, Found};
use crate::public_key::PublicKey;
use crate::signer::Signer;

/// An Ed25519 secret key. It is zeroized when dropped, and `Debug` shows only its public half.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

impl SigningKey {
    /// The key with this RFC 8032 secret: 32 random bytes.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(seed))
    }

    /// Reads PKCS#8 PEM (v1 or v2), a private JWK, a JWKS with one private key or, with the
    /// `openssh` feature, an OpenSSH private key; or any of them in base64. Text around a PEM, and
    /// how its lines are broken or escaped, do not matter.
    ///
    /// # Errors
    /// The text does not hold exactly one sound, unencrypted Ed25519 private key.
    pub fn parse(text: &str) -> Result<Self, KeyError> {
        Self::read(text.as_bytes()).map(|(key, _)| key)
    }

    /// As [`SigningKey::parse`], and reads binary DER too. With the key comes its JWK's `kid`, if
    /// it has one.
    ///
    /// # Errors
    /// As [`SigningKey::parse`].
    pub fn read(bytes: &[u8]) -> Result<(Self, Option<String>), KeyError> {
        match private_key::read(bytes)? {
            Found::Key(key, id) => Ok((Self(*key), id)),
            #[cfg(feature = "openssh")]
            Found::OpenSsh(file) => Ok((Self(file.private_key()?), None)),
        }
    }

    /// The secret as PKCS#8 v1 PEM. OpenSSL 3.0 and Node.js refuse v2.
    pub fn to_pem(&self) -> Zeroizing<String> {
        pkcs8::write_private(&self.0)
    }

    /// The public half.
    pub fn public_key(&self) -> PublicKey {
        PublicKey::new(self.0.verifying_key())
    }

    /// The RFC 8032 signature of `message`. Unlike another [`Signer`], a key in memory cannot fail.
    pub fn sign_bytes(&self, message: &[u8]) -> [u8; 64] {
        ed25519_dalek::Signer::sign(&self.0, message).to_bytes()
    }
}

impl Signer for SigningKey {
    fn public_key(&self) -> PublicKey {
        Self::public_key(self)
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], HookError> {
        Ok(self.sign_bytes(message))
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey(public: {})", self.public_key())
    }
}
