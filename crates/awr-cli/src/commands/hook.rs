//! `awr hook`: what an agent runs on each event.
//!
//! It prints nothing and exits with 0 whatever happens, since agents read both as a verdict on
//! their tool call. Its errors go to `awr status`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic;
use std::path::{Path, PathBuf};

use awr_record::{Agent, EventKind, Payload, Sender};

use crate::exit::{Exit, Failure};
use crate::recorder::{self, Arrival, ErrorKind, Recorder, Sealer, SessionName};
use crate::settings::Checkout;

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// Under this name `awr status` finds errors that are no known agent's.
const UNKNOWN_AGENT: &str = "unknown";

#[derive(clap::Args)]
pub(super) struct Args {
    /// claude, codex, copilot or gemini; then the event, if the payload does not name it
    #[arg(value_name = "AGENT [EVENT]")]
    pub(super) words: Vec<OsString>,
}

pub(super) fn run(args: &Args) -> Exit {
    #[cfg(unix)]
    detach();
    panic::set_hook(Box::new(|_| {}));
    let mut words = args.words.iter().map(|word| word.to_str());
    let agent = words.next().flatten().and_then(|name| name.parse::<Agent>().ok());
    let event = words.next().flatten();
    if panic::catch_unwind(|| receive(agent, event)).is_err() {
        // A panic's message might quote the payload.
        let _ = panic::catch_unwind(|| report_here(agent, ErrorKind::Seal, "the hook crashed"));
    }
    Exit::Success
}

/// Closes the ways in which this process could reach the agent, or die on it.
#[cfg(unix)]
fn detach() {
    if let Ok(null) = std::fs::OpenOptions::new().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(&null);
        let _ = rustix::stdio::dup2_stderr(&null);
    }
    // With a handler, a write past the limit on file sizes is an error and not the end.
    let raised = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, raised);
}

fn receive(agent: Option<Agent>, event: Option<&str>) {
    let at = recorder::now();
    let text = match read_payload() {
        Ok(text) => text,
        Err(error) => return report_here(agent, ErrorKind::Payload, error),
    };
    let Some(agent) = agent else {
        return report_here(None, ErrorKind::Payload, "a hook's command names no known agent");
    };
    let payload = match Payload::parse(agent, event, &text) {
        Ok(payload) => payload,
        Err(error) => return report_here(Some(agent), ErrorKind::Payload, error),
    };
    let session = payload.session().map(|id| SessionName { agent, id });
    let Some(recorder) = locate(payload.cwd(), session.as_ref().ok()) else { return };
    match payload.sender() {
        Sender::Agent(sender) if sender == agent => {}
        // Its own hooks record it, if it has them. `awr status` says so if it has none.
        Sender::Agent(other) => return recorder.note_stray(other.name()),
        Sender::Cursor => return recorder.note_stray("cursor"),
    }
    let recorded = match session {
        Ok(session) => record(&recorder, &recorder.main_session(&session), &payload, at),
        Err(error) => Err((ErrorKind::Payload, error.to_string())),
    };
    recorder.note_heard(agent.name());
    if let Err((kind, message)) = recorded {
        recorder.record_error(agent.name(), kind, message);
    }
}

fn record(
    recorder: &Recorder,
    session: &SessionName,
    payload: &Payload<'_>,
    at: i64,
) -> Result<(), (ErrorKind, String)> {
    let unwritten = |failure: Failure| (ErrorKind::Journal, failure.to_string());
    let redactor = recorder.redactor().map_err(unwritten)?;
    let events = payload.events(at, &redactor);
    let mut events = events.map_err(|error| (ErrorKind::Payload, error.to_string()))?;
    for event in &mut events {
        event.worktree.clone_from(&recorder.checkout.worktree);
        if session.agent == Agent::Copilot && event.kind.is_boundary() {
            let usual = copilot_transcript(session).map(|path| redactor.hide_home(&path));
            event.transcript = event.transcript.take().or(usual);
        }
    }
    let Some(event) = events.last() else { return Ok(()) };
    if let Some(child) = payload.new_subagent() {
        recorder.add_subagent(session, child).map_err(unwritten)?;
    }
    recorder.append(session, &events).map_err(unwritten)?;
    if !event.kind.is_boundary() {
        return Ok(());
    }

    let unsealed = |failure: Failure| (ErrorKind::Seal, failure.to_string());
    let mut sealer = Sealer::new(recorder, &redactor).map_err(unsealed)?;
    let mut swept = Ok(());
    if matches!(event.kind, EventKind::SessionStarted(_)) {
        swept = sealer.sweep(Some(session));
    }
    let arrival = Arrival { event, transcript_mark: payload.transcript_mark() };
    sealer.on_boundary(session, &arrival).and(swept).map_err(unsealed)
}

/// Reads standard input to its end, even past the limit, so that the agent's write never fails.
fn read_payload() -> io::Result<String> {
    let mut input = io::stdin().lock();
    if input.is_terminal() {
        return Err(io::Error::other("the hook was run by hand, with no payload"));
    }
    let mut bytes = Vec::new();
    input.by_ref().take(MAX_PAYLOAD_BYTES).read_to_end(&mut bytes)?;
    if io::copy(&mut input, &mut io::sink())? > 0 {
        return Err(io::Error::other("a payload was larger than 64 MiB"));
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()))
}

/// The repository in which to record, if it is set up.
///
/// An agent changes folder as it works, also into a submodule or out of the project. So a
/// repository in which the session is already open comes before the nearest one.
fn locate(cwd: Option<&str>, session: Option<&SessionName>) -> Option<Recorder> {
    let starts = [
        cwd.map(PathBuf::from).filter(|folder| folder.is_absolute() && folder.is_dir()),
        std::env::current_dir().ok(),
        std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from),
    ];
    let mut nearest = None;
    for start in starts.iter().flatten() {
        let mut found = Checkout::find(start);
        while let Some(checkout) = found {
            let above = checkout.top.parent().map(Path::to_owned);
            let recorder = Recorder::new(checkout);
            if session.is_some_and(|it| recorder.is_open(&recorder.main_session(it))) {
                return Some(recorder).filter(Recorder::is_set_up);
            }
            nearest.get_or_insert(recorder);
            found = above.and_then(|folder| Checkout::find(&folder));
        }
    }
    nearest.filter(Recorder::is_set_up)
}

fn report_here(agent: Option<Agent>, kind: ErrorKind, message: impl std::fmt::Display) {
    if let Some(recorder) = locate(None, None) {
        recorder.record_error(agent.map_or(UNKNOWN_AGENT, Agent::name), kind, message);
    }
}

/// Where Copilot keeps a session's transcript. Only its stop event names it.
fn copilot_transcript(session: &SessionName) -> Option<String> {
    let folder = match std::env::var("COPILOT_HOME") {
        Ok(folder) if !folder.is_empty() => PathBuf::from(folder),
        _ => Path::new(&recorder::home()?).join(".copilot"),
    };
    let path = folder.join("session-state").join(&session.id).join("events.jsonl");
    path.into_os_string().into_string().ok()
}
