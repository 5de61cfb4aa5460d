//! What never reaches a receipt or a journal.

use crate::project::{Project, files_below};

const MARKER: &str = "xyzzy";

/// Checks every file that recording writes, by name and by content.
#[track_caller]
pub(crate) fn assert_nowhere(project: &Project, words: &[&str]) {
    let folders = [".git/awr/recorder", ".git/awr/receipts", ".awr/receipts"];
    let files: Vec<_> = folders.iter().flat_map(|it| files_below(&project.path(it))).collect();
    assert!(!files.is_empty());
    // The random part of the home folder's name, which outlasts any respelling of its path.
    let home = &project.home().file_name().unwrap().to_str().unwrap()[1..];
    for path in files {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        for word in words.iter().chain(&[home, "tester@example.com"]) {
            assert!(!text.contains(word), "{word} is in {}:\n{text}", path.display());
        }
    }
}

#[test]
fn a_marker_in_prompt_arguments_output_and_content_is_kept_nowhere() {
    let project = Project::new("claude");
    let mut session = project.session("s");
    session.start().ask(&format!("Use {MARKER}"));
    session.bash(&format!("TOKEN={MARKER} echo {MARKER}; echo {MARKER} >&2; exit 1"));
    session.bash(&format!("echo {MARKER}")).write("a.txt", MARKER);
    session.write(project.home().join(MARKER).to_str().unwrap(), "outside");
    assert_nowhere(&project, &[MARKER]);
    session.stop();
    assert_nowhere(&project, &[MARKER]);
    session.end(0.5);
    assert_nowhere(&project, &[MARKER]);

    let salt = project.read(".git/awr/recorder/salt");
    assert!(!project.receipts()[0].to_string().contains(&salt));
}

#[test]
fn the_same_prompt_has_another_digest_in_another_clone() {
    let digests = [(); 2].map(|()| {
        let project = Project::new("claude");
        project.session("s").start().ask("guessable").stop();
        project.held()[0]["intent"]["metadata"]["salted_prompt_sha256"].as_str().unwrap().to_owned()
    });
    assert_ne!(digests[0], digests[1]);
}

#[test]
fn an_option_adds_the_prompt_and_nothing_else() {
    let project = Project::new("claude");
    project.awr(&["init", "--record-prompts"]).exits(0);
    project.status().says("Prompts: recorded");
    let mut session = project.session("s");
    session.start().ask("Fix the build\n\nIt fails.").bash(&format!("echo {MARKER}")).stop();
    session.ask(&"\u{1}😀".repeat(100_000)).stop();
    project.awr(&["init", "--no-record-prompts"]).exits(0);
    session.ask(MARKER).stop();

    let receipts = project.held();
    assert_eq!(receipts.len(), 3);
    assert_eq!(receipts[0]["intent"]["summary"], "Fix the build");
    assert_eq!(receipts[0]["intent"]["objective"], "Fix the build\n\nIt fails.");
    assert!(receipts[1].to_string().len() < 100 << 10);
    assert_nowhere(&project, &[MARKER]);
}
