//! Sealing one turn.

use awr_model::Digest;
use awr_record::{Event, EventKind, Turn};

use super::Sealer;
use crate::exit::Failure;
use crate::recorder::outbox::Place;
use crate::recorder::session::{LastTurn, OpenSession, State};
use crate::recorder::turn_files::Question;
use crate::recorder::{ErrorKind, Liveness, SessionName, now};
use crate::store::{self, Store};

impl Sealer<'_> {
    /// Signs the turn's receipts and puts them into the outbox of `state`.
    pub(super) fn seal_turn(
        &mut self,
        session: &SessionName,
        state: &mut State,
        mut turn: Turn,
        has_just_ended: bool,
    ) -> Result<(), Failure> {
        let identity = self.identity()?;
        let worktree = turn.worktree.clone();
        let repository = self.repository_or_own(worktree.as_deref())?;
        state.read_transcripts(session, self.redactor);
        state.transcript.complete(&mut turn);
        let mut context = self.context(session, state);
        context.number = Some(state.turns + 1);
        let prices = self.prices(session, &repository);
        let (agent, id) = (session.agent, &context.receipt_id);
        context.spent = state.account.charge_turn(agent, id, &state.transcript, prices.as_ref());

        let others = self.other_sessions(session);
        let mut snapshot = None;
        // A worktree that has been removed took its changes with it.
        if self.repository(worktree.as_deref())?.is_some() {
            let now = &*snapshot.insert(self.snapshot(worktree.as_deref())?);
            context.tree = has_just_ended.then(|| now.digest());
            let (turn, repository, others) = (&turn, &*repository, &others[..]);
            let question = Question { session, turn, repository, now, has_just_ended, others };
            match self.recorder.changes_of(&question)? {
                Some((changes, unattributed)) => {
                    context.changes = Some(changes);
                    context.unattributed = unattributed;
                }
                None => self.report(session, ErrorKind::Files, "the turn's start was not heard"),
            }
        }
        if turn.left_worktree {
            self.report(session, ErrorKind::Files, "it went on in another worktree");
        }

        let mut drafts = turn.drafts(&context);
        let changes = context.changes.as_deref().unwrap_or_default();
        let place =
            if changes.is_empty() { state.place_without_changes(&repository) } else { Place::Tree };
        if let (Place::Tree, Some(snapshot)) = (place, &snapshot) {
            Store::of(&repository).link(&mut drafts.first, snapshot.branch());
        }
        let mut parts = store::parts(drafts.first.clone(), changes, Some(&identity))?;
        let with_changes: Vec<String> = parts.iter().map(|part| part.id.clone()).collect();
        for receipt in drafts.continuations(&parts[parts.len() - 1].id) {
            parts.extend(store::parts(receipt, &[], Some(&identity))?);
        }
        if !changes.is_empty() {
            self.tell_others(&others, &turn, with_changes)?;
        }

        state.turns += 1;
        state.worktree = worktree;
        state.last_turn = Some(LastTurn {
            receipt_id: context.receipt_id,
            text_digest: Digest::of(&parts[0].text).to_string(),
            last_part: parts[parts.len() - 1].id.clone(),
            status: drafts.first.outcome.status,
            spent: context.spent,
        });
        state.queue(parts, place);
        Ok(())
    }

    /// The other open sessions. One that is dead, or cannot be read, has no turn that takes files.
    fn other_sessions(&self, session: &SessionName) -> Vec<OpenSession> {
        let mut others = Vec::new();
        for name in self.recorder.open_sessions().iter().filter(|name| *name != session) {
            if let Ok(mut other) = self.recorder.inspect(name, self.redactor) {
                if other.liveness == Liveness::Dead {
                    // Its calls that never ended are not running any more.
                    for turn in &mut other.unsealed {
                        turn.calls.retain(|call| call.ended_at.is_some());
                    }
                }
                others.push(other);
            }
        }
        others
    }

    /// Tells the sessions that are in a turn which changes are now accounted for.
    fn tell_others(
        &self,
        others: &[OpenSession],
        turn: &Turn,
        receipt_ids: Vec<String>,
    ) -> Result<(), Failure> {
        let event = [Event::new(now(), EventKind::OtherWork(receipt_ids))];
        for other in others {
            if other.unsealed.iter().any(|theirs| theirs.worktree == turn.worktree) {
                self.recorder.append(&other.name, &event)?;
            }
        }
        Ok(())
    }
}
