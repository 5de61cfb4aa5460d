//! The one verdict on a receipt. Exit codes, headlines, the gate and the ledger all follow from it.

use std::fmt;

use awr_sig::{Attests, Distrust, Integrity};
use serde::{Serialize, Serializer};

use crate::{ContentState, CryptoState, SignatureReport, TrustState};

/// How far a receipt can be relied on: what its validity, content, signatures and trust come to.
/// Those answers are still there, apart, in the [`Verification`](crate::Verification).
///
/// It has no order, so that no comparison can let a forgery through. Ask for what you need:
///
/// ```
/// use awr_model::{Standing, Verifier};
///
/// let standing = Verifier::new().verify(b"{}").standing();
/// assert!(standing.is_failure());
/// assert_ne!(standing, Standing::Trusted);
/// ```
///
/// No standing says that what a receipt claims is true.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Standing {
    /// It is unreadable, or breaks the contract's rules.
    Invalid,
    /// It declares a hash that its content does not have, or that cannot be read.
    Altered,
    /// Its content has its hash, and one of its signatures does not hold.
    BadSignature,
    /// It declares no hash, so an edit would not show.
    Unhashed,
    /// Its content has its hash, and nobody signed it.
    Unsigned,
    /// There is a trust policy, and it accepts none of the signatures.
    Untrusted,
    /// There is no trust policy, and no key was at hand for the signatures that endorse it.
    Unchecked,
    /// Its signers vouch only for having held it, and one of them was verified.
    CustodyOnly,
    /// A key that you gave signed exactly this content. There is no trust policy.
    Signed,
    /// A key that the trust policy accepts for this actor signed exactly this content.
    Trusted,
}

impl Standing {
    /// Every standing, failures first, for listing them.
    pub const ALL: [Self; 10] = [
        Self::Invalid,
        Self::Altered,
        Self::BadSignature,
        Self::Unhashed,
        Self::Unsigned,
        Self::Untrusted,
        Self::Unchecked,
        Self::CustodyOnly,
        Self::Signed,
        Self::Trusted,
    ];

    /// That of a receipt which is known to be valid, and has this `integrity`.
    pub fn of(integrity: &Integrity) -> Self {
        let signatures = &integrity.signatures;
        if integrity.content.state.is_failure() {
            return Self::Altered;
        }
        if signatures.iter().any(|signature| signature.cryptographic_state.is_failure()) {
            return Self::BadSignature;
        }
        if integrity.content.state == ContentState::NotPresent {
            return Self::Unhashed;
        }
        if signatures.is_empty() {
            return Self::Unsigned;
        }

        // Anyone can add a signature. So under a policy, one that it does not accept counts for
        // nothing, and cannot hide that another was refused.
        let has_policy = signatures.iter().any(|it| it.trust_state != TrustState::NotEvaluated);
        let mut endorsements = signatures.iter().filter(|it| !is_seal(it));
        if endorsements.clone().any(|it| it.trust_state == TrustState::Trusted) {
            Self::Trusted
        } else if signatures.iter().all(is_seal) && signatures.iter().any(shows_custody) {
            Self::CustodyOnly
        } else if has_policy {
            Self::Untrusted
        } else if endorsements.any(|it| it.cryptographic_state == CryptoState::Verified) {
            Self::Signed
        } else {
            Self::Unchecked
        }
    }

    /// Whether something is wrong with the receipt, as opposed to merely unproven. No total may
    /// count such a receipt.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Invalid | Self::Altered | Self::BadSignature)
    }

    /// Its name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Altered => "altered",
            Self::BadSignature => "bad_signature",
            Self::Unhashed => "unhashed",
            Self::Unsigned => "unsigned",
            Self::Untrusted => "untrusted",
            Self::Unchecked => "unchecked",
            Self::CustodyOnly => "custody_only",
            Self::Signed => "signed",
            Self::Trusted => "trusted",
        }
    }

    /// The standing with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|standing| standing.as_str() == name)
    }
}

/// Whether the signature vouches for custody alone.
fn is_seal(signature: &SignatureReport) -> bool {
    signature.attests == Some(Attests::Ingested)
}

/// Whether a seal verified, under a key that the policy has nothing else against.
fn shows_custody(seal: &SignatureReport) -> bool {
    seal.cryptographic_state == CryptoState::Verified
        && matches!(seal.distrust(), None | Some(Distrust::Unlisted | Distrust::CustodyOnly))
}

/// A few words for people, such as `trusted signer`.
impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Invalid => "invalid",
            Self::Altered => "altered",
            Self::BadSignature => "bad signature",
            Self::Unhashed => "no hash",
            Self::Unsigned => "unsigned",
            Self::Untrusted => "untrusted signer",
            Self::Unchecked => "signature not checked",
            Self::CustodyOnly => "custody only",
            Self::Signed => "signed, trust unknown",
            Self::Trusted => "trusted signer",
        })
    }
}

impl Serialize for Standing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
