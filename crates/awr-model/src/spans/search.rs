//! Finding a span by its id, in one pass over the spans, to disclose it.

use std::io::Read;

use awr_jcs::{Document, Value};
use awr_sig::HookError;

use super::disclosure::Disclosure;
use super::error::{Error, ErrorKind};
use super::ids::{normal_id, span_id, trace_id};
use super::reader;
use super::traces::Collector;

/// Reads spans, and keeps the one that has a given id.
#[derive(Debug)]
pub struct Search {
    span_id: String,
    trace_id: Option<String>,
    collector: Collector,
    found: Option<Document<'static>>,
    /// Another span, with other content, has the id too.
    is_ambiguous: bool,
}

impl Search {
    /// A search for the span with this id, in this trace or in any.
    pub fn new(span_id: &str, trace_id: Option<&str>) -> Self {
        Self {
            span_id: normal_id(span_id).into(),
            trace_id: trace_id.map(|id| normal_id(id).into()),
            collector: Collector::exact(),
            found: None,
            is_ambiguous: false,
        }
    }

    /// Reads one more stream of spans.
    ///
    /// # Errors
    /// As [`Collector::read`].
    pub fn read(&mut self, source: impl Read) -> Result<(), Error> {
        reader::read(source, |span| self.add(span.value))
    }

    /// The span, with its proof.
    ///
    /// # Errors
    /// No span has the id, or different ones have.
    pub fn finish(self) -> Result<Disclosure, Error> {
        let traces = self.collector.finish()?;
        let Some(span) = self.found else { return Err(ErrorKind::NoSuchSpan(self.span_id).into()) };
        if self.is_ambiguous {
            return Err(ErrorKind::SeveralSpans(self.span_id).into());
        }
        Disclosure::prove(span.root(), &traces, self.trace_id.as_deref())
    }

    fn add(&mut self, span: Value<'_>) -> Result<(), HookError> {
        self.collector.add(span)?;
        if span_id(span).as_deref() != Some(&self.span_id) {
            return Ok(());
        }
        if let (Some(its), Some(wanted)) = (trace_id(span), &self.trace_id)
            && its != *wanted
        {
            return Ok(());
        }
        match &self.found {
            Some(first) => self.is_ambiguous |= first.root().canonical()? != span.canonical()?,
            None => self.found = Some(Document::parse(span.source().to_owned())?),
        }
        Ok(())
    }
}
