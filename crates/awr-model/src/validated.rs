//! A receipt that is known to be valid.

use awr_jcs::Value;
use awr_sig::{Distrust, Integrity};

use crate::receipt::ActorId;
use crate::{Claims, ContentState, Digest, SignatureReport, Standing};

/// A valid receipt, with what was found about its hash and signatures. Only
/// [`Verification::validated`](crate::Verification::validated) gives one.
///
/// Valid means well formed. It may still be altered, unsigned or untrusted: see
/// [`standing`](Self::standing).
#[derive(Debug, Clone, Copy)]
pub struct Validated<'a> {
    pub(crate) root: Value<'a>,
    pub(crate) claims: Claims,
    pub(crate) integrity: &'a Integrity,
}

impl<'a> Validated<'a> {
    /// The parsed text.
    pub fn root(self) -> Value<'a> {
        self.root
    }

    /// What it says of itself.
    pub fn claims(self) -> Claims {
        self.claims
    }

    /// The state of its hash and of each signature.
    pub fn integrity(self) -> &'a Integrity {
        self.integrity
    }

    /// The verdict on it.
    pub fn standing(self) -> Standing {
        Standing::of(self.integrity)
    }

    /// The producer's id for the work.
    pub fn receipt_id(self) -> &'a str {
        self.root.str("receipt_id").unwrap_or_default()
    }

    /// Who did the work.
    pub fn actor(self) -> ActorId {
        self.root.get("actor").and_then(ActorId::of).expect("the schemas require an actor")
    }

    /// Its content hash, if it declares one that holds.
    pub fn content_hash(self) -> Option<Digest> {
        let content = &self.integrity.content;
        (content.state == ContentState::Verified).then_some(content.computed)
    }

    /// Each signature that the trust policy does not accept, with the reason. Keys that the policy
    /// knows come first, so that added signatures cannot bury a revoked one.
    pub fn distrusted(self) -> Vec<(&'a SignatureReport, Distrust)> {
        let mut found = Vec::new();
        for signature in &self.integrity.signatures {
            if let Some(reason) = signature.distrust() {
                found.push((signature, reason));
            }
        }
        found.sort_by_key(|(_, reason)| *reason == Distrust::Unlisted);
        found
    }

    /// Each item of `integrity.signatures`, beside what was found about it.
    pub fn signatures(self) -> impl Iterator<Item = (Value<'a>, &'a SignatureReport)> {
        let records = self.root.get("integrity").into_iter().flat_map(|it| it.items("signatures"));
        records.zip(&self.integrity.signatures)
    }
}
