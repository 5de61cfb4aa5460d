//! What happened in a session, in the same terms for every agent and with nothing private in it.

use awr_model::Time;
use serde::{Deserialize, Serialize};

use crate::{CallResult, Request};

/// An instant, as milliseconds since the Unix epoch.
pub type Millis = i64;

/// One line of a session's journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// When the hook was called.
    pub at: Millis,
    /// What happened.
    pub kind: EventKind,
    /// The model, if the payload names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The permission mode, if the payload names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    /// A transcript of the session or of a subagent, as [`Redactor::hide_home`] spells its path.
    ///
    /// [`Redactor::hide_home`]: crate::Redactor::hide_home
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
    /// The linked worktree in which the agent was, by Git's name for it. `None` is the main one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
}

/// What an [`Event`] says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// The agent opened the session.
    SessionStarted(Start),
    /// The agent was set to work, with this prompt if the source has it.
    TurnStarted(Option<Prompt>),
    /// The agent asked to call a tool.
    CallStarted(Request),
    /// A call returned.
    CallEnded(Request, CallResult),
    /// The agent is done with a call. If that has not returned, it was never run.
    CallClosed(Request),
    /// A request to the model failed. The agent may try again.
    ModelFailed,
    /// The turn is over.
    TurnEnded(Ending),
    /// The agent closed the session, which cuts short any turn in progress.
    SessionEnded(Ending),
    /// Another session wrote these receipts in the same working tree.
    OtherWork(Vec<String>),
    /// Nothing but the event's other members, such as a subagent's transcript.
    Note,
}

/// How a session was opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// With no history.
    New,
    /// With the history of an earlier run.
    Resumed,
}

/// How a turn ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The agent said that it was done.
    Finished,
    /// An error stopped the agent.
    Failed,
    /// It was interrupted.
    Interrupted,
    /// The session went on, or was closed, with no word on how the turn ended.
    Unreported,
    /// The agent was killed, or crashed.
    Lost,
}

/// What a turn was asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    /// The agent's id for the turn, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<String>,
    /// The salted digest of the text.
    pub digest: String,
    /// The text, only where the user chose to record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Event {
    /// An event that says no more than its kind.
    pub fn new(at: Millis, kind: EventKind) -> Self {
        Self { at, kind, model: None, mode: None, transcript: None, worktree: None }
    }
}

impl EventKind {
    /// Whether it begins or ends a turn or a session. Only then is there more to do than to
    /// append it to the journal.
    pub fn is_boundary(&self) -> bool {
        matches!(
            self,
            Self::SessionStarted(_)
                | Self::TurnStarted(_)
                | Self::TurnEnded(_)
                | Self::SessionEnded(_)
        )
    }
}

/// An instant as a receipt spells it.
pub(crate) fn time(at: Millis) -> Time {
    jiff::Timestamp::from_millisecond(at).unwrap_or_default().into()
}
