//! A turn as receipts.

use awr_model::changes::Change;
use awr_model::receipt::{
    Action, ActionStatus, Actor, Approval, ApprovalStatus, Cost, Evidence, Intent, Intervention,
    InterventionKind, Lineage, Metadata, Model, Outcome, OutcomeStatus, Reference,
};
use awr_model::schema::is_blank;
use awr_model::{BuildError, Builder, ClaimLevel, Digest, Finished, Receipt, marks};

use crate::action::action;
use crate::authority::authority;
use crate::event::time;
use crate::{Agent, Call, CallResult, Ending, Millis, Spent, Transcript, Turn, words};

/// Actions fill a receipt up to this size, which leaves room for a prompt, for some of the
/// changed files and for signatures under a hosted import's 256 KiB.
const MAX_ACTION_BYTES: usize = 128 << 10;
/// What an action's deeper indentation in a receipt adds, at most.
const LAYOUT_BYTES: usize = 600;
/// The longest prompt that serves as a title, in code points.
const MAX_TITLE: usize = 200;
/// The most of a prompt that a receipt holds, in bytes of JSON.
const MAX_PROMPT_BYTES: usize = 60 << 10;

/// What a receipt says of a turn besides its events.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Context {
    /// The id of the turn's first receipt.
    pub receipt_id: String,
    /// The agent. Its model is filled in from the turn.
    pub actor: Actor,
    /// Who serves the model.
    pub provider: String,
    /// The person who set the agent to work.
    pub delegated_by: Option<Actor>,
    /// The session's id.
    pub session: Option<String>,
    /// Which of the session's recorded turns it is, from 1.
    pub number: Option<u64>,
    /// The receipt of the session's previous turn.
    pub previous: Option<String>,
    /// Its tokens and cost.
    pub spent: Spent,
    /// The files that it changed, or `None` if they were not observed.
    pub changes: Option<Vec<Change>>,
    /// How many more files changed at a time when the agent is not known to have been at work.
    pub unattributed: usize,
    /// The digest of the working tree at its end.
    pub tree: Option<Digest>,
    /// When the receipt is issued.
    pub now: Millis,
}

impl Context {
    /// A context that knows only the actor.
    pub fn new(receipt_id: impl Into<String>, actor: Actor, now: Millis) -> Self {
        Self {
            receipt_id: receipt_id.into(),
            actor,
            provider: "unknown".into(),
            delegated_by: None,
            session: None,
            number: None,
            previous: None,
            spent: Spent::default(),
            changes: None,
            unattributed: 0,
            tree: None,
            now,
        }
    }

    /// The context of a session of `agent`, with the version and provider in its transcript.
    pub fn of_session(
        receipt_id: impl Into<String>,
        agent: Agent,
        session: &str,
        transcript: &Transcript,
        now: Millis,
    ) -> Self {
        let actor = agent.actor(transcript.version.as_deref());
        Self {
            provider: transcript.provider.as_deref().unwrap_or(agent.provider()).into(),
            session: Some(session.into()),
            ..Self::new(receipt_id, actor, now)
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.actor.display_name.as_deref().unwrap_or(&self.actor.id)
    }

    /// The agent as an actor that used `model`.
    pub(crate) fn actor_with(&self, model: Option<&str>) -> Actor {
        let mut actor = self.actor.clone();
        actor.model = model.map(|name| Model::new(&self.provider, name));
        actor
    }

    pub(crate) fn lineage(&self) -> Lineage {
        let parents = self.previous.as_deref().map(marks::receipt_ref);
        let mut lineage = Lineage::new().parent_receipt_refs(parents);
        if let Some(session) = &self.session {
            lineage.run_ref = Some(Reference::new(&self.actor.id, "session", session));
        }
        lineage
    }
}

/// The receipts of one turn, neither hashed nor signed.
#[derive(Debug, Clone)]
pub struct Drafts {
    /// The one that states the outcome and the cost. Attach the changed files to it.
    pub first: Receipt,
    /// Those that hold the calls for which it has no room.
    rest: Vec<Receipt>,
}

impl Drafts {
    /// All the receipts in order, validated and hashed, with no list of changed files.
    ///
    /// # Errors
    /// Something in the context is not valid in a receipt, such as a blank id.
    pub fn finish(&self) -> Result<Vec<Finished>, BuildError> {
        let mut finished = vec![self.first.finish()?];
        for receipt in self.continuations(&self.first.receipt_id) {
            finished.push(receipt.finish()?);
        }
        Ok(finished)
    }

