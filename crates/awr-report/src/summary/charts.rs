//! The totals, by each thing that a reader asks about.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use awr_model::ClaimLevel;
use awr_model::Standing;

use super::entry::Counted;
use super::named;
use crate::figures::{MILLIS_A_DAY, clock, count, counted, date, percent};
use crate::standing;
use crate::text::{joined, name, spaced};
use crate::totals::{Covers, Spend, Total, Work};
use crate::view::{Badge, Bar, Block, Column, Item, Layout, Part, Section, Tile, Tone};

/// A longer period gets several days to a column.
const MAX_COLUMNS: i64 = 120;
/// A chart's other rows are added up in one.
const MAX_BARS: usize = 200;
const LATEST: usize = 10;
const COUNT_AND_COST: &str = "receipts, and what they cost";

fn grouped<'a, Key: Ord>(
    all: impl IntoIterator<Item = &'a Work>,
    key: impl Fn(&'a Work) -> Key,
) -> BTreeMap<Key, Vec<&'a Work>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    all.into_iter().for_each(|work| groups.entry(key(work)).or_default().push(work));
    groups
}

fn largest_first<Key>(groups: BTreeMap<Key, Vec<&Work>>) -> Vec<(Key, Vec<&Work>)> {
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, group)| Reverse(group.len()));
    groups
}

/// A known cost's currency; or else why there is none.
fn currency<'a>(work: &'a Work, covers: &Covers) -> &'a str {
    match covers.spend(work) {
        Spend::Known { currency, .. } => currency,
        Spend::None => "no cost of its own",
        Spend::Covered => "in another's cost",
        Spend::Unknown => "unknown",
    }
}

/// A bar for each group, beside what `aside` says of it.
fn bars<'a>(
    groups: impl IntoIterator<Item = (Badge, Vec<&'a Work>)>,
    aside: impl Fn(&[&Work]) -> String,
) -> Block {
    let mut groups = groups.into_iter();
    let mut shown: Vec<_> = groups.by_ref().take(MAX_BARS).collect();
    let rest: Vec<_> = groups.map(|(_, group)| group).collect();
    if !rest.is_empty() {
        shown.push((Badge::new(Tone::Plain, counted(rest.len(), "other")), rest.concat()));
    }
    let bar = |(label, group): (_, Vec<_>)| Bar {
        label,
        count: group.len(),
        aside: aside(&group).into(),
    };
    Block::Bars(shown.into_iter().map(bar).collect())
}

fn shares<'a, Key: Ord>(
    all: &[&'a Work],
    key: fn(&'a Work) -> Key,
    label: fn(Key) -> Badge,
) -> Block {
    let groups =
        grouped(all.iter().copied(), key).into_iter().map(|(key, group)| (label(key), group));
    bars(groups, |group| percent(group.len(), all.len()))
}

fn spent(group: &[&Work]) -> String {
    // Covers change no sum, only the count of unknown costs, which is not shown here.
    Total::of(group.iter().copied(), &Covers::default()).spent()
}

fn plain(text: &str) -> Badge {
    Badge::new(Tone::Plain, text)
}

pub(super) fn proof(all: &[&Work]) -> Section {
    let best_first = |work: &Work| {
        Reverse(Standing::ALL.iter().position(|it| *it == work.standing).unwrap_or_default())
    };
    let chart = shares(all, best_first, |place| standing::badge(Standing::ALL[place.0]));
    Section::new("The receipts counted, by their proof").block(chart)
}

pub(super) fn claimed(receipts: &[Counted]) -> Part {
    let all: &[&Work] = &receipts.iter().map(|receipt| &receipt.work).collect::<Vec<_>>();
    let half = |title| Section::new(title).layout(Layout::Half);
    let level = |level: Option<ClaimLevel>| {
        plain(&level.map_or("not stated".into(), |level| spaced(level.as_str())))
    };
    let covers = Covers::of(all.iter().copied());
    let total = Total::of(all.iter().copied(), &covers);
    let actors = by_actor(all, &total);
    let tiles = tiles(&total, actors.len());
    let currencies = largest_first(grouped(all.iter().copied(), |work| currency(work, &covers)));
    let currencies = currencies.into_iter().map(|(code, group)| (plain(code), group));
    let days = grouped(all.iter().copied(), |work| work.completed.div_euclid(MILLIS_A_DAY));
    let mut sections = vec![
        by_day(&days),
        half("By outcome").block(shares(all, |w| w.outcome, |status| Badge::of(status.as_str()))),
        half("Cost by currency").tally(Some(COUNT_AND_COST)).block(bars(currencies, spent)),
        half("By claim level stated").block(shares(all, |work| work.claimed, level)),
        half("By claim level supported").block(shares(all, |work| Some(work.supported), level)),
        Section::new("By actor")
            .tally(Some(format!("{COUNT_AND_COST}, costliest first")))
            .block(bars(actors, spent)),
        latest(all, &covers),
        Section::new("Each day")
            .layout(Layout::Folded)
            .tally(Some(counted(days.len(), "day")))
            .block(bars(
                days.into_iter()
                    .rev()
                    .map(|(day, group)| (plain(&date(day * MILLIS_A_DAY)), group)),
                spent,
            )),
    ];
    if let Some(costliest) = named::costliest(receipts, &total) {
        sections.insert(1, costliest);
    }
    let note = "Their own accounts, added up. None of it was checked here.".into();
    Part { heading: "What the producers claim", note, void: false, tiles, sections }
}

/// The costliest first, so that no fold hides a large cost.
fn by_actor<'a>(all: &[&'a Work], whole: &Total) -> Vec<(Badge, Vec<&'a Work>)> {
    let (mut actors, covers) = (Vec::new(), Covers::default());
    for (actor, group) in grouped(all.iter().copied(), |work| &work.actor) {
        actors.push((Total::of(group.iter().copied(), &covers), plain(&name(actor)), group));
    }
    actors.sort_by(|(one, ..), (other, ..)| Total::costlier_first(one, other, whole));
    actors.into_iter().map(|(_, label, group)| (label, group)).collect()
}

