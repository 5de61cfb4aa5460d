//! The contents of a section.

use maud::{Markup, Render, html};

use super::charts;
use crate::figures::count;
use crate::text::Text;
use crate::view::{Badge, Block, Facts, Item, Line, Rung, Tone};

/// A list longer than this shows its start, and the rest on request.
const LONG_LIST: usize = 12;
/// Likewise for one fact's values.
const LONG_FACT: usize = 6;

/// All of `rows` through `list`: at once, or past the first `shown` behind a fold.
pub(super) fn folding<T>(rows: &[T], shown: usize, list: impl Fn(&[T]) -> Markup) -> Markup {
    // A fold takes the room of a row or two itself.
    let (first, rest) = rows.split_at(if rows.len() > shown + 2 { shown } else { rows.len() });
    html! {
        (list(first))
        @if !rest.is_empty() { details.more { summary { (count(rest.len())) " more" } (list(rest)) } }
    }
}

/// A long list starts with its failures, and no fold hides one. Very many of them scroll.
fn items(items: &[Item]) -> Markup {
    let (mut failed, mut others) = (Vec::new(), Vec::new());
    for item in items {
        if item.tone() == Tone::Bad && items.len() > LONG_LIST {
            failed.push(item);
        } else {
            others.push(item);
        }
    }
    let shown = LONG_LIST.saturating_sub(failed.len());
    html! {
        @if failed.len() > LONG_LIST {
            div.scrolling tabindex="0" { (list(&failed)) }
        } @else {
            (list(&failed))
        }
        (folding(&others, shown, list))
    }
}

fn list(items: &[&Item]) -> Markup {
    html! { @if !items.is_empty() { ul.items { @for item in items { (item) } } } }
}

fn paths(lines: &[Line]) -> Markup {
    html! { ul.paths { @for line in lines { li { (line.status()) code { (line) } } } } }
}

/// Parts that stand side by side, each in its own direction, so that a name in Arabic or Hebrew
/// cannot turn the date beside it around.
pub(super) fn apart(text: &Text) -> Markup {
    html! {
        @for (index, part) in text.as_str().split(" · ").enumerate() {
            @if index > 0 { " · " }
            bdi { (part) }
        }
    }
}

impl Render for Block {
    fn render(&self) -> Markup {
        html! {
            @match self {
                Self::Note(note) => p.note { (note) },
                Self::Facts(facts) => (facts),
                Self::List(heading, list) => {
                    @if let Some(heading) = heading { h4 { (heading) } }
                    (items(list))
                },
                Self::Paths(lines) => (folding(lines, LONG_LIST, paths)),
                Self::Ladder(rungs) => ol.ladder { @for rung in rungs { (rung) } },
                Self::Bars(bars) => (charts::bars(bars, LONG_LIST)),
                Self::Columns(columns) => (charts::columns(columns)),
            }
        }
    }
}

impl Render for Facts {
    fn render(&self) -> Markup {
        let lines = |lines: &[Line]| html! { @for line in lines { p dir="auto" { (line.status()) (line) } } };
        html! {
            @if !self.0.is_empty() {
                dl.facts {
                    @for (label, values) in &self.0 {
                        dt { bdi { (label) } }
                        dd { (folding(values, LONG_FACT, lines)) }
                    }
                }
            }
        }
    }
}

impl Line {
    fn status(&self) -> Markup {
        html! { @if let Some(badge) = &self.badge { (badge) " " } }
    }
}

/// Without its badge, which a list sets in a column of its own.
impl Render for Line {
    fn render(&self) -> Markup {
        html! {
            (self.text)
            @if let Some(link) = &self.link {
                " " a dir="ltr" href=(link.uri()) rel="noopener noreferrer nofollow" { (link.host()) }
            }
        }
    }
}

impl Render for Badge {
    fn render(&self) -> Markup {
        html! { span.badge.(self.tone) dir="auto" { (self.text) } }
    }
}

impl Render for Item {
    fn render(&self) -> Markup {
        html! {
            li {
                @if let Some(badge) = &self.title.badge { div.status { (badge) } }
                div.body {
                    p.name dir="auto" { (self.title) }
                    @if let Some(aside) = &self.aside { p.aside { (apart(aside)) } }
                    (self.facts)
                    @if let Some(excerpt) = &self.excerpt { pre dir="auto" { (excerpt) } }
                }
                @if let Some(span) = self.span { (charts::span(span, self.tone())) }
            }
        }
    }
}

impl Render for Rung {
    fn render(&self) -> Markup {
        let state = match (self.claimed, self.supported) {
            (true, _) => "claimed",
            (_, true) => "supported",
            _ => "not reached",
        };
        html! {
            li.supported[self.supported].stated[self.claimed] {
                strong { (self.name) }
                span { (self.meaning) }
                em { (state) }
            }
        }
    }
}
