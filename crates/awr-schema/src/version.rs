//! The versions of the contract, and their schemas.

/// The JSON Schema of the review extension.
pub const REVIEW_SCHEMA: &str = include_str!("../schema/review.v1.json");

/// The JSON Schema of an integrity report.
pub const INTEGRITY_REPORT_SCHEMA: &str = include_str!("../schema/integrity-report.v0.1.json");

/// A version of the contract. Each only adds optional members to the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Version {
    /// `agent-work-receipt/v0.1`.
    V0_1,
    /// Adds identified criteria, expected outcomes, provenance and the trajectory.
    V0_2,
    /// Adds claim levels, effects, coverage, a verifier per check and trace commitments.
    V0_3,
}

impl Version {
    /// Every version, oldest first.
    pub const ALL: [Self; 3] = [Self::V0_1, Self::V0_2, Self::V0_3];
    /// The newest version.
    pub const LATEST: Self = Self::V0_3;

    /// The value of `schema_version`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::V0_1 => "agent-work-receipt/v0.1",
            Self::V0_2 => "agent-work-receipt/v0.2",
            Self::V0_3 => "agent-work-receipt/v0.3",
        }
    }

    /// The version with this `schema_version`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|version| version.as_str() == name)
    }

    /// The version's JSON Schema.
    pub fn schema(self) -> &'static str {
        match self {
            Self::V0_1 => include_str!("../schema/receipt.v0.1.json"),
            Self::V0_2 => include_str!("../schema/receipt.v0.2.json"),
            Self::V0_3 => include_str!("../schema/receipt.v0.3.json"),
        }
    }
}
