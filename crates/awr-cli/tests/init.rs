//! `awr init`, and the settings that it leaves.
#![cfg(unix)]

mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use support::Sandbox;

/// A sandbox with the repository `project`, which has one commit.
fn with_project() -> Sandbox {
    let sandbox = Sandbox::new();
    let script = "git init -q -b main project; cd project; git config user.name 'First Person'
        mkdir src; echo one > src/one; git add .; git commit -qm start";
    sandbox.sh(script).exits(0);
    sandbox
}

/// Whether the policy trusts every receipt that `awr run` writes in `folder` with no key option.
fn runs_trusted(sandbox: &Sandbox, folder: &str, policy: &str) -> bool {
    let script = format!(
        "cd {folder}; rm -f $S/run.json; awr run -q -o $S/run.json -- true
         awr-verify --strict --trust $S/{policy} $S/run.json"
    );
    let ran = sandbox.sh(&script);
    assert!(matches!(ran.code, 0 | 3), "{ran}");
    ran.code == 0
}

#[test]
fn one_step_sets_up_private_keys_a_policy_and_defaults() {
    let sandbox = with_project();
    assert!(
        sandbox.sh("cd project; awr run -o ../before.json -- true").stderr.contains("unsigned")
    );
    sandbox.sh("cd project/src; awr init").exits(0).says("human:first-person").says("Commit .awr");

    let keys = sandbox.home().join(".config/awr");
    for (name, mode) in [("", 0o700), ("person.key", 0o600), ("agents.key", 0o600)] {
        assert_eq!(fs::metadata(keys.join(name)).unwrap().permissions().mode() & 0o777, mode);
    }
    let status = sandbox.sh("cd project; git status --porcelain -uall").exits(0).stdout;
    assert_eq!(status, "?? .awr/.gitattributes\n?? .awr/policy.toml\n");
    let policy = sandbox.read("project/.awr/policy.toml");
    assert!(
        policy.contains("speaks_for = [\"agent:*\"]\nowner = \"human:first-person\""),
        "{policy}"
    );
    assert!(runs_trusted(&sandbox, "project/src", "project/.awr/policy.toml"));
}

#[test]
fn the_starter_lets_one_person_and_an_agent_pass_the_gate() {
    let sandbox = with_project();
    let work = "cd project; awr init; git add .awr; git commit -qm policy; git switch -qc change
        awr run -- sh -c 'echo two > src/two'; echo mine > src/one";
    sandbox.sh(work).exits(0);
    sandbox.sh("cd project; awr gate --base main").exits(3).says("src/one");
    sandbox.sh("cd project; awr claim --base main; awr gate --base main").exits(0);
}

#[test]
fn every_rule_that_the_starter_suggests_can_be_switched_on() {
    let sandbox = with_project();
    sandbox.sh("cd project; awr init; awr run -o ../run.json -- true").exits(0);
    let mut switched = Vec::new();
    let starter = sandbox.read("project/.awr/policy.toml");
    for line in starter.lines() {
        let rest = line.strip_prefix("# ").unwrap_or(line);
        let is_rule = rest.starts_with('[') || rest.split(' ').nth(1) == Some("=");
        switched.push(if is_rule { rest } else { line });
    }
    assert!(switched.contains(&"[require.approval]"));
    sandbox.write("strict.toml", switched.join("\n"));
    sandbox.verify(&["--strict", "--trust", "strict.toml", "run.json"]).exits(0);
}

