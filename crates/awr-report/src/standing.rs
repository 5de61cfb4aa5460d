//! How far a receipt can be relied on, for the one line that a reader is sure to see.

use awr_model::sig::Attests;
use awr_model::{ContentState, CryptoState, SignatureReport, TrustState, Verification};

use crate::view::{Badge, Finding, Tone};

/// The worst failure, or else the best that any one signature shows. Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    Invalid,
    Altered,
    BadSignature,
    Unhashed,
    Unsigned,
    Untrusted,
    Unchecked,
    Custody,
    Signed,
    Trusted,
}

impl Standing {
    pub(crate) fn of(verification: &Verification<'_>) -> Self {
        let (Some(_), Some(integrity)) = (verification.valid(), verification.integrity()) else {
            return Self::Invalid;
        };
        let each = integrity.signatures.iter().map(Self::of_signature);
        match integrity.content.state {
            ContentState::NotPresent => Self::Unhashed,
            state if state.is_failure() => Self::Altered,
            _ if each.clone().any(Self::fails) => Self::BadSignature,
            _ => each.max().unwrap_or(Self::Unsigned),
        }
    }

    /// What one signature shows, if the content holds.
    pub(crate) fn of_signature(signature: &SignatureReport) -> Self {
        match (signature.cryptographic_state, signature.trust_state) {
            (state, _) if state.is_failure() => Self::BadSignature,
            (_, TrustState::Untrusted | TrustState::Error) => Self::Untrusted,
            (CryptoState::NotChecked, _) => Self::Unchecked,
            _ if signature.attests == Some(Attests::Ingested) => Self::Custody,
            (_, TrustState::Trusted) => Self::Trusted,
            _ => Self::Signed,
        }
    }

    /// Whether something is wrong, as opposed to merely unproven.
    pub(crate) fn fails(self) -> bool {
        self <= Self::BadSignature
    }

    pub(crate) fn badge(self) -> Badge {
        let label = match self {
            Self::Invalid => "invalid",
            Self::Altered => "altered",
            Self::BadSignature => "bad signature",
            Self::Unhashed => "no hash",
            Self::Unsigned => "unsigned",
            Self::Untrusted => "untrusted signer",
            Self::Unchecked => "signature not checked",
            Self::Custody => "custody only",
            Self::Signed => "signed, trust unknown",
            Self::Trusted => "trusted signer",
        };
        let tone = match self {
            Self::Trusted => Tone::Good,
            failure if failure.fails() => Tone::Bad,
            _ => Tone::Open,
        };
        Badge::new(tone, label)
    }

    pub(crate) fn verdict(self) -> Finding {
        let (headline, detail) = match self {
            Self::Invalid => ("Not a valid receipt", "Nothing that it says is shown."),
            Self::Altered => (
                "Altered: do not rely on this receipt",
                "The content is not what was hashed. Any part of it may have been changed.",
            ),
            Self::BadSignature => (
                "A signature does not hold: do not rely on this receipt",
                "It was changed and hashed again, or the key is not the one that signed it.",
            ),
            Self::Unhashed => (
                "Valid, with no hash or signature",
                "Anyone could have written or changed this receipt.",
            ),
            Self::Unsigned => (
                "Valid and hashed, but unsigned",
                "Anyone could have written this receipt, or changed it and hashed it again.",
            ),
            Self::Untrusted => (
                "Valid and hashed, but its signer is not trusted",
                "The trust policy accepts none of its signatures.",
            ),
            Self::Unchecked => (
                "Valid and hashed, but its signature was not checked",
                "Without the signer's key, anyone could have written this receipt.",
            ),
            Self::Custody => (
                "Intact, and signed for custody only",
                "The signer vouches for having received these bytes, and for none of their claims.",
            ),
            Self::Signed => (
                "Intact and signed, but trust is not established",
                "The key signed exactly this content. No trust policy vouches for the key.",
            ),
            Self::Trusted => (
                "Intact, and signed by a trusted key",
                "The signer stands behind exactly this content.",
            ),
        };
        Finding { state: Badge::new(self.badge().tone, headline), detail: detail.into() }
    }
}
