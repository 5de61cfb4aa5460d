//! The one verify pipeline.

use awr_jcs::Document;
use awr_schema::{LIMITS, Scope};
use awr_sig::{Checker, KeyResolver, Pending, SignatureVerifier, TrustPolicy};

use crate::{Claims, MAX_BYTES, TextError, Validation, Verification, decode};

/// This many receipts, of up to this size, share the last step of their signatures. More would
/// crowd the processor's cache, and for larger ones that step does not matter.
const GROUP: usize = 12;
const GROUPED_BYTES: usize = 32 << 10;

/// A verification that still lacks its integrity.
type Begun<'a> = (Verification<'a>, Option<Pending>);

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
        self.finish(vec![self.begin(bytes)]).remove(0)
    }

    /// Verifies many receipts, or passes on why one could not be read. The answers are those of
    /// [`Verifier::verify`], in order, and come sooner for signed receipts.
    pub fn verify_all<'a>(
        &self,
        receipts: impl IntoIterator<Item = Result<&'a [u8], TextError>>,
    ) -> impl Iterator<Item = Verification<'a>> {
        let mut receipts = receipts.into_iter().fuse();
        let next_group = move || {
            let mut group = Vec::new();
            for receipt in &mut receipts {
                let small = receipt.as_ref().is_ok_and(|bytes| bytes.len() <= GROUPED_BYTES);
                let begun =
                    receipt.map_or_else(|error| (error.into(), None), |bytes| self.begin(bytes));
                let waits = small && begun.1.as_ref().is_some_and(Pending::gains_from_company);
                group.push(begun);
                if !waits || group.len() == GROUP {
                    break;
                }
            }
            (!group.is_empty()).then(|| self.finish(group))
        };
        std::iter::from_fn(next_group).flatten()
    }

    fn begin<'a>(&self, bytes: &'a [u8]) -> Begun<'a> {
        let verification = match parse(bytes) {
            Ok(document) => self.validate(document),
            Err(validation) => Verification::without_document(validation),
        };
        let check = verification.document().and_then(|it| self.checker.begin(it.root()).ok());
        (verification, check)
    }

    fn validate<'a>(&self, document: Document<'a>) -> Verification<'a> {
        let valid = awr_schema::check(document.root(), self.scope).and_then(awr_semantic::check);
        let review = valid.as_ref().ok().and_then(|v| awr_semantic::check_review(*v, self.scope));
        let validation = valid.map_or_else(Validation::Invalid, |valid| {
            Validation::Valid(Claims {
                version: valid.version(),
                claim_level: valid.claim_level(),
                highest_supported_claim_level: valid.highest_supported_claim_level(),
            })
        });
        Verification { document: Some(document), validation, integrity: None, review }
    }

    fn finish<'a>(&self, mut group: Vec<Begun<'a>>) -> Vec<Verification<'a>> {
        let (places, checks): (Vec<_>, _) = group
            .iter_mut()
            .filter_map(|(Verification { document, integrity, .. }, check)| {
                Some((integrity, (document.as_ref()?.root(), check.take()?)))
            })
            .unzip();
        for (place, integrity) in places.into_iter().zip(self.checker.finish(checks)) {
            *place = Some(integrity);
        }
        group.into_iter().map(|(verification, _)| verification).collect()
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