#[test]
fn a_second_run_a_worktree_and_a_second_repository_reuse_everything() {
    let sandbox = with_project();
    sandbox.sh("cd project; awr init --name chosen; git add .; git commit -qm policy").exits(0);
    let keys = || sandbox.sh("cat ~/.config/awr/*.key").exits(0).stdout;
    let (first_keys, policy) = (keys(), sandbox.read("project/.awr/policy.toml"));

    sandbox.sh("cd project; awr init").exits(0).says("already lists both keys");
    sandbox.sh("cd project; git worktree add -q ../linked").exits(0);
    assert!(runs_trusted(&sandbox, "linked/src", "project/.awr/policy.toml"));
    sandbox.sh("cd linked; awr init").exits(0).says("already lists both keys");
    sandbox.sh("git init -q second; cd second; awr init").exits(0).says("human:chosen");

    assert_eq!(keys(), first_keys);
    for repository in ["project", "linked", "second"] {
        assert_eq!(sandbox.read(&format!("{repository}/.awr/policy.toml")), policy);
    }
}

#[test]
fn a_teammate_is_trusted_once_someone_trusted_claims_their_edit() {
    let sandbox = with_project();
    sandbox.sh("cd project; awr init; git add .; git commit -qm policy").exits(0);
    let policy = sandbox.read("project/.awr/policy.toml");
    let teammate = |script: &str| {
        sandbox.sh(&format!("export XDG_CONFIG_HOME=$S/teammate; cd clone; {script}"))
    };
    sandbox.sh("git clone -q project clone; git -C clone switch -qc join").exits(0);
    teammate("git config user.name 'First Person'; awr init").exits(64).says("other keys for");
    teammate("awr init --name second").exits(0).says("awr claim --base origin/main");
    assert!(sandbox.read("clone/.awr/policy.toml").starts_with(&policy));

    teammate("git commit -qam join; git push -q origin join").exits(0);
    sandbox.sh("cd project; git switch -q join; awr gate --base main").exits(3);
    let admit = "cd project; awr claim --base main; awr gate --base main
        git add .; git commit -qm claim; git switch -q main; git merge -q join";
    sandbox.sh(admit).exits(0);
    let work =
        "git pull -q origin main; git fetch -q; awr run -- touch new; awr gate --base origin/main";
    teammate(work).exits(0);
}

#[test]
fn the_default_name_is_never_an_address_and_can_be_changed() {
    let sandbox = with_project();
    sandbox.sh("cd project; git config user.name someone@example.com; awr init").exits(0);
    assert!(sandbox.read("project/.awr/policy.toml").contains("[\"human:tester\"]"));
    sandbox.sh("cd project; awr init --name human:better").exits(0).says("Renamed");
    let policy = sandbox.read("project/.awr/policy.toml");
    assert_eq!((policy.matches("human:better").count(), policy.matches("tester").count()), (2, 0));
    sandbox.sh("cd project; awr init --name '*'").exits(64).says("a name has no *");
}

#[test]
fn options_win_and_a_checker_never_gets_the_agents_key() {
    let sandbox = with_project();
    sandbox.sh("awr keygen --out other.key; cd project; awr init").exits(0);
    let signatures = |command: &str| {
        sandbox
            .sh(&format!("cd project; rm -f ../out.json; awr {command} -o ../out.json -- true"))
            .exits(0);
        let receipt: serde_json::Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
        receipt["integrity"]["signatures"].clone()
    };
    assert_eq!(signatures("run --key ../other.key --key-id other")[0]["key_id"], "other");
    sandbox.sh("cd project; awr run -o ../work.json -- true").exits(0);
    assert!(signatures("run --reviews ../work.json")[0].is_null());
    let agents = signatures("run")[0]["key_id"].clone();
    assert!(agents.is_string());
    assert_ne!(signatures("check")[0]["key_id"], agents);
}

#[test]
fn a_revoked_key_is_replaced_only_when_asked() {
    let sandbox = with_project();
    sandbox.sh("cd project; awr init; awr policy revoke ~/.config/awr/agents.key").exits(0);
    sandbox.sh("cd project; awr init").exits(64).says("has revoked the key");
    sandbox.sh("mv ~/.config/awr/agents.key old.key").exits(0);
    sandbox.sh("cd project; awr run -- true").exits(64).says("run `awr init` again");
    sandbox.sh("cd project; awr init").exits(0).says("Made your agents' key");
    assert!(runs_trusted(&sandbox, "project", "project/.awr/policy.toml"));
}

