//! The two signers that `awr init` puts into the policy.

use awr_model::receipt::{ActorId, ActorType};
use awr_policy::{ActorPattern, POLICY_PATH, Signer};
use toml_edit::Array;

use super::Steps;
use super::keys::{KeyFile, Keys};
use crate::commands::policy::{Draft, described};
use crate::exit::{Exit, Failure};
use crate::terminal::path_text;

/// Makes the policy list both keys for `person`. Returns whether that changed it.
pub(super) fn list(
    policy: &mut Draft,
    person: &ActorId,
    keys: &Keys,
    steps: &mut Steps,
) -> Result<bool, Failure> {
    refuse_revoked(policy, &keys.person)?;
    refuse_revoked(policy, &keys.agent)?;
    let name = person.to_string();
    let before = policy.signers();

    let own = Signer::new(
        keys.person.key_id.clone(),
        keys.person.public.clone(),
        vec![person.clone().into()],
    );
    match policy.signer(&own.key_id) {
        None => policy.add(&own),
        Some(listed) if listed.speaks_for.contains(&own.speaks_for[0]) => {}
        Some(listed) if is_one_persons(&listed) => {
            policy.set(&own.key_id, "speaks_for", Array::from_iter([&name]));
            steps.did.push(format!(
                "Renamed {}; its earlier receipts lose their trust",
                described(&listed)
            ));
        }
        Some(listed) => {
            let why =
                format!("{POLICY_PATH} lists your key as {}, not for you", described(&listed));
            return Err(Failure::new(Exit::Usage, why).help("give a key of your own with --key"));
        }
    }

    let mut agents = Signer::new(
        keys.agent.key_id.clone(),
        keys.agent.public.clone(),
        vec![ActorPattern::every(ActorType::Agent)],
    );
    agents.owner = Some(person.clone());
    match policy.signer(&agents.key_id) {
        None => policy.add(&agents),
        // The team may have narrowed what the key speaks for, and that stays.
        Some(listed) if listed.owner != agents.owner => policy.set(&agents.key_id, "owner", &name),
        Some(_) => {}
    }

    let is_changed = policy.signers() != before;
    steps.did.push(match (policy.is_new(), is_changed) {
        (true, _) => format!("Wrote {POLICY_PATH}, which trusts both keys"),
        (false, true) => format!("Updated {POLICY_PATH} to trust both keys"),
        (false, false) => format!("{POLICY_PATH} already lists both keys"),
    });
    Ok(is_changed)
}

fn is_one_persons(signer: &Signer) -> bool {
    matches!(&signer.speaks_for[..], [only] if only.as_actor().is_some_and(|it| it.kind == ActorType::Human))
}

fn refuse_revoked(policy: &Draft, key: &KeyFile) -> Result<(), Failure> {
    if policy.is_revoked(&key.public) {
        let why = format!("{POLICY_PATH} has revoked the key {}", path_text(&key.path));
        return Err(Failure::new(Exit::Usage, why)
            .help("move that file away, and `awr init` makes a new key"));
    }
    Ok(())
}
