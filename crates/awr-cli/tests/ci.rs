//! The GitHub workflows, with their real shell steps run on local clones.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use support::{AWR, Ran, Sandbox, workspace};
use yaml_rust2::{Yaml, YamlLoader};

/// A base branch whose name would run a command if a step pasted it into its script.
const BASE: &str = "main$(touch${IFS}$S/injected)";

/// Plays the part of GitHub's runner, for the repository `origin` and its branch `change`.
struct Runner {
    sandbox: Sandbox,
    /// The value of each `${{ expression }}`.
    context: HashMap<&'static str, String>,
    path: Vec<PathBuf>,
}

impl Runner {
    /// `prepare` runs on the base branch, after `awr init --github`.
    fn new(prepare: &str) -> Self {
        let sandbox = Sandbox::new();
        let script = format!(
            "mkdir bin; git init -q -b '{BASE}' origin; cd origin; awr init --github; {prepare}
             git add .; git commit -qm policy; git switch -qc change"
        );
        sandbox.sh(&script).exits(0);
        let mut path = vec![sandbox.path("bin"), Path::new(AWR).with_file_name("")];
        path.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
        let context = HashMap::from([
            ("runner.temp", sandbox.path("temp").display().to_string()),
            ("github.event.repository.default_branch", BASE.into()),
            ("github.token", "token".into()),
            ("vars.AWR_GIT_URL", String::new()),
            ("vars.AWR_GIT_REV", String::new()),
        ]);
        Self { sandbox, context, path }
    }

    fn main_workflow(&self) -> String {
        self.sandbox.read("origin/.github/workflows/awr.yml")
    }

    /// Runs `script` on the branch, and commits what it leaves.
    fn push(&mut self, script: &str) {
        let script = format!("cd origin; {script}; git add -A; git commit -qm work");
        self.sandbox.sh(&script).exits(0);
        let head = self.sandbox.sh("git -C origin rev-parse HEAD").exits(0).stdout;
        self.context.insert("github.event.pull_request.head.sha", head.trim().into());
        self.context.insert("github.event.workflow_run.head_sha", head.trim().into());
    }

    /// Runs the job `gate`. Returns its first step that failed, or else its last.
    fn run(&mut self, workflow: &str) -> Ran {
        let workflow = YamlLoader::load_from_str(workflow).unwrap().remove(0);
        assert_eq!(workflow["defaults"]["run"]["shell"].as_str(), Some("bash"));
        self.sandbox.sh("rm -rf work temp; mkdir work temp; : > summary; : > path").exits(0);
        let job = &workflow["jobs"]["gate"];
        let mut result: Option<Ran> = None;
        for step in job["steps"].as_vec().unwrap() {
            let has_failed = result.as_ref().is_some_and(|ran| ran.code != 0);
            self.context
                .insert("job.status", if has_failed { "failure" } else { "success" }.into());
            if !has_failed {
                result = Some(self.step(job, step));
            } else if step["if"].as_str() == Some("always()") {
                self.step(job, step).exits(0);
            }
        }
        assert!(!self.sandbox.path("injected").exists());
        result.unwrap()
    }

    fn step(&self, job: &Yaml, step: &Yaml) -> Ran {
        let Some(script) = step["run"].as_str() else { return self.check_out(step) };
        assert!(!script.contains("${{"), "an expression is pasted into a script:\n{script}");
        let mut bash = self.sandbox.command("bash");
        bash.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
        match step["working-directory"].as_str() {
            Some(folder) => bash.current_dir(self.expand(folder)),
            None => bash.current_dir(self.sandbox.path("work")),
        };
        let mut path: Vec<PathBuf> = self.sandbox.read("path").lines().map(PathBuf::from).collect();
        path.extend_from_slice(&self.path);
        bash.env("PATH", std::env::join_paths(path).unwrap()).env("GITHUB_BASE_REF", BASE);
        bash.env_remove("CARGO_TARGET_DIR");
        for (name, file) in [
            ("S", ""),
            ("RUNNER_TEMP", "temp"),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("GITHUB_PATH", "path"),
            ("XDG_CONFIG_HOME", "temp/config"),
            ("CARGO_HOME", "temp/cargo"),
        ] {
            bash.env(name, self.sandbox.path(file));
        }
        for (name, value) in [job, step].iter().filter_map(|it| it["env"].as_hash()).flatten() {
            bash.env(name.as_str().unwrap(), self.expand(value.as_str().unwrap()));
        }
        bash.output().unwrap().into()
    }

    /// What `actions/checkout` does: it fetches one commit, or with `fetch-depth: 0` every branch.
    fn check_out(&self, step: &Yaml) -> Ran {
        assert!(step["uses"].as_str().unwrap().starts_with("actions/checkout@"));
        let with = &step["with"];
        assert_eq!(with["lfs"].as_bool(), Some(true));
        assert_eq!(with["persist-credentials"].as_bool(), Some(false));
        let commit = self.expand(with["ref"].as_str().unwrap());
        let fetch = match with["fetch-depth"].as_i64() {
            Some(0) => "--tags ../origin '+refs/heads/*:refs/remotes/origin/*'".into(),
            _ => format!("--depth 1 ../origin {commit}"),
        };
        self.sandbox
            .sh(&format!("cd work; git init -q; git fetch -q {fetch}; git checkout -q {commit}"))
    }

    fn expand(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (expression, value) in &self.context {
            text = text.replace(&format!("${{{{ {expression} }}}}"), value);
        }
        assert!(!text.contains("${{"), "an unknown expression: {text}");
        text
    }

    /// Puts a shell script on the runner's `PATH`.
    fn install(&self, name: &str, script: &str) {
        self.sandbox.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        self.sandbox.sh(&format!("chmod +x bin/{name}")).exits(0);
    }

