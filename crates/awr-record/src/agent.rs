//! The coding agents that can be recorded.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use awr_model::receipt::{Actor, ActorType, Runtime};

/// A coding agent with command hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agent {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// GitHub Copilot CLI.
    Copilot,
    /// Gemini CLI.
    Gemini,
}

impl Agent {
    /// Every agent, by name.
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Copilot, Self::Gemini];

    /// The name that people type, such as `claude`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Copilot => "copilot",
            Self::Gemini => "gemini",
        }
    }

    /// Its id as a receipt's actor, such as `claude-code`.
    pub fn id(self) -> &'static str {
        match self {
            Self::Claude => "claude-code",
            Self::Codex => "codex",
            Self::Copilot => "copilot-cli",
            Self::Gemini => "gemini-cli",
        }
    }

    /// The agent as a receipt's actor, with its version if that is known.
    pub fn actor(self, version: Option<&str>) -> Actor {
        let mut runtime = Runtime::new(self.id());
        runtime.version = version.map(String::from);
        Actor::new(ActorType::Agent, self.id()).display_name(self.to_string()).runtime(runtime)
    }

    /// Who serves its models, unless its transcript names another provider.
    pub(crate) fn provider(self) -> &'static str {
        match self {
            Self::Claude => "anthropic",
            Self::Codex => "openai",
            Self::Copilot => "github",
            Self::Gemini => "google",
        }
    }

    /// Whether it states a cost in money when a session ends.
    pub(crate) fn reports_cost(self) -> bool {
        self == Self::Claude
    }

    /// The folder whose `.jsonl` files are the transcripts of a session's subagents, for the
    /// agents whose payloads do not name each of them.
    pub fn subagent_folder(self, transcript: &Path, session: &str) -> Option<PathBuf> {
        match self {
            Self::Claude => Some(transcript.with_extension("").join("subagents")),
            Self::Gemini => Some(transcript.parent()?.join(session)),
            Self::Codex | Self::Copilot => None,
        }
    }
}

impl FromStr for Agent {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|agent| agent.name() == name);
        found.ok_or("the agents are claude, codex, copilot and gemini")
    }
}

/// The product's name, such as `Claude Code`.
impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Copilot => "Copilot CLI",
            Self::Gemini => "Gemini CLI",
        })
    }
}
