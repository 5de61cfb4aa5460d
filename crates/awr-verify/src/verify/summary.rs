//! The counts at the end of an archive, with each question kept apart.

use std::fmt;

use awr_log::{Answer, Logged};
use awr_model::sig::Distrust;
use awr_model::spans::TraceState;
use awr_model::{ClaimLevel, ContentState, CryptoState, Standing, TrustState, Validation};
use indicatif::HumanCount;

use crate::exit::Exit;
use crate::inputs::PassedOver;
use crate::terminal::{BAD, GOOD, OPEN, counted};

/// One thing to count.
#[derive(Clone, Copy, PartialEq, Eq)]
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
    Distrust(Distrust),
    /// Its place on the line, and its name.
    Log(u8, &'static str),
    Trace(TraceState),
    Supports(ClaimLevel),
    Review {
        valid: bool,
    },
}

/// The summary's lines, in order.
const TOPICS: [&str; 9] = [
    "receipts",
    "content",
    "signatures",
    "trust",
    "not trusted",
    "log",
    "traces",
    "claim support",
    "reviews",
];

impl Mark {
    fn log(logged: &Logged) -> Self {
        match logged {
            Logged::Verified(_) => Self::Log(0, "verified"),
            Logged::NotChecked => Self::Log(1, "not checked"),
            Logged::NoProof => Self::Log(2, "without a proof"),
            Logged::OtherLog(_) => Self::Log(3, "in another log"),
            Logged::NotWitnessed => Self::Log(4, "not witnessed"),
            Logged::Invalid(_) => Self::Log(5, "INVALID"),
        }
    }

    /// Its place on its line.
    fn place(self) -> u8 {
        match self {
            Self::Valid | Self::Review { valid: false } => 0,
            Self::Invalid | Self::Review { valid: true } => 1,
            Self::Unreadable => 2,
            Self::Content(state) => state as u8,
            Self::Signature(state) => state as u8,
            Self::SignedOtherContent => u8::MAX - 1,
            Self::Unsigned => u8::MAX,
            Self::Trust(state) => state as u8,
            Self::Distrust(reason) => reason as u8,
            Self::Log(place, _) => place,
            Self::Trace(state) => state as u8,
            Self::Supports(level) => level as u8,
        }
    }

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
            Self::Distrust(reason) => ("not trusted", reason.as_str()),
            Self::Log(_, name) => ("log", name),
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
    standing: Standing,
    marks: Vec<Mark>,
}

impl Marks {
    pub(super) fn of(answer: &Answer<'_>) -> Self {
        let verification = answer.receipt.verification;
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
                        state => {
                            marks.extend([
                                Mark::Signature(state),
                                Mark::Trust(signature.trust_state),
                            ]);
                            marks.extend(signature.distrust().map(Mark::Distrust));
                        }
                    }
                }
                marks.extend(answer.log.as_ref().map(Mark::log));
                // What an altered receipt commits to is unknown.
                let traces = answer.receipt.traces.iter().filter(|_| !content.is_failure());
                marks.extend(traces.map(|check| Mark::Trace(check.state)));
                marks.extend(
                    verification.review().map(|review| Mark::Review { valid: review.is_ok() }),
                );
            }
            (Validation::Unreadable(_), _) => marks.push(Mark::Unreadable),
            _ => marks.push(Mark::Invalid),
        }
        Self {
            exit: Exit::from(answer.receipt.exit_code),
            standing: verification.standing(),
            marks,
        }
    }
}

#[derive(Default)]
pub(super) struct Summary {
    pub(super) passed_over: PassedOver,
    receipts: u64,
    failed: u64,
    worst: Option<Exit>,
    counts: Vec<(Mark, u64)>,
    standings: Vec<(Standing, u64)>,
}

impl Summary {
    pub(super) fn add(&mut self, one: &Marks) {
        self.receipts += 1;
        self.failed += u64::from(one.exit != Exit::Success);
        self.worst = Some(self.exit().min(one.exit));
        count(&mut self.standings, one.standing);
        for mark in &one.marks {
            count(&mut self.counts, *mark);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.receipts == 0
    }

    pub(super) fn exit(&self) -> Exit {
        self.worst.unwrap_or(Exit::Success)
    }
}

/// Adds one to the count of `item`. There are few kinds, so a list is as quick as a map.
fn count<T: PartialEq>(counts: &mut Vec<(T, u64)>, item: T) {
    match counts.iter_mut().find(|(known, _)| *known == item) {
        Some((_, count)) => *count += 1,
        None => counts.push((item, 1)),
    }
}

impl Summary {
    /// The last line: what the receipts' standings come to.
    fn conclusion(&self) -> String {
        if self.failed > 0 {
            let (failed, all) = (HumanCount(self.failed), HumanCount(self.receipts));
            return format!("{BAD}FAILED:{BAD:#} {failed} of {all}.");
        }
        let mut unproven = Vec::new();
        for standing in Standing::ALL {
            if let Some((_, count)) = self.standings.iter().find(|(it, _)| *it == standing)
                && !matches!(standing, Standing::Signed | Standing::Trusted)
            {
                unproven.push(format!("{standing}: {}", HumanCount(*count)));
            }
        }
        if unproven.is_empty() {
            return format!("{GOOD}No failures.{GOOD:#} What the receipts claim was not checked.");
        }
        format!("{OPEN}No failures.{OPEN:#} Not all show who wrote them ({}).", unproven.join("; "))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.failed > 0 {
            writeln!(f)?;
        }
        writeln!(f, "{}", counted(self.receipts, "receipt"))?;
        let mut counts = self.counts.clone();
        counts.sort_by_key(|(mark, _)| mark.place());
        for topic in TOPICS {
            let mut line = Vec::new();
            for (mark, count) in &counts {
                let (its_topic, name) = mark.words();
                if its_topic == topic {
                    line.push(format!("{} {name}", HumanCount(*count)));
                }
            }
            if !line.is_empty() {
                writeln!(f, "  {topic:<14} {}", line.join(", "))?;
            }
        }
        if !self.passed_over.is_empty() {
            writeln!(f, "  {:<14} {}", "not read", self.passed_over)?;
        }
        writeln!(f, "\n{}", self.conclusion())
    }
}
