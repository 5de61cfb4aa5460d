//! The three answers: content, signature and trust.

use awr_digest::ContentCheck;
use awr_jcs::Value;

use crate::{Distrust, PublicKey};

/// What was found about a receipt's hash and signatures. No one boolean sums it up.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Integrity {
    /// Whether the content has the declared hash.
    pub content: ContentCheck,
    /// Each signature, in order. A signature covers the *declared* hash, so it says nothing of
    /// the content unless `content` is verified too.
    pub signatures: Vec<SignatureReport>,
}

impl Integrity {
    /// The ids for which no key was at hand, sorted, once each.
    pub fn unresolved_key_ids(&self) -> Vec<&str> {
        let unchecked = |s: &&SignatureReport| s.cryptographic_state == CryptoState::NotChecked;
        let mut ids: Vec<_> =
            self.signatures.iter().filter(unchecked).map(|s| &*s.key_id).collect();
        ids.sort_unstable_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        ids.dedup();
        ids.retain(|id| !id.is_empty());
        ids
    }
}

/// What was found about one signature. A member that is missing or not a string is empty here.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SignatureReport {
    /// The algorithm that it names.
    pub algorithm: String,
    /// The encoding that it names.
    pub encoding: String,
    /// The key that it names.
    pub key_id: String,
    /// What the signer vouches for, if stated.
    pub attests: Option<Attests>,
    /// The key that the resolver gave for it.
    pub key: Option<PublicKey>,
    /// Whether the key signed the declared hash.
    pub cryptographic_state: CryptoState,
    /// Whether the key is to be believed.
    pub trust_state: TrustState,
    /// The policy's reason for an `untrusted` state, if it gave one.
    pub(crate) distrust: Option<Distrust>,
}

impl SignatureReport {
    /// Why the trust policy does not accept this signature. `None` if it does, or if there is none.
    pub fn distrust(&self) -> Option<Distrust> {
        match self.trust_state {
            TrustState::NotEvaluated | TrustState::Trusted => None,
            TrustState::Untrusted => Some(self.distrust.unwrap_or(Distrust::Refused)),
            TrustState::Unknown => Some(Distrust::Unlisted),
            TrustState::Error => Some(Distrust::PolicyFailed),
        }
    }

    /// What `signature` says of itself.
    pub(crate) fn unchecked(signature: Value<'_>) -> Self {
        let text = |name| signature.str(name).unwrap_or_default().to_owned();
        Self {
            algorithm: text("algorithm"),
            encoding: text("encoding"),
            key_id: text("key_id"),
            attests: signature.str("attests").and_then(Attests::named),
            key: None,
            cryptographic_state: CryptoState::NotChecked,
            trust_state: TrustState::NotEvaluated,
            distrust: None,
        }
    }
}

/// What a signer vouches for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attests {
    /// Custody of the bytes. It endorses no claim.
    Ingested,
    /// The facts, which the signer saw itself.
    Observed,
}

impl Attests {
    /// The value's name in a receipt.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ingested => "ingested",
            Self::Observed => "observed",
        }
    }

    /// The value with this name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Ingested, Self::Observed].into_iter().find(|attests| attests.as_str() == name)
    }
}

/// Whether a key signed a receipt's declared hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CryptoState {
    /// The algorithm or encoding is not the profile's.
    Unsupported,
    /// The signature cannot be read, or there is no readable declared hash for it to cover.
    Malformed,
    /// No key was at hand.
    NotChecked,
    /// The resolver or the caller's verifier failed.
    Error,
    /// The key signed it.
    Verified,
    /// The key did not sign it.
    Invalid,
}

impl CryptoState {
    /// The state's name in an integrity report.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unsupported => "unsupported",
            Self::Malformed => "malformed",
            Self::NotChecked => "not_checked",
            Self::Error => "error",
            Self::Verified => "verified",
            Self::Invalid => "invalid",
        }
    }

    /// Whether something is wrong, as opposed to verified or merely unchecked.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Verified | Self::NotChecked)
    }
}

/// Whether a signer is to be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TrustState {
    /// There was no trust policy.
    NotEvaluated,
    /// The signature verified, and the policy accepts its key.
    Trusted,
    /// The policy refuses it.
    Untrusted,
    /// The policy cannot say.
    Unknown,
    /// The policy failed.
    Error,
}

impl TrustState {
    /// The state's name in an integrity report.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotEvaluated => "not_evaluated",
            Self::Trusted => "trusted",
            Self::Untrusted => "untrusted",
            Self::Unknown => "unknown",
            Self::Error => "error",
        }
    }
}
