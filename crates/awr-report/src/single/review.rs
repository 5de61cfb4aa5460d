//! A valid review extension.

use std::collections::HashMap;

use awr_model::Value;

use super::names::Citations;
use crate::figures::{counted, moment};
use crate::text::{clipped, joined, name, spaced};
use crate::view::{Badge, Facts, Item, Layout, Line, Section};

const LENSES: [&str; 4] = ["judged", "measured", "observed", "outcome"];
const MATERIALS: [&str; 3] = ["inputs", "sources", "transcript"];

fn text<'a>(record: Value<'a>, member: &str) -> &'a str {
    record.str(member).unwrap_or_default()
}

fn texts<const N: usize>(record: Value<'_>, members: [&str; N]) -> Option<String> {
    joined(members.map(|member| record.str(member).map(String::from)))
}

/// These members of a record, and its link.
fn linked<const N: usize>(record: Value<'_>, members: [&str; N]) -> Line {
    Line::from(texts(record, members).unwrap_or_default()).uri(record.str("href"))
}

/// The lens or layer `name` of `parent`, under its status.
fn graded(parent: Option<Value<'_>>, name: &str) -> Option<Line> {
    let record = parent?.get(name)?;
    Some(linked(record, ["note", "how"]).badge(Badge::of(text(record, "status"))))
}

/// What the review found.
pub(super) fn findings(review: Value<'_>, cited: &Citations<'_>) -> Section {
    let readings = review.items("readings");
    let facts = Facts::default()
        .with("Subject", review.get("subject").map(|subject| linked(subject, ["title"])))
        .with("Work", texts(review, ["work", "domain"]))
        .with("Readings", readings.map(|r| format!("{}: {}", text(r, "label"), text(r, "value"))));
    let facts = MATERIALS
        .iter()
        .chain(&LENSES)
        .fold(facts, |facts, layer| facts.with(layer, graded(review.get("layers"), layer)));
    let sources = review.items("sources").map(|source| (text(source, "id"), text(source, "title")));
    let sources: HashMap<_, _> = sources.collect();
    let criteria = review.items("criteria").map(|record| criterion(record, &sources, cited));
    Section::new("Review").facts(facts).list("Criteria, through four lenses", criteria)
}

fn criterion(record: Value<'_>, sources: &HashMap<&str, &str>, cited: &Citations<'_>) -> Item {
    let id = text(record, "criterion_id");
    let title = record.str("short").map_or_else(|| cited.criterion(id), String::from);
    let rests_on = record.items("source_refs").map(|place| {
        let source = sources.get(text(place, "source_id")).map(|title| clipped(title, 80));
        let quote = place.str("quote").map(|quote| format!("“{quote}”"));
        let line = joined([source, texts(place, ["at"]), quote]).unwrap_or_default();
        Line::from(line).uri(place.str("href"))
    });
    let check = linked(record, ["source_note"]).badge(Badge::of(text(record, "source_check")));
    let item = Item::new(title)
        .aside(joined([Some(format!("id: {}", name(id))), texts(record, ["group"])]));
    let lenses = record.get("lenses");
    let evidence = LENSES.iter().filter_map(|lens| lenses?.get(lens));
    let mut evidence: Vec<_> =
        evidence.flat_map(|lens| lens.items("evidence_ids")).filter_map(Value::as_str).collect();
    evidence.sort_unstable();
    evidence.dedup();
    LENSES
        .iter()
        .fold(item, |item, lens| item.with(lens, graded(lenses, lens)))
        .with("Evidence", cited.evidence(evidence))
        .with("Rests on", rests_on)
        .with("Source check", [check])
}

/// What the review had to go on.
pub(super) fn history(review: Value<'_>) -> Section {
    let when = |record: Value<'_>| record.str("at").map(|at| moment(&at.into()));
    let episodes = review.items("episodes").map(|episode| {
        Item::new(text(episode, "title"))
            .status(text(episode, "kind"))
            .aside(joined([when(episode), texts(episode, ["thread"])]))
            .with("Why", episode.str("why"))
            .with("Commit", episode.get("commit").map(|commit| linked(commit, ["sha", "message"])))
    });
    let sources = review.items("sources").map(|source| {
        Item::new(linked(source, ["title"]))
            .status(text(source, "type"))
            .aside(texts(source, ["where", "digest"]))
            .with("Note", source.str("note"))
    });
    let said = |record| {
        let quality = Value::str(record, "quality").map(spaced);
        Item::new(text(record, "text")).aside(joined([
            texts(record, ["who", "type"]),
            when(record),
            quality,
        ]))
    };
    let tally = [counted(episodes.len(), "episode"), counted(sources.len(), "source")];
    Section::new("Review history")
        .layout(Layout::Folded)
        .tally(joined(tally.map(Some)))
        .list("Episodes", episodes)
        .list("Sources", sources)
        .list("Inputs", review.items("inputs").map(said))
        .list("Conversation", review.items("conversation").map(said))
}
