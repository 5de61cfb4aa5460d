//! What a report says, before it has a format.

use std::fmt::Display;

use crate::text::{Link, Text, spaced};

/// One receipt or a [`Summary`](crate::Summary), ready to be written for people.
#[derive(Debug)]
pub struct Report {
    pub(crate) title: Text,
    pub(crate) subtitle: Text,
    /// The verdict. A bad one dominates the report.
    pub(crate) verdict: Finding,
    /// What we found ourselves.
    pub(crate) verified: Part,
    /// What the producers say.
    pub(crate) claimed: Option<Part>,
}

impl Report {
    /// Whether its claims cannot be relied on, so that nothing in it may look like good news.
    pub(crate) fn is_void(&self) -> bool {
        self.claimed.as_ref().is_some_and(|part| part.void)
    }
}

#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) heading: &'static str,
    pub(crate) note: Text,
    /// Whether it failed verification.
    pub(crate) void: bool,
    pub(crate) tiles: Vec<Tile>,
    pub(crate) sections: Vec<Section>,
}

/// How a state should strike the reader, most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tone {
    Bad,
    /// Partial, or not checked.
    Open,
    Plain,
    Good,
}

impl Tone {
    /// The tone of a status, in any of the contract's lists.
    pub(crate) fn of(word: &str) -> Self {
        match word {
            "succeeded" | "completed" | "passed" | "pass" | "met" | "within" | "granted"
            | "accepted" | "confirmed" | "full" => Self::Good,
            "failed" | "fail" | "unmet" | "outside" | "denied" | "revoked" | "expired"
            | "rejected" | "changes_requested" | "wrong" => Self::Bad,
            "partially_succeeded"
            | "partial"
            | "part"
            | "blocked"
            | "inconclusive"
            | "restricted"
            | "missing"
            | "outside_coverage" => Self::Open,
            _ => Self::Plain,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Badge {
    pub(crate) tone: Tone,
    pub(crate) text: Text,
}

impl Badge {
    pub(crate) fn new(tone: Tone, text: impl Into<Text>) -> Self {
        Self { tone, text: text.into() }
    }

    /// A status of the contract's.
    pub(crate) fn of(word: &str) -> Self {
        Self::new(Tone::of(word), spaced(word))
    }
}

#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) state: Badge,
    pub(crate) detail: Text,
}

/// A headline answer.
#[derive(Debug)]
pub(crate) struct Tile {
    pub(crate) label: &'static str,
    pub(crate) finding: Finding,
}

impl Tile {
    pub(crate) fn new(label: &'static str, state: Badge, detail: impl Into<Text>) -> Self {
        Self { label, finding: Finding { state, detail: detail.into() } }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Section {
    pub(crate) title: &'static str,
    /// Totals that hold even where a list is cut short.
    pub(crate) tally: Option<Text>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) layout: Layout,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    #[default]
    Wide,
    Half,
    /// Closed until the reader asks.
    Folded,
}

impl Section {
    pub(crate) fn new(title: &'static str) -> Self {
        Self { title, ..Self::default() }
    }

    pub(crate) fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    pub(crate) fn tally(self, tally: Option<impl Into<Text>>) -> Self {
        Self { tally: tally.map(Into::into), ..self }
    }

    pub(crate) fn block(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    pub(crate) fn note(self, note: impl Into<Text>) -> Self {
        self.block(Block::Note(note.into()))
    }

    pub(crate) fn facts(self, facts: Facts) -> Self {
        if facts.0.is_empty() { self } else { self.block(Block::Facts(facts)) }
    }

    /// Whether it is closed until the reader asks. One that lists a failure never is.
    pub(crate) fn is_folded(&self) -> bool {
        self.layout == Layout::Folded && !self.lists_failure()
    }

    fn lists_failure(&self) -> bool {
        self.blocks.iter().any(|block| match block {
            Block::List(_, items) => items.iter().any(|item| item.tone() == Tone::Bad),
            _ => false,
        })
    }

    /// Adds a list, unless it is empty.
    pub(crate) fn list(
        self,
        heading: impl Into<Option<&'static str>>,
        items: impl IntoIterator<Item = Item>,
    ) -> Self {
        let items: Vec<_> = items.into_iter().collect();
        if items.is_empty() { self } else { self.block(Block::List(heading.into(), items)) }
    }
}

#[derive(Debug)]
pub(crate) enum Block {
    Note(Text),
    Facts(Facts),
    List(Option<&'static str>, Vec<Item>),
    /// Names of files, a line each.
    Paths(Vec<Line>),
    Ladder(Vec<Rung>),
    Bars(Vec<Bar>),
    Columns(Vec<Column>),
}

/// Labelled values. One that is absent leaves no trace.
#[derive(Debug, Default)]
pub(crate) struct Facts(pub(crate) Vec<(Text, Vec<Line>)>);

impl Facts {
    pub(crate) fn with(
        mut self,
        label: &str,
        values: impl IntoIterator<Item = impl Into<Line>>,
    ) -> Self {
        let values: Vec<_> = values.into_iter().map(Into::into).collect();
        if !values.is_empty() {
            self.0.push((label.into(), values));
        }
        self
    }
}

/// A status, some words and a link, each if there is one.
#[derive(Debug, Default, Clone)]
pub(crate) struct Line {
    pub(crate) badge: Option<Badge>,
    pub(crate) text: Text,
    pub(crate) link: Option<Link>,
}

impl<T: Display> From<T> for Line {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Line {
    pub(crate) fn badge(self, badge: Badge) -> Self {
        Self { badge: Some(badge), ..self }
    }

    pub(crate) fn tone(&self) -> Tone {
        self.badge.as_ref().map_or(Tone::Plain, |badge| badge.tone)
    }

    /// Links to `uri` if it is on the web, and else shows it.
    pub(crate) fn uri(self, uri: Option<&str>) -> Self {
        match uri.map(|uri| (uri, Link::new(uri))) {
            Some((uri, None)) if !self.text.as_str().contains(uri) => {
                Self { text: format!("{} ({uri})", self.text.as_str()).into(), ..self }
            }
            uri => Self { link: uri.and_then(|(_, link)| link), ..self },
        }
    }
}

/// One record in a list.
#[derive(Debug, Default)]
pub(crate) struct Item {
    pub(crate) title: Line,
    pub(crate) aside: Option<Text>,
    pub(crate) facts: Facts,
    pub(crate) excerpt: Option<Text>,
    /// Its start and end on a timeline, from 0 to 1.
    pub(crate) span: Option<(f64, f64)>,
}

impl Item {
    pub(crate) fn new(title: impl Into<Line>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub(crate) fn badge(self, badge: Badge) -> Self {
        Self { title: self.title.badge(badge), ..self }
    }

    pub(crate) fn status(self, word: &str) -> Self {
        self.badge(Badge::of(word))
    }

    pub(crate) fn aside(self, aside: Option<String>) -> Self {
        Self { aside: aside.map(Into::into), ..self }
    }

    pub(crate) fn with(self, label: &str, values: impl IntoIterator<Item: Into<Line>>) -> Self {
        Self { facts: self.facts.with(label, values), ..self }
    }

    pub(crate) fn tone(&self) -> Tone {
        self.title.tone()
    }
}

/// One level of the claim ladder.
#[derive(Debug)]
pub(crate) struct Rung {
    pub(crate) name: Text,
    pub(crate) meaning: &'static str,
    pub(crate) supported: bool,
    pub(crate) claimed: bool,
}

/// One row of a bar chart.
#[derive(Debug)]
pub(crate) struct Bar {
    pub(crate) label: Badge,
    pub(crate) count: usize,
    pub(crate) aside: Text,
}

/// One period of a chart over time.
#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) label: String,
    /// From the bottom up.
    pub(crate) parts: Vec<(Tone, usize)>,
}
