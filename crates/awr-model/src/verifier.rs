//! The one verify pipeline.

use awr_jcs::Document;
use awr_schema::{LIMITS, Scope};
use awr_sig::{Checker, KeyResolver, SignatureVerifier, TrustPolicy};

use crate::{Claims, MAX_BYTES, TextError, Validation, Verification, decode};

/// This many receipts, of up to this size, share the last step of their signatures. More would
/// crowd the processor's cache, and for larger ones that step does not matter.
const BATCH_LENGTH: usize = 12;
const BATCHED_BYTES: usize = 32 << 10;

/// Validates receipts and checks their integrity. Make one and share it: keys that it uses often
/// become faster.
#[derive(Clone, Default)]
#[must_use]
pub struct Verifier {
    checker: Checker,
    scope: Scope,
}

impl Verifier {
    /// A verifier with no keys and no trust policy, which reports the first schema issue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks signatures with a [`PublicKey`](crate::PublicKey), a [`KeySet`](crate::KeySet) or
    /// your own resolver.
    pub fn keys(self, keys: impl KeyResolver + 'static) -> Self {
        Self { checker: self.checker.keys(keys), ..self }
    }

    /// Checks signatures with your own verifier, in place of any keys.
    pub fn signature_verifier(self, verifier: impl SignatureVerifier + 'static) -> Self {
        Self { checker: self.checker.verifier(verifier), ..self }
    }

    /// Judges signers by `policy`.
    pub fn trust(self, policy: impl TrustPolicy + 'static) -> Self {
        Self { checker: self.checker.trust(policy), ..self }
    }

    /// Reports the first schema issue, or all.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Verifies the bytes of one receipt. Whatever is wrong with them is part of the answer.
    pub fn verify<'a>(&self, bytes: &'a [u8]) -> Verification<'a> {
        let mut verification = self.validate(bytes);
        self.check_integrity(std::slice::from_mut(&mut verification));
        verification
    }

    /// Only validates, which is sooner. Nothing is learned of the hash or the signatures.
    pub fn validation(&self, bytes: &[u8]) -> Validation {
        self.validate(bytes).validation
    }

    /// Verifies many receipts, or passes on why one could not be read. The answers are those of
    /// [`Verifier::verify`], in order, and come sooner for signed receipts.
    pub fn verify_all<'a>(
        &self,
        receipts: impl IntoIterator<Item = Result<&'a [u8], TextError>>,
    ) -> impl Iterator<Item = Verification<'a>> {
        let mut receipts = receipts.into_iter().fuse();
        std::iter::from_fn(move || self.next_batch(&mut receipts)).flatten()
    }

    /// Verifies the next few receipts; `None` when there are no more.
    fn next_batch<'a>(
        &self,
        receipts: &mut impl Iterator<Item = Result<&'a [u8], TextError>>,
    ) -> Option<Vec<Verification<'a>>> {
        let mut batch = Vec::new();
        for receipt in receipts {
            let verification = match receipt {
                Ok(bytes) => self.validate(bytes),
                Err(error) => error.into(),
            };
            let benefits = verification.document().is_some_and(|document| {
                document.text().len() <= BATCHED_BYTES
                    && self.checker.benefits_from_batching(document.root())
            });
            batch.push(verification);
            if !benefits || batch.len() == BATCH_LENGTH {
                break;
            }
        }
        self.check_integrity(&mut batch);
        if batch.is_empty() { None } else { Some(batch) }
    }

    /// The contract's four stages: text, input, schema and semantics.
    fn validate<'a>(&self, bytes: &'a [u8]) -> Verification<'a> {
        let document = match parse(bytes) {
            Ok(document) => document,
            Err(validation) => return Verification::without_document(validation),
        };
        let checked = awr_schema::check(document.root(), self.scope).and_then(awr_semantic::check);
        let (validation, review) = match checked {
            Ok(valid) => {
                let claims = Claims {
                    version: valid.version(),
                    claim_level: valid.claim_level(),
                    highest_supported_claim_level: valid.highest_supported_claim_level(),
                };
                (Validation::Valid(claims), awr_semantic::check_review(valid, self.scope))
            }
            Err(issues) => (Validation::Invalid(issues), None),
        };
        Verification { document: Some(document), validation, integrity: None, review }
    }

    /// Fills in the integrity of each that was parsed and can be hashed.
    fn check_integrity(&self, batch: &mut [Verification<'_>]) {
        let documents = batch.iter().filter_map(Verification::document);
        let roots: Vec<_> = documents.map(Document::root).collect();
        let results = self.checker.check_all(&roots);
        let parsed = batch.iter_mut().filter(|verification| verification.document.is_some());
        for (verification, result) in parsed.zip(results) {
            verification.integrity = result.ok();
        }
    }
}

/// The text and input stages.
fn parse(bytes: &[u8]) -> Result<Document<'_>, Validation> {
    if bytes.len() > MAX_BYTES {
        return Err(Validation::Unreadable(TextError::TooLarge));
    }
    let text = decode(bytes).map_err(Validation::Unreadable)?;
    Document::parse_with(text, LIMITS).map_err(|error| match awr_schema::input_issue(&error) {
        Some(issue) => Validation::Invalid(issue.into()),
        None => Validation::Unreadable(TextError::Json(error)),
    })
}