fn tiles(total: &Total, actors: usize) -> Vec<Tile> {
    let ended = |label, number| {
        Tile::new(label, plain(&percent(number, total.receipts)), counted(number, "receipt"))
    };
    let costs = total.costs();
    let (first, others) = costs.split_at(costs.len().min(1));
    let cost = if first.is_empty() { "unknown".into() } else { Total::in_a_line(first) };
    let detail = joined([
        (!others.is_empty()).then(|| format!("+ {}", Total::in_a_line(others))),
        (total.unknown_cost > 0).then(|| format!("unknown for {}", count(total.unknown_cost))),
    ]);
    vec![
        ended("Succeeded", total.succeeded),
        ended("Failed", total.failed),
        Tile::new("Cost", plain(&cost), detail.unwrap_or_default()),
        Tile::new("Actors", plain(&count(actors)), "By type and id"),
    ]
}

fn by_day(days: &BTreeMap<i64, Vec<&Work>>) -> Section {
    let (first, last) = (days.keys().next().unwrap_or(&0), days.keys().next_back().unwrap_or(&0));
    let width = (last - first) / MAX_COLUMNS + 1;
    let column = |index| {
        let start = first + index * width;
        let works = days.range(start..start + width).flat_map(|(_, group)| group.iter().copied());
        let tones = grouped(works, |work| Reverse(Tone::of(work.outcome.as_str())));
        let parts = tones.into_iter().map(|(tone, group)| (tone.0, group.len())).collect();
        Column { label: date(start * MILLIS_A_DAY), parts }
    };
    let unit = if width == 1 { "day".into() } else { format!("{width} days") };
    Section::new("By day")
        .tally(Some(format!("receipts completed per {unit}, UTC")))
        .block(Block::Columns((0..=(last - first) / width).map(column).collect()))
}

fn latest(all: &[&Work], covers: &Covers) -> Section {
    let mut works = all.to_vec();
    works.sort_by_key(|work| Reverse(work.completed));
    let items = works.iter().take(LATEST).map(|work| {
        let aside = [
            format!("{} {}", date(work.completed), clock(work.completed)),
            name(&work.actor),
            format!("cost {}", covers.spend(work)),
            work.distrust.clone().unwrap_or_else(|| work.standing.to_string()),
            name(&work.id),
        ];
        Item::new(&work.request).status(work.outcome.as_str()).aside(joined(aside.map(Some)))
    });
    let tally = format!("{} of {}", items.len(), count(all.len()));
    Section::new("Latest work").tally(Some(tally)).list(None, items)
}
