//! What was asked and allowed.

use std::collections::HashSet;

use awr_model::receipt::{Authority, Receipt};

use super::TITLE_CHARACTERS;
use super::names::{actor, by_and_when, each, reference};
use crate::figures::{moment, stated_money};
use crate::text::joined;
use crate::view::{Badge, Facts, Item, Layout, Line, Section};

pub(super) fn request(receipt: &Receipt) -> Section {
    let (intent, worker) = (&receipt.intent, &receipt.actor);
    let identified: HashSet<_> = each(&intent.criteria).map(|criterion| &criterion.text).collect();
    let wanted = each(&intent.acceptance_criteria).filter(|text| !identified.contains(text));
    let cut_short = intent.summary.chars().count() > TITLE_CHARACTERS;
    let runtime =
        worker.runtime.as_ref().and_then(|r| joined([Some(r.name.clone()), r.version.clone()]));
    let model = worker.model.as_ref().and_then(|model| {
        joined([Some(format!("{} {}", model.provider, model.name)), model.version.clone()])
    });
    let facts = Facts::default()
        .with("Request", Some(&intent.summary).filter(|_| cut_short))
        .with("Objective", &intent.objective)
        .with("Done when", wanted)
        .with("Constraints", each(&intent.constraints))
        .with("Source", intent.request_ref.iter().map(reference))
        .with("Consequential", intent.consequential.map(|so| if so { "yes" } else { "no" }))
        .with("Taken by", [actor(worker)])
        .with("Runtime", runtime)
        .with("Model", model)
        .with("Issued", [moment(&receipt.timestamps.issued_at)]);
    Section::new("What was asked").layout(Layout::Half).facts(facts)
}

pub(super) fn authority(authority: &Authority) -> Section {
    let scope = &authority.scope;
    let listed = |words: &[String]| (!words.is_empty()).then(|| words.join(", "));
    let mode = Line::from(format!("mode: {}", authority.mode));
    let facts = Facts::default()
        .with("Status", [mode.badge(Badge::of(authority.status.as_str()))])
        .with("Delegated by", authority.delegated_by.iter().map(actor))
        .with("Grant", authority.authorization_ref.iter().map(reference))
        .with("May", listed(&scope.actions))
        .with("On", scope.resources.iter().map(reference))
        .with("In", scope.systems.as_deref().and_then(listed))
        .with("Spend limit", scope.spend_limit.iter().map(|m| stated_money(m.amount, &m.currency)))
        .with("Valid from", authority.valid_from.iter().map(moment))
        .with("Valid until", authority.valid_until.iter().map(moment))
        .with("Constraints", each(&authority.constraints));
    let approvals = each(&authority.approvals).map(|approval| {
        Item::new(approval.scope.as_deref().unwrap_or("Approval"))
            .status(approval.status.as_str())
            .aside(by_and_when(Some(&approval.approver), Some(&approval.occurred_at)))
            .with("Record", approval.r#ref.iter().map(reference))
    });
    Section::new("By what authority").layout(Layout::Half).facts(facts).list("Approvals", approvals)
}
