//! The contract's exit codes for a receipt.

use crate::{CryptoState, Standing, Verification};

/// What a receipt earns from `awr-verify`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitCode {
    /// 0: nothing failed.
    Success = 0,
    /// 1: it is unreadable or invalid.
    Invalid = 1,
    /// 2: a hash, a signature or a trace commitment does not hold.
    Integrity = 2,
    /// 3: proof was demanded, and some is absent, unchecked or untrusted.
    Unproven = 3,
}

impl Verification<'_> {
    /// What the receipt earns. With `strict`, it must be [`Standing::Trusted`] if there is a trust
    /// policy. If there is none, it needs a verified hash and signatures that all verify.
    pub fn exit_code(&self, strict: bool) -> ExitCode {
        match self.standing() {
            Standing::Invalid => ExitCode::Invalid,
            Standing::Altered | Standing::BadSignature => ExitCode::Integrity,
            _ if !strict => ExitCode::Success,
            Standing::Trusted => ExitCode::Success,
            Standing::Signed | Standing::CustodyOnly if self.all_verify_without_a_policy() => {
                ExitCode::Success
            }
            _ => ExitCode::Unproven,
        }
    }

    fn all_verify_without_a_policy(&self) -> bool {
        self.integrity().is_some_and(|integrity| {
            integrity.signatures.iter().all(|signature| {
                signature.cryptographic_state == CryptoState::Verified
                    && signature.distrust().is_none()
            })
        })
    }
}