#[test]
fn unfit_keys_and_places_are_refused() {
    let sandbox = with_project();
    sandbox.sh("awr init").exits(64).says("not a Git working tree");
    sandbox.sh("cd project; XDG_CONFIG_HOME=$PWD/config awr init").exits(64).says("no key may be");
    sandbox.sh("cd project; awr keygen --out in.key > ../public.json").exits(0);
    sandbox.sh("cd project; awr init --key in.key").exits(64).says("it is in the repository");
    sandbox.sh("cd project; awr init --key ../public.json").exits(64).says("cannot sign");
    assert!(!sandbox.path("project/.awr").exists());
    let shared = "cd project; awr init; awr init --key ~/.config/awr/agents.key";
    sandbox.sh(shared).exits(64).says("cannot also be");
}

#[test]
fn committed_files_cannot_supply_settings() {
    let sandbox = with_project();
    sandbox.sh("awr keygen --out planted.key").exits(0);
    let key = sandbox.path("planted.key");
    let settings = format!("name = 'x'\nperson_key = {key:?}\nagent_key = {key:?}\n");
    // To Git, `bare` is a repository of its own, with `bare/awr` in its Git folder.
    for folder in [".awr", "awr", "bare/awr"] {
        sandbox.write(&format!("project/{folder}/settings.toml"), &settings);
    }
    sandbox.sh("git init -q --bare project/bare").exits(0);
    for folder in ["project", "project/bare"] {
        sandbox.sh(&format!("cd {folder}; awr run -- true")).exits(0).says("unsigned receipt");
    }

    sandbox.write("project/.git/awr/settings.toml", &settings);
    assert!(!sandbox.sh("cd project; awr run -- true").exits(0).stderr.contains("unsigned"));
    sandbox
        .write("project/.git/awr/settings.toml", "name = 'x'\nperson_key = 'k'\nagent_key = 'k'");
    sandbox.sh("cd project; cp ../planted.key k; awr run -- true").exits(64).says("not absolute");
}

#[test]
fn a_committed_link_cannot_aim_a_write_elsewhere() {
    for (link, target) in [(".awr", ".git/awr"), (".github", "../elsewhere")] {
        let sandbox = with_project();
        let script =
            format!("cd project; mkdir {target}; ln -s {target} {link}; awr init --github");
        sandbox.sh(&script).exits(64).says("is a link");
        assert_eq!(fs::read_dir(sandbox.path("project").join(target)).unwrap().count(), 0);
    }
}

#[test]
fn an_edited_workflow_is_kept() {
    let sandbox = with_project();
    sandbox.sh("cd project; awr init --github").exits(0).says("AWR_GIT_REV");
    sandbox.sh("cd project; awr init --github").exits(0).says("is already there");
    sandbox.write("project/.github/workflows/awr.yml", "ours");
    sandbox.sh("cd project; awr init --github").exits(0).says("Kept your own");
    assert_eq!(sandbox.read("project/.github/workflows/awr.yml"), "ours");
}

#[test]
#[ignore = "needs ssh-agent"]
fn a_persons_key_may_stay_in_ssh_agent() {
    let sandbox = with_project();
    sandbox.write(
        "steps.sh",
        "ssh-keygen -q -t ed25519 -N '' -f id; ssh-add -q id; rm id
         cd project; awr init --key ../id.pub; git add .; git commit -qm policy
         git switch -qc change; echo mine > src/one; awr claim --base main; awr gate --base main
         git init -q ../second; cd ../second; awr init",
    );
    sandbox.sh("ssh-agent bash -e steps.sh").exits(0);
    assert!(!sandbox.home().join(".config/awr/person.key").exists());
    assert_eq!(sandbox.read("second/.awr/policy.toml"), sandbox.read("project/.awr/policy.toml"));
}
