//! OpenTelemetry traces that follow the GenAI conventions.

use std::collections::{HashMap, HashSet};

use awr_model::Value;
use jiff::Timestamp;

use super::span::{Operation, Span, service};
use crate::{
    Amount, CallKind, Ending, Event, EventKind, Folded, Source, Spent, Tokens, Turn, Usage, fold,
};

/// The spans of one trace, of which only names, times, results and counts are kept.
#[derive(Debug, Clone, Default)]
pub(crate) struct Trace {
    /// The name and version of the program that exported the spans.
    pub(crate) service: Option<(String, Option<String>)>,
    spans: Vec<Span>,
}

impl Trace {
    /// Takes in a span, in the form of OTLP/JSON or with its attributes as a plain object.
    pub(crate) fn add(&mut self, span: Value<'_>, resource: Option<Value<'_>>) {
        self.spans.push(Span::read(span));
        if self.service.is_none() {
            self.service = resource.or(span.get("resource")).and_then(service);
        }
    }

    pub(crate) fn join(&mut self, other: Self) {
        self.spans.extend(other.spans);
        self.service = self.service.take().or(other.service);
    }

    /// The name of the outermost agent.
    pub(crate) fn agent(&self) -> Option<&str> {
        self.in_order().into_iter().find_map(|span| span.agent.as_deref())
    }

    /// The id of the conversation.
    pub(crate) fn conversation(&self) -> Option<&str> {
        self.in_order().into_iter().find_map(|span| span.conversation.as_deref())
    }

    /// Who serves the models.
    pub(crate) fn provider(&self) -> Option<&str> {
        self.in_order().into_iter().find_map(|span| span.provider.as_deref())
    }

    /// The trace as one turn, by the same fold as an agent's hooks; unless it has no GenAI span.
    pub(crate) fn turn(&self) -> Option<Turn> {
        let spans = self.in_order();
        let mut known = spans.iter().filter(|span| span.operation != Operation::Other);
        let start = known.find_map(|span| span.start)?;
        let end = spans.iter().filter_map(|span| span.end.or(span.start)).max().unwrap_or(start);
        let by_id = self.by_id();
        let mut by_call: HashMap<&str, Vec<&Span>> = HashMap::new();
        for span in spans.iter().filter(|span| span.operation == Operation::Other) {
            if let Some(call_id) = &span.call_id {
                by_call.entry(call_id).or_default().push(span);
            }
        }

        let mut events = vec![Event::new(start.as_millisecond(), EventKind::TurnStarted(None))];
        let mut decided = HashSet::new();
        let mut ending = Ending::Unreported;
        for (index, span) in spans.iter().enumerate() {
            let agents: Vec<&Span> =
                ancestors(span, &by_id).filter(|it| it.operation == Operation::Agent).collect();
            let mut request = match span.operation {
                Operation::Agent if agents.is_empty() => {
                    ending = span.ending();
                    continue;
                }
                Operation::Agent => span.request(span.agent.as_deref(), Some(CallKind::Delegate)),
                Operation::Tool => span.request(span.tool.as_deref(), None),
                Operation::Model | Operation::Other => continue,
            };
            let id = index.to_string();
            request.id = Some(id.clone());
            if let [nearest, _, ..] = agents[..] {
                request.subagent = Some(nearest.agent.clone().unwrap_or_else(|| "unnamed".into()));
            }
            // Claude Code puts a call's failure, and the decision on it, on spans below it.
            let details = span.call_id.as_deref().and_then(|call_id| by_call.get(call_id));
            let details = details.map_or(&[][..], Vec::as_slice);
            if details.iter().any(|detail| detail.decided_by_person) {
                decided.insert(id);
            }
            let began = span.start.unwrap_or(start).as_millisecond();
            events.push(Event::new(began, EventKind::CallStarted(request.clone())));
            if let Some(ended) = span.end.map(Timestamp::as_millisecond) {
                events.push(Event::new(ended, EventKind::CallEnded(request, span.result(details))));
            }
        }
        events.push(Event::new(end.as_millisecond(), EventKind::TurnEnded(ending)));
        let Folded::Turn(mut turn, _) = fold(&events) else { return None };
        for call in &mut turn.calls {
            call.decided_by_person = decided.contains(call.request.key());
        }
        Some(turn)
    }

    /// The tokens of each response, once; and the cost that the spans state, if all of them do.
    pub(crate) fn spent(&self) -> Spent {
        let mut counted = self.innermost_with_tokens(Operation::Model);
        // An agent's span may hold the sum of its requests, which serves if they have no spans.
        if counted.is_empty() {
            counted = self.innermost_with_tokens(Operation::Agent);
        }
        let mut usage = Usage::default();
        let mut stated = Some(0.0);
        let mut responses = HashSet::new();
        for span in counted {
            if span.response_id.as_ref().is_none_or(|id| responses.insert(id)) {
                usage.add(span.model.as_deref().unwrap_or("unknown"), span.tokens);
                stated = stated.zip(span.cost).map(|(sum, cost)| sum + cost);
            }
        }
        let stated = stated.filter(|_| !usage.is_empty());
        Spent { usage, amount: stated.map(|total| Amount::new(total, "USD", Source::Agent)) }
    }

    /// A framework and the client below it may both report a request, one span inside the other.
    fn innermost_with_tokens(&self, operation: Operation) -> Vec<&Span> {
        let mut spans = self.in_order();
        spans.retain(|span| span.operation == operation && span.tokens != Tokens::default());
        let by_id = self.by_id();
        let mut outer = HashSet::new();
        for span in &spans {
            // A request inside a tool that a model span holds is a request of its own.
            let around = ancestors(span, &by_id).take_while(|it| {
                operation == Operation::Agent
                    || matches!(it.operation, Operation::Model | Operation::Other)
            });
            outer.extend(around.map(|it| &it.id));
        }
        spans.retain(|span| !outer.contains(&span.id));
        spans
    }

    /// The spans by their start, each once: an exporter may send a batch again.
    fn in_order(&self) -> Vec<&Span> {
        let mut ids = HashSet::new();
        let mut spans: Vec<&Span> = self.spans.iter().collect();
        spans.retain(|span| span.id.as_ref().is_none_or(|id| ids.insert(id)));
        spans.sort_by_key(|span| {
            (span.start.unwrap_or(Timestamp::MAX), std::cmp::Reverse(span.end))
        });
        spans
    }

    fn by_id(&self) -> HashMap<&str, &Span> {
        self.spans.iter().filter_map(|span| Some((span.id.as_deref()?, span))).collect()
    }
}

/// The spans around `span`, from the inside out. The bound ends a cycle of parents.
fn ancestors<'a>(
    span: &'a Span,
    by_id: &'a HashMap<&str, &'a Span>,
) -> impl Iterator<Item = &'a Span> {
    const MAX_DEPTH: usize = 256;
    let chain = std::iter::successors(Some(span), |it| by_id.get(it.parent.as_deref()?).copied());
    chain.skip(1).take(MAX_DEPTH)
}
