//! A team's week: what `awr gate --base` passes and fails, from `awr init` on.

use crate::team::Team;

#[test]
fn a_week_passes_with_no_filler_receipt_and_each_cheat_fails_with_its_cause() {
    let team = Team::new();

    // Monday: three steps, a failure that the next step mends, and a follow-up by hand.
    team.passes("branch steps; step 'echo 1 > a'; step 'echo 2 >> a'; step 'rm notes.txt'")
        .says("3 steps");
    team.fails("step 'echo broken > a; false' || true", "in the last step, the outcome is failed");
    team.passes("step 'echo mended > a' 0.5");
    team.fails("echo by hand >> a", "FAIL unrecorded").says("awr claim --base origin/main");
    team.passes("awr claim --base main").says("human:author (1 claim): a");
    team.does("merge");

    // Tuesday: two branches at once. One is squashed; the other is approved, and then rebased.
    team.passes("branch left; step 'echo left > left'; save; step 'echo more >> left'");
    team.fails(
        "branch right; step 'echo right >> db/schema.sql'",
        "protected path needs 1 approval",
    )
    .says("db/schema.sql");
    team.fails("awr approve --base main", "self-approval");
    team.passes("as reviewer; awr approve --base main; as author").says("human:reviewer approved");
    team.passes("git checkout -q left; git reset -q --soft main");
    team.passes("git checkout -q main; git merge -q --squash left; save; git checkout -q right; git merge -q --no-edit main");
    team.passes("git rebase -q main");

    // Wednesday: the approval is withdrawn, given again, and outdated by an edit.
    let reject = "as reviewer; awr reject --base main --reason 'Not on a Friday'; as author";
    team.fails(reject, "human:reviewer rejected this change: \"Not on a Friday\"");
    team.fails("git rm -q \"$(newest)\"", "human:reviewer rejected this change");
    team.passes("as reviewer; awr approve --base main; as author");
    team.fails("step 'echo later >> db/schema.sql'", "the change was edited afterwards");
    team.does("git reset -q --hard HEAD~; merge");

    // Thursday: a person's own change, and a key that is rotated.
    team.passes("branch manual; sed -i s/7/seven/ app.txt; chmod +x a; awr claim --base main");
    team.does("merge");
    let rotate = r#"branch rotate; awr keygen --out "$S/next.pem" > /dev/null
        awr policy add "$S/next.pem" --speaks-for 'agent:*' --owner human:author"#;
    team.fails(rotate, "a change to the policy needs a trusted person's claim");
    team.fails("awr claim --base main", "protected path needs 1 approval");
    team.passes("as reviewer; awr approve --base main; as author");
    team.passes(r#"merge; branch next; awr run -q --key "$S/next.pem" --cost USD:1 -- touch next"#);
    team.does(r#"git checkout -q main; awr policy revoke "$S/next.pem"; save"#);
    team.fails("git checkout -q next", "is revoked").says("FAIL unrecorded");

    // Friday: attempts to get something past the gate.
    let hidden = "branch hidden; echo unseen > hidden; save
        awr run -q --authority explicit:denied --cost USD:900 -- touch denied; step true 0";
    team.fails(hidden, "its authority is denied").says("900 USD, over 5").says("hidden");
    team.fails("branch empty; step true", "there is no change to pass");
    team.fails("branch costs; step 'touch x' 3; step 'touch y' 3", "the cost is 6 USD, over 5");
    let withheld =
        "branch withheld; step 'touch x'; step true 900; step 'touch y'; rm \"$(newest 2)\"";
    team.fails(withheld, "a step is withheld");
    let replay = r#"branch once; step 'touch twice'; old=$(newest); save; merge
        git rm -q twice; save; branch again; touch twice; tr -d '\n' < "$old" > .awr/receipts/copy.json"#;
    team.fails(replay, "replayed");
    team.fails(
        "branch tidy; step 'touch x'; git rm -q \"$(newest 2)\"",
        "removes or edits a receipt",
    );
    let own_policy = r#"branch trust-me; awr keygen --out "$S/own.pem" > /dev/null
        awr run -q --key "$S/own.pem" --cost USD:1 -- awr policy add "$S/own.pem" --speaks-for 'agent:*'"#;
    team.fails(own_policy, "is not in the policy");
}

#[test]
fn a_rebase_keeps_only_the_paths_that_the_base_left_alone() {
    let team = Team::new();
    team.does("branch work; step 'sed -i 1s/1/one/ app.txt; touch new'; save");
    team.does("git checkout -q main; echo 31 >> app.txt; save; git checkout -q work");
    let json = team.gate_after("git rebase -q main", "--json").exits(3).json();
    assert_eq!(json["unrecorded"], serde_json::json!(["app.txt"]));
    team.passes("awr claim --base main");
}

#[test]
fn a_claim_fills_only_the_gap_and_needs_a_persons_key() {
    let team = Team::new();
    team.fails("branch work; echo first >> app.txt; step 'echo second >> app.txt'", "unrecorded");
    let with_agents_key = r#"key=$(grep -o '/.*agent[^"]*' .git/awr/settings.toml)
        awr claim --base main --key "$key" --actor human:author 2>&1 || echo "exit $?""#;
    team.does(with_agents_key).says("speaks for an agent").says("exit 64");
    let json = team.gate_after("awr claim --base main", "--json").exits(0).json();
    assert_eq!(json["authors"].as_array().unwrap().len(), 2);
    team.does("awr claim --base main; test -z \"$(git status --porcelain)\"")
        .says("nothing to claim");
}

#[test]
fn a_check_is_of_the_whole_tree_and_may_come_from_outside_it() {
    let team = Team::new();
    team.does(
        r#"awr keygen --out "$S/ci.pem" > /dev/null; awr policy add "$S/ci.pem" --speaks-for service:ci
        printf '[[require.check]]\ncommand = ["test", "-e", "new"]\nby = ["service:ci"]\n' >> .awr/policy.toml
        save"#,
    );
    team.fails("branch work; step 'touch new'", "awr check --base origin/main -- test -e new");
    let check =
        r#"awr check --key "$S/ci.pem" --actor service:ci -o "$S/check.json" -- test -e new"#;
    team.gate_after(check, ".awr/receipts ../check.json").exits(0).says("passed for service:ci");
    team.gate_after("step 'touch more'", "../check.json").exits(3).says("the same tree");
}

#[test]
fn the_comment_leads_with_the_verdict_and_keeps_names_as_text() {
    let team = Team::new();
    let work = r#"branch work; awr run -q --actor agent:coder --cost USD:1.25 -- touch made
        touch 'a|b`c' '@team <b>' "$(printf 'x\033[2J\ny')"
        echo more >> db/schema.sql"#;
    let comment = team.gate_after(work, "--markdown").exits(3).stdout;
    // The last line names a commit.
    let lines: Vec<_> = comment.lines().filter(|line| !line.starts_with('_')).collect();
    insta::assert_snapshot!(lines.join("\n"));
    assert!(!team.gate_after("", "").stdout.contains('\u{1b}'));
}

#[test]
fn a_base_that_cannot_be_used_is_named() {
    let team = Team::new();
    team.does(
        "git checkout -q --orphan bare; git rm -rfq .; save; branch work; step 'touch x'; save",
    );
    let gate = |script: &str| team.0.sh(script).exits(64);
    gate("cd repo; awr gate --base mian").says("no commit named \"mian\"");
    gate("cd repo; git checkout -q bare; awr gate --base bare")
        .says("there is no .awr/policy.toml at");
    gate("cd repo; git checkout -q work; awr gate").says("--base");
    gate("git clone -q --depth 1 --no-single-branch \"file://$S/repo\" thin; cd thin; awr gate --base origin/main")
        .says("shallow");
}

#[test]
fn a_claim_does_not_switch_off_the_level_or_the_files() {
    let team = Team::new();
    team.does(r#"sed -i 's/^\[require\]/&\nfiles = "match"\nunrecorded = "allow"/' .awr/policy.toml; save"#);
    team.fails("branch work; echo a > a", "FAIL files: no trusted receipt records any work");
    team.fails("step 'echo b > b'", "FAIL files");
    team.fails("awr claim --base main", "FAIL files");
}

#[test]
fn a_word_on_another_change_does_not_take_back_a_rejection() {
    let team = Team::new();
    let rejected = "human:reviewer rejected this change";
    team.fails("branch work; step 'echo a > a'; as reviewer; awr reject --base main --reason No; as author", rejected);
    team.fails("touch stray; as reviewer; awr approve --base main; as author; rm stray", rejected);
}

#[test]
fn reverting_a_receipt_takes_back_neither_its_cost_nor_its_lack_of_authority() {
    let team = Team::new();
    team.passes("branch work; step 'echo a > a'");
    let script = "awr run -q --cost USD:900 --authority delegated:expired -- true; save
        git revert --no-edit HEAD";
    team.fails(script, "901 USD, over 5").says("its authority is expired");
}

#[test]
fn a_check_that_fails_later_on_the_same_tree_ends_its_pass() {
    let team = Team::new();
    team.does(
        r#"awr keygen --out "$S/ci.pem" > /dev/null; awr policy add "$S/ci.pem" --speaks-for service:ci
        printf '[[require.check]]\ncommand = ["test", "-e", "%s"]\nby = ["service:ci"]\n' "$S/up" >> .awr/policy.toml
        save; branch work; step 'touch new'"#,
    );
    let check = r#"awr check --key "$S/ci.pem" --actor service:ci -- test -e "$S/up" || true"#;
    team.passes(&format!("touch $S/up; {check}"));
    team.fails(&format!("rm $S/up; {check}"), "the outcome is failed");
    team.fails("git rm -q \"$(newest)\"", "the outcome is failed");
    team.passes(&format!("touch $S/up; {check}"));
}
