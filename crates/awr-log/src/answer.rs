//! Whether a receipt is in a pinned log: an answer apart from its content, signatures and trust.

use awr_model::{Digest, ExitCode, Validated};
use serde::{Serialize, Serializer};

use crate::{Cosignature, Error, Inclusion, Policy, Proof, receipt_digest};

/// What a receipt's proof shows. Only [`Logged::Verified`] says that the receipt is in a log, and
/// that says nothing of who wrote it. It serializes as the member `log` of `awr-verify --json`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Logged {
    /// A pinned log holds exactly this receipt, and the quorum of witnesses cosigned.
    Verified(Inclusion),
    /// No log is pinned, or the receipt is not valid.
    NotChecked,
    /// There is no proof.
    NoProof,
    /// The proof is from a log of this origin, which is not pinned.
    OtherLog(String),
    /// The proof holds, and has too few cosignatures.
    NotWitnessed,
    /// The proof is malformed, forged, or for other content, for this reason, which is safe to print.
    Invalid(String),
}

impl Logged {
    /// Checks the text of a `.tlog-proof`, if there is one, against a receipt.
    pub fn check(receipt: Validated<'_>, proof: Option<&str>, policy: &Policy) -> Self {
        match receipt_digest(receipt.root()) {
            Some(digest) => Self::check_digest(digest, proof, policy),
            None => Self::NotChecked,
        }
    }

    /// As [`Logged::check`], for one who has the [`receipt_digest`] already.
    pub fn check_digest(digest: Digest, proof: Option<&str>, policy: &Policy) -> Self {
        if policy.logs().is_empty() {
            return Self::NotChecked;
        }
        let Some(proof) = proof else { return Self::NoProof };
        match Proof::parse(proof).and_then(|proof| proof.verify_receipt(digest, policy)) {
            Ok(inclusion) => Self::Verified(inclusion),
            Err(Error::OtherLog(origin)) => Self::OtherLog(origin),
            Err(Error::NoQuorum) => Self::NotWitnessed,
            Err(error) => Self::Invalid(error.to_string()),
        }
    }

    /// Its name in JSON.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Verified(_) => "verified",
            Self::NotChecked => "not_checked",
            Self::NoProof => "no_proof",
            Self::OtherLog(_) => "other_log",
            Self::NotWitnessed => "not_witnessed",
            Self::Invalid(_) => "invalid",
        }
    }

    /// Why the receipt is not shown to be in the log, in words that are safe to print. `None` if it is.
    pub fn shortfall(&self) -> Option<String> {
        Some(match self {
            Self::Verified(_) => return None,
            Self::NotChecked => "that needs a valid receipt, and the log's key".into(),
            Self::NoProof => "no proof says that it is in the log".into(),
            Self::OtherLog(origin) => Error::OtherLog(origin.clone()).to_string(),
            Self::NotWitnessed => Error::NoQuorum.to_string(),
            Self::Invalid(why) => why.clone(),
        })
    }
}

#[derive(Serialize)]
struct LoggedJson<'a> {
    state: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    inclusion: Option<InclusionJson<'a>>,
}

#[derive(Serialize)]
struct InclusionJson<'a> {
    origin: &'a str,
    index: u64,
    size: u64,
    imported_at: u64,
    cosignatures: &'a [Cosignature],
}

impl Serialize for Logged {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json =
            LoggedJson { state: self.as_str(), reason: self.shortfall(), inclusion: None };
        if let Self::Verified(Inclusion { index, opening, accepted }) = self {
            json.inclusion = Some(InclusionJson {
                origin: &accepted.checkpoint.origin,
                index: *index,
                size: accepted.checkpoint.size,
                imported_at: opening.imported_at,
                cosignatures: &accepted.cosignatures,
            });
        }
        json.serialize(serializer)
    }
}

/// All that `awr-verify` says of one receipt, with the answer on the log if that was asked for.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The other answers. Its exit code takes the log into account.
    #[serde(flatten)]
    pub receipt: awr_model::Answer<'a>,
    /// `None` if there was neither a pinned log nor a proof.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Logged>,
}

impl<'a> Answer<'a> {
    /// Joins the answers. Whoever pins a log asks for proof, so its absence earns
    /// [`ExitCode::Unproven`]; a proof that does not hold earns [`ExitCode::Integrity`].
    pub fn new(mut receipt: awr_model::Answer<'a>, log: Option<Logged>) -> Self {
        receipt.exit_code = match (receipt.exit_code, &log) {
            (ExitCode::Invalid, _) => ExitCode::Invalid,
            (_, Some(Logged::Invalid(_))) => ExitCode::Integrity,
            (
                ExitCode::Success,
                Some(Logged::NoProof | Logged::OtherLog(_) | Logged::NotWitnessed),
            ) => ExitCode::Unproven,
            (earned, _) => earned,
        };
        Self { receipt, log }
    }

    /// Checks the text of a proof, if there is one, and joins the answers.
    pub fn with_proof(
        receipt: awr_model::Answer<'a>,
        proof: Option<&str>,
        policy: &Policy,
    ) -> Self {
        if proof.is_none() && policy.logs().is_empty() {
            return Self::new(receipt, None);
        }
        let log = match receipt.verification.validated() {
            Some(valid) => Logged::check(valid, proof, policy),
            None => Logged::NotChecked,
        };
        Self::new(receipt, Some(log))
    }
}
