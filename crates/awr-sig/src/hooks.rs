//! Where a caller brings its own keys, cryptography or trust. A closure serves for each.

use awr_jcs::Value;

use crate::{Distrust, PublicKey, SignatureReport};

/// A failure in a caller's hook. It becomes the `error` state of that signature.
pub type HookError = Box<dyn std::error::Error + Send + Sync>;

/// Finds the public key for a `key_id`.
pub trait KeyResolver: Send + Sync {
    /// The key, or `None` if none is at hand: the signature is then `not_checked`.
    ///
    /// # Errors
    /// The lookup itself failed.
    fn resolve(&self, key_id: &str) -> Result<Option<PublicKey>, HookError>;
}

/// One key serves every signature.
impl KeyResolver for PublicKey {
    fn resolve(&self, _: &str) -> Result<Option<PublicKey>, HookError> {
        Ok(Some(self.clone()))
    }
}

impl<F: Fn(&str) -> Result<Option<PublicKey>, HookError> + Send + Sync> KeyResolver for F {
    fn resolve(&self, key_id: &str) -> Result<Option<PublicKey>, HookError> {
        self(key_id)
    }
}

/// Checks a signature by other means, in place of a [`KeyResolver`].
pub trait SignatureVerifier: Send + Sync {
    /// Whether `signature` is the named key's signature of `payload`.
    ///
    /// # Errors
    /// It could not be checked.
    fn verify(&self, key_id: &str, payload: &[u8], signature: &[u8; 64])
    -> Result<bool, HookError>;
}

impl<F> SignatureVerifier for F
where
    F: Fn(&str, &[u8], &[u8; 64]) -> Result<bool, HookError> + Send + Sync,
{
    fn verify(&self, id: &str, payload: &[u8], signature: &[u8; 64]) -> Result<bool, HookError> {
        self(id, payload, signature)
    }
}

/// A trust policy's answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// This key may vouch for this receipt.
    Trusted,
    /// It may not.
    Untrusted,
    /// It may not, for this reason, which every view of the receipt then shows.
    UntrustedBecause(Distrust),
    /// The policy does not know the key.
    Unknown,
}

/// Decides whether a signer is to be believed.
///
/// It is asked about every signature, but [`Trust::Trusted`] stands only for one that verified:
/// an unchecked one is then `unknown`, and any other `untrusted`.
pub trait TrustPolicy: Send + Sync {
    /// Judges `signature`, an item of `receipt`'s `integrity.signatures`, given its `report` so far.
    ///
    /// # Errors
    /// The policy could not decide.
    fn evaluate(
        &self,
        receipt: Value<'_>,
        signature: Value<'_>,
        report: &SignatureReport,
    ) -> Result<Trust, HookError>;
}

impl<F> TrustPolicy for F
where
    F: Fn(Value<'_>, Value<'_>, &SignatureReport) -> Result<Trust, HookError> + Send + Sync,
{
    fn evaluate(
        &self,
        receipt: Value<'_>,
        signature: Value<'_>,
        report: &SignatureReport,
    ) -> Result<Trust, HookError> {
        self(receipt, signature, report)
    }
}
