//! The rules on a receipt's ids, times and statuses.

use awr_jcs::{Resolver, Value};
use awr_schema::{Timestamp, shown};

use crate::findings::{Findings, Ids, issue};

pub(crate) const DUPLICATE_ID: &str = "semantic.duplicate_id";

/// The parts of a receipt that the rules keep coming back to.
pub(crate) struct Records<'a> {
    pub(crate) root: Value<'a>,
    pub(crate) outcome: Value<'a>,
    pub(crate) verification: Value<'a>,
    pub(crate) evidence: Ids<'a>,
    actions: Ids<'a>,
}

/// A member that the schema requires. `parent` stands in so that no rule has to unwrap.
#[inline(always)]
pub(crate) fn part<'a>(parent: Value<'a>, name: &str) -> Value<'a> {
    parent.get(name).unwrap_or(parent)
}

impl<'a> Records<'a> {
    pub(crate) fn of(root: Value<'a>) -> Self {
        Self {
            root,
            outcome: part(root, "outcome"),
            verification: part(root, "verification"),
            evidence: Ids::of(root.items("evidence"), "/evidence", "semantic.unknown_evidence_id"),
            actions: Ids::of(root.items("actions"), "/actions", "semantic.unknown_action_id"),
        }
    }

    pub(crate) fn check_ids(&self, findings: &mut Findings) {
        let (actions, evidence) = (self.root.items("actions"), self.root.items("evidence"));
        let interventions = self.root.items("human_interventions");
        let checks = self.verification.items("checks");
        if !self.actions.are_unique_in(&actions) {
            findings.repeats(actions, "id", DUPLICATE_ID);
        }
        findings.repeats(self.root.items("artifacts"), "id", DUPLICATE_ID);
        if !self.evidence.are_unique_in(&evidence) {
            findings.repeats(evidence, "id", DUPLICATE_ID);
        }
        findings.repeats(interventions.clone(), "id", DUPLICATE_ID);
        findings.repeats(checks.clone(), "id", DUPLICATE_ID);

        let citing =
            [self.verification].into_iter().chain(checks).chain(self.outcome.items("metrics"));
        let citing = citing.chain(self.outcome.get("acceptance")).chain(interventions);
        citing.for_each(|record| findings.resolve_all(record, "evidence_ids", &self.evidence));
    }

    pub(crate) fn check_times(&self, findings: &mut Findings) {
        let timestamps = part(self.root, "timestamps");
        in_order(timestamps, "started_at", "completed_at", findings);
        in_order(timestamps, "completed_at", "issued_at", findings);
        in_order(part(self.root, "authority"), "valid_from", "valid_until", findings);
        for action in self.root.items("actions") {
            if action.get("completed_at").is_some() {
                in_order(action, "started_at", "completed_at", findings);
            } else if let Some(status @ ("completed" | "failed" | "skipped" | "blocked")) =
                action.str("status")
            {
                findings.0.report(|| {
                    let end = shown(timestamps.str("completed_at").unwrap_or_default());
                    issue(
                        action,
                        Some("completed_at"),
                        "semantic.terminal_action_timestamp",
                        format!("The action is {status}, and does not say when it ended."),
                        format!("Add \"completed_at\": {end} to it, or the time it really ended."),
                    )
                });
            }
        }
    }

