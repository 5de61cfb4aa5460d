//! What a piece of work changed, and what only arrived while it ran.

use awr_model::Digest;
use awr_model::changes::{Change, FileState, Mode};
use awr_tree::{Error, Reading, Snapshot};

use crate::Scratch;

/// `side` has edited `f` and added `s`, since `main` had `f` and `g`.
const BRANCHES: &str = "put f a b; put g a b; save Start
    git checkout -qb side; put f side b; put s side; save Side; git checkout -q main\n";

fn changes(setup: &str, work: &str) -> Vec<Change> {
    let scratch = Scratch::new();
    scratch.sh(setup);
    let stored = scratch.open("repo").snapshot(Reading::Everything).unwrap().to_bytes();
    scratch.sh(work);
    let repository = scratch.open("repo");
    let after = repository.snapshot(Reading::Everything).unwrap();
    repository.changes(&Snapshot::from_bytes(&stored).unwrap(), &after).unwrap()
}

/// The file that `put` writes for these words, or none for `-`.
fn file(words: &str) -> Option<FileState> {
    let text: String = words.split(' ').map(|word| format!("{word}\n\n\n")).collect();
    (words != "-").then(|| FileState { mode: Mode::File, digest: Digest::of(text) })
}

/// Each expected change is written `PATH: BEFORE > AFTER`.
#[track_caller]
fn check(setup: &str, work: &str, expected: &[&str]) {
    let mut wanted = Vec::new();
    for line in expected {
        let (path, states) = line.split_once(": ").unwrap();
        let (before, after) = states.split_once(" > ").unwrap();
        wanted.push(Change { path: path.into(), before: file(before), after: file(after) });
    }
    assert_eq!(changes(&format!("{BRANCHES}{setup}"), work), wanted, "{setup}\n{work}");
}

#[test]
fn edits_are_work_whether_or_not_they_are_committed() {
    let all = ["f: a b > x", "g: a b > -", "n: - > new"];
    check("", "put f x; rm g; put n new", &all);
    check("", "put f y; save; put f x; rm g; git commit -qa --amend -m Again; put n new", &all);
    check("", "git checkout -qb topic; put f x; rm g; put n new; save; git checkout -q main", &all);
    check("put f x; save", "git revert --no-edit HEAD", &["f: x > a b"]);
    check("", "put f x; save; git reset -q --hard HEAD^", &[]);
    check("", "mkdir -p .awr/receipts; put .awr/receipts/r.json x; git checkout -qb b; save", &[]);
    assert_eq!(changes("", "put f x; save")[0].after, file("x"));
}

#[test]
fn modes_and_links_are_changes() {
    let found = changes("put f x; put g x", "chmod +x f; ln -sf f g");
    assert_eq!(found[0].after, file("x").map(|it| FileState { mode: Mode::Executable, ..it }));
    assert_eq!(found[1].after, Some(FileState { mode: Mode::Link, digest: Digest::of("f") }));
}

#[test]
fn what_was_already_there_is_not_work() {
    check("put f mine; put n mine", "save", &[]);
    check("put f mine", "put f x; save", &["f: mine > x"]);
    check("put g mine; save; put n mine; save", "git reset -q --soft HEAD~2; save Squash", &[]);
    check("put g mine; save", "git reset -q HEAD^; put g x; save", &["g: mine > x"]);
    check("put g mine; save", "put n x; git add n; git commit -q --amend -m More", &["n: - > x"]);
}

#[test]
fn what_only_arrived_is_not_work() {
    for work in [
        "git checkout -q side",
        "git switch -q --detach side",
        "git merge -q side",
        "git merge -q --no-commit side",
        "git merge -q --no-commit side; save",
        "git merge -q --squash side",
        "git rebase -q side",
        "git cherry-pick side",
        "git reset -q --hard side",
        "git pull -q --no-rebase . side",
        "git pull -q --rebase . side",
    ] {
        // Both sides have changed `f`, so that Git makes content that no commit had.
        check("put f a mine; put m mine; save", work, &[]);
    }
}

#[test]
fn an_edit_starts_from_what_arrived() {
    let edit = ["f: side b > x"];
    check("", "git checkout -q side; put f x", &edit);
    check("", "git pull -q . side; put f x; save", &edit);
    check("", "git reset -q --hard side; put f x", &edit);
    check("put g mine; save", "git merge -q --no-commit side; put f x", &edit);
    check("", "git checkout -q side; put f a b; rm s", &["f: side b > a b", "s: side > -"]);
}

