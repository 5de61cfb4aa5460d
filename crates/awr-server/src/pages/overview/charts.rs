//! Charts over time, in which every mark leads to its receipts. They are SVG with sizes as
//! attributes, since the content policy forbids inline styles.

use awr_model::Standing;
use awr_model::receipt::OutcomeStatus;
use awr_report::figures::{count, money, number};
use maud::{Markup, html};

use super::counted_by;
use super::sums::Sums;
use super::timeline::Timeline;
use crate::pages::LIST;
use crate::pages::cells::spaced;
use crate::pages::filter::Filter;

/// The others' totals are in the figure above the charts, and each can be filtered for.
const CURRENCIES_CHARTED: usize = 5;
/// Fewer columns than this keep its width.
const MIN_COLUMNS: usize = 14;
/// The least height of a mark, as a share of the chart's: one failure among thousands must show.
const VISIBLE: f64 = 0.02;

/// One colour of a chart.
struct Series {
    /// Names its colour in the stylesheet.
    name: &'static str,
    label: String,
    /// Passes its receipts.
    filter: Filter,
    /// One for each column.
    values: Vec<f64>,
    /// Its values are amounts of this. Without one they are numbers of receipts.
    currency: Option<String>,
}

impl Series {
    fn describe(&self, value: f64) -> String {
        match &self.currency {
            Some(currency) => money(value, currency),
            None => number(value),
        }
    }
}

pub(super) fn spend(sums: &Sums, filter: &Filter) -> Markup {
    let costs = sums.all.costs();
    let mut charts = Vec::new();
    for (currency, _) in costs.iter().filter(|(_, amount)| *amount > 0.0).take(CURRENCIES_CHARTED) {
        let columns = sums.timeline.columns().into_iter();
        let series = Series {
            name: "spend",
            label: "spent".into(),
            filter: counted_by(filter).with("currency", currency),
            values: columns
                .map(|(_, period)| period.map_or(0.0, |it| it.total.cost_in(currency)))
                .collect(),
            currency: Some((*currency).into()),
        };
        charts.push(chart("Spend over time", &sums.timeline, &[series]));
    }
    let Some((first, others)) = charts.split_first() else { return html! {} };
    html! {
        section #spend .card {
            (title("Spend", &sums.timeline))
            (first)
            @if !others.is_empty() {
                details.more {
                    summary { "In " (count(others.len())) " more " @if others.len() == 1 { "currency" } @else { "currencies" } }
                    @for chart in others { (chart) }
                }
            }
        }
    }
}

pub(super) fn outcomes(timeline: &Timeline, filter: &Filter) -> Markup {
    let mut all = Vec::new();
    for outcome in OutcomeStatus::ALL {
        let mut values = Vec::new();
        for (_, period) in timeline.columns() {
            let receipts = period.and_then(|period| period.outcomes.get(outcome));
            values.push(receipts.map_or(0.0, |receipts| *receipts as f64));
        }
        let (name, filter) =
            (outcome.as_str(), counted_by(filter).with("outcome", outcome.as_str()));
        all.push(Series { name, label: spaced(name), filter, values, currency: None });
    }
    html! { section #outcomes .card.half { (title("Outcomes", timeline)) (chart("Outcomes over time", timeline, &all)) } }
}

pub(super) fn verdicts(timeline: &Timeline, filter: &Filter) -> Markup {
    let mut all = Vec::new();
    for (index, standing) in Standing::ALL.into_iter().enumerate().rev() {
        let columns = timeline.columns().into_iter();
        let values = columns.map(|(_, period)| period.map_or(0.0, |it| it.verdicts[index] as f64));
        let mut filter = filter.with("trust", standing.as_str());
        if standing.is_failure() {
            filter = filter.with("revisions", "all");
        }
        let (name, label) = (standing.as_str(), standing.to_string());
        all.push(Series { name, label, filter, values: values.collect(), currency: None });
    }
    html! { section #verdicts .card.half { (title("Trust", timeline)) (chart("Verdicts over time", timeline, &all)) } }
}

fn title(name: &str, timeline: &Timeline) -> Markup {
    html! { div.title { h3 { (name) } span.tally { "per " (timeline.unit()) ", by when the work ended, UTC" } } }
}

/// Stacked columns, with the first series at the bottom.
fn chart(name: &str, timeline: &Timeline, all: &[Series]) -> Markup {
    let columns = timeline.columns();
    let mut most = 0.0_f64;
    for index in 0..columns.len() {
        most = most.max(all.iter().map(|series| series.values[index]).sum());
    }
    let step = 1.0 / columns.len().max(MIN_COLUMNS) as f64;
    let margin = (1.0 - step * columns.len() as f64) / 2.0 + step * 0.1;

    let mut marks = Vec::new();
    for (index, (label, period)) in columns.iter().enumerate() {
        let Some(period) = period else { continue };
        let mut top = 1.0;
        for (series, height) in all.iter().zip(heights(all, index, most)) {
            if height == 0.0 {
                continue;
            }
            top -= height;
            marks.push(html! {
                a href=(timeline.narrow(&series.filter, period).url(LIST)) tabindex="-1" {
                    title { (label) ": " (series.describe(series.values[index])) " " (series.label) }
                    rect class={ "s-" (series.name) } x=(share(margin + step * index as f64))
                        width=(share(step * 0.8)) y=(share(top)) height=(share(height)) {}
                }
            });
        }
    }
    html! {
        figure.columns {
            div.scale { span { @if let Some(series) = all.first() { (series.describe(most)) } } span { "0" } }
            svg role="group" aria-label=(name) { @for mark in marks { (mark) } }
            div.axis.few[columns.len() < MIN_COLUMNS] {
                @if let Some((label, _)) = columns.first() { span { (label) } }
                @if let [_, .., (label, _)] = &columns[..] { span { (label) } }
            }
            (legend(all))
        }
    }
}

/// Each series' share of the chart's height, in one column. What the small ones gain in order to be
/// seen is taken from the largest, if the column would not fit.
fn heights(all: &[Series], column: usize, most: f64) -> Vec<f64> {
    let mut heights = Vec::new();
    for series in all {
        let value = series.values[column];
        heights.push(if value > 0.0 { (value / most).max(VISIBLE) } else { 0.0 });
    }
    let excess = (heights.iter().sum::<f64>() - 1.0).max(0.0);
    if let Some(largest) = heights.iter_mut().max_by(|a, b| a.total_cmp(b)) {
        *largest -= excess;
    }
    heights
}

fn legend(all: &[Series]) -> Markup {
    html! {
        figcaption {
            @for series in all {
                @let sum: f64 = series.values.iter().sum();
                @if sum > 0.0 {
                    span class={ "s-" (series.name) } {
                        a href=(series.filter.url(LIST)) { (series.describe(sum)) " " (series.label) }
                    }
                }
            }
        }
    }
}

pub(super) fn share(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction)
}
