//! Checking a receipt's hash, signatures and signers.

use std::sync::Arc;

use awr_digest::{ContentCheck, Digest};
use awr_jcs::{Array, Value};

use crate::attempt::Attempt;
use crate::payload::decode_signature;
use crate::{
    ALGORITHM, CryptoState, ENCODING, Error, Integrity, KeyResolver, SignatureReport,
    SignatureVerifier, Trust, TrustPolicy, TrustState, payload,
};

/// The most signatures that a valid receipt can have. Any beyond them stay `not_checked`, so that
/// an invalid receipt cannot cost more time than a valid one.
pub const MAX_SIGNATURES: usize = 100;

/// Checks receipts against the keys and the trust policy that it was given.
/// With neither, signatures are `not_checked` and trust is `not_evaluated`.
#[derive(Clone, Default)]
#[must_use]
pub struct Checker {
    keys: Option<Arc<dyn KeyResolver>>,
    verifier: Option<Arc<dyn SignatureVerifier>>,
    trust: Option<Arc<dyn TrustPolicy>>,
}

/// A receipt whose signatures have been tried, and still await their verdicts.
struct Begun<'a> {
    receipt: Value<'a>,
    integrity: Integrity,
    /// The signatures that were tried, by their index.
    attempts: Vec<(usize, Attempt)>,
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
        self.check_all(&[receipt]).remove(0)
    }

    /// [`Checker::check`] for each receipt, in order. Every signature gets the verdict that it
    /// would get alone; with the `tables` feature, they share the cost of its last step.
    pub fn check_all(&self, receipts: &[Value<'_>]) -> Vec<Result<Integrity, Error>> {
        let begun: Vec<_> = receipts.iter().map(|receipt| self.begin(*receipt)).collect();
        let attempts = begun.iter().flatten().flat_map(|one| &one.attempts);
        let mut verdicts = Attempt::verdicts(attempts.map(|(_, attempt)| attempt)).into_iter();
        begun.into_iter().map(|one| Ok(self.finish(one?, &mut verdicts))).collect()
    }

    /// Whether [`Checker::check_all`] could save time on this receipt, given others beside it.
    pub fn benefits_from_batching(&self, receipt: Value<'_>) -> bool {
        cfg!(feature = "tables")
            && self.keys.is_some()
            && signatures(receipt).is_ok_and(|mut all| all.next().is_some())
    }

    fn begin<'a>(&self, receipt: Value<'a>) -> Result<Begun<'a>, Error> {
        let content = ContentCheck::of(receipt)?;
        let (mut reports, mut attempts) = (Vec::new(), Vec::new());
        for (index, signature) in signatures(receipt)?.enumerate() {
            let mut report = SignatureReport::unchecked(signature);
            if index < MAX_SIGNATURES {
                match self.attempt(content.declared_digest, signature, &mut report) {
                    Ok(attempt) => attempts.push((index, attempt)),
                    Err(state) => report.cryptographic_state = state,
                }
            }
            reports.push(report);
        }
        Ok(Begun { receipt, integrity: Integrity { content, signatures: reports }, attempts })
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
        let value =
            signature.str("value").and_then(decode_signature).ok_or(CryptoState::Malformed)?;
        let declared = declared.ok_or(CryptoState::Malformed)?;
        let message = payload(&declared, signature).map_err(|_| CryptoState::Malformed)?;
        if let Some(verifier) = &self.verifier {
            return match verifier.verify(&report.key_id, &message, &value) {
                Ok(verified) => Ok(Attempt::Decided(verified)),
                Err(_) => Err(CryptoState::Error),
            };
        }
        if let Some(keys) = &self.keys {
            report.key = keys.resolve(&report.key_id).map_err(|_| CryptoState::Error)?;
        }
        match &report.key {
            Some(key) => Ok(key.attempt(&message, &value)),
            None => Err(CryptoState::NotChecked),
        }
    }

    /// Takes one verdict for each of the receipt's attempts, and then judges trust.
    fn finish(&self, begun: Begun<'_>, verdicts: &mut impl Iterator<Item = bool>) -> Integrity {
        let Begun { receipt, mut integrity, attempts } = begun;
        for (index, _) in attempts {
            integrity.signatures[index].cryptographic_state = match verdicts.next() {
                Some(true) => CryptoState::Verified,
                _ => CryptoState::Invalid,
            };
        }
        self.judge(receipt, &mut integrity);
        integrity
    }

    /// Fills in each signature's trust state, from its key and cryptographic state as they stand
    /// in `integrity`. [`Checker::check`] ends with this. A store that has recorded which keys
    /// signed can call it alone, to apply a new policy without verifying anything again.
    pub fn judge(&self, receipt: Value<'_>, integrity: &mut Integrity) {
        if let Some(policy) = &self.trust {
            let records = signatures(receipt).into_iter().flatten();
            for (report, signature) in integrity.signatures.iter_mut().zip(records) {
                judge_trust(&**policy, receipt, signature, report);
            }
        }
    }
}

/// The items of `integrity.signatures`, if the receipt has it.
fn signatures(receipt: Value<'_>) -> Result<impl Iterator<Item = Value<'_>>, Error> {
    let list = match receipt.get("integrity").and_then(|integrity| integrity.get("signatures")) {
        Some(list) => Some(list.as_array().ok_or(Error::SignaturesNotAnArray)?),
        None => None,
    };
    Ok(list.into_iter().flat_map(Array::iter))
}

/// No policy can make a signature trusted unless it verified.
fn judge_trust(
    policy: &dyn TrustPolicy,
    receipt: Value<'_>,
    signature: Value<'_>,
    report: &mut SignatureReport,
) {
    report.trust_state = match policy.evaluate(receipt, signature, report) {
        Ok(Trust::Trusted) => match report.cryptographic_state {
            CryptoState::Verified => TrustState::Trusted,
            CryptoState::NotChecked => TrustState::Unknown,
            _ => TrustState::Untrusted,
        },
        Ok(Trust::Untrusted) => TrustState::Untrusted,
        Ok(Trust::UntrustedBecause(reason)) => {
            report.distrust = Some(reason);
            TrustState::Untrusted
        }
        Ok(Trust::Unknown) => TrustState::Unknown,
        Err(_) => TrustState::Error,
    };
}
