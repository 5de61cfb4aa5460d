//! What people have said of a change, and whether that is enough.

use std::collections::BTreeMap;

use awr_model::Digest;
use awr_model::marks::Kind;
use awr_model::receipt::ActorId;

use super::assessment::Facts;
use super::failures::{Cure, Failures};
use super::{Branch, Trusted, Word, protected};
use crate::signers::KeyNumber;
use crate::{Policy, words};

/// Each person's latest word, and whether it counts on the change with this `digest`.
pub(super) fn words(
    policy: &Policy,
    digest: Digest,
    trusted: &Trusted<'_>,
    dropped: &[&Facts],
) -> Vec<Word> {
    let mut authors: Vec<&ActorId> = Vec::new();
    for facts in trusted.work.iter().chain(dropped.iter().filter(|it| it.is_work())) {
        authors.push(facts.actor());
        authors.extend(&facts.delegators);
    }
    authors.sort();
    authors.dedup();

    let (mut all, mut used_keys) = (Vec::new(), Vec::new());
    for facts in latest_words(policy, digest, trusted, dropped) {
        let approves = facts.kind == Kind::Approval;
        let not_counted = if facts.change != Some(digest) {
            Some("the change was edited afterwards")
        } else if !is_a_persons_word(facts, policy) {
            Some("a key that speaks for an agent never approves or rejects")
        } else if approves {
            why_no_approval(facts, policy, &authors, &used_keys)
        } else {
            None
        };
        if approves && not_counted.is_none() {
            used_keys.extend_from_slice(&facts.keys);
        }
        all.push(Word {
            actor: words::actor(facts.actor()),
            approves,
            not_counted,
            notes: facts.notes.clone(),
            file: facts.name.clone(),
        });
    }
    all
}

/// The approval or rejection that stands for each speaker, in the order of the actors.
fn latest_words<'a>(
    policy: &Policy,
    digest: Digest,
    trusted: &Trusted<'a>,
    dropped: &[&'a Facts],
) -> Vec<&'a Facts> {
    let present =
        trusted.all.iter().filter(|it| matches!(it.kind, Kind::Approval | Kind::Rejection));
    let deleted = dropped
        .iter()
        .filter(|it| it.kind == Kind::Rejection && !is_taken_back(it, dropped, policy));
    let mut in_order: Vec<&Facts> = present.chain(deleted).copied().collect();
    // Of two words at one instant, the rejection is the later.
    in_order.sort_by_key(|facts| (facts.completed_at, facts.kind == Kind::Rejection));
    let mut latest = BTreeMap::<_, &Facts>::new();
    for facts in in_order {
        // What an agent's key signs in a person's name must not displace that person's own word.
        let speaker = (facts.actor(), is_a_persons_word(facts, policy));
        // Only a word on this very change takes back its rejection.
        if let Some(earlier) = latest.get(&speaker)
            && earlier.kind == Kind::Rejection
            && earlier.change == Some(digest)
            && facts.change != Some(digest)
        {
            continue;
        }
        latest.insert(speaker, facts);
    }
    latest.into_values().collect()
}

/// Whether its author later approved the same change, in a receipt that is gone too.
fn is_taken_back(rejection: &Facts, dropped: &[&Facts], policy: &Policy) -> bool {
    dropped.iter().any(|later| {
        later.kind == Kind::Approval
            && later.actor() == rejection.actor()
            && later.change == rejection.change
            && later.completed_at > rejection.completed_at
            && is_a_persons_word(later, policy)
    })
}

fn is_a_persons_word(facts: &Facts, policy: &Policy) -> bool {
    facts.is_a_persons() && policy.signers.any_is_no_agents(&facts.keys)
}

/// Why a person's approval of this very change does not count, if it does not.
fn why_no_approval(
    facts: &Facts,
    policy: &Policy,
    authors: &[&ActorId],
    used_keys: &[KeyNumber],
) -> Option<&'static str> {
    // A second name for the same key is no second person.
    for number in &facts.keys {
        let key = policy.signers.key(*number);
        if authors.iter().any(|author| key.is_in_reach_of(author)) {
            return Some(
                "self-approval: nobody approves their own work, or work that they delegated",
            );
        }
        if used_keys.contains(number) {
            return Some("its key has already approved under another name");
        }
    }
    if !policy.require.approvers().iter().any(|pattern| pattern.matches(facts.actor())) {
        return Some("the policy does not list this person as an approver");
    }
    None
}

/// Fails a change that someone rejects, or that too few approve.
pub(super) fn check(policy: &Policy, branch: &Branch, all: &[Word], failures: &mut Failures<'_>) {
    for word in all.iter().filter(|word| !word.approves && word.not_counted.is_none()) {
        let notes = word.notes.as_ref().map(|notes| format!(": \"{notes}\"")).unwrap_or_default();
        let why = format!("{} rejected this change{notes}", word.actor);
        failures.add("approval", &why, [word.file.clone()], Cure::Answer(word.actor.clone()));
    }

    let require = &policy.require;
    let protected = protected::paths(policy, branch);
    let needed = require.approvals().max(usize::from(!protected.is_empty()));
    let given = all.iter().filter(|word| word.is_approval()).count();
    if given >= needed {
        return;
    }
    let subject = if protected.is_empty() { "the change" } else { "a change to a protected path" };
    let mut why =
        format!("{subject} needs {}, and has {given}", words::counted(needed, "approval"));
    for word in all.iter().filter(|word| word.approves) {
        if let Some(reason) = word.not_counted {
            why += &format!("; that of {} does not count ({reason})", word.actor);
        }
    }
    failures.add("approval", &why, protected, Cure::Approve(words::either(require.approvers())));
}
