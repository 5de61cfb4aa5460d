//! The proofs that `awr push` keeps, and what `awr-verify` and the gate make of them.

use crate::ledger::{ORIGIN, quorum_policy, signer};
use crate::mock::{Ledger, Mock, response};
use crate::support::{Ran, Sandbox};
use crate::{KEY, receipts, run};

fn verify(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.verify(&[args, &["--log-key", &signer().key().to_string()]].concat())
}

#[test]
fn a_proof_is_a_separate_answer_that_needs_a_pinned_key() {
    let (sandbox, server, lines) = (Sandbox::new(), Mock::of(&Ledger::default()), receipts(2));
    sandbox.write("all/a.json", &lines[0]).write("all/b.json", &lines[1]);
    assert_eq!(sandbox.verify(&["all/a.json", "--json"]).json().get("log"), None);
    verify(&sandbox, &["all/a.json"]).exits(3).says("no proof").says("NOT PROVEN: it is not shown");

    run(&sandbox, &server.url, &["push", "all"]).exits(0).says("Kept 2 proofs");
    verify(&sandbox, &["all/b.json"]).exits(0).says(&format!("entry 1 of {ORIGIN}"));
    assert_eq!(
        sandbox.verify(&["all/a.json", "--json"]).exits(0).json()["log"]["state"],
        "not_checked"
    );
    sandbox.verify(&["all/a.json", "--proof", "all/a.json.tlog-proof"]).exits(64);
    for inputs in [&["all"][..], &["all/a.json", "all/a.json.tlog-proof", "all/b.json"]] {
        let summary =
            verify(&sandbox, inputs).exits(0).says("2 receipts").says("2 verified").stdout;
        assert!(!summary.contains("not read"));
    }

    verify(&sandbox, &["all/a.json", "--proof", "all/b.json.tlog-proof"])
        .exits(2)
        .says("not for this receipt");
    sandbox.write("all/a.json", lines[0].replace("\"r0\"", "\"r9\""));
    let json = verify(&sandbox, &["all/a.json", "--json"]).exits(2).json();
    assert_eq!((&json["log"]["state"], &json["exit_code"]), (&"invalid".into(), &2.into()));
}

#[test]
fn an_archive_collects_its_proofs_and_a_repeat_fetches_only_those_it_lacks() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(4));
    let server = Mock::of(&ledger);
    ledger.set(&lines[..2]);
    let push = || run(&sandbox, &server.url, &["push", "all.jsonl"]).exits(0);
    sandbox.write("all.jsonl", lines.join("\n"));
    push().says("Kept 4 proofs, the last in all.jsonl.tlog-proofs");
    let kept = sandbox.read("all.jsonl.tlog-proofs");
    server.take_requests();
    push();
    // One proof is asked for, to learn which log the server keeps.
    let asked: Vec<_> =
        server.take_requests().iter().map(|it| it.body.matches(',').count()).collect();
    assert_eq!((asked, sandbox.read("all.jsonl.tlog-proofs")), (vec![3, 1], kept.clone()));

    sandbox.write("all.jsonl.tlog-proofs", &kept[..kept.len() - 50]);
    verify(&sandbox, &["all.jsonl"]).exits(3).says("3 verified, 1 without a proof");
    push().says("Kept 1 proof");
    verify(&sandbox, &["all.jsonl"]).exits(0).says("4 verified");

    sandbox.write("all.jsonl.tlog-proofs", "my notes\n");
    push().says("no proof was kept for 4 receipts").says("not a file of proofs");
    assert_eq!(sandbox.read("all.jsonl.tlog-proofs"), "my notes\n");
}

#[test]
fn cosigned_proofs_are_fetched_later() {
    let (sandbox, ledger) = (Sandbox::new(), Ledger::default());
    let server = Mock::of(&ledger);
    sandbox.write("r.json", &receipts(1)[0]).write("log.policy", quorum_policy(2));
    let push = || run(&sandbox, &server.url, &["push", "r.json", "--proofs", "witnessed"]).exits(0);
    let check = || sandbox.verify(&["r.json", "--log-policy", "log.policy"]);
    push().says("Kept 1 proof").says("no witness has cosigned for 1 receipt");
    check().exits(3).says("not witnessed");
    // A proof is never traded for a weaker one.
    for cosigners in [&[1, 2][..], &[3]] {
        ledger.state().cosign(cosigners);
        push();
        check().exits(0).says("cosigned by witness.example/1, witness.example/2");
    }
}

#[test]
fn a_push_does_not_bring_an_erased_receipt_back() {
    for may_read in [true, false] {
        let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(3));
        let behind = ledger.clone();
        let server =
            Mock::start(move |request| match request.head.starts_with("GET") && !may_read {
                true => response(403, "", ""),
                false => behind.answer(request),
            });
        sandbox.write("all/a.json", &lines[0]).write("all/b.json", &lines[1]);
        run(&sandbox, &server.url, &["push", "all"]).exits(0);
        ledger.state().erase(0, "a secret");
        sandbox.write("all/c.json", &lines[2]);
        for input in ["all/a.json", "all"] {
            run(&sandbox, &server.url, &["push", input]).exits(1).says("a.json: it has a proof");
        }
        assert_eq!(ledger.lines(), lines[1..]);
    }
}

