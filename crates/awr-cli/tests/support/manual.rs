//! Runs every `console` block of a README and a manual, as a reader would type it.

use std::fs;
use std::path::Path;

use super::{AWR, Ran, Sandbox};

/// Parts the output of one command from the next.
const SEPARATOR: &str = "=== next command ===";

/// Each command of the page, with the output lines shown for it.
fn commands(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    for line in blocks.flat_map(str::lines) {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (Some(command), _) => commands.push((command.into(), Vec::new())),
            (None, Some((command, _))) if command.ends_with('\\') => command.extend(["\n", line]),
            (None, Some((_, shown))) => shown.push(line.trim()),
            (None, None) => panic!("a console block starts with output: {line}"),
        }
    }
    commands
}

/// Whether `line` has the pieces of `shown`, in which `…` stands for anything.
fn fits(shown: &str, line: &str) -> bool {
    shown.split('…').try_fold(line, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

/// Runs a page in one shell, and returns the number of its commands.
fn follow(project: &Path, page: &Path) -> std::io::Result<usize> {
    let text = fs::read_to_string(page)?;
    let (commands, sandbox) = (commands(&text), Sandbox::new());
    sandbox.command("cp").arg("-R").arg(project.join("fixtures")).arg(".").status()?;
    let steps = commands
        .iter()
        .map(|(command, _)| format!("{command}\n[ $? = 0 ] || exit 1\necho {SEPARATOR}\n"));
    let script = format!("exec 2>&1\nPATH=\"$1:$PATH\"\n{}", steps.collect::<String>());
    let binaries = Path::new(AWR).with_file_name("");
    let ran =
        Ran::from(sandbox.command("bash").args(["-c", &script, "manual"]).arg(binaries).output()?);
    assert_eq!(ran.code, 0, "{}:\n{ran}", page.display());
    for ((command, shown), output) in commands.iter().zip(ran.stdout.split(SEPARATOR)) {
        for shown in shown.iter().filter(|shown| !shown.is_empty()) {
            let found = output.lines().any(|line| fits(shown, line));
            assert!(found, "{}: `{command}` did not print\n{shown}\nbut\n{output}", page.display());
        }
    }
    Ok(commands.len())
}

/// Follows every page of the project in this folder, with the binaries as they are now.
pub(crate) fn follow_all(project: &Path) {
    let docs = fs::read_dir(project.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let readmes = ["README.md", "crates/awr-cli/README.md"].map(|name| project.join(name));
    let commands: usize = pages.chain(readmes).map(|page| follow(project, &page).unwrap()).sum();
    assert!(commands > 20, "only {commands} commands were found");
}
