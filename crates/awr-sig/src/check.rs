//! Checking a receipt's hash, signatures and signers.

use std::sync::Arc;

use awr_digest::{ContentCheck, Digest};
use awr_jcs::{Array, Value};

use crate::attempt::Attempt;
use crate::public_key::base64url;
use crate::{
    ALGORITHM, CryptoState, ENCODING, Error, HookError, Integrity, KeyResolver, SignatureReport,
    SignatureVerifier, Trust, TrustPolicy, TrustState, payload,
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

/// A receipt's check between [`Checker::begin`] and [`Checker::finish`]. It tells nothing yet.
pub struct Pending {
    integrity: Integrity,
    /// The signatures that were tried, by their index.
    attempts: Vec<(usize, Attempt)>,
}

impl Pending {
    /// Whether finishing it together with others would save time.
    pub fn gains_from_company(&self) -> bool {
        self.attempts.iter().any(|(_, attempt)| attempt.is_open())
    }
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
        Ok(self.finish(vec![(receipt, self.begin(receipt)?)]).remove(0))
    }

    /// Does most of [`Checker::check`]. With the `tables` feature, the rest costs less for several
    /// receipts together.
    ///
    /// # Errors
    /// As [`Checker::check`].
    pub fn begin(&self, receipt: Value<'_>) -> Result<Pending, Error> {
        let content = ContentCheck::of(receipt)?;
        let (mut reports, mut attempts) = (Vec::new(), Vec::new());
        for (index, signature) in signatures(receipt)?.enumerate() {
            let mut report = SignatureReport::unchecked(signature);
            match self.attempt(content.declared_digest, signature, &mut report) {
                Ok(attempt) => attempts.push((index, attempt)),
                Err(state) => report.cryptographic_state = state,
            }
            reports.push(report);
        }
        Ok(Pending { integrity: Integrity { content, signatures: reports }, attempts })
    }

    /// Completes each check, given beside the receipt that it began on. Every signature gets the
    /// verdict that it would get alone.
    pub fn finish(&self, checks: Vec<(Value<'_>, Pending)>) -> Vec<Integrity> {
        let attempts = checks.iter().flat_map(|(_, check)| &check.attempts);
        let mut verdicts = Attempt::verdicts(attempts.map(|(_, attempt)| attempt)).into_iter();
        let finish = |(receipt, Pending { mut integrity, attempts })| {
            for ((index, _), verified) in attempts.into_iter().zip(&mut verdicts) {
                let state = if verified { CryptoState::Verified } else { CryptoState::Invalid };
                integrity.signatures[index].cryptographic_state = state;
            }
            if let Some(policy) = &self.trust {
                let signatures = signatures(receipt).into_iter().flatten();
                for (report, signature) in integrity.signatures.iter_mut().zip(signatures) {
                    let answer = policy.evaluate(receipt, signature, report);
                    report.trust_state = trust_state(answer, report.cryptographic_state);
                }
            }
            integrity
        };
        checks.into_iter().map(finish).collect()
    }

    /// Tries the signature, or gives the state that keeps it from being tried.
    fn attempt(
        &self,
        declared: Option<Digest>,
        signature: Value<'_>,
        report: &mut SignatureReport,
    ) -> Result<Attempt, CryptoState> {
        if report.algorithm != ALGORITHM || report.encoding != ENCODING {
            return Err(CryptoState::Unsupported);
        }
        let value = signature.str("value").and_then(base64url);
        let message = declared.and_then(|declared| payload(&declared, signature).ok());
        let (value, message) = value.zip(message).ok_or(CryptoState::Malformed)?;
        if let Some(verifier) = &self.verifier {
            let verdict = verifier.verify(&report.key_id, &message, &value);
            return verdict.map(Attempt::Decided).map_err(|_| CryptoState::Error);
        }
        let keys = self.keys.as_ref().ok_or(CryptoState::NotChecked)?;
        report.key = keys.resolve(&report.key_id).map_err(|_| CryptoState::Error)?;
        Ok(report.key.as_ref().ok_or(CryptoState::NotChecked)?.attempt(&message, &value))
    }
}

/// The items of `integrity.signatures`, if the receipt has it.
fn signatures(receipt: Value<'_>) -> Result<impl Iterator<Item = Value<'_>>, Error> {
    let list = receipt.get("integrity").and_then(|integrity| integrity.get("signatures"));
    let list = list.map(|list| list.as_array().ok_or(Error::SignaturesNotAnArray)).transpose()?;
    Ok(list.into_iter().flat_map(Array::iter))
}

/// No policy can make a signature trusted unless it verified.
fn trust_state(answer: Result<Trust, HookError>, state: CryptoState) -> TrustState {
    match (answer, state) {
        (Ok(Trust::Trusted), CryptoState::Verified) => TrustState::Trusted,
        (Ok(Trust::Trusted), CryptoState::NotChecked) => TrustState::Unknown,
        (Ok(Trust::Trusted | Trust::Untrusted), _) => TrustState::Untrusted,
        (Ok(Trust::Unknown), _) => TrustState::Unknown,
        (Err(_), _) => TrustState::Error,
    }
}
