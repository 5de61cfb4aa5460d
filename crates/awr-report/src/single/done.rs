//! What was done and spent, and where it came from.

use awr_model::receipt::{Action, Cost, Lineage, Receipt, Usage};

use super::names::*;
use crate::figures::*;
use crate::text::{joined, name, spaced};
use crate::view::{Facts, Item, Layout, Section};

/// When an action began and ended, if it says either.
fn period(action: &Action) -> Option<(i64, i64)> {
    let (start, end) = (action.started_at.as_ref(), action.completed_at.as_ref());
    Some((millis(start.or(end)?), millis(end.or(start)?)))
}

pub(super) fn timeline(receipt: &Receipt) -> Section {
    let mut actions: Vec<_> =
        receipt.actions.iter().map(|action| (period(action), action)).collect();
    actions.sort_by_key(|(period, _)| period.map_or(i64::MAX, |(start, _)| start));
    let times = &receipt.timestamps;
    let whole = (millis(&times.started_at), millis(&times.completed_at));
    let (first, last) = actions
        .iter()
        .filter_map(|(period, _)| *period)
        .fold(whole, |(first, last), (start, end)| (first.min(start), last.max(end)));
    let place = |at: i64| (at - first) as f64 / (last - first).max(1) as f64;
    let when = |at| match date(first) == date(last) {
        true => clock(at),
        false => format!("{} {}", date(at), clock(at)),
    };
    let items = actions.iter().map(|&(period, action)| {
        let took = period.filter(|_| action.started_at.is_some() && action.completed_at.is_some());
        let aside = joined([
            period.map(|(start, _)| when(start)),
            took.map(|(start, end)| duration(end - start)),
            Some(name(&action.r#type)),
            action.coverage.map(|coverage| spaced(coverage.as_str())),
        ]);
        let item = Item::new(&action.summary)
            .status(action.status.as_str())
            .aside(aside)
            .with("Error", &action.error)
            .with("Tool", action.tool_ref.iter().map(reference))
            .with("On", each(&action.target_refs).map(reference))
            .with("Read", each(&action.input_refs).map(reference))
            .with("Made", each(&action.output_refs).map(reference));
        Item { span: period.map(|(start, end)| (place(start), place(end))), ..item }
    });
    Section::new("Timeline")
        .tally(tally(receipt.actions.iter().map(|action| action.status.as_str())))
        .note(format!("From {} {} to {} UTC.", date(first), clock(first), when(last)))
        .list(None, items)
}

pub(super) fn trajectory(receipt: &Receipt, cited: &Citations<'_>) -> Section {
    let items = each(&receipt.trajectory).map(|step| {
        let trigger = step.trigger.map(|trigger| format!("trigger: {trigger}"));
        Item::new(&step.summary)
            .status(step.kind.as_str())
            .aside(joined([step.occurred_at.as_ref().map(moment), trigger]))
            .with("Evidence", cited.evidence(each(&step.evidence_ids)))
    });
    folded("Turns that the work took", items)
}

pub(super) fn interventions(receipt: &Receipt, cited: &Citations<'_>) -> Section {
    let items = receipt.human_interventions.iter().map(|intervention| {
        let by = by_and_when(Some(&intervention.actor), Some(&intervention.occurred_at));
        let took = intervention.duration_minutes.map(|minutes| quantity(minutes, Some("min")));
        Item::new(&intervention.summary)
            .status(intervention.kind.as_str())
            .aside(joined([by, took]))
            .with("Record", each(&intervention.refs).map(reference))
            .with("Evidence", cited.evidence(each(&intervention.evidence_ids)))
    });
    let section = Section::new("Human interventions").list(None, items);
    if section.blocks.is_empty() { section.tally(Some("none recorded")) } else { section }
}

fn is_tokens(usage: &Usage) -> bool {
    ["token", "tokens"].iter().any(|unit| usage.unit.eq_ignore_ascii_case(unit))
}

pub(super) fn cost(cost: &Cost) -> Section {
    let priced = |amount| stated_money(amount, &cost.currency);
    let known = cost.currency != Cost::UNKNOWN_CURRENCY;
    let estimated = (known && cost.estimated == Some(true)).then(|| "estimated".into());
    let parts = each(&cost.components).filter_map(|part| {
        joined([
            Some(format!("{}: {}", part.category, priced(part.amount))),
            part.description.clone(),
        ])
    });
    let tokens = each(&cost.usage).filter(|usage| is_tokens(usage)).filter_map(|usage| {
        let kind = spaced(usage.name.strip_suffix("_tokens").unwrap_or(&usage.name));
        joined([Some(format!("{} {kind}", number(usage.quantity))), usage.cost.map(priced)])
    });
    let usage = each(&cost.usage).filter(|usage| !is_tokens(usage)).filter_map(|usage| {
        let used = format!("{}: {}", usage.name, quantity(usage.quantity, Some(&usage.unit)));
        joined([Some(used), usage.cost.map(priced)])
    });
    let facts = Facts::default()
        .with("Total", joined([Some(priced(cost.total)), estimated]))
        .with("Parts", parts)
        .with("Tokens", tokens)
        .with("Usage", usage)
        .with("People's time", cost.human_minutes.map(|minutes| quantity(minutes, Some("min"))));
    Section::new("Cost").layout(Layout::Half).facts(facts)
}

pub(super) fn lineage(lineage: &Lineage) -> Section {
    let commitments = each(&lineage.trace_commitments).filter_map(|commitment| {
        joined([
            Some(name(&commitment.trace_id)),
            commitment.leaf_count.map(|spans| format!("{spans} spans")),
            Some(format!("root {}", commitment.root)),
        ])
    });
    let facts = Facts::default()
        .with("Run", lineage.run_ref.iter().map(reference))
        .with("Workstream", lineage.workstream_ref.iter().map(reference))
        .with("Parents", lineage.parent_receipt_refs.iter().map(reference))
        .with("Trace", joined([lineage.trace_id.clone(), lineage.span_id.clone()]))
        .with("Commitments", commitments);
    let facts = lineage.references.iter().fold(facts, |facts, edge| {
        facts.with(&spaced(&name(&edge.relationship)), [reference(&edge.r#ref)])
    });
    let section = Section::new("Lineage").layout(Layout::Half).facts(facts);
    if section.blocks.is_empty() { section.tally(Some("none recorded")) } else { section }
}

pub(super) fn artifacts(receipt: &Receipt) -> Section {
    let items = receipt.artifacts.iter().map(|artifact| {
        let aside = joined([
            Some(name(&artifact.kind)),
            artifact.role.map(|role| role.to_string()),
            artifact.media_type.clone(),
            artifact.size_bytes.map(|size| quantity(size as f64, Some("bytes"))),
        ]);
        Item::new(&artifact.name)
            .aside(aside)
            .with("At", [reference(&artifact.r#ref)])
            .with("Digest", digest(&artifact.digest))
    });
    folded("Artifacts", items)
}

pub(super) fn evidence(receipt: &Receipt) -> Section {
    let items = receipt.evidence.iter().map(|evidence| {
        let aside = [name(&evidence.id), name(&evidence.kind), moment(&evidence.observed_at)];
        let item = Item::new(&evidence.summary)
            .aside(joined(aside.map(Some)))
            .with("At", evidence.r#ref.iter().map(reference))
            .with("Digest", digest(&evidence.digest));
        Item { excerpt: evidence.excerpt.as_ref().map(Into::into), ..item }
    });
    folded("Evidence", items)
}

pub(super) fn provenance(receipt: &Receipt) -> Section {
    let items = each(&receipt.provenance).map(|value| {
        let path = if value.path.is_empty() { "The whole receipt" } else { &value.path };
        let by = by_and_when(value.by.as_ref(), value.at.as_ref());
        Item::new(name(path))
            .status(value.basis.as_str())
            .aside(joined([by, confidence(value.confidence)]))
            .with("Method", &value.method)
    });
    folded("Provenance", items)
}

/// A list for the reader who wants it; nothing if it is empty.
fn folded(title: &'static str, items: impl ExactSizeIterator<Item = Item>) -> Section {
    let tally = counted(items.len(), "record");
    let section = Section::new(title).layout(Layout::Folded).list(None, items);
    if section.blocks.is_empty() { section } else { section.tally(Some(tally)) }
}
