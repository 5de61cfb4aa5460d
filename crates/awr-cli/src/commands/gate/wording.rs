//! Words on a change that the terminal and the comment share. All are safe to print.

use awr_model::jcs::Printable;
use awr_policy::change::{Author, CheckResult, Spent, Word};

use crate::terminal::counted;

/// `agent:coder for human:lead`.
pub(super) fn who(author: &Author) -> String {
    match &author.delegated_by {
        Some(person) => format!("{} for {person}", author.actor),
        None => author.actor.clone(),
    }
}

/// `3 steps, 1 claim`, and the models.
pub(super) fn how(author: &Author) -> String {
    let mut parts = Vec::new();
    if author.steps > 0 || author.claims == 0 {
        parts.push(counted(author.steps, "step"));
    }
    if author.claims > 0 {
        parts.push(counted(author.claims, "claim"));
    }
    parts.extend(author.models.iter().take(3).cloned());
    parts.join(", ")
}

/// The command, and what became of it.
pub(super) fn check(check: &CheckResult) -> (String, String) {
    let command = Printable::new(&check.command.join(" ")).clip(120).to_string();
    let result = match (&check.passed_by, check.in_place) {
        (Some(checker), false) => format!("passed for {checker}"),
        (Some(checker), true) => format!("passed for {checker}, in place and not in a fresh copy"),
        (None, _) => "has not passed on this tree".into(),
    };
    (command, result)
}

pub(super) fn word(word: &Word) -> String {
    let said = if word.approves { "approved" } else { "rejected" };
    match (word.not_counted, &word.notes) {
        (Some(why), _) => format!("{} {said}, which does not count ({why})", word.actor),
        (None, Some(notes)) => format!("{} {said}: \"{notes}\"", word.actor),
        (None, None) => format!("{} {said}", word.actor),
    }
}

/// `1.25 USD of at most 5 USD`, for each currency.
pub(super) fn cost(spent: &Spent) -> String {
    let mut parts = Vec::new();
    for (currency, total) in &spent.totals {
        parts.push(match spent.limits.get(currency) {
            Some(limit) => format!("{total} {currency} of at most {limit}"),
            None => format!("{total} {currency}"),
        });
    }
    if spent.unknown > 0 {
        parts.push(format!("unknown for {}", counted(spent.unknown, "step")));
    }
    if parts.is_empty() { "none stated".into() } else { parts.join(", ") }
}

/// The first `most` of `items`, and how many more there are.
pub(super) fn some_of(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let listed = items.take(most).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{listed} and {more} more") } else { listed }
}
