//! The fold from a session's events to its turns.

use std::collections::{BTreeSet, HashMap};

use crate::{Call, CallResult, Ending, Event, EventKind, Millis, Prompt, Request, Start};

/// The hooks for a session's start and for its first prompt can run in either order within this time.
const SAME_START: Millis = 2000;

/// All that an agent did between one prompt and its answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    /// When its first event came.
    pub started_at: Millis,
    /// The last time at which the agent is known to have been at work on it.
    pub active_until: Millis,
    /// How it ended, or `None` while it goes on.
    pub ending: Option<Ending>,
    /// What was asked. An agent can also go on by itself, as when a background task wakes it.
    pub prompt: Option<Prompt>,
    /// Its tool calls, those of subagents included, in the order in which they began.
    pub calls: Vec<Call>,
    /// The model that the main agent last named.
    pub model: Option<String>,
    /// Every permission mode that was in force.
    pub modes: BTreeSet<String>,
    /// The worktree in which it began, as in [`Event::worktree`].
    pub worktree: Option<String>,
    /// Whether it also called tools in another worktree.
    pub left_worktree: bool,
    /// The receipts that other sessions wrote meanwhile.
    pub other_work: Vec<String>,
    /// Whether the last thing heard was that the model failed.
    model_failed: bool,
    /// Whether the session was closed in the middle of it.
    cut_short_at: Option<Millis>,
    /// The indexes of the calls with each key.
    by_key: HashMap<String, Vec<usize>>,
}

/// What the first events of a journal come to.
#[derive(Debug, Clone, PartialEq)]
pub enum Folded {
    /// A turn that is over, and how many events it took.
    Turn(Turn, usize),
    /// A run of the agent began with the last of this many events.
    Started(Start, usize),
    /// A run of the agent ended with the last of this many events.
    Ended(usize),
    /// The events end in the middle of this turn.
    Open(Turn),
    /// The events end between turns.
    Idle,
}

/// Folds `events` up to the first thing that is complete. Call it again with the rest.
pub fn fold(events: &[Event]) -> Folded {
    let mut open: Option<Turn> = None;
    for (index, event) in events.iter().enumerate() {
        let mut turn = match (open.take(), &event.kind) {
            (Some(turn), _) => turn,
            (None, EventKind::SessionStarted(start)) => return Folded::Started(*start, index + 1),
            (None, EventKind::SessionEnded(_)) => return Folded::Ended(index + 1),
            (
                None,
                EventKind::TurnStarted(_) | EventKind::CallStarted(_) | EventKind::CallEnded(..),
            ) => {
                let mut turn = Turn::new(event.at);
                turn.worktree.clone_from(&event.worktree);
                if let EventKind::TurnStarted(prompt) = &event.kind {
                    turn.prompt.clone_from(prompt);
                }
                turn.add(event);
                open = Some(turn);
                continue;
            }
            (None, _) => continue,
        };
        if let Some(ending) = turn.ended_by(event) {
            // The event belongs to what comes next, so it is left for the next call.
            turn.ending = Some(ending);
            if matches!(event.kind, EventKind::SessionEnded(_)) && ending != Ending::Lost {
                turn.cut_short_at = Some(event.at);
            }
            return Folded::Turn(turn, index);
        }
        turn.add(event);
        if turn.ending.is_some() {
            return Folded::Turn(turn, index + 1);
        }
        open = Some(turn);
    }
    open.map_or(Folded::Idle, Folded::Open)
}

impl Turn {
    pub(crate) fn new(started_at: Millis) -> Self {
        Self {
            started_at,
            active_until: started_at,
            ending: None,
            prompt: None,
            calls: Vec::new(),
            model: None,
            modes: BTreeSet::new(),
            worktree: None,
            left_worktree: false,
            other_work: Vec::new(),
            model_failed: false,
            cut_short_at: None,
            by_key: HashMap::new(),
        }
    }

    /// When the agent's work on the turn stopped, as far as is known.
    pub fn ended_at(&self) -> Millis {
        match self.cut_short_at {
            Some(at) if self.has_unended_call() => at.max(self.active_until),
            _ => self.active_until,
        }
    }

