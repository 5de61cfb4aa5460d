//! Verdicts on behavior specs, in members that every version has.

use crate::receipt::*;

/// What a judge said of one behavior spec.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// The behavior was shown: the check passed.
    True,
    /// It was not: the check failed.
    False,
    /// No verdict, for this reason. `not_applicable` makes the check skipped, and any other
    /// inconclusive.
    Na(String),
}

/// One judged behavior spec. It becomes a check `behavior.<name>`, that check's evidence, and an
/// `evaluated_against` lineage edge.
#[derive(Debug, Clone)]
pub struct Evaluation {
    spec: Reference,
    verdict: Verdict,
    judge: Actor,
    rationale: Evidence,
}

impl Evaluation {
    /// The verdict of `judge` on the spec whose name is `spec.id`, pinned by its `revision` and
    /// the `digest` of its text. The rationale's time is that of the verdict.
    pub fn new(
        spec: Reference,
        revision: impl Into<String>,
        digest: impl Into<Digest>,
        verdict: Verdict,
        judge: Actor,
        rationale: Evidence,
    ) -> Self {
        Self { spec: spec.version(revision).digest(digest), verdict, judge, rationale }
    }

    pub(super) fn record_all(evaluations: Vec<Self>, receipt: &mut Receipt) {
        let times = evaluations.iter().map(|evaluation| &evaluation.rationale.observed_at);
        let Some(last) = times.max_by_key(|time| time.instant()).cloned() else { return };
        let stated = receipt.verification != Verification::unverified();
        evaluations.into_iter().for_each(|evaluation| evaluation.record(receipt));
        let verification = &mut receipt.verification;
        verification.verified_at.get_or_insert(last);
        if !stated {
            verification.status = overall(&verification.checks);
            verification.method = "Judged against behavior specs.".into();
        }
    }

    fn record(self, receipt: &mut Receipt) {
        let (status, details) = match self.verdict {
            Verdict::True => (CheckStatus::Passed, "verdict=true".into()),
            Verdict::False => (CheckStatus::Failed, "verdict=false".into()),
            Verdict::Na(reason) => {
                let skipped = reason == "not_applicable";
                let status = if skipped { CheckStatus::Skipped } else { CheckStatus::Inconclusive };
                (status, format!("verdict=NA reason={reason}"))
            }
        };
        let mut check = Check::new(format!("behavior.{}", self.spec.id), &self.spec.id, status)
            .evidence_ids([&self.rationale.id])
            .details(details);
        let verification = &mut receipt.verification;
        // The receipt's verifier answers for every check that names none, so a judge cannot take
        // that place after checks that it did not run.
        if verification.checks.is_empty() {
            verification.verifier.get_or_insert_with(|| self.judge.clone());
        }
        if verification.verifier.as_ref() != Some(&self.judge) {
            check = check.verifier(CheckVerifier::new(self.judge, EvidenceSource::Other));
        }
        verification.checks.push(check);
        // One rationale may explain several verdicts.
        if !receipt.evidence.contains(&self.rationale) {
            verification.evidence_ids.push(self.rationale.id.clone());
            receipt.evidence.push(self.rationale);
        }
        receipt.lineage.references.push(Edge::new("evaluated_against", self.spec));
    }
}

fn overall(checks: &[Check]) -> VerificationStatus {
    let count = |status| checks.iter().filter(|check| check.status == status).count();
    match (count(CheckStatus::Failed), count(CheckStatus::Passed)) {
        (1.., _) => VerificationStatus::Failed,
        (0, 0) => VerificationStatus::Inconclusive,
        (0, passed) if passed == checks.len() => VerificationStatus::Passed,
        (0, _) => VerificationStatus::Partial,
    }
}
