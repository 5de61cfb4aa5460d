//! The one verify pipeline.

use awr_jcs::Document;
use awr_schema::{Issues, LIMITS, Scope};
use awr_sig::{Checker, KeyResolver, SignatureVerifier, TrustPolicy};

use crate::{Claims, MAX_BYTES, TextError, Validation, Verification, decode};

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
        if bytes.len() > MAX_BYTES {
            return TextError::TooLarge.into();
        }
        match decode(bytes).map(|text| Document::parse_with(text, LIMITS)) {
            Ok(Ok(document)) => self.verify_document(document),
            Ok(Err(error)) => match awr_schema::input_issue(&error) {
                Some(issue) => Verification::without_document(Validation::Invalid(issue.into())),
                None => TextError::Json(error).into(),
            },
            Err(error) => error.into(),
        }
    }

    fn verify_document<'a>(&self, document: Document<'a>) -> Verification<'a> {
        let valid: Result<_, Issues> =
            awr_schema::check(document.root(), self.scope).and_then(awr_semantic::check);
        let review = valid.as_ref().ok().and_then(|v| awr_semantic::check_review(*v, self.scope));
        let validation = valid.map_or_else(Validation::Invalid, |valid| {
            Validation::Valid(Claims {
                version: valid.version(),
                claim_level: valid.claim_level(),
                highest_supported_claim_level: valid.highest_supported_claim_level(),
            })
        });
        let integrity = self.checker.check(document.root()).ok();
        Verification { document: Some(document), validation, integrity, review }
    }
}
