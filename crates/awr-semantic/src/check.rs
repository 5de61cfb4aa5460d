//! The semantic stage.

use awr_jcs::Value;
use awr_schema::{Issues, Shaped, Version};

use crate::findings::Findings;
use crate::records::Records;
use crate::{ClaimLevel, criteria};

/// A receipt that passed every stage of validation. That says nothing of its hash or signatures.
#[derive(Debug, Clone, Copy)]
pub struct Valid<'a> {
    shaped: Shaped<'a>,
    claimed: Option<ClaimLevel>,
    supported: ClaimLevel,
}

impl<'a> Valid<'a> {
    /// The receipt.
    pub fn root(self) -> Value<'a> {
        self.shaped.root()
    }

    /// Its version.
    pub fn version(self) -> Version {
        self.shaped.version()
    }

    /// The level that it claims, if any.
    pub fn claim_level(self) -> Option<ClaimLevel> {
        self.claimed
    }

    /// The highest level that its own records support, whatever it claims.
    pub fn highest_supported_claim_level(self) -> ClaimLevel {
        self.supported
    }
}

/// Checks every rule of the receipt's version.
///
/// # Errors
/// All the issues together.
pub fn check(receipt: Shaped<'_>) -> Result<Valid<'_>, Issues> {
    // The order is the contract's: it decides which issues are listed when there are too many.
    // A rule of a later version finds nothing to judge in an earlier receipt.
    let mut findings = Findings::default();
    let records = Records::of(receipt.root());
    records.check_ids(&mut findings);
    records.check_times(&mut findings);
    records.check_statuses(&mut findings);
    criteria::check(&records, &mut findings);
    records.check_provenance(&mut findings);
    records.check_later_lists(&mut findings);

    let claimed = records.outcome.str("claim_level").and_then(ClaimLevel::named);
    let supported = ClaimLevel::highest_supported(receipt);
    if let Some(claimed) = claimed.filter(|claimed| *claimed > supported) {
        claimed.lacks(receipt).into_iter().for_each(|lack| findings.0.report(|| lack));
    }
    findings.0.into_result().map(|()| Valid { shaped: receipt, claimed, supported })
}
