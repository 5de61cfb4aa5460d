//! Why a signature is not trusted.

use std::fmt;

/// Why a trust policy does not accept a signature. It displays as words that follow "the key".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distrust {
    /// The policy does not list the signature's key id.
    Unlisted,
    /// The signature did not verify under the key that the policy lists for its id.
    Unverified,
    /// The key is revoked.
    Revoked,
    /// The signature attests `ingested`, which vouches for custody alone.
    CustodyOnly,
    /// The key may not vouch for this receipt's actor.
    OtherActor,
    /// The key is valid only for a time, and the signature states none.
    Undated,
    /// The signature's time is outside the key's.
    OutsideWindow,
    /// The policy gave no reason.
    Refused,
    /// The policy failed to decide.
    PolicyFailed,
}

impl Distrust {
    /// The reason's name in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unlisted => "unlisted",
            Self::Unverified => "unverified",
            Self::Revoked => "revoked",
            Self::CustodyOnly => "custody_only",
            Self::OtherActor => "other_actor",
            Self::Undated => "undated",
            Self::OutsideWindow => "outside_window",
            Self::Refused => "refused",
            Self::PolicyFailed => "policy_failed",
        }
    }
}

impl fmt::Display for Distrust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unlisted => "is not in the policy",
            Self::Unverified => "was not verified with the policy's key",
            Self::Revoked => "is revoked",
            Self::CustodyOnly => "attests \"ingested\", which endorses no claim",
            Self::OtherActor => "does not speak for this actor",
            Self::Undated => "has a window, and its signature has no signed_at",
            Self::OutsideWindow => "signed outside its window",
            Self::Refused => "is refused by the policy",
            Self::PolicyFailed => "could not be judged by the policy",
        })
    }
}
