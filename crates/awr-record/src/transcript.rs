//! What an agent's own session files add to its hooks: tokens, cost, results and decisions.

use std::collections::BTreeMap;

use awr_model::Value;
use serde::{Deserialize, Serialize};

use crate::privacy::label;
use crate::{Agent, Call, CallResult, Ending, Millis, Redactor, Request, Tokens, Turn, Usage};
use crate::{adapters, json};

/// The facts in a session's transcripts so far, with nothing private among them.
///
/// It can be stored between turns, so that each line is read once. Reading one again is harmless.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transcript {
    /// The agent's version.
    pub version: Option<String>,
    /// The time of the last hook that the transcript itself shows, if it shows hooks.
    pub last_hook_at: Option<Millis>,
    pub(crate) provider: Option<String>,
    /// The permission mode, for an agent whose payloads cannot be believed on it.
    pub(crate) mode: Option<String>,
    /// The agent's running total in dollars, if it was written after the last reply.
    pub(crate) cost: Option<f64>,
    /// The agent's running totals. They include requests that have no lines, such as compaction.
    pub(crate) totals: Usage,
    /// How and when the last turn was stopped, if not by the agent itself.
    pub(crate) stopped: Option<(Ending, Millis)>,
    /// The model and tokens of each reply, by its id: agents write a reply several times.
    replies: BTreeMap<String, (String, Tokens)>,
    /// By the agent's id for the call.
    calls: BTreeMap<String, CallFacts>,
    /// The keys of calls that were sealed before their lines came.
    awaited: Vec<String>,
}

/// What a transcript says of one call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CallFacts {
    pub(crate) result: Option<CallResult>,
    pub(crate) decided_by_person: bool,
    /// Set for a call that may have fired no hook, and is recorded from here.
    pub(crate) unhooked: Option<Request>,
    /// As [`Request::key`].
    key: String,
    order: usize,
    is_sealed: bool,
}

impl Transcript {
    /// Takes in one line. Formats change, so a line that is not understood is skipped.
    pub fn read_line(&mut self, agent: Agent, line: &str, redactor: &Redactor) {
        if let Ok(document) = json::parse(line) {
            adapters::read_transcript_line(agent, document.root(), self, redactor);
        }
    }

    /// All the tokens that the session has used.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for (model, tokens) in self.replies.values() {
            usage.add(model, *tokens);
        }
        usage.at_least(&self.totals)
    }

    /// Adds to `turn` what its hooks could not tell. Each fact is given to one turn only.
    pub fn complete(&mut self, turn: &mut Turn) {
        let mut unsealed: Vec<_> = self.calls.values_mut().filter(|it| !it.is_sealed).collect();
        unsealed.sort_by_key(|facts| facts.order);
        let mut by_key: BTreeMap<String, Vec<&mut CallFacts>> = BTreeMap::new();
        for facts in unsealed.into_iter().rev() {
            by_key.entry(facts.key.clone()).or_default().push(facts);
        }
        for call in &mut turn.calls {
            match by_key.get_mut(call.request.key()).and_then(Vec::pop) {
                Some(facts) => facts.apply_to(call),
                None if call.request.id.is_none() => self.awaited.push(call.request.key().into()),
                None => {}
            }
        }
        let mut others: Vec<_> = by_key.into_values().flatten().collect();
        others.sort_by_key(|facts| facts.order);
        for facts in others {
            if let Some(request) = facts.unhooked.take() {
                let mut call = Call::new(request);
                facts.apply_to(&mut call);
                turn.calls.push(call);
            }
        }
        turn.modes.extend(self.mode.clone());
        if let Some((ending, at)) = self.stopped.take() {
            turn.learn_of_stop(ending, at);
        }
    }

    /// Sets aside the calls read so far, which were made before recording began.
    pub(crate) fn skip_history(&mut self) {
        for facts in self.calls.values_mut() {
            facts.is_sealed = true;
        }
        self.stopped = None;
    }

    pub(crate) fn add_reply(&mut self, id: Option<&str>, model: Option<&str>, tokens: Tokens) {
        let Some(id) = id.and_then(label) else { return };
        let model = model.and_then(label).unwrap_or_else(|| "unknown".into());
        if self.replies.insert(id, (model, tokens)).is_none() {
            self.cost = None;
            self.stopped = None;
        }
    }

    /// The facts of the call `id`. `key` is its digest, for an agent whose hooks give no ids.
    pub(crate) fn call(&mut self, id: &str, key: Option<&str>) -> &mut CallFacts {
        let order = self.calls.len();
        self.calls.entry(id.into()).or_insert_with(|| {
            let key = key.unwrap_or(id);
            // Or else these facts would go to a later call with the same input.
            let late = self.awaited.iter().position(|awaited| awaited == key);
            if let Some(index) = late {
                self.awaited.remove(index);
            }
            CallFacts { key: key.into(), order, is_sealed: late.is_some(), ..Default::default() }
        })
    }

    /// Notes that `line` tells of a turn that was stopped.
    pub(crate) fn stop(&mut self, ending: Ending, line: Value<'_>) {
        self.stopped = Some((ending, json::instant(line, "timestamp").unwrap_or_default()));
    }
}

impl CallFacts {
    fn apply_to(&mut self, call: &mut Call) {
        self.is_sealed = true;
        self.unhooked = None;
        call.decided_by_person = self.decided_by_person;
        // A hook infers a refusal from silence, so the transcript's word on it is better.
        let is_open = matches!(call.result, None | Some(CallResult::Unknown | CallResult::Refused));
        if is_open && self.result.is_some() {
            call.result = self.result;
        }
    }
}
