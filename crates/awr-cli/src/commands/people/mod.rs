//! The commands by which a person signs something of a change: `claim`, `approve` and `reject`.

pub(super) mod claim;
pub(super) mod decide;

use std::path::PathBuf;
use std::time::SystemTime;

use awr_model::changes::Change;
use awr_model::receipt::{
    Action, ActionStatus, ActorId, ActorType, Authority, AuthorityMode, AuthorityStatus, Scope,
};
use awr_model::{Builder, Receipt, Standing};

use super::gate::OpenChange;
use crate::exit::{Exit, Failure};
use crate::output;
use crate::secret::{Person, Secret};
use crate::store::{self, Store};
use crate::terminal::path_text;

/// The options that these commands share.
#[derive(clap::Args)]
struct Common {
    /// The branch that the change is to be merged into, such as origin/main
    #[arg(long, value_name = "REF")]
    base: String,

    #[command(flatten)]
    secret: Secret,

    /// Who you are [default: as `awr init` set up, or as the policy says of the key]
    #[arg(long, value_name = "human:NAME")]
    actor: Option<ActorId>,

    /// The policy [default: .awr/policy.toml as it is at REF]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,

    /// The receipt's file, which must be new [default: a new file in .awr/receipts/]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Do not say what was signed, or where the receipt went
    #[arg(long, short)]
    quiet: bool,
}

impl Common {
    /// The change, and who is about to sign.
    fn open(&self) -> Result<(OpenChange, Person), Failure> {
        if let Some(path) = &self.output {
            Store::prepare(path)?;
        }
        let change = OpenChange::open(&self.base, self.policy.as_deref(), None)?;
        let person = self.secret.person(self.actor.clone(), Some(change.policy.signers()))?;
        if person.actor.kind != ActorType::Human {
            let why = format!("{} is not a person", person.actor.printable());
            return Err(Failure::new(Exit::Usage, why)
                .help("only people claim, approve and reject: give --actor human:NAME"));
        }
        if change.policy.signers().speaks_for_an_agent(&person.identity.key.public_key()) {
            let why = "this key speaks for an agent, so it never claims, approves or rejects";
            return Err(Failure::new(Exit::Usage, why)
                .help("use a key of your own, which the policy lists for you alone"));
        }
        Ok((change, person))
    }

    /// Signs and stores `receipt`, and returns its first file.
    fn save(
        &self,
        change: &OpenChange,
        person: &Person,
        receipt: Receipt,
        changes: &[Change],
    ) -> Result<PathBuf, Failure> {
        let parts = store::parts(receipt, changes, Some(&person.identity))?;
        let path = Store::of(&change.repository).save(&parts, self.output.as_deref())?.remove(0);
        let shown = path_text(path.strip_prefix(change.repository.top()).unwrap_or(&path));
        if !self.quiet {
            output::note(format_args!("wrote the receipt {shown}; commit it with the change"));
        }
        if change.policy.verifier().verify(parts[0].text.as_bytes()).standing() != Standing::Trusted
        {
            output::note(format_args!(
                "{} does not trust this key for {}, and the gate fails until it does",
                change.policy_name,
                person.actor.printable()
            ));
        }
        Ok(path)
    }
}

/// The start of a receipt for one thing that a person does now, on their own authority.
fn begin(person: &Person, action_type: &str, summary: &str, now: SystemTime) -> Builder {
    let own = Authority::new(AuthorityMode::Explicit, AuthorityStatus::Granted, Scope::new());
    let action = Action::new("sign", action_type, summary, ActionStatus::Completed);
    Builder::new(store::new_id(), person.actor.clone().into(), summary, now)
        .authority(own)
        .action(action.completed_at(now))
}
