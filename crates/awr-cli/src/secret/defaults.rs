//! The keys that `awr init` set up, for commands that are given none.
//!
//! `awr check` takes the person's key, since a checker must be somebody other than the agent.

use std::path::Path;

use awr_model::receipt::ActorId;
use awr_policy::Signers;

use super::{Identity, Secret};
use crate::exit::{Exit, Failure};
use crate::recorder;
use crate::settings::Settings;
use crate::terminal::path_text;

/// Who signs an agent's work.
pub(crate) struct Agent {
    pub(crate) identity: Identity,
    /// The person for whom the key works. Known only for the key of `awr init`.
    pub(crate) owner: Option<ActorId>,
}

/// Who signs a claim, an approval or a rejection.
pub(crate) struct Person {
    pub(crate) identity: Identity,
    pub(crate) actor: ActorId,
}

impl Secret {
    /// The key that was named; or else the agents' key, if `awr init` was run here.
    pub(crate) fn agent(&self) -> Result<Option<Agent>, Failure> {
        if let Some(identity) = self.load()? {
            return Ok(Some(Agent { identity, owner: None }));
        }
        let Some(settings) = Settings::current()? else { return Ok(None) };
        Ok(Some(Agent { identity: settings.agent_identity()?, owner: Some(settings.person) }))
    }

    /// The key that was named and the given `actor`. The settings supply whichever is missing,
    /// unless `signers` list the named key for just one person.
    pub(crate) fn person(
        &self,
        actor: Option<ActorId>,
        signers: Option<&Signers>,
    ) -> Result<Person, Failure> {
        match (self.load()?, actor) {
            (Some(identity), Some(actor)) => Ok(Person { identity, actor }),
            (Some(identity), None) => {
                if let Some(actor) = signers.and_then(|all| listed_person(&identity.key_id, all)) {
                    return Ok(Person { identity, actor });
                }
                let settings = required_settings("nothing says who you are", "--actor human:NAME")?;
                Ok(Person { identity, actor: settings.person })
            }
            (None, actor) => {
                let options = "--key FILE and --actor human:NAME";
                let settings = required_settings("no signing key was given", options)?;
                // An agent that is told to make the gate pass would follow the gate's advice.
                if recorder::is_inside_recorded_work() {
                    let person = settings.person.printable();
                    let why =
                        format!("this would sign with the key of {person}, and only they use it");
                    return Err(Failure::new(Exit::Usage, why).help(
                        "an agent, `awr run` or `awr check` started this; ask that person to run it in their own terminal",
                    ));
                }
                let identity = identity_at(&settings.person_key)?;
                Ok(Person { identity, actor: actor.unwrap_or(settings.person) })
            }
        }
    }
}

impl Settings {
    /// The agents' key.
    pub(crate) fn agent_identity(&self) -> Result<Identity, Failure> {
        identity_at(&self.agent_key)
    }
}

fn listed_person(key_id: &str, signers: &Signers) -> Option<ActorId> {
    let signer = signers.list().iter().find(|signer| signer.key_id == key_id)?;
    match &signer.speaks_for[..] {
        [pattern] => pattern.only().cloned(),
        _ => None,
    }
}

fn required_settings(missing: &str, options: &str) -> Result<Settings, Failure> {
    Settings::current()?.ok_or_else(|| {
        Failure::new(Exit::Usage, missing)
            .help(format_args!("run `awr init` in this repository, or give {options}"))
    })
}

fn identity_at(path: &Path) -> Result<Identity, Failure> {
    if !path.exists() {
        let why = format!("the key that `awr init` set up is gone: {}", path_text(path));
        return Err(Failure::new(Exit::Usage, why).help("restore it, or run `awr init` again"));
    }
    Secret { key: Some(path.to_owned()), key_env: None, key_id: None }.require()
}
