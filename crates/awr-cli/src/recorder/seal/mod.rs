//! Sealing: turning what is complete in a journal into signed receipts.

mod settle;
mod turn;

use std::fs::File;
use std::rc::Rc;
use std::time::Duration;

use awr_policy::PRICES_PATH;
use awr_record::{
    Agent, Context, Ending, Event, EventKind, Folded, Millis, Prices, Redactor, Start, fold,
};
use awr_tree::{Git, Reading, Repository, Snapshot};

use super::outbox::Outbox;
use super::process::Process;
use super::session::State;
use super::{ErrorKind, Liveness, Recorder, SessionName, git_failure, now, prices_at, remove};
use crate::exit::{Exit, Failure};
use crate::secret::Identity;
use crate::settings::Settings;
use crate::store;

/// Below the shortest time that an agent gives the hook for a prompt.
const LOCK_TIMEOUT: Duration = Duration::from_secs(20);

/// The event that this hook has just appended.
pub(crate) struct Arrival<'a> {
    pub(crate) event: &'a Event,
    /// As [`awr_record::Payload::transcript_mark`].
    pub(crate) transcript_mark: Option<Millis>,
}

/// The right to seal in one repository, which one process has at a time.
pub(crate) struct Sealer<'a> {
    recorder: &'a Recorder,
    redactor: &'a Redactor,
    settings: Settings,
    /// This hook's worktree, once it is needed, and then a snapshot of it.
    repository: Option<Rc<Repository>>,
    snapshot: Option<Rc<Snapshot>>,
    _lock: File,
}

impl<'a> Sealer<'a> {
    pub(crate) fn new(recorder: &'a Recorder, redactor: &'a Redactor) -> Result<Self, Failure> {
        let settings = Settings::load(&recorder.checkout)?;
        let settings = settings.ok_or_else(|| {
            Failure::new(Exit::Usage, "awr is not set up here").help("run `awr init`")
        })?;
        let _lock = recorder.lock("seal.lock", LOCK_TIMEOUT)?;
        Ok(Self { recorder, redactor, settings, repository: None, snapshot: None, _lock })
    }

    /// Seals what other sessions left behind, and ends those whose agent is gone.
    pub(crate) fn sweep(&mut self, except: Option<&SessionName>) -> Result<(), Failure> {
        for session in self.recorder.open_sessions() {
            // One damaged session must not keep the others from being sealed.
            if Some(&session) != except
                && let Err(error) = self.sweep_one(&session)
            {
                self.report(&session, ErrorKind::Seal, error);
            }
        }
        self.recorder.prune()
    }

    fn sweep_one(&mut self, session: &SessionName) -> Result<(), Failure> {
        if self.recorder.inspect(session, self.redactor)?.liveness == Liveness::Dead {
            let end = Event::new(now(), EventKind::SessionEnded(Ending::Lost));
            self.recorder.append(session, &[end])?;
        }
        let mut state = self.recorder.load(session)?;
        self.seal_complete(session, &mut state, None)
    }

    /// Does all that follows from the start or end of a turn or of a session.
    pub(crate) fn on_boundary(
        &mut self,
        session: &SessionName,
        arrival: &Arrival<'_>,
    ) -> Result<(), Failure> {
        let event = arrival.event;
        let mut state = self.recorder.load(session)?;
        if self.note_process(session.agent, &mut state, event) {
            self.recorder.save(session, &state)?;
        }
        let is_end = matches!(event.kind, EventKind::TurnEnded(_) | EventKind::SessionEnded(_));
        if is_end
            && let Some(mark) = arrival.transcript_mark
            && let Some(path) = &event.transcript
        {
            state.add_transcript(path);
            state.catch_up(session, mark, self.redactor);
        }
        self.seal_complete(session, &mut state, Some(event))?;

        // A turn that is under way keeps the snapshot from its start.
        let unsealed = self.recorder.unsealed(session, &state.sealed)?;
        let starting = match (fold(&unsealed.events), &event.kind) {
            (_, EventKind::SessionEnded(_)) => return Ok(()),
            (Folded::Open(turn), EventKind::TurnStarted(_)) if turn.started_at == event.at => {
                Some(turn)
            }
            (Folded::Idle, _) => None,
            _ => return Ok(()),
        };
        let worktree = self.recorder.checkout.worktree.clone();
        let snapshot = self.snapshot(worktree.as_deref())?;
        self.recorder.save_baseline(session, &snapshot, starting.as_ref())
    }

    /// Remembers the agent's process. Returns whether that changed `state`.
    fn note_process(&self, agent: Agent, state: &mut State, event: &Event) -> bool {
        let current = Process::agent(self.redactor);
        let before = (state.process.clone(), state.process_varies);
        if matches!(event.kind, EventKind::SessionStarted(_)) || state.has_ended {
            state.process = None;
            state.process_varies = false;
        }
        state.process_varies |= state.process.is_some() && state.process != current;
        // Neither its payloads nor its transcripts say which version of Gemini CLI this is.
        if agent == Agent::Gemini && state.process != current {
            let version = current.as_ref().and_then(|it| it.package_version("@google/gemini-cli"));
            state.transcript.version = version;
        }
        state.process = current.filter(|_| !state.process_varies);
        before != (state.process.clone(), state.process_varies)
    }

