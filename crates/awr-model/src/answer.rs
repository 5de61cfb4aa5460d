//! All that `awr-verify` says of one receipt.

use serde::{Serialize, Serializer};

use crate::spans::{self, TraceCheck, TraceState, Traces};
use crate::{ExitCode, IntegrityReport, IssueList, Standing, Validation, Verification};

/// A [`Verification`] with its trace commitments checked and its exit code. It serializes as
/// `awr-verify --json` prints it, without `file`.
///
/// ```
/// use awr_model::{Answer, Verifier};
///
/// let verification = Verifier::new().verify(b"{}");
/// let json = serde_json::to_value(Answer::new(&verification, false, None))?;
/// assert_eq!((&json["verdict"], &json["exit_code"]), (&"invalid".into(), &1.into()));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// What was found in the receipt itself.
    pub verification: &'a Verification<'a>,
    /// Each of its trace commitments, if it is valid.
    pub traces: Vec<TraceCheck<'a>>,
    /// Whether there were spans to check those against.
    pub spans_given: bool,
    /// What it earns.
    pub exit_code: ExitCode,
}

impl<'a> Answer<'a> {
    /// The answer under `--strict` or not, and with the traces of `--spans` or without.
    pub fn new(verification: &'a Verification<'a>, strict: bool, spans: Option<&Traces>) -> Self {
        let traces = match verification.validated() {
            Some(receipt) => spans::check(receipt.root(), spans),
            None => Vec::new(),
        };
        let spans_given = spans.is_some();
        let spans_prove_something = traces.iter().any(|check| check.state == TraceState::Verified);
        let exit_code = match verification.exit_code(strict) {
            ExitCode::Invalid => ExitCode::Invalid,
            _ if traces.iter().any(|check| check.state.is_failure()) => ExitCode::Integrity,
            ExitCode::Success if strict && spans_given && !spans_prove_something => {
                ExitCode::Unproven
            }
            earned => earned,
        };
        Self { verification, traces, spans_given, exit_code }
    }
}

#[derive(Serialize)]
struct AnswerJson<'a> {
    validation: &'a Validation,
    exit_code: u8,
    verdict: Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    integrity: Option<IntegrityReport<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unresolved_key_ids: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    distrusted: Vec<DistrustedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<ReviewJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_commitments: Option<&'a [TraceCheck<'a>]>,
}

#[derive(Serialize)]
struct DistrustedJson<'a> {
    key_id: &'a str,
    reason: &'static str,
}

#[derive(Serialize)]
struct ReviewJson<'a> {
    ok: bool,
    #[serde(flatten)]
    issues: IssueList<'a>,
}

impl Serialize for Answer<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let verification = self.verification;
        let mut json = AnswerJson {
            validation: verification.validation(),
            exit_code: self.exit_code as u8,
            verdict: verification.standing(),
            integrity: None,
            unresolved_key_ids: Vec::new(),
            distrusted: Vec::new(),
            error: None,
            review: None,
            trace_commitments: None,
        };
        if let Some(integrity) = verification.integrity()
            && let Some(report) = IntegrityReport::of(integrity)
        {
            json.integrity = Some(report);
            json.unresolved_key_ids = integrity.unresolved_key_ids();
        }
        if let Some(receipt) = verification.validated() {
            for (signature, reason) in receipt.distrusted() {
                let (key_id, reason) = (&*signature.key_id, reason.as_str());
                json.distrusted.push(DistrustedJson { key_id, reason });
            }
        }
        if let Validation::Unreadable(error) = verification.validation() {
            json.error = Some(error.to_string());
        }
        json.review = verification.review().map(|review| match review {
            Ok(()) => ReviewJson { ok: true, issues: IssueList::default() },
            Err(issues) => ReviewJson { ok: false, issues: issues.into() },
        });
        if self.spans_given || !self.traces.is_empty() {
            json.trace_commitments = Some(&self.traces);
        }
        json.serialize(serializer)
    }
}