#[test]
fn a_commit_stays_the_works_own_through_a_rebase_or_a_merge() {
    check("", "put g x; save Own; git rebase -q side", &["g: a b > x"]);
    check("", "put g x; save Own; git merge -q side", &["g: a b > x"]);
    check("", "put f a x; save Own; git rebase -q side", &["f: side b > side x"]);
    check(
        "",
        "git checkout -qb b; put g x; save; git checkout -q main; git merge -q b",
        &["g: a b > x"],
    );
    // The earlier commit has the same author, time and subject.
    let same = "export GIT_AUTHOR_DATE=2027-01-01T00:00:00Z";
    let (setup, work) = ("put f a mine; save", "put g x; save; git rebase -q side");
    check(&format!("{same}; {setup}"), &format!("{same}; {work}"), &["g: a b > x"]);
}

#[test]
fn a_resolved_conflict_starts_from_the_side_that_came_in() {
    let (ours, resolved) = ("put f mine b; put m mine; save Mine", ["f: side b > both b"]);
    for (start, conclude, abort) in [
        ("git merge side", "git commit -q --no-edit", "git merge --abort"),
        ("git rebase side", "git rebase --continue", "git rebase --abort"),
    ] {
        let (start, resolve) = (format!("{start} || true"), "put f both b");
        let begun = format!("{ours}; {start}");
        check(ours, &start, &[]);
        check(ours, &format!("{start}; {resolve}"), &resolved);
        check(ours, &format!("{start}; {resolve}; git add f; {conclude}"), &resolved);
        check(
            ours,
            &format!("{start}; put f mine b; git add f; {conclude}"),
            &["f: side b > mine b"],
        );
        check(ours, &format!("{start}; put f side b; git add f; {conclude}"), &[]);
        check(&begun, "true", &[]);
        check(&begun, abort, &[]);
        check(&begun, &format!("{resolve}; git add f; {conclude}"), &resolved);
        check(&format!("{begun}; {resolve}"), &format!("git add f; {conclude}"), &[]);
    }
}

#[test]
fn stashed_and_carried_edits_are_not_work() {
    check("put g mine; put n mine", "git stash -qu", &[]);
    check("put g mine; put n mine; git stash -qu", "git stash pop", &[]);
    check("put g mine; git stash -q", "git stash apply; save", &[]);
    check("put g mine; git stash -q", "git stash pop; put g x", &["g: mine > x"]);
    check("put g mine; git stash -q", "put g x", &["g: a b > x"]);
    check("put f a mine", "git pull -q --rebase --autostash . side", &[]);
    check("put f a mine", "git stash -q; git merge -q side; git stash pop; save", &[]);
    check("put f a mine", "git stash -q; git checkout -q side; put f x", &["f: side b > x"]);
    check("", "put g x; git stash -q; git merge -q side; git stash pop", &["g: a b > x"]);
    check("", "put g x; git stash -q", &["g: a b > x"]);
}

#[test]
fn it_does_without_a_reflog() {
    let off = "git config core.logAllRefUpdates false; rm -r .git/logs";
    check(off, "put g x; save", &["g: a b > x"]);
    check(off, "git merge -q side", &[]);
    let later = "GIT_AUTHOR_DATE=\"@$(($(date +%s) + 2)) +0000\"";
    check(off, &format!("git checkout -q side; put f x; {later} save"), &["f: side b > x"]);
}

#[test]
fn a_submodule_is_one_path_and_its_update_is_not_work() {
    let setup = "git init -q ../lib; (cd ../lib; put l one; save; put l two; save)
        git submodule -q add ../lib lib; save; git checkout -qb older
        git -C lib checkout -q HEAD^; save; git checkout -q main; git submodule -q update";
    let moved = changes(setup, "git -C lib checkout -q HEAD^");
    assert_eq!((moved.len(), &*moved[0].path), (1, &b"lib"[..]));
    assert_eq!(moved[0].after.unwrap().mode, Mode::Submodule);
    assert_eq!(changes(setup, "git merge -q older"), []);
    assert_eq!(changes(&format!("{setup}; git merge -q older"), "git submodule -q update"), []);
}

#[test]
fn a_damaged_snapshot_is_refused() {
    let scratch = Scratch::new();
    scratch.sh("put f x");
    let bytes = scratch.open("repo").snapshot(Reading::Everything).unwrap().to_bytes();
    for length in [0, 40, bytes.len() - 1] {
        assert!(matches!(Snapshot::from_bytes(&bytes[..length]), Err(Error::DamagedSnapshot)));
    }
}