    /// Seals every turn and run that is over. `arrived` is the event that this hook appended.
    fn seal_complete(
        &mut self,
        session: &SessionName,
        state: &mut State,
        arrived: Option<&Event>,
    ) -> Result<(), Failure> {
        self.deliver(session, state)?;
        let unsealed = self.recorder.unsealed(session, &state.sealed)?;
        if unsealed.damaged > 0 {
            self.report(session, ErrorKind::Journal, "a line of the journal is damaged");
        }
        for path in unsealed.events.iter().filter_map(|event| event.transcript.as_ref()) {
            state.add_transcript(path);
        }
        let mut done = 0;
        loop {
            match fold(&unsealed.events[done..]) {
                Folded::Turn(turn, count) => {
                    done += count;
                    // Only now does the working tree show how this turn left it.
                    let has_just_ended = arrived == Some(&unsealed.events[done - 1])
                        && matches!(unsealed.events[done - 1].kind, EventKind::TurnEnded(_));
                    self.seal_turn(session, state, turn, has_just_ended)?;
                    state.has_ended = false;
                }
                Folded::Started(start, count) => {
                    done += count;
                    if state.has_started {
                        // The run before may have been killed, or written its transcript late.
                        self.settle(session, state)?;
                    } else if start == Start::Resumed {
                        state.read_transcripts(session, self.redactor);
                        state.account.skip_history(&mut state.transcript);
                    }
                    state.has_ended = false;
                }
                Folded::Ended(count) => {
                    done += count;
                    if state.has_started {
                        self.settle(session, state)?;
                    }
                    state.has_ended = true;
                }
                Folded::Idle if state.has_ended => {
                    remove(&self.recorder.session_file(session, "tree"))?;
                    return self.recorder.remove_journal(session, &unsealed);
                }
                Folded::Open(_) | Folded::Idle => return Ok(()),
            }
            state.has_started = true;
            state.sealed = unsealed.position_after(done);
            if let Some(error) = state.account.take_missing_price() {
                self.report(session, ErrorKind::Prices, format_args!("{PRICES_PATH}: {error}"));
            }
            self.recorder.save(session, state)?;
            self.deliver(session, state)?;
        }
    }

    fn deliver(&mut self, session: &SessionName, state: &mut State) -> Result<(), Failure> {
        if state.outbox.is_empty() {
            return Ok(());
        }
        let repository = self.repository_or_own(state.worktree.as_deref())?;
        state.outbox.deliver(&repository)?;
        state.outbox = Outbox::default();
        self.recorder.save(session, state)
    }

    /// The repository at `worktree`, unless that has been removed.
    fn repository(&mut self, worktree: Option<&str>) -> Result<Option<Rc<Repository>>, Failure> {
        let checkout = &self.recorder.checkout;
        let is_own = worktree == checkout.worktree.as_deref();
        if is_own && self.repository.is_some() {
            return Ok(self.repository.clone());
        }
        let Some(top) = checkout.top_of(worktree) else { return Ok(None) };
        let repository = Git::default().covering(&top).map_err(git_failure)?.map(Rc::new);
        if is_own {
            self.repository.clone_from(&repository);
        }
        Ok(repository)
    }

    /// As [`repository`](Self::repository), with this hook's own in place of one that is gone.
    fn repository_or_own(&mut self, worktree: Option<&str>) -> Result<Rc<Repository>, Failure> {
        let own = self.recorder.checkout.worktree.clone();
        let found = match self.repository(worktree)? {
            Some(repository) => Some(repository),
            None => self.repository(own.as_deref())?,
        };
        found.ok_or_else(|| Failure::new(Exit::Internal, "Git does not know this working tree"))
    }

    /// The working tree now. Receipts are no part of a snapshot, so one serves a whole hook.
    fn snapshot(&mut self, worktree: Option<&str>) -> Result<Rc<Snapshot>, Failure> {
        let is_own = worktree == self.recorder.checkout.worktree.as_deref();
        if is_own && let Some(snapshot) = &self.snapshot {
            return Ok(snapshot.clone());
        }
        let snapshot = Rc::new(
            self.repository_or_own(worktree)?.snapshot(Reading::Cached).map_err(git_failure)?,
        );
        if is_own {
            self.snapshot = Some(snapshot.clone());
        }
        Ok(snapshot)
    }

    /// The context of the session's next receipt.
    fn context(&self, session: &SessionName, state: &State) -> Context {
        let mut context = Context::of_session(
            store::new_id(),
            session.agent,
            &session.id,
            &state.transcript,
            now(),
        );
        context.delegated_by = Some(self.settings.person.clone().into());
        context.previous = state.last_turn.as_ref().map(|last| last.receipt_id.clone());
        context
    }

    fn identity(&self) -> Result<Identity, Failure> {
        self.settings.agent_identity()
    }

    /// The price file. One that cannot be used costs an estimate, and not the receipt.
    fn prices(&self, session: &SessionName, repository: &Repository) -> Option<Prices> {
        let found = prices_at(repository.top());
        found.inspect_err(|error| self.report(session, ErrorKind::Prices, error)).ok()?
    }

    fn report(&self, session: &SessionName, kind: ErrorKind, message: impl std::fmt::Display) {
        self.recorder.record_error(session.agent.name(), kind, message);
    }
}
