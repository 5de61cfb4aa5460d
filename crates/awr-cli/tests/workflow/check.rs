//! A check sees exactly the digested files.

use serde_json::json;

use crate::support::{Ran, Sandbox};
use crate::{evidence, sha256};

/// Runs `script` in a repository that has an ignored `local/tool`, and a folder beside it.
fn in_repository(script: &str) -> (Ran, Sandbox) {
    let sandbox = Sandbox::new();
    let ran = sandbox.sh(&format!(
        "mkdir -p tmp base/ci; export TMPDIR=$S/tmp; git init -q -b main repo; cd repo
        mkdir local; echo '*' > local/.gitignore; printf '#!/bin/sh\\ncat data\\n' > test.sh
        chmod +x test.sh; cp test.sh local/tool; cp test.sh ../base/ci; echo tracked > data
        git add .; git commit -qm Start; {script}"
    ));
    (ran, sandbox)
}

#[test]
fn it_runs_in_a_copy_that_is_then_removed() {
    let script = "echo new > untracked; awr run -q -- true; awr run -q -o ../work.json -- true
        awr check -o ../check.json --base main --artifact made -- sh -c \\
            'find . ! -type d | sort; echo x > made; echo x > data'
        test ! -e made; cat data; ls ../tmp; git rev-parse main > ../base-id";
    let (ran, sandbox) = in_repository(script);
    assert_eq!(ran.exits(0).stdout, "./data\n./test.sh\n./untracked\ntracked\n");
    let (work, check) = (sandbox.receipt("work.json"), sandbox.receipt("check.json"));
    assert_eq!(evidence(&check, "tree")["digest"], evidence(&work, "tree")["digest"]);
    assert_eq!(evidence(&check, "base")["ref"]["id"], sandbox.read("base-id").trim());
    assert!(evidence(&check, "arguments")["metadata"].is_null());
    assert_eq!(check["artifacts"][0]["ref"]["id"], "made");
    assert_eq!(check["artifacts"][0]["digest"]["value"], sha256("x\n"));
}

#[test]
fn nothing_ignored_can_help_unless_the_receipt_says_in_place() {
    for command in ["local/tool", "tool", "sh ../repo/local/tool", "sh -c '$PWD/local/tool'"] {
        for checker in ["check", "run --reviews ../work.json"] {
            let (ran, sandbox) = in_repository(&format!(
                "awr run -q -o ../work.json -- true; PATH=$PWD/local:$PATH
                awr {checker} -o ../copy.json -- {command} && exit 1
                awr {checker} -o ../here.json --in-place -- {command}"
            ));
            assert_eq!(ran.exits(0).says("give --in-place").stdout, "tracked\n", "{command}");
            assert_eq!(sandbox.receipt("copy.json")["outcome"]["status"], "failed");
            let here = sandbox.receipt("here.json");
            assert_eq!(evidence(&here, "arguments")["metadata"], json!({ "in_place": true }));
        }
    }
}

#[test]
fn a_relative_path_means_what_it_did() {
    for words in [
        &["./test.sh"][..],
        &["../base/ci/test.sh"],
        &["sh", "../base/ci/test.sh"],
        &["sh", "-c", "../base/ci/test.sh > ../out; cat ../out"],
    ] {
        let script = format!("awr check -o ../r.json -- '{}'", words.join("' '"));
        let (ran, sandbox) = in_repository(&script);
        assert_eq!(ran.exits(0).stdout, "tracked\n");
        let digest = evidence(&sandbox.receipt("r.json"), "arguments")["digest"]["value"].clone();
        assert_eq!(digest, sha256(words.join("\0") + "\0"));
    }
}

#[test]
fn what_cannot_be_checked_is_refused_before_the_command_runs() {
    for (command, reason) in [
        ("awr check --base nowhere", "no commit named"),
        ("cd ..; awr check", "not part of a Git working tree"),
        ("TMPDIR=$PWD/local awr check", "set TMPDIR"),
        ("rm data; mkfifo data; awr check", "not a regular file"),
        ("awr run --in-place", "--reviews"),
    ] {
        let (ran, sandbox) = in_repository(&format!("{command} -- touch $S/ran"));
        ran.exits(64).says(reason);
        assert!(!sandbox.path("ran").exists(), "{command}");
    }
}
