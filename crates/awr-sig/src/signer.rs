//! Whatever holds a private key.

use std::ops::Deref;

use crate::hooks::HookError;
use crate::public_key::PublicKey;

/// Makes Ed25519 signatures with a key that may live elsewhere: in `ssh-agent`, a key service or a
/// hardware token. A [`SigningKey`](crate::SigningKey) is the signer for a key in memory.
///
/// [`sign`](crate::sign()) gives it the message for a receipt. Called directly, it makes a detached
/// signature of any bytes, which [`PublicKey::verifies`] checks.
pub trait Signer {
    /// The key that verifies this signer's signatures.
    fn public_key(&self) -> PublicKey;

    /// The RFC 8032 signature of `message` itself, not of a hash of it.
    ///
    /// # Errors
    /// The key could not be reached, or its holder refused.
    fn sign(&self, message: &[u8]) -> Result<[u8; 64], HookError>;
}

/// A signer behind a reference, a `Box`, an `Arc` or a `LazyLock` signs too.
impl<Pointer: Deref<Target: Signer>> Signer for Pointer {
    fn public_key(&self) -> PublicKey {
        (**self).public_key()
    }

    fn sign(&self, message: &[u8]) -> Result<[u8; 64], HookError> {
        (**self).sign(message)
    }
}
