//! A result as `--json` prints it.

use std::borrow::Cow;

use awr_model::archive::Place;
use awr_model::spans::TraceCheck;
use awr_model::{Integrity, IntegrityReport, IssueList, Validation};
use serde::Serialize;

use super::Verdict;
use crate::inputs::Origin;

#[derive(Serialize)]
pub(super) struct Json<'a> {
    file: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    validation: &'a Validation,
    exit_code: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    integrity: Option<IntegrityReport<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unresolved_key_ids: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<Review<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_commitments: Option<&'a [TraceCheck<'a>]>,
}

#[derive(Serialize)]
struct Review<'a> {
    ok: bool,
    #[serde(flatten)]
    issues: IssueList<'a>,
}

impl<'a> Json<'a> {
    pub(super) fn new(origin: &'a Origin, verdict: &'a Verdict<'a>) -> Self {
        let verification = verdict.verification;
        let (validation, integrity) = (verification.validation(), verification.integrity());
        let report = integrity.and_then(IntegrityReport::of);
        let unresolved = integrity.filter(|_| report.is_some()).map(Integrity::unresolved_key_ids);
        let (line, index) = match origin.place {
            Some(Place::Line(line)) => (Some(line), None),
            Some(Place::Index(index)) => (None, Some(index)),
            None => (None, None),
        };
        Self {
            file: origin.path.to_string_lossy(),
            line,
            index,
            validation,
            exit_code: verdict.exit.code(),
            integrity: report,
            unresolved_key_ids: unresolved.unwrap_or_default(),
            error: match validation {
                Validation::Unreadable(error) => Some(error.to_string()),
                _ => None,
            },
            review: verification.review().map(|review| Review {
                ok: review.is_ok(),
                issues: review.as_ref().err().map(IssueList::from).unwrap_or_default(),
            }),
            trace_commitments: (verdict.spans_given || !verdict.traces.is_empty())
                .then_some(&verdict.traces),
        }
    }
}
