//! Spans sorted into traces, with a Merkle tree for each.

use std::collections::BTreeMap;
use std::io::Read;

use awr_digest::{Trace, Tree};
use awr_jcs::Value;

use super::error::{Error, ErrorKind};
use super::ids::{normal_id, trace_id};
use super::reader;

/// Sorts spans into their traces, keeping only the hash of each.
#[derive(Debug)]
pub struct Collector {
    by_id: BTreeMap<Box<str>, Trace>,
    without_id: Trace,
    rounds: bool,
}

/// Some traces, in the order of their ids. There is at least one. Only if it is the only one may
/// it have no id, or no spans.
#[derive(Debug)]
pub struct Traces(Vec<NamedTree>);

/// One trace.
#[derive(Debug)]
#[non_exhaustive]
pub struct NamedTree {
    /// The id that its spans give it, as [`normal_id`] spells it.
    pub id: Option<Box<str>>,
    /// The tree over its spans.
    pub tree: Tree,
}

impl Collector {
    /// For making commitments and proofs. It refuses an integer that hashing would round.
    pub fn exact() -> Self {
        Self { by_id: BTreeMap::new(), without_id: Trace::new(), rounds: false }
    }

    /// For checking commitments, which other producers make after rounding large integers.
    pub fn rounding() -> Self {
        Self { rounds: true, ..Self::exact() }
    }

    /// Adds every span of a stream, in any form that [`read`](super::read) knows.
    ///
    /// # Errors
    /// The stream is in no such form, or a span cannot be hashed.
    pub fn read(&mut self, source: impl Read) -> Result<(), Error> {
        reader::read(source, |span| Ok(self.add(span.value)?))
    }

    /// Adds one span.
    ///
    /// # Errors
    /// It cannot be hashed.
    pub fn add(&mut self, span: Value<'_>) -> Result<(), awr_digest::Error> {
        let add = if self.rounds { Trace::add_rounding } else { Trace::add };
        let Some(id) = trace_id(span) else { return add(&mut self.without_id, span) };
        // `entry` would copy the id for every span.
        match self.by_id.get_mut(&*id) {
            Some(trace) => add(trace, span),
            None => add(self.by_id.entry(id.into()).or_default(), span),
        }
    }

    /// Builds the trees. If the spans name one trace or none, all of them are in one.
    ///
    /// # Errors
    /// They name several, and some span names none.
    pub fn finish(mut self) -> Result<Traces, Error> {
        if self.by_id.len() < 2 {
            let (id, trace) = self.by_id.pop_first().unzip();
            let tree = trace.unwrap_or_default().join(self.without_id).finish();
            return Ok(Traces(vec![NamedTree { id, tree }]));
        }
        let spans = self.without_id.finish().leaf_count();
        if spans > 0 {
            return Err(ErrorKind::NoTraceId { spans, traces: self.by_id.len() }.into());
        }
        let mut all = Vec::with_capacity(self.by_id.len());
        for (id, trace) in self.by_id {
            all.push(NamedTree { id: Some(id), tree: trace.finish() });
        }
        Ok(Traces(all))
    }
}

impl Traces {
    /// The trace with this id, in any spelling. Spans that name no trace answer to any id.
    pub fn get(&self, id: &str) -> Option<&NamedTree> {
        if let [only @ NamedTree { id: None, .. }] = &self.0[..] {
            return Some(only);
        }
        let id = normal_id(id);
        let index = self.0.binary_search_by(|trace| trace.id.as_deref().cmp(&Some(&id))).ok()?;
        Some(&self.0[index])
    }

    /// Every trace.
    pub fn all(&self) -> &[NamedTree] {
        &self.0
    }

    /// The trace with this id or, without one, every trace.
    ///
    /// # Errors
    /// No trace has the id.
    pub fn select(&self, id: Option<&str>) -> Result<&[NamedTree], Error> {
        let Some(id) = id else { return Ok(&self.0) };
        match self.get(id) {
            Some(trace) => Ok(std::slice::from_ref(trace)),
            None => Err(ErrorKind::NoSuchTrace(id.into()).into()),
        }
    }
}