    pub(crate) fn check_statuses(&self, findings: &mut Findings) {
        let (verification, status) = (self.verification, self.verification.str("status"));
        let mut checks = verification.items("checks").map(|check| check.str("status"));
        if status != Some("unverified") {
            let mut lacks = |member, code, what: &str, example: &str| {
                let problem = format!("The status is not \"unverified\", and {what}.");
                let fix = format!("Add {example}, or set \"status\" to \"unverified\".");
                findings.at(verification, member, code, &problem, &fix);
            };
            if verification.get("verifier").is_none() {
                let example = r#""verifier": {"type": "service", "id": "..."}"#;
                lacks(
                    "verifier",
                    "semantic.verified_without_verifier",
                    "no verifier is named",
                    example,
                );
            }
            if verification.get("verified_at").is_none() {
                let example = r#""verified_at" with the time of the checks"#;
                lacks(
                    "verified_at",
                    "semantic.verified_without_timestamp",
                    "no time is given",
                    example,
                );
            }
            if checks.len() == 0 {
                lacks(
                    "checks",
                    "semantic.verified_without_checks",
                    "no check is listed",
                    "the checks that ran",
                );
            }
        }
        let contradiction = match status {
            Some("passed") if checks.any(|check| check != Some("passed")) => {
                Some("The status is \"passed\", and a check did not pass.")
            }
            Some("failed") if checks.all(|check| check != Some("failed")) => {
                Some("The status is \"failed\", and no check failed.")
            }
            _ => None,
        };
        if let Some(problem) = contradiction {
            let fix =
                "Make it agree with the checks; \"partial\" and \"inconclusive\" fit any mix.";
            findings.at(
                verification,
                "status",
                "semantic.inconsistent_verification_status",
                problem,
                fix,
            );
        }
        let authority = part(self.root, "authority");
        if authority.str("mode") == Some("none") && authority.str("status") == Some("granted") {
            findings.at(
                authority,
                "status",
                "semantic.inconsistent_authority",
                "Authority is \"granted\", and its mode is \"none\".",
                "Say in \"mode\" how it was granted, or change \"status\".",
            );
        }
    }

    pub(crate) fn check_provenance(&self, findings: &mut Findings) {
        let mut resolver = Resolver::new(self.root);
        for entry in self.root.items("provenance") {
            if let Some(path) = entry.str("path")
                && resolver.get(path).is_none()
            {
                findings.0.report(|| {
                    let problem = format!("Nothing in the receipt is at {}.", shown(path));
                    let fix = "Point at a value that is there; items count from 0.";
                    issue(entry, Some("path"), "semantic.unresolved_provenance_path", problem, fix)
                });
            }
        }
    }

    /// The trajectory, the effects and the trace commitments.
    pub(crate) fn check_later_lists(&self, findings: &mut Findings) {
        for list in [self.root.items("trajectory"), self.outcome.items("effects")] {
            findings.repeats(list.clone(), "id", DUPLICATE_ID);
            for record in list {
                findings.resolve_all(record, "evidence_ids", &self.evidence);
                findings.resolve_all(record, "action_ids", &self.actions);
            }
        }
        let commitments = part(self.root, "lineage").items("trace_commitments");
        findings.repeats(commitments, "trace_id", "semantic.duplicate_trace_commitment");
    }
}

/// Whether two valid times are on one UTC day, and the second is in a later second. That is the
/// usual case, and their text shows it.
#[inline(always)]
fn is_plainly_in_order(start: &str, end: &str) -> bool {
    let (Some((start_day, start_time)), Some((end_day, end_time))) = (in_utc(start), in_utc(end))
    else {
        return false;
    };
    start_day == end_day && u64::from_be_bytes(start_time) < u64::from_be_bytes(end_time)
}

/// The date and `hh:mm:ss` of a valid time with `T` and `Z`.
#[inline(always)]
fn in_utc(time: &str) -> Option<([u8; 10], [u8; 8])> {
    let (day, [b'T', rest @ .., b'Z']) = time.as_bytes().split_first_chunk()? else { return None };
    Some((*day, *rest.first_chunk()?))
}

#[inline(always)]
fn in_order(record: Value<'_>, earlier: &str, later: &str, findings: &mut Findings) {
    let (Some(start), Some(end)) = (record.str(earlier), record.str(later)) else { return };
    if !is_plainly_in_order(start, end) && Timestamp::parse(end) < Timestamp::parse(start) {
        findings.0.report(|| {
            let start = shown(start);
            let problem = format!("\"{later}\" is before \"{earlier}\", which is {start}.");
            issue(
                record,
                Some(later),
                "semantic.time_order",
                problem,
                "Check both times and their zones.",
            )
        });
    }
}
