//! Ways around a protected path or a rejection, which the gate must close.

use crate::team::Team;

const REJECT: &str = "as reviewer; awr reject --base main --reason No; as author";
const NEEDS_APPROVAL: &str = "protected path needs 1 approval";

#[test]
fn two_merge_bases_are_refused_since_a_merge_would_use_both() {
    let team = Team::new();
    let script = "git branch side; echo fixed > db/schema.sql; save; fix=$(git rev-parse HEAD)
        git checkout -q side; touch side; save; merge
        git checkout -q -b work side; git merge -q --no-edit -s ours $fix; step 'touch x'";
    team.gate_after(script, "").exits(64).says("more than one merge base");
    team.fails("git merge -q --no-edit main", "db/schema.sql");
}

#[test]
fn what_decides_the_meaning_of_protection_is_protected_too() {
    let team = Team::new();
    let loosen = "branch loosen; sed -i /^protected/d .awr/policy.toml; awr claim --base main";
    team.fails(loosen, NEEDS_APPROVAL);
    // With this, a pointer could stand in for the protected file.
    team.fails(
        "branch lfs; step 'echo \"schema.sql filter=lfs\" > .gitattributes'",
        NEEDS_APPROVAL,
    );
    team.fails("branch prices; step 'touch .awr/prices.toml'", NEEDS_APPROVAL);

    // Somebody who is alone must still be able to let a second person in.
    team.does("git checkout -q main; awr policy revoke human:reviewer; save");
    team.passes("branch join; as third; as author; awr claim --base main");
}

#[test]
fn a_link_above_a_protected_path_is_protected() {
    let team = Team::new();
    team.does("sed -i 's,^protected.*,protected = [\"tools/ci/run\"],' .awr/policy.toml; save");
    team.fails("branch link; step 'mkdir -p x/ci; touch x/ci/run; ln -s x tools'", NEEDS_APPROVAL);
    team.passes("branch other; step 'ln -s app.txt link; touch tools'");
}

#[test]
fn a_file_that_the_base_has_moved_may_be_protected_there() {
    let team = Team::new();
    team.does("git branch old; git branch both; git mv app.txt db/; git rm -q notes.txt; save");
    team.passes("git checkout -q both; step 'rm notes.txt'");
    team.fails("git checkout -q old; step 'echo 31 >> app.txt'", "has moved or removed");
    team.fails("git merge -q --no-edit main", NEEDS_APPROVAL);
}

#[test]
fn a_rejection_stands_when_another_change_carries_it_into_the_base() {
    let team = Team::new();
    team.fails(&format!("branch bad; step 'touch bad'; {REJECT}"), "rejected this change");
    team.passes("word=$(newest); branch typo; git checkout -q bad -- $word; step 'touch typo'");
    team.fails("merge; git checkout -q bad; git merge -q --no-edit main", "rejected this change");
    team.passes("as reviewer; awr approve --base main; as author");
    team.passes("merge; git rm -q bad; save; branch again; step 'touch bad'");
}

#[test]
fn a_clone_that_lacks_some_of_the_branch_is_refused() {
    let team = Team::new();
    team.does(&format!(
        "branch bad; step 'touch bad'; {REJECT}; save; git rm -q \"$(newest)\"; save; save; save; save
        git checkout -q main; touch other; save; git checkout -q bad; git merge -q --no-edit main"
    ));
    let clone = "git clone -q --depth 3 --no-single-branch \"file://$S/repo\" cut; cd cut";
    team.0.sh(&format!("{clone}; awr gate --base origin/main")).exits(64).says("--unshallow");
}

#[test]
fn deleting_a_receipt_does_not_let_its_author_approve() {
    let team = Team::new();
    team.does("sed -i 's/^# unrecorded/unrecorded/' .awr/policy.toml; save");
    let script = "branch work; step 'touch db/new'; save; git rm -q \"$(newest)\"; save
        awr approve --base main";
    team.fails(script, "self-approval");
}

#[test]
fn a_recorded_command_does_not_sign_as_the_person() {
    let team = Team::new();
    let script = "branch work; touch mine; step 'awr claim --base main' 2> ../said || true";
    team.fails(script, "FAIL unrecorded");
    assert!(team.0.read("said").contains("only they use it"), "{}", team.0.read("said"));
}