    /// The receipts of the calls that did not fit. Each continues the one before, and the first
    /// of them continues `previous`.
    pub fn continuations(&self, previous: &str) -> Vec<Receipt> {
        let mut previous = previous;
        let mut receipts = Vec::new();
        for draft in &self.rest {
            let mut receipt = draft.clone();
            receipt.lineage.references.push(marks::edge(marks::CONTINUES, previous));
            receipts.push(receipt);
            previous = &draft.receipt_id;
        }
        receipts
    }
}

impl Turn {
    /// The turn as receipts. They claim no more than its events and `context` say.
    pub fn drafts(&self, context: &Context) -> Drafts {
        let (start, end) = (self.started_at, self.ended_at());
        let name = context.name();
        let model = self.model.as_deref().or(context.spent.usage.main_model());
        let seen = format!("{name} reported {}", words::tally(&self.calls));
        let mut empty =
            Builder::new(&context.receipt_id, context.actor_with(model), "", time(start))
                .authority(authority(&self.modes, context.delegated_by.as_ref()))
                .evidence(Evidence::new("events", "agent_events", seen, time(end)))
                .outcome(self.outcome(context))
                .lineage(context.lineage())
                .completed_at(time(end))
                .duration_ms(end.abs_diff(start))
                .draft(time(context.now.max(end)));
        let intent = self.intent(context);
        empty.intent = Intent::new(&intent.summary);

        let mut first = empty.clone();
        first.intent = intent;
        first.cost = context.spent.cost();
        if let Some(digest) = context.tree {
            let summary = "The working tree when the turn ended.";
            first
                .evidence
                .push(Evidence::new("tree", marks::TREE, summary, time(end)).digest(digest));
        }
        let mut rest: Vec<Receipt> = Vec::new();
        let mut size = 0;
        for (index, call) in self.calls.iter().enumerate() {
            let action = action(&format!("call-{}", index + 1), call, &context.actor.id, end);
            let decider = context.delegated_by.as_ref().filter(|_| call.decided_by_person);
            let mut needed = serde_json::to_vec_pretty(&action).map_or(0, |text| text.len());
            if let Some(person) = decider {
                needed += serde_json::to_vec_pretty(person).map_or(0, |text| text.len());
                needed += action.summary.len() + LAYOUT_BYTES;
            }
            size += needed + LAYOUT_BYTES;
            if size > MAX_ACTION_BYTES {
                let mut next = empty.clone();
                next.receipt_id = format!("{}-calls-{}", context.receipt_id, rest.len() + 2);
                // The first part states the whole cost.
                next.cost = Cost::new(&first.cost.currency, 0);
                rest.push(next);
                size = needed + LAYOUT_BYTES;
            }
            let part = rest.last_mut().unwrap_or(&mut first);
            if let Some(person) = decider {
                add_decision(part, call, &action, person, end);
            }
            part.actions.push(action);
        }
        if first.actions.is_empty() {
            first.actions.push(self.reply());
        }
        if first.actions.iter().any(|action| action.status == ActionStatus::Completed) {
            first.outcome.claim_level = Some(ClaimLevel::Executed);
        }
        Drafts { first, rest }
    }

    fn intent(&self, context: &Context) -> Intent {
        let did = words::title(&self.calls, context.changes.as_deref().unwrap_or_default());
        let mut intent = Intent::new(match context.number {
            Some(number) => format!("{}, turn {number}: {did}", context.name()),
            None => format!("{}: {did}", context.name()),
        });
        let Some(prompt) = &self.prompt else { return intent };
        let digest = ("salted_prompt_sha256".into(), prompt.digest.as_str().into());
        intent.metadata = Some(Metadata::from([digest]));
        let text = prompt.text.as_deref().unwrap_or_default();
        if let Some(line) = text.lines().find(|line| !line.chars().all(is_blank)) {
            intent.summary = line.trim_start_matches(is_blank).chars().take(MAX_TITLE).collect();
            if intent.summary != text {
                intent.objective = Some(within_prompt_limit(text).into());
            }
        }
        intent
    }

    fn outcome(&self, context: &Context) -> Outcome {
        let ending = self.final_ending();
        let status = match ending {
            Ending::Finished => OutcomeStatus::Succeeded,
            Ending::Failed => OutcomeStatus::Failed,
            Ending::Interrupted => OutcomeStatus::Cancelled,
            Ending::Unreported | Ending::Lost => OutcomeStatus::Unknown,
        };
        let said = words::ending(context.name(), ending);
        let mut summary = format!("{said} It made {}", words::tally(&self.calls));
        summary += &match &context.changes {
            Some(changes) => format!(" It changed {}.", words::counted(changes.len(), "file")),
            None => " Changes to files were not observed.".into(),
        };
        if context.unattributed > 0 {
            summary += &format!(
                " Left out: {} that changed when it is not known to have been at work.",
                words::counted(context.unattributed, "file")
            );
        }
        Outcome::new(status, summary)
    }

    /// A receipt needs an action, even for a turn with no calls.
    fn reply(&self) -> Action {
        let status = match self.final_ending() {
            Ending::Finished => ActionStatus::Completed,
            Ending::Failed => ActionStatus::Failed,
            Ending::Interrupted | Ending::Unreported | Ending::Lost => ActionStatus::Running,
        };
        let mut action = Action::new("reply", "conversation.reply", "Reply", status)
            .started_at(time(self.started_at));
        action.completed_at = (status != ActionStatus::Running).then(|| time(self.ended_at()));
        action
    }
}

/// The start of `text` that fits in [`MAX_PROMPT_BYTES`] once it is escaped.
fn within_prompt_limit(text: &str) -> &str {
    let text = text.trim_start_matches(is_blank);
    let mut size = 0;
    for (index, c) in text.char_indices() {
        size += if c.is_control() { 6 } else { c.len_utf8().max(2) };
        if size > MAX_PROMPT_BYTES {
            return &text[..index];
        }
    }
    text
}

/// Notes that `person` allowed or refused a call. A refusal denies that call and not the turn.
fn add_decision(part: &mut Receipt, call: &Call, action: &Action, person: &Actor, end: Millis) {
    // No source says when the person answered, only that it was before the call ended.
    let at = time(call.ended_at.unwrap_or(end));
    if call.result == Some(CallResult::Refused) {
        let summary = format!("Refused: {}", action.summary);
        let kind = InterventionKind::Override;
        let refusal = Intervention::new(&action.id, kind, person.clone(), summary, at);
        part.human_interventions.push(refusal);
    } else {
        let approval = Approval::new(ApprovalStatus::Granted, person.clone(), at);
        part.authority.approvals.get_or_insert_default().push(approval.scope(&action.summary));
    }
}
