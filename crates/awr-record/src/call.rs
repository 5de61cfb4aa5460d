//! One tool call.

use serde::{Deserialize, Serialize};

use crate::Millis;

/// What a tool does, whatever its agent calls it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallKind {
    /// Reads a file.
    Read,
    /// Lists or searches files.
    Search,
    /// Changes part of a file.
    Edit,
    /// Writes a whole file.
    Write,
    /// Runs a shell command.
    Run,
    /// Fetches a page.
    Fetch,
    /// Searches the web.
    WebSearch,
    /// Hands work to a subagent.
    Delegate,
    /// Calls a tool of an MCP server.
    Mcp,
    /// Any other tool.
    Other,
}

impl CallKind {
    /// The `type` of its action in a receipt, such as `file.edit`.
    pub fn action_type(self) -> &'static str {
        match self {
            Self::Read => "file.read",
            Self::Search => "file.search",
            Self::Edit => "file.edit",
            Self::Write => "file.write",
            Self::Run => "process.run",
            Self::Fetch => "web.fetch",
            Self::WebSearch => "web.search",
            Self::Delegate => "agent.delegate",
            Self::Mcp => "mcp.call",
            Self::Other => "tool.call",
        }
    }
}

/// What the agent asked of a tool, without the arguments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The agent's id for the call. Without one, calls with one `digest` pair oldest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The salted digest of the tool's name and input, if the input is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// What the tool does.
    pub kind: CallKind,
    /// The programs that a shell command starts, as far as they can be told from arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    /// The files that it names inside the repository, relative to the top.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The type of the subagent that made the call, if the agent marks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
}

impl Request {
    /// A request that is known only by its tool.
    pub(crate) fn of(tool: String, kind: CallKind) -> Self {
        let (programs, paths) = (Vec::new(), Vec::new());
        Self { id: None, digest: None, tool, kind, programs, paths, subagent: None }
    }

    /// What pairs the call's start with its end, and with its lines in a transcript.
    pub(crate) fn key(&self) -> &str {
        self.id.as_deref().or(self.digest.as_deref()).unwrap_or(&self.tool)
    }
}

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallResult {
    /// The tool reported success.
    Succeeded,
    /// The tool reported an error.
    Failed,
    /// A command exited with this code.
    Exited(i32),
    /// It was stopped while it ran.
    Interrupted,
    /// It was not allowed to run.
    Refused,
    /// A command was left running in the background.
    Background,
    /// It returned, and the source does not say how it went.
    Unknown,
}

/// A tool call and all that is known of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// What was asked.
    pub request: Request,
    /// When, if its start was heard.
    pub started_at: Option<Millis>,
    /// When it returned, if that was heard.
    pub ended_at: Option<Millis>,
    /// How it ended, or `None` while nothing says that it has.
    pub result: Option<CallResult>,
    /// Whether the source says that a person allowed or refused it.
    pub decided_by_person: bool,
}

impl Call {
    pub(crate) fn new(request: Request) -> Self {
        Self { request, started_at: None, ended_at: None, result: None, decided_by_person: false }
    }

    /// Whether the source has not said, or not yet, that the call is over.
    pub(crate) fn is_running(&self) -> bool {
        matches!(self.result, None | Some(CallResult::Background))
    }
}
