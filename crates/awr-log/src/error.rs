//! Why something of a log could not be read, or does not hold.

/// Why something of a log could not be read, or does not hold. Names from the input are quoted
/// with escapes, so a message is safe to print.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is no verifier key of the kind that is needed.
    #[error("not a usable verifier key: {0}")]
    Key(&'static str),
    /// The text is no signed checkpoint.
    #[error("not a signed checkpoint: {0}")]
    Checkpoint(&'static str),
    /// The text is no `.tlog-proof`.
    #[error("not a log proof: {0}")]
    Proof(&'static str),
    /// The bytes are not a tile or a bundle of the size that its path gives.
    #[error("a malformed tile: {0}")]
    Tile(&'static str),
    /// An entry of a known kind has the wrong length, or it is empty.
    #[error("a malformed log entry")]
    Entry,
    /// The policy file breaks a rule of its format.
    #[error("line {line} of the log policy: {fault}")]
    Policy {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        fault: String,
    },
    /// The checkpoint has an origin for which no key is pinned.
    #[error("it is from the log {0:?}, which is not pinned")]
    OtherLog(String),
    /// The key of this name did not sign.
    #[error("the pinned key of {0:?} did not sign the checkpoint")]
    NotSigned(String),
    /// A line claims to be by the key of this name, and is not.
    #[error("the signature of {0:?} on the checkpoint is invalid")]
    BadSignature(String),
    /// Too few of the policy's witnesses cosigned.
    #[error("too few witnesses cosigned the checkpoint to meet the quorum")]
    NoQuorum,
    /// The path does not lead from the entry to the signed root.
    #[error("the proof is not for this receipt, or one of the two was altered")]
    NotIncluded,
}
