//! Sums by actor, by person or by model.

use std::collections::HashMap;

use awr_report::figures::{count, money, percent};
use awr_report::totals::Total;
use maud::{Markup, html};

use super::charts::share;
use super::counted_by;
use crate::pages::cells::shown;
use crate::pages::filter::Filter;
use crate::pages::{LIST, OVERVIEW};

/// Bounds the memory of one page. Names that come later are summed together.
const MAX_NAMES: usize = 5000;
const SHOWN: usize = 8;
/// In a fold. Those past it cost the least, and are summed together.
const LISTED: usize = 100;

#[derive(Default)]
pub(super) struct Groups {
    named: HashMap<String, Total>,
    unnamed: Total,
    others: Total,
}

impl Groups {
    pub(super) fn of(&mut self, name: Option<&str>) -> &mut Total {
        let Some(name) = name else { return &mut self.unnamed };
        if !self.named.contains_key(name) && self.named.len() < MAX_NAMES {
            self.named.insert(name.into(), Total::default());
        }
        self.named.get_mut(name).unwrap_or(&mut self.others)
    }

    /// The costliest first. `field` is the filter that picks one group, and `all` is their sum.
    pub(super) fn card(
        &self,
        title: &str,
        field: &'static str,
        all: &Total,
        filter: &Filter,
    ) -> Markup {
        if self.named.is_empty() {
            return html! {};
        }
        let mut groups: Vec<_> = self.named.iter().collect();
        groups.sort_by(|(one_name, one), (name, other)| {
            Total::costlier_first(one, other, all).then(one_name.cmp(name))
        });
        let mut others = self.others.clone();
        for (_, total) in groups.iter().skip(LISTED) {
            others.join(total);
        }

        let mut rows = Vec::new();
        for (name, total) in groups.into_iter().take(LISTED) {
            let narrowed = filter.with(field, name);
            let label = html! { a href=(narrowed.url(OVERVIEW)) { (shown(name, 60)) } };
            rows.push(row(label, total, all, Some(&narrowed)));
        }
        let folded = rows.split_off(rows.len().min(SHOWN));
        for (label, total) in [("all others", &others), ("not stated", &self.unnamed)] {
            if total.receipts > 0 {
                rows.push(row(html! { span.hint { (label) } }, total, all, None));
            }
        }
        html! {
            section.card id={ "by-" (field) } {
                div.title { h3 { (title) } }
                (table(&rows))
                @if !folded.is_empty() {
                    details.more { summary { (count(folded.len())) " more that cost less" } (table(&folded)) }
                }
            }
        }
    }
}

fn table(rows: &[Markup]) -> Markup {
    html! {
        table.groups {
            thead { tr {
                th { "Name" } th.spent.number { "Spend" } th.share { "Share" }
                @for head in ["Receipts", "Succeeded", "Failed", "Trusted"] { th.number { (head) } }
            } }
            tbody { @for row in rows { (row) } }
        }
    }
}

/// `filter` passes the group's receipts, if any filter can.
fn row(label: Markup, total: &Total, all: &Total, filter: Option<&Filter>) -> Markup {
    let cells = [
        ("receipts", count(total.receipts), None),
        ("succeeded", percent(total.succeeded, total.receipts), Some(("outcome", "succeeded"))),
        ("failed", count(total.failed), Some(("outcome", "failed"))),
        ("trusted", percent(total.trusted, total.receipts), Some(("trust", "trusted"))),
    ];
    // The bar is of the currency that is used most.
    let part = match all.costs().first() {
        Some(&(currency, whole)) if whole > 0.0 => total.cost_in(currency) / whole,
        _ => 0.0,
    };
    html! {
        tr {
            td { (label) }
            td.spent.number {
                @for (currency, amount) in total.costs() { span { (money(amount, currency)) } }
                @if total.costs().is_empty() { span.hint { "not stated" } }
            }
            td.share { svg.track.s-spend aria-hidden="true" { rect width=(share(part)) height="100%" rx="2" {} } }
            @for (unit, text, narrowing) in cells {
                td.number data-unit=(unit) {
                    @match (filter.map(counted_by), narrowing) {
                        (Some(list), Some((name, value))) => a href=(list.with(name, value).url(LIST)) { (text) },
                        (Some(list), None) => a href=(list.url(LIST)) { (text) },
                        (None, _) => (text),
                    }
                }
            }
        }
    }
}
