//! The counts at the end of an archive, with each question kept apart.

use std::collections::BTreeMap;
use std::fmt;

use awr_model::{ClaimLevel, ContentState, CryptoState, TrustState, Validation};
use indicatif::HumanCount;

use super::Verdict;
use super::traces::TraceState;
use crate::exit::Exit;
use crate::terminal::{BAD, GOOD, OPEN, counted};

/// One thing to count. The order here is the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Valid,
    Invalid,
    Unreadable,
    Content(ContentState),
    Signature(CryptoState),
    /// A verified signature on altered content, which must not swell the good count.
    SignedOtherContent,
    Unsigned,
    Trust(TrustState),
    Trace(TraceState),
    Supports(ClaimLevel),
    Review {
        valid: bool,
    },
}

impl Mark {
    /// The line that it goes on, and its name there.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Valid => ("receipts", "valid"),
            Self::Invalid => ("receipts", "INVALID"),
            Self::Unreadable => ("receipts", "UNREADABLE"),
            Self::Content(ContentState::Mismatch) => ("content", "ALTERED (mismatch)"),
            Self::Content(ContentState::NotPresent) => ("content", "without a hash"),
            Self::Content(state) => ("content", state.as_str()),
            Self::Signature(CryptoState::NotChecked) => ("signatures", "not checked"),
            Self::Signature(CryptoState::Invalid) => ("signatures", "INVALID"),
            Self::Signature(state) => ("signatures", state.as_str()),
            Self::SignedOtherContent => ("signatures", "for OTHER CONTENT"),
            Self::Unsigned => ("signatures", "absent"),
            Self::Trust(TrustState::NotEvaluated) => ("trust", "not evaluated"),
            Self::Trust(state) => ("trust", state.as_str()),
            Self::Trace(TraceState::Verified) => ("traces", "verified"),
            Self::Trace(TraceState::Mismatch) => ("traces", "MISMATCH"),
            Self::Trace(TraceState::NoSpans) => ("traces", "with NO SPANS"),
            Self::Trace(TraceState::Empty) => ("traces", "empty"),
            Self::Trace(TraceState::NotChecked) => ("traces", "not checked"),
            Self::Supports(level) => ("claim support", level.as_str()),
            Self::Review { valid: true } => ("reviews", "valid"),
            Self::Review { valid: false } => ("reviews", "with issues"),
        }
    }
}

/// What one receipt adds to the summary. An invalid one counts only as that.
pub(super) struct Marks {
    exit: Exit,
    marks: Vec<Mark>,
}

impl Marks {
    pub(super) fn of(verdict: &Verdict<'_>) -> Self {
        let verification = verdict.verification;
        let mut marks = Vec::with_capacity(8);
        match (verification.validation(), verification.integrity()) {
            (Validation::Valid(claims), Some(integrity)) => {
                let content = integrity.content.state;
                let level = claims.highest_supported_claim_level;
                marks.extend([Mark::Valid, Mark::Content(content), Mark::Supports(level)]);
                marks.extend(integrity.signatures.is_empty().then_some(Mark::Unsigned));
                for signature in &integrity.signatures {
                    match signature.cryptographic_state {
                        CryptoState::Verified if content.is_failure() => {
                            marks.push(Mark::SignedOtherContent)
                        }
                        state => marks
                            .extend([Mark::Signature(state), Mark::Trust(signature.trust_state)]),
                    }
                }
                // What an altered receipt commits to is unknown.
                let traces = verdict.traces.iter().filter(|_| !content.is_failure());
                marks.extend(traces.map(|check| Mark::Trace(check.state)));
                marks.extend(
                    verification.review().map(|review| Mark::Review { valid: review.is_ok() }),
                );
            }
            (Validation::Unreadable(_), _) => marks.push(Mark::Unreadable),
            _ => marks.push(Mark::Invalid),
        }
        Self { exit: verdict.exit, marks }
    }
}

#[derive(Default)]
pub(super) struct Summary {
    receipts: u64,
    failed: u64,
    worst: Option<Exit>,
    counts: BTreeMap<Mark, u64>,
}

impl Summary {
    pub(super) fn add(&mut self, one: &Marks) {
        self.receipts += 1;
        self.failed += u64::from(one.exit != Exit::Success);
        self.worst = Some(self.exit().min(one.exit));
        one.marks.iter().for_each(|mark| *self.counts.entry(*mark).or_default() += 1);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.receipts == 0
    }

    pub(super) fn exit(&self) -> Exit {
        self.worst.unwrap_or(Exit::Success)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            if self.failed > 0 { "\n" } else { "" },
            counted(self.receipts, "receipt")
        )?;
        let mut line = "";
        for (mark, count) in &self.counts {
            let (topic, name) = mark.words();
            match std::mem::replace(&mut line, topic) == topic {
                true => write!(f, ", {} {name}", HumanCount(*count))?,
                false => write!(f, "\n  {topic:<14} {} {name}", HumanCount(*count))?,
            }
        }
        let open = [Mark::Unsigned, Mark::Signature(CryptoState::NotChecked)];
        if self.failed > 0 {
            writeln!(
                f,
                "\n\n{BAD}FAILED:{BAD:#} {} of {}.",
                HumanCount(self.failed),
                HumanCount(self.receipts)
            )
        } else if open.iter().any(|mark| self.counts.contains_key(mark)) {
            writeln!(
                f,
                "\n\n{OPEN}No failures.{OPEN:#} Some signatures are absent or unchecked; --strict fails those."
            )
        } else {
            writeln!(f, "\n\n{GOOD}No failures.{GOOD:#} What the receipts claim was not checked.")
        }
    }
}
