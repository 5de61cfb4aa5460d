//! Which agents have our hooks in this working tree, and what each still needs from the user.

use awr_record::settings::{self, Installed};
use awr_record::{Agent, Millis};

use super::Recorder;
use super::disk::{modified, read_if_present};
use crate::exit::Failure;
use crate::settings::Checkout;

/// One agent in one working tree.
pub(crate) struct Setup {
    pub(crate) agent: Agent,
    /// Or why its settings cannot be read.
    pub(crate) installed: Result<Installed, String>,
    pub(crate) last_heard: Option<Millis>,
    /// When its settings were last written.
    edited_at: Option<Millis>,
    /// Whether it has been heard through another agent's hooks, where it is not recorded.
    has_strayed: bool,
}

impl Setup {
    pub(crate) fn has_hooks(&self) -> bool {
        self.installed.as_ref().is_ok_and(|installed| *installed != Installed::No)
    }

    fn step_left(&self) -> Option<String> {
        let (agent, path) = (self.agent, settings::path(self.agent));
        let cure = format!("`awr init --agent {}`", agent.name());
        let installed = match &self.installed {
            Ok(installed) => *installed,
            Err(why) => return Some(format!("Cannot tell whether {agent} is recorded: {why}")),
        };
        Some(match (installed, agent) {
            (Installed::No, _) if self.has_strayed => {
                format!("{agent} has worked here and was not recorded: run {cure}.")
            }
            (Installed::Partly, _) => format!("Some hooks are missing from {path}: run {cure}."),
            (Installed::Disabled, _) => {
                format!("{path} turns all hooks off, so {agent} is not recorded.")
            }
            // Each edit of a hook needs its approval again.
            (Installed::Yes, Agent::Codex) if self.last_heard < self.edited_at => {
                "In Codex, trust this project and approve the hooks with /hooks. Until then it\n\
                 skips them without a word."
                    .into()
            }
            (Installed::Yes, Agent::Copilot) if self.last_heard.is_none() => {
                "Trust this folder in Copilot CLI. Until then `copilot -p` runs the hooks only with\n\
                 GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true."
                    .into()
            }
            (Installed::Yes, Agent::Gemini) if self.last_heard.is_none() => {
                "Trust this folder in Gemini CLI. It runs no hooks in others.".into()
            }
            _ => return None,
        })
    }
}

/// The text of the project's settings for `agent`, unless it has none.
pub(crate) fn read(checkout: &Checkout, agent: Agent) -> Result<Option<String>, Failure> {
    let name = settings::path(agent);
    let path = checkout.top.join(name);
    if path.metadata().is_ok_and(|metadata| metadata.len() > settings::MAX_BYTES as u64) {
        return Err(Failure::invalid(name, "too large: the limit is 4 MiB"));
    }
    let Some(bytes) = read_if_present(&path)? else { return Ok(None) };
    let text = String::from_utf8(bytes).map_err(|_| Failure::invalid(name, "it is not UTF-8"))?;
    Ok(Some(text))
}

/// Every agent's set-up.
pub(crate) fn survey(recorder: &Recorder) -> Vec<Setup> {
    let mut setups = Vec::new();
    for agent in Agent::ALL {
        let path = settings::path(agent);
        let installed = match read(&recorder.checkout, agent) {
            Ok(text) => settings::installed(agent, &text.unwrap_or_default())
                .map_err(|why| format!("{path}: {why}")),
            Err(failure) => Err(failure.to_string()),
        };
        setups.push(Setup {
            agent,
            installed,
            last_heard: recorder.last_heard(agent.name()),
            edited_at: modified(&recorder.checkout.top.join(path)),
            has_strayed: recorder.last_stray(agent.name()).is_some(),
        });
    }
    setups
}

/// What the user has to do before every agent is recorded.
pub(crate) fn steps_left(setups: &[Setup]) -> Vec<String> {
    let mut steps: Vec<String> = setups.iter().filter_map(Setup::step_left).collect();
    if setups.iter().any(Setup::has_hooks) && !is_on_path() {
        steps.push("Put `awr` on your PATH. Until then the hooks do nothing.".into());
    }
    steps
}

fn is_on_path() -> bool {
    let program = format!("awr{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(&program).is_file())
}
