//! What a gate answers.

/// Whether a gate passes. Of the failures, the first that applies counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    /// A receipt is unreadable or invalid.
    Invalid,
    /// A receipt's hash or signature does not hold.
    Altered,
    /// The policy is not met.
    Unmet,
    /// The policy is met.
    Passed,
}

impl Ruling {
    /// The exit code of `awr gate`.
    pub fn exit_code(self) -> awr_model::ExitCode {
        match self {
            Self::Invalid => awr_model::ExitCode::Invalid,
            Self::Altered => awr_model::ExitCode::Integrity,
            Self::Unmet => awr_model::ExitCode::Unproven,
            Self::Passed => awr_model::ExitCode::Success,
        }
    }
}