#[test]
fn the_proof_of_a_receipt_that_the_ledger_lost_is_never_overwritten() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(2));
    let server = Mock::of(&ledger);
    run(sandbox.write("all/r.json", &lines[0]), &server.url, &["push", "all"]).exits(0);
    let first = sandbox.read("all/r.json.tlog-proof");
    ledger.set(&lines[1..]);
    run(&sandbox, &server.url, &["push", "all", "--resend"]).exits(0);
    verify(&sandbox, &["all/r.json"]).exits(0).says("entry 1 of");

    let files = std::fs::read_dir(sandbox.path("all")).unwrap();
    let mut names = files.map(|file| file.unwrap().path().display().to_string());
    let kept = names.find(|name| sandbox.read(name) == first).unwrap();
    let key = signer().key().to_string();
    let audit = ["audit", "--log-key", &key, "--state", "s", "--extends", &kept];
    run(&sandbox, &server.url, &audit).exits(2).says("does not extend");
}

#[test]
fn a_proof_from_another_log_gives_way_to_this_ones() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(2));
    let server = Mock::of(&ledger);
    ledger.set(&lines);
    for (name, line) in ["all/a.json", "all/b.json"].iter().zip(&lines) {
        let tree = ledger.state().checkpoint().unverified().clone();
        let other = awr_log::LogSigner::from_seed("other.example", &[2; 32]).unwrap();
        let proof =
            ledger.state().proof(crate::ledger::digest(line), other.sign(tree.size, tree.root));
        sandbox.write(name, line).write(&format!("{name}.tlog-proof"), proof.unwrap().to_string());
    }
    verify(&sandbox, &["all"]).exits(3).says("2 in another log");
    // One is new to this ledger, whatever the other log said of it.
    ledger.set(&lines[..1]);
    assert_eq!(
        run(&sandbox, &server.url, &["push", "all"]).exits(0).says("Kept 2 proofs").stderr,
        ""
    );
    verify(&sandbox, &["all"]).exits(0);
    assert_eq!(std::fs::read_dir(sandbox.path("all")).unwrap().count(), 6);
}

#[test]
fn a_proof_for_something_else_is_not_kept() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(2));
    ledger.set(&lines[1..]);
    let checkpoint = ledger.state().checkpoint();
    let proof = ledger.state().proof(crate::ledger::digest(&lines[1]), checkpoint).unwrap();
    let answer = serde_json::json!({"missing": [], "proofs": [proof.to_string()]});
    let server = Mock::start(move |_| response(200, "", &answer));
    run(sandbox.write("r.json", &lines[0]), &server.url, &["push", "r.json"])
        .exits(0)
        .says("none that fits");
    assert!(!sandbox.path("r.json.tlog-proof").exists());
}

#[cfg(unix)]
fn shell(sandbox: &Sandbox, server: &Mock, script: &str) -> Ran {
    let mut shell = sandbox.shell(script);
    shell
        .env("AWR_SERVER", &server.url)
        .env("AWR_TOKEN", KEY)
        .env("VKEY", signer().key().to_string());
    shell.output().unwrap().into()
}

#[test]
#[cfg(unix)]
fn standard_input_keeps_proofs_only_in_a_named_file() {
    let (sandbox, server) = (Sandbox::new(), Mock::of(&Ledger::default()));
    sandbox.write("in", receipts(2).join("\n"));
    shell(&sandbox, &server, "awr push --batch - <in").exits(0).says("--proofs-file");
    let script = "awr push --batch - --proofs-file p.tlog-proofs <in
        awr-verify --batch - --proof p.tlog-proofs --log-key $VKEY <in; ls";
    assert!(shell(&sandbox, &server, script).exits(0).stdout.ends_with("\nin\np.tlog-proofs\n"));
}

#[test]
#[cfg(unix)]
fn the_gate_can_require_proofs_and_they_change_no_tree() {
    let (sandbox, server) = (Sandbox::new(), Mock::of(&Ledger::default()));
    let sh = |script: &str| shell(&sandbox, &server, &format!("cd repo; {script}"));
    sandbox.sh("git init -q -b main repo").exits(0);
    sh(r#"awr keygen --out ../k; mkdir .awr
        printf '[[signer]]\nkey_id = "k"\nkey = "%s"\nspeaks_for = ["agent:*"]\n' $(awr key ../k --format hex) > ../plain.toml
        (cat ../plain.toml; printf '[require.log]\nkey = "%s"\n' $VKEY) > .awr/policy.toml
        git add .; git commit -qm Start; git switch -qc work
        awr run --key ../k --key-id k --actor agent:a --output .awr/receipts/w.json -- touch new"#)
    .exits(0);
    let gates = ["awr gate --base main", "awr gate --policy .awr/policy.toml .awr/receipts"];
    for gate in gates {
        sh(gate).exits(3).says("no proof says that it is in the log");
    }
    sh(gates[0]).says("awr push --proofs all -- .awr/receipts/w.json");
    sh("awr push").exits(0).says("Kept 1 proof");
    for commit in ["", "git add .; git commit -qm Work;"] {
        for gate in gates.iter().chain(&["awr gate --base main --policy ../plain.toml"]) {
            assert_eq!(
                sh(&format!("{commit} {gate}; git reset -q --soft main")).exits(0).stderr,
                ""
            );
        }
    }

    // Other people's receipts get no proof unless that is asked for.
    sh("rm .awr/receipts/*.tlog-proof; awr push; ! ls .awr/receipts/*.tlog-proof").exits(0);
    sh("awr push --proofs all; sed -i.old 's/^index 0/index 1/' .awr/receipts/*.tlog-proof; rm .awr/receipts/*.old").exits(0);
    sh(gates[0]).exits(3).says("not for this receipt");
    sh("echo other content > .awr/receipts/w.json.tlog-proof; awr gate --base main --policy ../plain.toml")
        .exits(3)
        .says("unrecorded");
    sh("awr gate --policy ../plain.toml .awr/receipts/w.json").exits(1).says("not a log proof");
    sh("mkdir below; awr gate --root below --policy ../plain.toml .awr/receipts/w.json")
        .exits(1)
        .says("not a log proof");
}
