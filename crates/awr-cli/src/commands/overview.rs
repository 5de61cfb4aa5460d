//! `awr --help`, with the commands grouped by the reader's job. clap has one heading for them all.

use std::fmt::Write as _;

use clap::Subcommand as _;

use super::Command;

const JOBS: [(&str, &[&str]); 7] = [
    ("Record agents", &["init", "status", "run"]),
    ("Gate a change", &["gate", "claim", "approve", "reject", "check", "policy"]),
    ("Read receipts", &["list", "report"]),
    ("Share and audit", &["push", "pull", "audit"]),
    ("Write receipts yourself", &["new", "sign", "hash", "trace"]),
    ("Keys", &["keygen", "key"]),
    ("Other", &["canon", "schema", "completions", "hook"]),
];

const GETTING_STARTED: &str = "\
To start, in a Git repository:
  awr init --agent claude    then commit, branch, and let the agent work
  awr gate --base main       passes if signed receipts explain every changed file

To verify a receipt that you were given, use the program awr-verify.
`awr help COMMAND` explains one command.";

/// The help's template, with each command's own description.
pub(super) fn template() -> String {
    let command = Command::augment_subcommands(clap::Command::new("awr"));
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (job, names) in JOBS {
        let _ = write!(template, "\n{header}{job}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(clap::Command::get_about);
            let about = about.expect("each listed command has a description");
            let _ = writeln!(template, "  {literal}{name:<12}{literal:#} {about}");
        }
    }
    let _ = write!(template, "\n{header}Options:{header:#}\n{{options}}\n\n{GETTING_STARTED}\n");
    template
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory as _;

    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let command = crate::commands::Cli::command();
        let mut all: Vec<_> = command.get_subcommands().map(clap::Command::get_name).collect();
        let mut listed: Vec<_> = JOBS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        all.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, all);
    }

    #[test]
    fn a_commands_own_help_opens_with_its_line() {
        let (mut command, template) = (crate::commands::Cli::command(), template());
        command.build();
        for one in command.get_subcommands_mut().filter(|it| it.get_name() != "help") {
            let help = one.render_long_help().to_string();
            assert!(template.contains(help.lines().next().unwrap_or("no help")), "{help}");
        }
    }
}
