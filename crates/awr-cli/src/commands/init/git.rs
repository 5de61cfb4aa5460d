//! What `awr init` asks Git, only to suggest a name or a command. No answer is ever needed.

use std::process::Command;

use awr_model::jcs::Printable;

/// The setting `user.name`.
pub(super) fn user_name() -> Option<String> {
    ask(&["config", "--get", "user.name"])
}

/// The branch that changes are most likely merged into, printably.
pub(super) fn base_branch() -> String {
    let branch = ask(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"])
        .or_else(|| local_branch("main"))
        .or_else(|| local_branch("master"))
        .or_else(|| ask(&["branch", "--show-current"]));
    Printable::new(branch.as_deref().unwrap_or("main")).to_string()
}

fn local_branch(name: &str) -> Option<String> {
    ask(&["show-ref", "--verify", &format!("refs/heads/{name}")]).map(|_| name.into())
}

fn ask(question: &[&str]) -> Option<String> {
    let output = Command::new("git").args(question).output().ok()?;
    let answer = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    (output.status.success() && !answer.is_empty()).then_some(answer)
}
