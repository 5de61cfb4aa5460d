//! Which paths of a change need an approval.

use awr_model::changes::{Change, Mode};

use super::Branch;
use super::failures::{Cure, Failures};
use crate::{POLICY_PATH, PRICES_PATH, Policy, words};

/// With these, a change could undo a protection without touching a protected path: by the rules
/// themselves, by what a checkout makes of a file, or by what an agent's work is said to cost.
const GOVERNING_FILES: [&str; 3] = [POLICY_PATH, ".gitattributes", PRICES_PATH];

/// The changed paths that are protected.
pub(super) fn paths(policy: &Policy, branch: &Branch) -> Vec<String> {
    // Somebody who is alone in the policy could otherwise never let a second person in.
    let guards_itself = !policy.require.protected.is_empty() && policy.signers.has_several_people();
    let mut found = Vec::new();
    for change in &branch.changes {
        if is_listed(policy, change) || guards_itself && governs(&change.path) {
            found.push(words::path(&change.path));
        }
    }
    found
}

fn is_listed(policy: &Policy, change: &Change) -> bool {
    let mut states = [change.before, change.after].into_iter().flatten();
    let stands_for_a_folder = states.any(|it| matches!(it.mode, Mode::Link | Mode::Submodule));
    for pattern in &policy.require.protected {
        if pattern.matches(&change.path)
            || stands_for_a_folder && pattern.reaches_into(&change.path)
        {
            return true;
        }
    }
    false
}

fn governs(path: &[u8]) -> bool {
    GOVERNING_FILES.iter().any(|file| path == file.as_bytes()) || path.ends_with(b"/.gitattributes")
}

/// Fails a change whose merge might follow a file to a protected place.
pub(super) fn check_none_moved(policy: &Policy, branch: &Branch, failures: &mut Failures<'_>) {
    if policy.require.protected.is_empty() {
        return;
    }
    for path in &branch.gone_from_base {
        let why = "the base has moved or removed a changed file, perhaps to a protected path";
        failures.add("approval", why, [words::path(path)], Cure::MergeBase);
    }
}