    /// How it ended, with all that is known taken into account.
    pub(crate) fn final_ending(&self) -> Ending {
        match self.ending.unwrap_or(Ending::Unreported) {
            Ending::Unreported if self.model_failed => Ending::Failed,
            Ending::Unreported if self.cut_short_at.is_some() && self.has_unended_call() => {
                Ending::Interrupted
            }
            ending => ending,
        }
    }

    /// Takes a transcript's word on a turn whose hooks fell silent.
    pub(crate) fn learn_of_stop(&mut self, ending: Ending, at: Millis) {
        if self.ending != Some(Ending::Unreported) {
            return;
        }
        self.ending = Some(ending);
        // A person may have edited files between this and the end of the session.
        if at >= self.started_at {
            self.active_until = self.active_until.max(at);
            self.cut_short_at = None;
        }
    }

    fn has_unended_call(&self) -> bool {
        self.calls.iter().any(|call| call.result.is_none())
    }

    /// How the turn ended, if `event` shows that it is over without being part of it.
    fn ended_by(&self, event: &Event) -> Option<Ending> {
        match &event.kind {
            EventKind::SessionEnded(ending) => Some(*ending),
            EventKind::SessionStarted(_) => {
                let has_just_begun =
                    self.calls.is_empty() && event.at - self.started_at < SAME_START;
                (!has_just_begun).then_some(Ending::Lost)
            }
            EventKind::TurnStarted(next) => {
                let own_id = self.prompt.as_ref().and_then(|prompt| prompt.turn_id.as_ref());
                let next_id = next.as_ref().and_then(|prompt| prompt.turn_id.as_ref());
                let is_same_turn = own_id.is_some() && own_id == next_id;
                (!is_same_turn).then_some(Ending::Unreported)
            }
            _ => None,
        }
    }

    fn add(&mut self, event: &Event) {
        match &event.kind {
            EventKind::OtherWork(receipts) => {
                self.other_work.extend_from_slice(receipts);
                return;
            }
            EventKind::CallStarted(request) => {
                self.left_worktree |= event.worktree != self.worktree;
                self.start_call(request, event.at);
            }
            EventKind::CallEnded(request, result) => {
                let call = self.unended_call(request);
                call.ended_at = Some(event.at);
                call.result = Some(*result);
            }
            EventKind::CallClosed(request) => {
                let call = self.unended_call(request);
                if call.result.is_none() {
                    let was_announced = call.started_at.is_some();
                    call.ended_at = Some(event.at);
                    call.result =
                        Some(if was_announced { CallResult::Refused } else { CallResult::Unknown });
                }
            }
            EventKind::TurnEnded(ending) => self.ending = Some(*ending),
            _ => {}
        }
        self.model_failed = event.kind == EventKind::ModelFailed;
        self.active_until = self.active_until.max(event.at);
        self.modes.extend(event.mode.clone());
        if event.model.is_some() {
            self.model.clone_from(&event.model);
        }
    }

    fn start_call(&mut self, request: &Request, at: Millis) {
        // An id names one call, even if its start is heard twice or after its end.
        let call = match request.id {
            Some(_) => self.unended_call(request),
            None => self.new_call(request),
        };
        call.started_at.get_or_insert(at);
    }

    /// The call with the request's id, else the oldest like it that has not ended, else a new one.
    fn unended_call(&mut self, request: &Request) -> &mut Call {
        let same_key = self.by_key.get(request.key()).map_or(&[][..], Vec::as_slice);
        for &index in same_key {
            if request.id.is_some() || self.calls[index].result.is_none() {
                return &mut self.calls[index];
            }
        }
        self.new_call(request)
    }

    fn new_call(&mut self, request: &Request) -> &mut Call {
        let index = self.calls.len();
        self.by_key.entry(request.key().into()).or_default().push(index);
        self.calls.push(Call::new(request.clone()));
        &mut self.calls[index]
    }
}
