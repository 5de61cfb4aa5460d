//! How the work ended and was checked.

use std::collections::HashMap;

use awr_model::receipt::{ExpectedOutcome, Json, Receipt, Verification};
use awr_model::schema::Scope;
use awr_model::{ClaimLevel, Claims, Value, schema};

use super::names::{Citations, actor, by_and_when, confidence, each, reference, tally};
use crate::figures::{moment, number, quantity};
use crate::text::{joined, name, spaced};
use crate::view::{Badge, Block, Facts, Item, Line, Rung, Section};

pub(super) fn outcome(receipt: &Receipt, cited: &Citations<'_>) -> Section {
    let outcome = &receipt.outcome;
    let acceptance = outcome.acceptance.iter().map(|acceptance| {
        let by = by_and_when(acceptance.actor.as_ref(), acceptance.occurred_at.as_ref());
        let about = joined([by, acceptance.notes.clone()]).unwrap_or_default();
        Line::from(about).badge(Badge::of(acceptance.status.as_str()))
    });
    let facts = Facts::default()
        .with("Summary", [&outcome.summary])
        .with("Changes", each(&outcome.observed_effects))
        .with("Acceptance", acceptance);
    let effects = each(&outcome.effects).map(|effect| {
        Item::new(&effect.summary)
            .status(effect.coverage.as_str())
            .aside(effect.observed_at.as_ref().map(moment))
            .with("Target", effect.target_ref.iter().map(reference))
            .with("Evidence", cited.evidence(&effect.evidence_ids))
    });
    let metrics = each(&outcome.metrics).map(|metric| {
        let beside = |label, value: Option<f64>| value.map(|n| format!("{label} {}", number(n)));
        Item::new(format!("{}: {}", metric.name, quantity(metric.value, Some(&metric.unit))))
            .aside(joined([beside("baseline", metric.baseline), beside("target", metric.target)]))
            .with("Evidence", cited.evidence(each(&metric.evidence_ids)))
    });
    Section::new("Outcome").facts(facts).list("Effects", effects).list("Metrics", metrics)
}

pub(super) fn ladder(root: Value<'_>, claims: Claims) -> Section {
    let highest = claims.highest_supported_claim_level;
    let rungs = ClaimLevel::ALL.map(|level| Rung {
        name: spaced(level.as_str()).into(),
        meaning: level.meaning(),
        supported: level <= highest,
        claimed: claims.claim_level == Some(level),
    });
    let next = ClaimLevel::ALL.into_iter().find(|level| *level > highest);
    let lacks =
        next.zip(schema::check(root, Scope::First).ok()).map(|(next, root)| next.lacks(root));
    let lacks: String = each(&lacks).map(|issue| format!(" {}", issue.problem())).collect();
    let claim = claims.claim_level.map_or("none".into(), |level| spaced(level.as_str()));
    Section::new("Claim ladder")
        .tally(Some(format!("claimed: {claim} · supported: {}", spaced(highest.as_str()))))
        .block(Block::Ladder(rungs.into()))
        .note(format!("Support is the receipt's own word: a name in it is only typed text.{lacks}"))
}

pub(super) fn criteria(receipt: &Receipt, cited: &Citations<'_>) -> Section {
    let results = each(&receipt.outcome.criteria_results);
    let results: HashMap<_, _> = results.map(|result| (&result.criterion_id, result)).collect();
    let status = |id| results.get(id).map_or("no_result", |result| result.status.as_str());
    let criteria = each(&receipt.intent.criteria);
    let items = criteria.clone().map(|criterion| {
        let result = results.get(&criterion.id);
        let aside = joined([
            Some(format!("id: {}", name(&criterion.id))),
            (criterion.required == Some(false)).then(|| "optional".into()),
            criterion.source.map(|source| spaced(source.as_str())),
            confidence(result.and_then(|result| result.confidence)),
        ]);
        Item::new(&criterion.text)
            .status(status(&criterion.id))
            .aside(aside)
            .with("Notes", result.and_then(|result| result.notes.as_ref()))
            .with("Decided by", result.and_then(|result| result.decided_by.as_ref()).map(actor))
            .with("Evidence", cited.evidence(result.iter().flat_map(|r| &r.evidence_ids)))
    });
    Section::new("Criteria")
        .tally(tally(criteria.map(|criterion| status(&criterion.id))))
        .list(None, items)
        .list("Expected outcomes", expectations(receipt, cited))
}

fn expectations(receipt: &Receipt, cited: &Citations<'_>) -> Vec<Item> {
    let item = |expected: &ExpectedOutcome| {
        let unit = expected.unit.as_deref();
        let bound = |label, n: Option<f64>| n.map(|n| format!("{label} {}", quantity(n, unit)));
        let bounds =
            [("at least", expected.min), ("at most", expected.max), ("target", expected.target)];
        let results: Vec<_> = each(&receipt.outcome.expected_results)
            .filter(|result| result.expected_id == expected.id)
            .collect();
        let observed = results.iter().filter_map(|result| match result.observed.as_ref()? {
            Json::Number(value) => Some(quantity(*value, unit)),
            Json::String(words) => Some(words.clone()),
            _ => None,
        });
        // The contract allows several results for one expectation; the worst must show.
        let badges = results.iter().map(|result| Badge::of(result.status.as_str()));
        Item::new(&expected.description)
            .badge(badges.min_by_key(|badge| badge.tone).unwrap_or_else(|| Badge::of("no_result")))
            .aside(joined(bounds.map(|(label, value)| bound(label, value))))
            .with("Observed", observed)
            .with("Evidence", cited.evidence(results.iter().flat_map(|r| &r.evidence_ids)))
    };
    each(&receipt.intent.expected_outcomes).map(item).collect()
}

pub(super) fn checks(verification: &Verification, cited: &Citations<'_>) -> Section {
    let by = by_and_when(verification.verifier.as_ref(), verification.verified_at.as_ref());
    let status = Line::from(by.unwrap_or_default()).badge(Badge::of(verification.status.as_str()));
    let facts = Facts::default()
        .with("Status", [status])
        .with("Method", [&verification.method])
        .with("Notes", &verification.notes);
    let checks = verification.checks.iter().map(|check| {
        let by = check.verifier.as_ref().map(|verifier| {
            format!("{} · {}", actor(&verifier.actor), spaced(verifier.evidence_source.as_str()))
        });
        let criteria = each(&check.criterion_ids).map(|id| name(id)).collect::<Vec<_>>().join(", ");
        let tests = (!criteria.is_empty()).then(|| format!("criteria: {criteria}"));
        Item::new(&check.name)
            .status(check.status.as_str())
            .aside(joined([Some(format!("id: {}", name(&check.id))), tests]))
            .with("Details", &check.details)
            .with("Method", &check.method)
            .with("Verifier", by)
            .with("Evidence", cited.evidence(&check.evidence_ids))
    });
    Section::new("Checks")
        .tally(tally(verification.checks.iter().map(|check| check.status.as_str())))
        .facts(facts)
        .list(None, checks)
}
