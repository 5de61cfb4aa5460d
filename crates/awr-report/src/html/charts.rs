//! Charts in SVG. Sizes are attributes, since a strict content policy forbids inline styles.

use maud::{Markup, html};

use super::blocks::folding;
use crate::figures::{count, counted};
use crate::view::{Bar, Column, Tone};

/// The least share of its track that a mark takes, so that it can be seen.
const VISIBLE: f64 = 0.012;
/// Fewer columns than this keep its width.
const MIN_COLUMNS: usize = 14;
const OUTCOMES: [(Tone, &str); 4] = [
    (Tone::Good, "succeeded"),
    (Tone::Plain, "cancelled or unknown"),
    (Tone::Open, "partial or blocked"),
    (Tone::Bad, "failed"),
];

fn share(fraction: f64) -> String {
    format!("{:.2}%", 100.0 * fraction)
}

/// A mark from `start` to `end` of a track.
pub(super) fn span((start, end): (f64, f64), tone: Tone) -> Markup {
    let width = (end - start).max(VISIBLE);
    html! {
        svg.track.(tone) aria-hidden="true" {
            rect x=(share(start.min(1.0 - width))) width=(share(width)) height="100%" rx="2" {}
        }
    }
}

pub(super) fn bars(bars: &[Bar], shown: usize) -> Markup {
    let most = bars.iter().map(|bar| bar.count).max().unwrap_or(1) as f64;
    folding(bars, shown, |bars| {
        html! {
            ul.bars {
                @for bar in bars {
                    li {
                        span.label { bdi { (bar.label.text) } }
                        (span((0.0, bar.count as f64 / most), bar.label.tone))
                        strong { (count(bar.count)) }
                        span.aside { (bar.aside) }
                    }
                }
            }
        }
    })
}

pub(super) fn columns(columns: &[Column]) -> Markup {
    let total = |column: &Column| column.parts.iter().map(|(_, count)| count).sum::<usize>();
    let most = columns.iter().map(total).max().unwrap_or(1);
    let step = 1.0 / columns.len().max(MIN_COLUMNS) as f64;
    let margin = (1.0 - step * columns.len() as f64) / 2.0 + step * 0.1;
    let stack = |index: usize, column: &Column| {
        let tops = column.parts.iter().scan(0, |below, &(tone, count)| {
            *below += count;
            Some((tone, count as f64 / most as f64, 1.0 - *below as f64 / most as f64))
        });
        html! {
            g {
                title { (column.label) ": " (counted(total(column), "receipt")) }
                @for (tone, height, top) in tops {
                    rect.(tone) x=(share(margin + step * index as f64)) width=(share(step * 0.8))
                        y=(share(top)) height=(share(height)) {}
                }
            }
        }
    };
    let marks = if columns.len() > 1 { vec![0, columns.len() - 1] } else { vec![0] };
    html! {
        figure.columns {
            div.scale { span { (count(most)) } span { "0" } }
            svg role="img" aria-label="Receipts over time, by outcome" {
                @for (index, column) in columns.iter().enumerate() { (stack(index, column)) }
            }
            div.axis.few[columns.len() < MIN_COLUMNS] {
                @for column in marks.into_iter().filter_map(|index| columns.get(index)) {
                    span { (column.label) }
                }
            }
            figcaption { @for (tone, outcome) in OUTCOMES { span.(tone) { (outcome) } " " } }
        }
    }
}
