//! The rules on criteria, expected outcomes and their results.

use awr_jcs::Value;
use awr_schema::shown;
use foldhash::{HashMap, HashSet};

use crate::findings::{Findings, Ids, issue};
use crate::records::{DUPLICATE_ID, Records, part};

pub(crate) fn check(records: &Records<'_>, findings: &mut Findings) {
    let intent = part(records.root, "intent");
    let (criteria, expected) = (intent.items("criteria"), intent.items("expected_outcomes"));
    findings.repeats(criteria.clone(), "id", DUPLICATE_ID);
    findings.repeats(expected.clone(), "id", DUPLICATE_ID);
    expected.clone().for_each(|range| check_range(range, findings));

    let criteria = Ids::of(criteria, "/intent/criteria", "semantic.unknown_criterion_id");
    let mut decided = HashSet::default();
    for result in records.outcome.items("criteria_results") {
        findings.resolve(result.get("criterion_id"), &criteria);
        findings.repeat(
            &mut decided,
            result,
            "criterion_id",
            "semantic.duplicate_criterion_result",
        );
        check_basis(result, findings);
        findings.resolve_all(result, "evidence_ids", &records.evidence);
    }

    let expected = Ids::of(expected, "/intent/expected_outcomes", "semantic.unknown_expected_id");
    for result in records.outcome.items("expected_results") {
        findings.resolve(result.get("expected_id"), &expected);
        findings.resolve_all(result, "evidence_ids", &records.evidence);
    }
    for check in records.verification.items("checks") {
        findings.resolve_all(check, "criterion_ids", &criteria);
    }
    check_success(intent, records.outcome, findings);
}

fn check_range(range: Value<'_>, findings: &mut Findings) {
    let bound = |name| range.get(name).and_then(Value::as_f64);
    if bound("min").zip(bound("max")).is_some_and(|(min, max)| min > max) {
        let problem = "\"max\" is below \"min\".";
        findings.at(
            range,
            "max",
            "semantic.expected_range_order",
            problem,
            "Swap or correct them.",
        );
    }
}

fn check_basis(result: Value<'_>, findings: &mut Findings) {
    if matches!(result.str("status"), Some("met" | "unmet"))
        && result.items("evidence_ids").len() == 0
        && result.get("decided_by").is_none()
    {
        findings.at(
            result,
            "evidence_ids",
            "semantic.criterion_result_without_basis",
            "The result is decided, with no evidence and no one who decided it.",
            "Cite evidence, add \"decided_by\", or set \"status\" to \"unknown\".",
        );
    }
}

fn check_success(intent: Value<'_>, outcome: Value<'_>, findings: &mut Findings) {
    let unmet = outcome.items("criteria_results").filter(|r| r.str("status") == Some("unmet"));
    let mut unmet = unmet.filter_map(|result| result.str("criterion_id")).peekable();
    if outcome.str("status") != Some("succeeded") || unmet.peek().is_none() {
        return;
    }
    let mut required = HashMap::default();
    for criterion in intent.items("criteria") {
        let stated = criterion.get("required").and_then(Value::as_bool);
        required.entry(criterion.str("id")).or_insert(stated.unwrap_or(true));
    }
    if let Some(id) = unmet.find(|id| required.get(&Some(*id)) != Some(&false)) {
        findings.0.report(|| {
            issue(
                outcome,
                Some("status"),
                "semantic.succeeded_with_unmet_criterion",
                format!(
                    "The work \"succeeded\", and the required criterion {} is unmet.",
                    shown(id)
                ),
                "Use \"partially_succeeded\" or \"failed\".",
            )
        });
    }
}
