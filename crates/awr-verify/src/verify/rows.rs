//! Each separate answer about a receipt, as one row for people.

use std::fmt;

use anstyle::Style;
use awr_log::{Answer, Logged};
use awr_model::jcs::Printable;
use awr_model::schema::shown;
use awr_model::sig::Integrity;
use awr_model::sig::{Attests, ContentCheck};
use awr_model::spans::{TraceCheck, TraceState};
use awr_model::{
    Claims, ContentState, CryptoState, Issues, SignatureReport, TrustState, Validation,
};
use indicatif::HumanCount;

use crate::terminal::{BAD, GOOD, OPEN, PLAIN, counted};

pub(super) struct Row {
    pub(super) topic: &'static str,
    pub(super) style: Style,
    state: &'static str,
    detail: String,
}

fn row(topic: &'static str, style: Style, state: &'static str, detail: impl Into<String>) -> Row {
    Row { topic, style, state, detail: detail.into() }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { topic, style, state, detail } = self;
        writeln!(f, "  {topic:<10} {style}{state:<16}{style:#} {detail}")
    }
}

pub(super) fn all(answer: &Answer<'_>) -> Vec<Row> {
    let verification = answer.receipt.verification;
    let Some(receipt) = verification.validated() else { return refused(answer) };
    let (id, claims, integrity) =
        (shown(receipt.receipt_id()), receipt.claims(), receipt.integrity());
    let mut rows =
        vec![row("receipt", GOOD, "valid", format!("{id}, {}", claims.version.as_str()))];
    rows.extend(proofs(integrity));
    rows.extend(answer.log.as_ref().map(log));
    let altered = integrity.content.state.is_failure();
    if !altered {
        rows.push(claim(claims));
    }
    rows.extend(answer.receipt.traces.iter().map(|check| trace(check, altered)));
    if answer.receipt.spans_given && answer.receipt.traces.is_empty() {
        rows.push(row(
            "trace",
            OPEN,
            "none",
            "it commits to no trace, so the spans are not checked",
        ));
    }
    rows.extend(verification.review().map(review));
    rows
}

/// Of an invalid receipt's integrity, only the bad news is worth telling.
fn refused(answer: &Answer<'_>) -> Vec<Row> {
    let first = match answer.receipt.verification.validation() {
        Validation::Invalid(issues)
            if issues.listed().iter().all(|it| it.code.starts_with("semantic.")) =>
        {
            row("receipt", BAD, "INVALID", "its shape is right, and its records disagree")
        }
        Validation::Invalid(_) => row(
            "receipt",
            BAD,
            "INVALID",
            "its ids, times and claims are checked once its shape is right",
        ),
        _ => row("receipt", BAD, "UNREADABLE", "it could not be read as JSON"),
    };
    let altered = answer
        .receipt
        .verification
        .integrity()
        .filter(|it| it.content.state == ContentState::Mismatch);
    [first].into_iter().chain(altered.map(|integrity| content(&integrity.content))).collect()
}

/// The rows on content, signatures and trust.
pub(super) fn proofs(integrity: &Integrity) -> Vec<Row> {
    let mut rows = vec![content(&integrity.content)];
    let intact = integrity.content.state == ContentState::Verified;
    for report in &integrity.signatures {
        rows.push(signature(report, intact));
        rows.extend(trust(report, intact));
    }
    if integrity.signatures.is_empty() {
        rows.push(row("signature", OPEN, "none", "the receipt is unsigned"));
    } else if integrity.signatures.iter().all(|it| it.trust_state == TrustState::NotEvaluated) {
        rows.push(row("trust", PLAIN, "not evaluated", "nothing says whose keys these are"));
    }
    rows
}

fn content(check: &ContentCheck) -> Row {
    let computed = check.computed;
    let (style, state, detail) = match (check.state, check.declared_digest) {
        (ContentState::Verified, _) => (GOOD, "verified", format!("sha-256 {computed}")),
        (ContentState::Mismatch, Some(declared)) => (
            BAD,
            "ALTERED",
            format!("mismatch: it declares the hash {declared:.16}…, and has {computed:.16}…"),
        ),
        (ContentState::NotPresent, _) => {
            (OPEN, "not checked", "the receipt declares no hash".into())
        }
        (state, _) => (BAD, "NOT CHECKED", format!("the declared hash is {}", state.as_str())),
    };
    row("content", style, state, detail)
}

