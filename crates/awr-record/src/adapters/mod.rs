//! One adapter for each source, and what the agents' payloads have in common.

mod claude;
mod codex;
mod copilot;
mod gemini;
pub(crate) mod otel;
mod span;

use awr_model::{Digest, Document, Value};

use crate::privacy::label;
use crate::{Agent, Event, EventKind, Millis, Redactor, Start, Transcript, json};

/// What an agent wrote to a hook's standard input.
pub struct Payload<'a> {
    agent: Agent,
    event: String,
    document: Document<'a>,
}

/// Why a payload cannot be recorded. It never quotes the payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PayloadError {
    /// It is not a JSON object.
    #[error("a payload was not a JSON object")]
    NotJson,
    /// It lacks this member, or that is not text.
    #[error("a payload had no {0}")]
    Missing(&'static str),
}

/// Who really sent a payload: some agents also run the hooks in Claude Code's settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    /// An agent that can be recorded, though only through its own hooks.
    Agent(Agent),
    /// Cursor.
    Cursor,
}

/// A payload in the hands of an adapter.
#[derive(Clone, Copy)]
struct Hook<'a> {
    event: &'a str,
    payload: Value<'a>,
    redactor: &'a Redactor,
}

impl<'a> Payload<'a> {
    /// Reads what came to the hook of `agent`. Copilot's payloads do not name their `event`.
    ///
    /// # Errors
    /// It is not a JSON object, or its event is unknown.
    pub fn parse(agent: Agent, event: Option<&str>, text: &'a str) -> Result<Self, PayloadError> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let document = json::parse(text).map_err(|_| PayloadError::NotJson)?;
        let root = document.root();
        root.as_object().ok_or(PayloadError::NotJson)?;
        let event = root.str("hook_event_name").or(event);
        let event = event.ok_or(PayloadError::Missing("hook_event_name"))?.into();
        Ok(Self { agent, event, document })
    }

    /// Who sent it, going by its shape. The environment proves nothing: one agent can run another.
    pub fn sender(&self) -> Sender {
        let root = self.document.root();
        let has = |name| root.get(name).is_some();
        if has("cursor_version") {
            return Sender::Cursor;
        }
        Sender::Agent(if has("prompt_id") {
            Agent::Claude
        } else if has("turn_id") {
            Agent::Codex
        } else if has("sessionId") {
            Agent::Copilot
        } else if has("timestamp") {
            // Copilot imitates the shape of Claude Code's payloads, but adds the time.
            let is_gemini = has("transcript_path") && gemini::EVENTS.contains(&&*self.event);
            if is_gemini { Agent::Gemini } else { Agent::Copilot }
        } else {
            self.agent
        })
    }

    /// The folder in which the agent is working.
    pub fn cwd(&self) -> Option<&str> {
        self.document.root().str("cwd")
    }

    /// The session's id, safe as a file's name. For a subagent it is the id of its parent.
    ///
    /// # Errors
    /// The payload names no session.
    pub fn session(&self) -> Result<String, PayloadError> {
        let root = self.document.root();
        let id = match self.agent {
            Agent::Copilot => root.str("parentAgentId").or(root.str("sessionId")),
            _ => root.str("session_id"),
        };
        id.filter(|id| !id.is_empty()).map(file_safe).ok_or(PayloadError::Missing("session id"))
    }

    /// The id of the subagent that this payload announces, if that can turn up as the
    /// [`session`](Self::session) of later payloads: those of its own subagents.
    pub fn new_subagent(&self) -> Option<String> {
        let is_announced = self.agent == Agent::Copilot && self.event == "subagentStart";
        self.document.root().str("agentId").filter(|_| is_announced).map(file_safe)
    }

    /// For an agent that writes its transcript late: the value that
    /// [`Transcript::last_hook_at`] has once the transcript has caught up with this payload.
    pub fn transcript_mark(&self) -> Option<Millis> {
        let sent_at = self.document.root().get("timestamp")?.as_i64();
        sent_at.filter(|_| self.agent == Agent::Copilot)
    }

    /// What the payload says, stamped `at`. An event that is of no use gives none.
    ///
    /// # Errors
    /// A tool event names no tool.
    pub fn events(&self, at: Millis, redactor: &Redactor) -> Result<Vec<Event>, PayloadError> {
        let payload = self.document.root();
        let hook = Hook { event: &self.event, payload, redactor };
        let kinds = match self.agent {
            Agent::Claude => claude::events(hook)?,
            Agent::Codex => Vec::from_iter(codex::event(hook)?),
            Agent::Copilot => Vec::from_iter(copilot::event(hook)?),
            Agent::Gemini => Vec::from_iter(gemini::event(hook)?),
        };
        let mut events = Vec::new();
        for kind in kinds {
            let mut event = Event::new(at, kind);
            if hook.subagent().is_none() {
                event.model = payload.str("model").and_then(label);
            }
            // Codex says `default` even with its sandbox off. Its transcript has the truth.
            if self.agent == Agent::Claude {
                event.mode = payload.str("permission_mode").and_then(label);
            }
            if event.kind.is_boundary() || event.kind == EventKind::Note {
                let path = payload.str("transcript_path").or(payload.str("transcriptPath"));
                event.transcript = path.map(|path| redactor.hide_home(path));
            }
            events.push(event);
        }
        Ok(events)
    }
}

impl<'a> Hook<'a> {
    fn required(self, name: &'static str) -> Result<&'a str, PayloadError> {
        self.payload.str(name).ok_or(PayloadError::Missing(name))
    }

    fn cwd(self) -> Option<&'a str> {
        self.payload.str("cwd")
    }

    /// The type of the subagent that the payload is about, if it is about one.
    fn subagent(self) -> Option<String> {
        self.payload.str("agent_id").or(self.payload.str("parentAgentId"))?;
        let kind = self.payload.str("agent_type").or(self.payload.str("agentType"));
        Some(kind.and_then(label).unwrap_or_else(|| "unnamed".into()))
    }

    fn session_started(self) -> EventKind {
        match self.payload.str("source") {
            // The same run goes on, perhaps in the middle of a turn.
            Some("compact") => EventKind::Note,
            Some("resume" | "fork") => EventKind::SessionStarted(Start::Resumed),
            _ => EventKind::SessionStarted(Start::New),
        }
    }

    /// The start of a turn, unless the prompt is a subagent's task.
    fn turn_started(self, turn_id: Option<&str>) -> EventKind {
        match self.subagent() {
            Some(_) => EventKind::Note,
            None => EventKind::TurnStarted(Some(
                self.redactor.prompt(self.payload.str("prompt"), turn_id),
            )),
        }
    }
}

/// `id` itself if any file system can hold it as a name, or else its digest.
pub(crate) fn file_safe(id: &str) -> String {
    let is_plain = id.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'-' || c == b'_');
    if is_plain && id.len() <= 128 { id.into() } else { Digest::of(id).to_string() }
}

/// The hook events that the adapter of `agent` needs.
pub(crate) fn hook_events(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Claude => claude::EVENTS,
        Agent::Codex => codex::EVENTS,
        Agent::Copilot => copilot::EVENTS,
        Agent::Gemini => gemini::EVENTS,
    }
}

pub(crate) fn read_transcript_line(
    agent: Agent,
    line: Value<'_>,
    transcript: &mut Transcript,
    redactor: &Redactor,
) {
    match agent {
        Agent::Claude => claude::read_line(line, transcript),
        Agent::Codex => codex::read_line(line, transcript),
        Agent::Copilot => copilot::read_line(line, transcript, redactor),
        Agent::Gemini => gemini::read_line(line, transcript, redactor),
    }
}
