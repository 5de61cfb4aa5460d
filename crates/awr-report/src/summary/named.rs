//! The receipts that a summary names one by one, each with the place where it was found.

use std::collections::{BTreeMap, HashMap};

use awr_model::Standing;

use super::entry::{Counted, Refusal};
use crate::figures::{count, counted, stated_money};
use crate::standing;
use crate::text::{joined, name};
use crate::totals::{Spend, Total};
use crate::view::{Badge, Block, Item, Layout, Line, Section, Tone};

/// Past this many of a kind, receipts are counted and not named. A page stays a few megabytes.
pub(super) const MAX_NAMED: usize = 2000;
/// Of each currency.
const COSTLIEST: usize = 5;

pub(super) fn failures(refusals: &[Refusal], counts: &HashMap<Standing, usize>) -> Section {
    // One altered receipt must not be lost among hundreds of files that are no receipts at all.
    let mut sorted: Vec<_> = refusals.iter().collect();
    sorted.sort_by_key(|it| (it.standing == Standing::Invalid, counts.get(&it.standing)));
    let items = sorted.into_iter().map(|refusal| {
        let item = Item::new(&refusal.origin).badge(standing::badge(refusal.standing));
        item.aside(Some(refusal.reason.clone()))
    });
    let section = Section::new("Failures").list(None, items);
    with_note(section, refusals.len() < counts.values().sum(), "awr-verify --json")
}

/// Those whose signer the policy refuses, each with the reason.
pub(super) fn untrusted(all: &[Counted]) -> Option<Section> {
    let untrusted: Vec<_> =
        all.iter().filter(|it| it.work.standing == Standing::Untrusted).collect();
    if untrusted.is_empty() {
        return None;
    }
    let items = untrusted.iter().take(MAX_NAMED).map(|Counted { origin, work }| {
        let item = Item::new(origin).badge(standing::badge(work.standing));
        item.aside(joined([Some(name(&work.id)), work.distrust.clone()]))
    });
    let section = Section::new("Counted, though the signer is not trusted")
        .tally(Some(counted(untrusted.len(), "receipt")))
        .list(None, items);
    Some(with_note(section, untrusted.len() > MAX_NAMED, "awr list"))
}

/// The rest of those that no trusted key signed.
pub(super) fn unproven(all: &[Counted]) -> Option<Section> {
    let (mut lines, mut number) = (Vec::new(), 0);
    for standing in Standing::ALL {
        if matches!(standing, Standing::Trusted | Standing::Untrusted) {
            continue;
        }
        let found: Vec<_> = all.iter().filter(|it| it.work.standing == standing).collect();
        number += found.len();
        for receipt in found.into_iter().take(MAX_NAMED) {
            lines.push(line(receipt).badge(standing::badge(standing)));
        }
    }
    folded("Counted, without a trusted signature", lines, number, "awr list")
}

/// `named` are the first of `number`.
pub(super) fn superseded(named: &[Counted], number: usize) -> Option<Section> {
    let lines = named.iter().map(line).collect();
    folded("Not counted: superseded or repeated", lines, number, "awr-verify --json")
}

fn line(Counted { origin, work }: &Counted) -> Line {
    format!("{origin} · {}", name(&work.id)).into()
}

fn folded(
    title: &'static str,
    lines: Vec<Line>,
    number: usize,
    lists_all: &str,
) -> Option<Section> {
    if number == 0 {
        return None;
    }
    let is_cut = lines.len() < number;
    let section =
        Section::new(title).layout(Layout::Folded).tally(Some(counted(number, "receipt")));
    Some(with_note(section.block(Block::Paths(lines)), is_cut, lists_all))
}

fn with_note(section: Section, is_cut: bool, lists_all: &str) -> Section {
    if !is_cut {
        return section;
    }
    section.note(format!(
        "The first {} of each kind are named. For all, run {lists_all}.",
        count(MAX_NAMED)
    ))
}

/// The largest cost of each currency, and then the second largest of each, and so on.
pub(super) fn costliest(all: &[Counted], total: &Total) -> Option<Section> {
    let mut by_currency = BTreeMap::<&str, Vec<(f64, &Counted)>>::new();
    for receipt in all {
        if let Spend::Known { currency, amount } = &receipt.work.spend
            && *amount > 0.0
        {
            let largest = by_currency.entry(currency).or_default();
            largest
                .insert(largest.partition_point(|(other, _)| other >= amount), (*amount, receipt));
            largest.truncate(COSTLIEST);
        }
    }
    let (mut items, costs) = (Vec::new(), total.costs());
    for rank in 0..COSTLIEST {
        for (currency, _) in &costs {
            let Some((amount, Counted { origin, work })) =
                by_currency.get(currency).and_then(|largest| largest.get(rank))
            else {
                continue;
            };
            let aside = [work.day(), name(&work.actor), work.standing.to_string(), origin.clone()];
            let cost = Badge::new(Tone::Plain, stated_money(*amount, currency));
            items.push(Item::new(&work.request).badge(cost).aside(joined(aside.map(Some))));
        }
    }
    items.truncate(MAX_NAMED);
    (!items.is_empty()).then(|| Section::new("Costliest work").list(None, items))
}
