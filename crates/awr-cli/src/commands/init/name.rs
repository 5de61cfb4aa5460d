//! The person's name, when `--name` does not give it.

use awr_model::receipt::{ActorId, ActorType};
use awr_policy::POLICY_PATH;

use super::git;
use super::keys::Keys;
use crate::commands::policy::Draft;
use crate::exit::{Exit, Failure};
use crate::settings::{Settings, person_named};

/// The name under which the policy lists the person's key; or else the one that they used before;
/// or else one from Git or the system.
pub(super) fn choose(
    policy: &Draft,
    keys: &Keys,
    earlier: Option<&Settings>,
) -> Result<ActorId, Failure> {
    let earlier = earlier.map(|settings| settings.person.clone());
    if let Some(listed) = policy.signer(&keys.person.key_id) {
        let humans = listed
            .speaks_for
            .iter()
            .filter_map(|it| it.only().filter(|it| it.kind == ActorType::Human));
        let names: Vec<ActorId> =
            humans.filter_map(|actor| person_named(&actor.to_string()).ok()).collect();
        let known = names.iter().find(|name| earlier.as_ref() == Some(name));
        if let Some(name) = known.or(names.first()) {
            return Ok(name.clone());
        }
    }
    let person = earlier.or_else(guess).ok_or_else(|| {
        Failure::new(Exit::Usage, "neither Git nor the system knows your name")
            .help("run `awr init --name NAME`")
    })?;

    // Two people under one name could claim each other's work, and could not approve it.
    let mut named = policy.signers();
    named.retain(|signer| signer.belongs_to(&person));
    let is_ours =
        named.iter().any(|it| it.key == keys.person.public || it.key == keys.agent.public);
    if !named.is_empty() && !is_ours {
        let why = format!("{POLICY_PATH} already lists other keys for {}", person.printable());
        return Err(Failure::new(Exit::Usage, why).help(
            "if that is you, say so by giving that name with --name; otherwise give another",
        ));
    }
    Ok(person)
}

fn guess() -> Option<ActorId> {
    let candidates = [git::user_name(), std::env::var("USER").ok(), std::env::var("USERNAME").ok()];
    candidates.into_iter().flatten().find_map(|name| person_named(&handle(&name)).ok())
}

/// A name in lower case, with hyphens between its words. Receipts are permanent and often public,
/// so a word that is an e-mail address is left out.
fn handle(name: &str) -> String {
    let mut words = Vec::new();
    for word in name.split_whitespace().filter(|word| !word.contains('@')) {
        let word = word.trim_matches(|character: char| character.is_ascii_punctuation());
        // What is left can be typed in a shell without quotes.
        let word = word.replace(|it: char| it.is_ascii_punctuation() && !"-_.".contains(it), "");
        if !word.is_empty() {
            words.push(word.to_lowercase());
        }
    }
    words.join("-")
}

#[cfg(test)]
mod tests {
    use super::handle;

    #[test]
    fn a_handle_is_plain_and_never_an_address() {
        assert_eq!(handle("First M. O'Last"), "first-m-olast");
        assert_eq!(handle("Ünï  Cöde (work)"), "ünï-cöde-work");
        assert_eq!(handle("Tester <tester@example.com>"), "tester");
        assert_eq!(handle("tester@example.com"), "");
        assert_eq!(handle("*"), "");
    }
}