fn signature(report: &SignatureReport, intact: bool) -> Row {
    let key = format!("key {}", shown(&report.key_id));
    let (style, state, detail) = match (report.cryptographic_state, report.attests) {
        (CryptoState::Verified, _) if !intact => {
            (BAD, "OTHER CONTENT", format!("{key} signed the declared hash, not what is here now"))
        }
        (CryptoState::Verified, Some(Attests::Ingested)) => (
            OPEN,
            "verified",
            format!("{key}; ingested: it attests custody only, and endorses no claim"),
        ),
        (CryptoState::Verified, Some(Attests::Observed)) => {
            (GOOD, "verified", format!("{key}; it attests that the signer observed the facts"))
        }
        (CryptoState::Verified, None) => (GOOD, "verified", key),
        (CryptoState::NotChecked, _) => {
            (OPEN, "not checked", format!("no usable public {key}; give it with --key or --keys"))
        }
        (CryptoState::Invalid, _) => {
            (BAD, "INVALID", format!("{key}: forged or edited, or this is the wrong public key"))
        }
        (state, _) => (BAD, "NOT CHECKED", format!("{key}: {}", state.as_str())),
    };
    row("signature", style, state, detail)
}

fn trust(report: &SignatureReport, intact: bool) -> Option<Row> {
    Some(match (report.trust_state, report.distrust()) {
        (TrustState::NotEvaluated, _) => return None,
        (state, Some(reason)) => row("trust", OPEN, state.as_str(), format!("this key {reason}")),
        (_, None) if intact => row("trust", GOOD, "trusted", "this key speaks for the actor"),
        (_, None) => {
            row("trust", BAD, "OTHER CONTENT", "the key is trusted, and did not sign this")
        }
    })
}

fn log(logged: &Logged) -> Row {
    let why = logged.shortfall().unwrap_or_default();
    match logged {
        Logged::Verified(inclusion) => {
            let origin = Printable::new(&inclusion.accepted.checkpoint.origin);
            let mut detail = format!("entry {} of {origin}", inclusion.index);
            let cosignatures = &inclusion.accepted.cosignatures;
            let names: Vec<_> = cosignatures.iter().map(|it| it.witness.as_str()).collect();
            if !names.is_empty() {
                detail += &format!(", cosigned by {}", Printable::new(&names.join(", ")));
            }
            row("log", GOOD, "verified", detail)
        }
        Logged::NotChecked => {
            row("log", OPEN, "not checked", "it has a proof; give the log's key with --log-key")
        }
        Logged::NoProof => row("log", OPEN, "no proof", "`awr push` keeps one beside the receipt"),
        Logged::OtherLog(_) => row("log", OPEN, "other log", why),
        Logged::NotWitnessed => {
            row("log", OPEN, "not witnessed", format!("{why}; try `awr push --proofs witnessed`"))
        }
        Logged::Invalid(_) => row("log", BAD, "INVALID", why),
    }
}

fn claim(claims: Claims) -> Row {
    let supported = claims.highest_supported_claim_level.as_str();
    let support = format!("its own records support up to \"{supported}\"");
    match claims.claim_level {
        Some(level) => row("claim", PLAIN, level.as_str(), format!("so it says; {support}")),
        None => row("claim", PLAIN, "none stated", support),
    }
}

fn trace(check: &TraceCheck<'_>, altered: bool) -> Row {
    let given = counted(check.span_count.unwrap_or_default(), "span");
    let (style, state, detail) = match (check.state, check.leaf_count) {
        (TraceState::Verified, _) if altered => {
            (BAD, "OTHER CONTENT", "the spans match, but the commitment may be altered".into())
        }
        (TraceState::Verified, _) => (GOOD, "verified", given),
        (TraceState::Mismatch, Some(count)) if Some(count) != check.span_count => {
            (BAD, "MISMATCH", format!("{given} given, and {} committed", HumanCount(count)))
        }
        (TraceState::Mismatch, _) => (BAD, "MISMATCH", "these are not the committed spans".into()),
        (TraceState::NoSpans, _) => (BAD, "NO SPANS", "no span given is in this trace".into()),
        (TraceState::Empty, _) => (OPEN, "empty", "it commits to no spans".into()),
        (TraceState::NotChecked, _) => (OPEN, "not checked", "give its spans with --spans".into()),
    };
    row("trace", style, state, format!("{}: {detail}", shown(check.trace_id)))
}

fn review(answer: &Result<(), Issues>) -> Row {
    match answer {
        Ok(()) => row("review", GOOD, "valid", awr_model::REVIEW_EXTENSION),
        Err(issues) => {
            let detail =
                format!("{}, apart from the receipt's verdict", counted(issues.count(), "issue"));
            row("review", OPEN, "has issues", detail)
        }
    }
}
