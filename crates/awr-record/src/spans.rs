//! From a file of spans to a receipt that commits to them.

use std::collections::BTreeMap;
use std::io::Read;

use awr_model::receipt::{Actor, ActorType, Intent, Runtime, TraceCommitment};
use awr_model::spans::{self, Collector};

use crate::adapters::otel::Trace;
use crate::event::time;
use crate::{Context, Drafts, Millis, Prices, PricesError};

/// Spans from any number of sources, on their way to a receipt.
#[derive(Debug)]
pub struct Spans {
    collector: Collector,
    traces: BTreeMap<Option<String>, Trace>,
}

/// What the caller knows of a trace that its spans do not say.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TraceTerms {
    /// The receipt's id.
    pub receipt_id: String,
    /// When the receipt is issued.
    pub now: Millis,
    /// Which trace to take; or, if the spans name none, what to call it.
    pub trace_id: Option<String>,
    /// The actor, in place of the agent or the service that the spans name.
    pub actor: Option<Actor>,
    /// What was asked.
    pub intent: Option<String>,
    /// The person who set the agent to work.
    pub delegated_by: Option<Actor>,
    /// For an estimate, if the spans state no cost.
    pub prices: Option<Prices>,
}

/// The receipts of a trace.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TraceReceipts {
    /// The receipts. The first holds the commitment.
    pub drafts: Drafts,
    /// Why the cost is unknown although there were prices.
    pub missing_price: Option<PricesError>,
}

/// Why spans do not make a receipt.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// They cannot be sorted into traces, or the chosen trace is not among them.
    #[error(transparent)]
    Spans(#[from] spans::Error),
    /// They are of this many traces, and none was chosen.
    #[error("the spans are of {0} traces, and a receipt is of one")]
    SeveralTraces(usize),
    /// Neither they nor the caller name the trace.
    #[error("the spans name no trace")]
    Unnamed,
    /// No span is an agent's, a tool's or a model's.
    #[error("no span has both a start time and a gen_ai.operation.name of an agent, tool or model")]
    NotGenAi,
}

impl TraceTerms {
    /// Terms that add nothing to the spans.
    pub fn new(receipt_id: impl Into<String>, now: Millis) -> Self {
        let receipt_id = receipt_id.into();
        let (actor, delegated_by) = (None, None);
        Self { receipt_id, now, trace_id: None, actor, intent: None, delegated_by, prices: None }
    }
}

impl Default for Spans {
    fn default() -> Self {
        Self { collector: Collector::exact(), traces: BTreeMap::new() }
    }
}

impl Spans {
    /// Takes in a JSON array of spans, JSON Lines or OTLP/JSON.
    ///
    /// # Errors
    /// It is in none of these forms, or a span cannot be hashed exactly.
    pub fn read(&mut self, source: impl Read) -> Result<(), spans::Error> {
        spans::read(source, |span| {
            self.collector.add(span.value)?;
            let trace_id = spans::trace_id(span.value).map(String::from);
            self.traces.entry(trace_id).or_default().add(span.value, span.resource);
            Ok(())
        })
    }

    /// The receipts of the one trace, or of the one that `terms` choose.
    ///
    /// # Errors
    /// There is no such trace, or it is not an agent's.
    pub fn receipts(mut self, terms: TraceTerms) -> Result<TraceReceipts, TraceError> {
        let trees = self.collector.finish()?;
        let tree = match trees.select(terms.trace_id.as_deref())? {
            [only] => only,
            several => return Err(TraceError::SeveralTraces(several.len())),
        };
        let own_id = tree.id.as_deref().map(String::from);
        let mut trace = self.traces.remove(&own_id).unwrap_or_default();
        // Spans that name no trace belong to the only one there is.
        trace.join(self.traces.remove(&None).unwrap_or_default());
        let turn = trace.turn().ok_or(TraceError::NotGenAi)?;
        let trace_id = own_id.or(terms.trace_id).ok_or(TraceError::Unnamed)?;

        let mut actor = terms.actor.unwrap_or_else(|| {
            let service = trace.service.as_ref().map(|(name, _)| name.as_str());
            Actor::new(ActorType::Agent, trace.agent().or(service).unwrap_or("unknown"))
        });
        if let (None, Some((name, version))) = (&actor.runtime, &trace.service) {
            let mut runtime = Runtime::new(name);
            runtime.version.clone_from(version);
            actor.runtime = Some(runtime);
        }
        let mut context = Context::new(terms.receipt_id, actor, terms.now);
        context.delegated_by = terms.delegated_by;
        // Programs make this id from anything, a user's address included.
        context.session = trace.conversation().map(crate::adapters::file_safe);
        if let Some(provider) = trace.provider() {
            context.provider = provider.into();
        }
        context.spent = trace.spent();
        let mut missing_price = None;
        let needs_estimate = context.spent.amount.is_none() && !context.spent.usage.is_empty();
        if let Some(prices) = terms.prices.filter(|_| needs_estimate) {
            match prices.estimate(&context.spent.usage) {
                Ok(amount) => context.spent.amount = Some(amount),
                Err(error) => missing_price = Some(error),
            }
        }

        let mut drafts = turn.drafts(&context);
        let commitment = TraceCommitment::of(&trace_id, &tree.tree).committed_at(time(terms.now));
        drafts.first.lineage.trace_commitments = Some(vec![commitment]);
        drafts.first.lineage.trace_id = Some(trace_id);
        if let Some(intent) = terms.intent {
            drafts.first.intent = Intent::new(intent);
        }
        Ok(TraceReceipts { drafts, missing_price })
    }
}
