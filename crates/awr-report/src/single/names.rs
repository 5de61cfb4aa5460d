//! Actors, references and citations in a line each.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

use awr_model::Time;
use awr_model::receipt::{Actor, Digest, Receipt, Reference};

use crate::figures::{count, moment};
use crate::text::{clipped, joined, name, spaced};
use crate::view::Line;

/// A citation repeats this much of what it cites. After this many it is only an id, so that a
/// small receipt cannot make a huge page.
const CITED_CHARACTERS: usize = 140;
const CITATIONS: usize = 1000;

/// The type and id always show, since a display name identifies nobody.
pub(super) fn actor(actor: &Actor) -> String {
    let id = format!("{}:{}", actor.r#type, name(&actor.id));
    actor.display_name.as_ref().map_or(id.clone(), |shown| format!("{} ({id})", name(shown)))
}

pub(super) fn by_and_when(who: Option<&Actor>, when: Option<&Time>) -> Option<String> {
    joined([who.map(actor), when.map(moment)])
}

pub(super) fn reference(reference: &Reference) -> Line {
    let Reference { system, r#type, id, .. } = reference;
    let version = reference.version.as_ref().map(|version| format!("version {version}"));
    let parts = [Some(format!("{system} {type} {id}")), version, digest(&reference.digest)];
    Line::from(joined(parts).unwrap_or_default()).uri(reference.uri.as_deref())
}

pub(super) fn digest(digest: &Option<Digest>) -> Option<String> {
    digest.as_ref().map(|digest| format!("{} {}", digest.algorithm, digest.value))
}

pub(super) fn confidence(confidence: Option<f64>) -> Option<String> {
    confidence.map(|confidence| format!("confidence {}", crate::figures::number(confidence)))
}

/// Such as `3 met · 2 unmet`.
pub(super) fn tally<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut counts = BTreeMap::new();
    words.into_iter().for_each(|word| *counts.entry(word).or_insert(0) += 1);
    joined(counts.into_iter().map(|(word, n)| Some(format!("{} {}", count(n), spaced(word)))))
}

/// The items of a list that may be absent.
pub(super) fn each<T>(list: &Option<Vec<T>>) -> std::slice::Iter<'_, T> {
    list.as_deref().unwrap_or_default().iter()
}

/// What the ids of evidence and of criteria stand for.
pub(super) struct Citations<'a> {
    evidence: HashMap<&'a str, &'a str>,
    criteria: HashMap<&'a str, &'a str>,
    made: Cell<usize>,
}

impl<'a> Citations<'a> {
    pub(super) fn of(receipt: &'a Receipt) -> Self {
        Self {
            evidence: receipt.evidence.iter().map(|e| (&*e.id, &*e.summary)).collect(),
            criteria: each(&receipt.intent.criteria).map(|c| (&*c.id, &*c.text)).collect(),
            made: Cell::new(0),
        }
    }

    pub(super) fn evidence(&self, ids: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
        let cite = |id: &str| match self.brief(&self.evidence, id) {
            summary if summary == id || summary.split([' ', ';', ':']).next() == Some(id) => {
                summary
            }
            summary => format!("{summary} [{}]", name(id)),
        };
        ids.into_iter().map(|id| cite(id.as_ref())).collect()
    }

    pub(super) fn criterion(&self, id: &str) -> String {
        self.brief(&self.criteria, id)
    }

    fn brief(&self, texts: &HashMap<&str, &str>, id: &str) -> String {
        let spare = self.made.replace(self.made.get() + 1) < CITATIONS;
        texts
            .get(id)
            .filter(|_| spare)
            .map_or_else(|| id.into(), |text| clipped(text, CITED_CHARACTERS))
    }
}
