//! `awr status`.

mod text;

use awr_policy::POLICY_PATH;
use awr_record::settings::Installed;
use awr_record::{Millis, Redactor};
use awr_tree::{Git, RECEIPTS};
use serde::Serialize;

use super::policy::Draft;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::recorder::agent_settings::{self, Setup};
use crate::recorder::{self, Liveness, Recorder, Sealer};
use crate::settings::{Checkout, Settings};
use crate::store::Store;
use crate::terminal::{self, Layout};

#[derive(clap::Args)]
pub(super) struct Args {
    /// First write the receipts that killed sessions still owe, as an agent's next start would
    #[arg(long)]
    seal: bool,

    /// First forget the recording errors
    #[arg(long)]
    clear: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// All that is shown. Text in it is already printable.
#[derive(Default, Serialize)]
struct Status {
    /// Whether this user has run `awr init` here.
    set_up: bool,
    records_prompts: bool,
    agents: Vec<AgentRow>,
    open_sessions: Vec<SessionRow>,
    errors: Vec<ErrorRow>,
    uncommitted_receipts: Vec<String>,
    receipts_outside_tree: usize,
    /// What is left to the user.
    next: Vec<String>,
}

#[derive(Serialize)]
struct AgentRow {
    agent: &'static str,
    hooks: &'static str,
    last_heard: Option<String>,
}

#[derive(Serialize)]
struct SessionRow {
    agent: &'static str,
    id: String,
    state: &'static str,
    sealed_turns: u64,
    unsealed_turns: usize,
    unsealed_calls: usize,
    last_event: String,
}

#[derive(Serialize)]
struct ErrorRow {
    at: String,
    agent: String,
    kind: &'static str,
    message: String,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let checkout = Checkout::current().ok_or_else(|| {
        Failure::new(Exit::Usage, "this is not a Git working tree").help("go to your project")
    })?;
    let recorder = Recorder::new(checkout);
    if args.clear {
        recorder.clear_errors()?;
    }
    if args.seal {
        Sealer::new(&recorder, &recorder.redactor()?)?.sweep(None)?;
    }

    let setups = agent_settings::survey(&recorder);
    let mut status = Status {
        set_up: recorder.is_set_up(),
        records_prompts: recorder.keeps_prompts(),
        agents: setups.iter().map(agent_row).collect(),
        ..Status::default()
    };
    status.add_errors(&recorder);
    if status.set_up {
        // Each of these is what a hook would fail on, with nobody to tell.
        for found in [status.check_key(&recorder), status.add_sessions(&recorder)] {
            if let Err(failure) = found {
                status.next.push(format!("Turns cannot be recorded: {failure}"));
            }
        }
        if let Err(failure) = recorder.check_writable() {
            status.next.push(format!("Events are being lost: {failure}"));
        }
    } else {
        status.next.push("Nothing is recorded until you run `awr init` in this clone.".into());
    }
    if let Err(failure) = recorder::prices_at(&recorder.checkout.top) {
        status.next.push(format!("No cost can be estimated: {failure}"));
    }
    if setups.iter().all(|setup| setup.installed == Ok(Installed::No)) {
        status.next.push("To record an agent, run `awr init --agent claude`, or another.".into());
    }
    status.next.extend(agent_settings::steps_left(&setups));
    if recorder.last_stray("cursor").is_some() {
        status.next.push("Cursor has worked here, and cannot be recorded. Use `awr claim`.".into());
    }
    if let Err(failure) = status.add_receipts(&recorder) {
        status.next.push(format!("The receipts could not be counted: {failure}"));
    }

    output::print(&if args.json {
        terminal::json(&status, Layout::Indented)
    } else {
        status.text()
    })?;
    Ok(Exit::Success)
}

impl Status {
    fn add_errors(&mut self, recorder: &Recorder) {
        for error in recorder.errors() {
            let mut message = error.kind.consequence().to_owned();
            message += &match &*error.message {
                "" => {
                    ". The cause could not be written down, so the disk may have been full".into()
                }
                cause => format!(": {}", printable(cause)),
            };
            let (at, agent) = (time(error.at), printable(&error.agent));
            self.errors.push(ErrorRow { at, agent, kind: error.kind.name(), message });
        }
        if !self.errors.is_empty() {
            self.next.push("Once the errors are dealt with, run `awr status --clear`.".into());
        }
    }

    fn check_key(&mut self, recorder: &Recorder) -> Result<(), Failure> {
        let Some(settings) = Settings::load(&recorder.checkout)? else { return Ok(()) };
        let key_id = settings.agent_identity()?.key_id;
        let policy = Draft::open(&recorder.checkout.top.join(POLICY_PATH));
        if !policy.is_ok_and(|policy| policy.signer(&key_id).is_some_and(|it| !it.revoked)) {
            self.next
                .push(format!("{POLICY_PATH} does not trust your agents' key: run `awr init`."));
        }
        Ok(())
    }

    fn add_sessions(&mut self, recorder: &Recorder) -> Result<(), Failure> {
        let redactor: Redactor = recorder.redactor()?;
        let mut needs_sealing = false;
        for name in recorder.open_sessions() {
            let session = match recorder.inspect(&name, &redactor) {
                Ok(session) => session,
                Err(failure) => {
                    self.next.push(format!("A session's receipts cannot be written: {failure}"));
                    continue;
                }
            };
            let has_ended_turn = session.unsealed.iter().any(|turn| turn.ending.is_some());
            needs_sealing |= has_ended_turn || session.liveness == Liveness::Dead;
            self.open_sessions.push(SessionRow {
                agent: name.agent.name(),
                id: printable(&name.id),
                state: match (session.liveness, session.unsealed.last()) {
                    (Liveness::Dead, _) => "gone",
                    (_, Some(turn)) if turn.ending.is_none() => "in a turn",
                    _ => "between turns",
                },
                sealed_turns: session.sealed_turns,
                unsealed_turns: session.unsealed.len(),
                unsealed_calls: session.unsealed.iter().map(|turn| turn.calls.len()).sum(),
                last_event: time(session.last_event_at),
            });
        }
        if needs_sealing {
            self.next.push("A session still owes receipts: run `awr status --seal`.".into());
        }
        Ok(())
    }

    fn add_receipts(&mut self, recorder: &Recorder) -> Result<(), Failure> {
        let Some(repository) =
            Git::default().covering(&recorder.checkout.top).map_err(recorder::git_failure)?
        else {
            return Ok(());
        };
        for path in repository.uncommitted_receipts().map_err(recorder::git_failure)? {
            self.uncommitted_receipts.push(terminal::path_text(&path));
        }
        if !self.uncommitted_receipts.is_empty() {
            self.next.push(format!("Commit {RECEIPTS} with your change: `git add .awr`."));
        }
        self.receipts_outside_tree = Store::outside_tree(&repository).count();
        Ok(())
    }
}

fn agent_row(setup: &Setup) -> AgentRow {
    let hooks = match setup.installed {
        Ok(Installed::Yes) => "set up",
        Ok(Installed::No) => "not set up",
        Ok(Installed::Partly) => "incomplete",
        Ok(Installed::Disabled) => "turned off",
        Err(_) => "unreadable",
    };
    AgentRow { agent: setup.agent.name(), hooks, last_heard: setup.last_heard.map(time) }
}

fn time(at: Millis) -> String {
    format!("{:.0}", jiff::Timestamp::from_millisecond(at).unwrap_or_default())
}

fn printable(text: &str) -> String {
    awr_model::jcs::Printable::new(text).to_string()
}