    fn summary(&self) -> String {
        self.sandbox.read("summary")
    }
}

/// The first block in this language on the manual's page.
fn from_manual(language: &str) -> String {
    let page = fs::read_to_string(workspace("docs/ci.md")).unwrap();
    let block = page.split(&format!("```{language}\n")).nth(1).unwrap();
    block.split("```").next().unwrap().into()
}

#[test]
fn the_main_workflow_passes_recorded_work_and_fails_the_rest_visibly() {
    let mut runner = Runner::new("true");
    let workflow = runner.main_workflow();
    assert!(!workflow.contains("secrets."));
    runner.push("awr run -- sh -c 'echo hello > recorded.txt'");
    runner.run(&workflow).exits(0);
    assert!(runner.summary().contains("recorded.txt"), "{}", runner.summary());

    runner.push("echo more > typed.txt");
    runner.run(&workflow).exits(3).says("typed.txt");
    assert!(runner.summary().contains("awr claim"), "{}", runner.summary());
}

#[test]
fn a_change_cannot_bring_its_own_policy_or_base() {
    let mut runner = Runner::new("true");
    let workflow = runner.main_workflow();
    // The tag has the short name of the base branch, and a policy that trusts the newcomer.
    let newcomer = "export XDG_CONFIG_HOME=$S/newcomer; rm .git/awr/settings.toml";
    runner.push(&format!("{newcomer}; awr init --name newcomer"));
    runner.push(&format!("git tag 'origin/{BASE}'; awr run -- touch new.txt"));
    runner.run(&workflow).exits(3).says("policy.toml");
}

#[test]
fn a_base_without_a_policy_is_explained_in_the_summary() {
    let mut runner = Runner::new("rm .awr/policy.toml");
    runner.push("awr init");
    runner.run(&runner.main_workflow()).exits(64);
    assert!(runner.summary().contains("policy.toml"), "{}", runner.summary());
}

#[test]
fn awr_is_built_from_the_named_commit_and_never_from_the_change() {
    let mut runner = Runner::new("true");
    let workflow = runner.main_workflow();
    runner.push("mkdir .cargo; echo 'not TOML' > .cargo/config.toml");
    runner.path.retain(|folder| !folder.join("awr").exists());
    runner.path.insert(0, Path::new(env!("CARGO")).with_file_name(""));
    runner.run(&workflow).exits(1).says("::error::Cannot install awr");
    assert!(runner.summary().contains("AWR_GIT_URL"));

    // A package of the same name that is quick to build.
    let manifest = "[package]\nname = 'awr-cli'\nversion = '0.1.0'\nedition = '2024'\n";
    runner.sandbox.write("source/Cargo.toml", manifest);
    runner.sandbox.write("source/src/bin/awr.rs", "fn main() { println!(\"the pinned build\") }");
    let commits =
        "cd source; git init -q -b main; git add .; git commit -qm pinned; git rev-parse HEAD
        echo broken > src/bin/awr.rs; git commit -qam later";
    let pinned = runner.sandbox.sh(commits).exits(0).stdout;
    let url = format!("file://{}", runner.sandbox.path("source").display());
    runner.context.insert("vars.AWR_GIT_URL", url);
    runner.context.insert("vars.AWR_GIT_REV", "main".into());
    runner.run(&workflow).exits(1).says("the full id");
    runner.context.insert("vars.AWR_GIT_REV", pinned.trim().into());
    runner.run(&workflow).exits(0).says("the pinned build");
}

#[test]
fn the_signed_check_gates_and_keeps_its_key_from_the_command() {
    let prepare = format!(
        "awr keygen --out ../checker.key; awr policy add ../checker.key --speaks-for service:ci
         cat >> .awr/policy.toml <<'END'\n{}END\ntrue",
        from_manual("toml")
    );
    let mut runner = Runner::new(&prepare);
    let workflow = from_manual("yaml");
    runner.context.insert("secrets.CHECKER_KEY", runner.sandbox.read("checker.key"));
    // These stand in for Docker and for GitHub's API. The change's tests pass if it has `good`.
    runner.install("docker", "env > $S/seen; ls -A >> $S/seen; test -e good");
    runner.install("gh", "echo \"$@\" > $S/status");

    runner.push("awr run -- touch bad");
    runner.run(&workflow).exits(1);
    assert!(runner.sandbox.read("status").contains("state=failure"));

    runner.push("awr run -- touch good");
    runner.run(&workflow).exits(0);
    assert!(runner.summary().contains("service:ci"), "{}", runner.summary());
    let (status, seen) = (runner.sandbox.read("status"), runner.sandbox.read("seen"));
    assert!(status.contains("state=success"));
    assert!(status.contains(&runner.context["github.event.workflow_run.head_sha"]));
    assert!(seen.contains("good") && !seen.contains("PRIVATE KEY") && !seen.contains("GH_TOKEN"));

    // Without the check's receipt the same change fails.
    runner.run(&runner.main_workflow()).exits(3);
}

#[test]
fn both_workflows_install_awr_in_the_same_way() {
    let first_step = |workflow: &str| {
        YamlLoader::load_from_str(workflow).unwrap()[0]["jobs"]["gate"]["steps"][0].clone()
    };
    let step = first_step(&Runner::new("true").main_workflow());
    assert_eq!(step["name"].as_str(), Some("Install awr"));
    assert_eq!(first_step(&from_manual("yaml")), step);
}

#[test]
#[ignore = "needs actionlint"]
fn both_workflows_pass_actionlint() {
    let runner = Runner::new("true");
    runner.sandbox.write("origin/.github/workflows/check.yml", from_manual("yaml"));
    runner.sandbox.sh("cd origin; actionlint -verbose").exits(0).says("0 errors in 2 files");
}
