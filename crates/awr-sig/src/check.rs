//! Checking a receipt's hash, signatures and signers.

use std::sync::Arc;

use awr_digest::{ContentCheck, Digest};
use awr_jcs::Value;

use crate::public_key::base64url;
use crate::{
    ALGORITHM, Attests, CryptoState, ENCODING, Error, HookError, Integrity, KeyResolver,
    SignatureReport, SignatureVerifier, Trust, TrustPolicy, TrustState, payload,
};

/// Checks receipts against the keys and the trust policy that it was given.
/// With neither, signatures are `not_checked` and trust is `not_evaluated`.
#[derive(Clone, Default)]
#[must_use]
pub struct Checker {
    keys: Option<Arc<dyn KeyResolver>>,
    verifier: Option<Arc<dyn SignatureVerifier>>,
    trust: Option<Arc<dyn TrustPolicy>>,
}

impl Checker {
    /// A checker with no keys and no trust policy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes keys from a [`PublicKey`](crate::PublicKey), a [`KeySet`](crate::KeySet) or your own
    /// resolver.
    pub fn keys(self, keys: impl KeyResolver + 'static) -> Self {
        Self { keys: Some(Arc::new(keys)), ..self }
    }

    /// Verifies with `verifier`. The resolver is then not asked.
    pub fn verifier(self, verifier: impl SignatureVerifier + 'static) -> Self {
        Self { verifier: Some(Arc::new(verifier)), ..self }
    }

    /// Fills in each signature's trust state from `policy`.
    pub fn trust(self, policy: impl TrustPolicy + 'static) -> Self {
        Self { trust: Some(Arc::new(policy)), ..self }
    }

    /// Checks the content hash and every signature.
    ///
    /// # Errors
    /// The receipt is not an object, has no canonical form, or its `signatures` is no array.
    pub fn check(&self, receipt: Value<'_>) -> Result<Integrity, Error> {
        let content = ContentCheck::of(receipt)?;
        let signatures = match receipt.get("integrity").and_then(|i| i.get("signatures")) {
            None => Vec::new(),
            Some(list) => {
                let list = list.as_array().ok_or(Error::SignaturesNotAnArray)?;
                list.iter().map(|one| self.report(receipt, content.declared_digest, one)).collect()
            }
        };
        Ok(Integrity { content, signatures })
    }

    fn report(&self, receipt: Value<'_>, hash: Option<Digest>, one: Value<'_>) -> SignatureReport {
        let text = |name| one.str(name).unwrap_or_default().to_owned();
        let mut report = SignatureReport {
            algorithm: text("algorithm"),
            encoding: text("encoding"),
            key_id: text("key_id"),
            attests: one.str("attests").and_then(Attests::named),
            key: None,
            cryptographic_state: CryptoState::NotChecked,
            trust_state: TrustState::NotEvaluated,
        };
        report.cryptographic_state =
            self.crypto_state(hash, one, &mut report).unwrap_or(CryptoState::Error);
        if let Some(policy) = &self.trust {
            let answer = policy.evaluate(receipt, one, &report);
            report.trust_state = match (answer, report.cryptographic_state) {
                (Ok(Trust::Trusted), CryptoState::Verified) => TrustState::Trusted,
                (Ok(Trust::Trusted), CryptoState::NotChecked) => TrustState::Unknown,
                (Ok(Trust::Trusted | Trust::Untrusted), _) => TrustState::Untrusted,
                (Ok(Trust::Unknown), _) => TrustState::Unknown,
                (Err(_), _) => TrustState::Error,
            };
        }
        report
    }

    fn crypto_state(
        &self,
        declared: Option<Digest>,
        signature: Value<'_>,
        report: &mut SignatureReport,
    ) -> Result<CryptoState, HookError> {
        if report.algorithm != ALGORITHM || report.encoding != ENCODING {
            return Ok(CryptoState::Unsupported);
        }
        let value =
            signature.str("value").and_then(base64url).filter(|_| !report.key_id.is_empty());
        let message = declared.and_then(|declared| payload(&declared, signature).ok());
        let (Some(value), Some(message)) = (value, message) else {
            return Ok(CryptoState::Malformed);
        };
        let verified = match (&self.verifier, &self.keys) {
            (Some(verifier), _) => Some(verifier.verify(&report.key_id, &message, &value)?),
            (None, Some(keys)) => {
                report.key = keys.resolve(&report.key_id)?;
                report.key.as_ref().map(|key| key.verifies(&message, &value))
            }
            (None, None) => None,
        };
        Ok(match verified {
            Some(true) => CryptoState::Verified,
            Some(false) => CryptoState::Invalid,
            None => CryptoState::NotChecked,
        })
    }
}
