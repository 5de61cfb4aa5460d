//! An agent's permission mode as a receipt's authority.

use std::collections::BTreeSet;

use awr_model::receipt::{Actor, Authority, AuthorityMode, AuthorityStatus, Scope};

/// Claude Code's permission modes and Codex's sandboxes, from the narrowest to the widest.
const MODES: [(&str, AuthorityMode, AuthorityStatus); 9] = [
    ("plan", AuthorityMode::Explicit, AuthorityStatus::Restricted),
    ("read-only", AuthorityMode::Explicit, AuthorityStatus::Restricted),
    ("default", AuthorityMode::Explicit, AuthorityStatus::Granted),
    ("dontAsk", AuthorityMode::Policy, AuthorityStatus::Restricted),
    ("acceptEdits", AuthorityMode::Delegated, AuthorityStatus::Restricted),
    ("workspace-write", AuthorityMode::Delegated, AuthorityStatus::Restricted),
    ("auto", AuthorityMode::Policy, AuthorityStatus::Restricted),
    ("bypassPermissions", AuthorityMode::Delegated, AuthorityStatus::Granted),
    ("danger-full-access", AuthorityMode::Delegated, AuthorityStatus::Granted),
];

/// The authority of a turn in which these modes were in force: that of the widest. A mode that
/// is not known here may be wider than all, so it makes the authority unknown.
pub(crate) fn authority(modes: &BTreeSet<String>, delegated_by: Option<&Actor>) -> Authority {
    let mut authority = Authority::unknown();
    let mut known = 0;
    for (name, mode, status) in MODES {
        if modes.contains(name) {
            authority = Authority::new(mode, status, Scope::new());
            known += 1;
        }
    }
    if known < modes.len() {
        authority = Authority::unknown();
    }
    for name in modes {
        authority.constraints.get_or_insert_default().push(format!("Permission mode: {name}"));
    }
    authority.delegated_by = delegated_by.cloned();
    authority
}
