//! The part of `awr init` that puts our hooks into agents' settings, or takes them out.

use std::path::PathBuf;

use awr_record::{Agent, settings};

use super::Steps;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::recorder::{self, Recorder, agent_settings};
use crate::settings::Checkout;

#[derive(clap::Args)]
#[group(id = "agents")]
pub(super) struct Args {
    /// Record every turn of this agent: claude, codex, copilot or gemini. Can be repeated
    #[arg(long, value_name = "AGENT")]
    agent: Vec<Agent>,

    /// Take the hooks out of this agent's settings, and do nothing else. Can be repeated
    #[arg(long, value_name = "AGENT", exclusive = true)]
    remove_agent: Vec<Agent>,

    /// Put the text of your prompts into receipts. A signed receipt is permanent
    #[arg(long, conflicts_with = "no_record_prompts")]
    record_prompts: bool,

    /// Keep your prompts out of receipts again [default: as before, at first out]
    #[arg(long)]
    no_record_prompts: bool,
}

/// One agent's settings, as they are to be.
pub(super) struct Edit {
    agent: Agent,
    path: PathBuf,
    /// `None` if the file needs no change.
    text: Option<String>,
}

impl Args {
    pub(super) fn is_removal(&self) -> bool {
        !self.remove_agent.is_empty()
    }

    /// Works out every edit, so that a file that cannot be edited stops `awr init` before it writes.
    pub(super) fn plan(&self, checkout: &Checkout) -> Result<Vec<Edit>, Failure> {
        let mut edits = Vec::new();
        for agent in Agent::ALL.into_iter().filter(|agent| self.agent.contains(agent)) {
            let path = checkout.writable(settings::path(agent))?;
            let old = agent_settings::read(checkout, agent)?.unwrap_or_default();
            let new = settings::install(agent, &old).map_err(|why| untouched(agent, why))?;
            edits.push(Edit { agent, path, text: (new != old).then_some(new) });
        }
        Ok(edits)
    }

    /// Makes the edits. Returns whether the repository has hooks for any agent.
    pub(super) fn apply(
        &self,
        edits: Vec<Edit>,
        recorder: &Recorder,
        steps: &mut Steps,
    ) -> Result<bool, Failure> {
        recorder.prepare()?;
        for Edit { agent, path, text } in edits {
            let name = settings::path(agent);
            let Some(text) = text else {
                steps.did.push(format!("{name} already has the hooks that record {agent}"));
                continue;
            };
            output::create_folder(output::folder(&path))?;
            output::write(Some(&path), &text)?;
            steps.did.push(format!("Added the hooks that record {agent} to {name}"));
        }
        if self.record_prompts || self.no_record_prompts {
            recorder.set_keeps_prompts(self.record_prompts)?;
        }
        if recorder.keeps_prompts() {
            steps.did.push("Your prompts go into receipts; --no-record-prompts stops that".into());
        }
        let setups = agent_settings::survey(recorder);
        steps.next.extend(agent_settings::steps_left(&setups));
        Ok(setups.iter().any(agent_settings::Setup::has_hooks))
    }

    pub(super) fn remove(&self, checkout: &Checkout) -> Result<Exit, Failure> {
        for agent in Agent::ALL.into_iter().filter(|agent| self.remove_agent.contains(agent)) {
            let name = settings::path(agent);
            let path = checkout.writable(name)?;
            let old = agent_settings::read(checkout, agent)?.unwrap_or_default();
            let did = match settings::remove(agent, &old).map_err(|why| untouched(agent, why))? {
                Some(new) if new == old => format!("{name} has no hooks of awr's"),
                Some(new) => {
                    output::write(Some(&path), &new)?;
                    format!("Took the hooks that record {agent} out of {name}")
                }
                None => {
                    recorder::remove(&path)?;
                    // This fails, as it should, if the folder holds anything else.
                    let _ = std::fs::remove_dir(output::folder(&path));
                    format!("Removed {name}, which held only the hooks that record {agent}")
                }
            };
            output::print(&format!("{did}\n"))?;
        }
        Ok(Exit::Success)
    }
}

/// The files that `edits` change, from the top of the repository.
pub(super) fn changed_files(edits: &[Edit]) -> Vec<&'static str> {
    edits.iter().filter(|edit| edit.text.is_some()).map(|edit| settings::path(edit.agent)).collect()
}

fn untouched(agent: Agent, why: settings::SettingsError) -> Failure {
    Failure::invalid(settings::path(agent), why)
        .help("the file was left as it is; mend it, take out any comments, and try again")
}
