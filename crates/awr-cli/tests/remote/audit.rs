//! `awr audit`: its files, words and exit codes. What it catches is tested in `awr-log`.

use crate::ledger::{quorum_policy, signer};
use crate::mock::{Ledger, Mock, response};
use crate::support::{Ran, Sandbox};
use crate::{receipts, run};

fn audit(sandbox: &Sandbox, server: &Mock, more: &[&str]) -> Ran {
    let key = signer().key().to_string();
    run(sandbox, &server.url, &[&["audit", "--log-key", &key, "--state", "state"], more].concat())
}

pub(crate) fn audit_copy(sandbox: &Sandbox) -> Ran {
    let key = signer().key().to_string();
    sandbox.awr(&["audit", "copy.jsonl", "--log-key", &key, "--state", "offline-state"])
}

fn serving(count: usize) -> (Sandbox, Ledger, Mock) {
    let ledger = Ledger::default();
    ledger.set(&receipts(count));
    let server = Mock::of(&ledger);
    (Sandbox::new(), ledger, server)
}

#[test]
fn later_audits_build_on_the_first() {
    let (sandbox, ledger, server) = serving(5);
    let first = audit(&sandbox, &server, &[]).exits(0).stdout;
    assert_eq!(sandbox.read("state"), ledger.state().checkpoint().to_string());

    ledger.state().erase(1, "it held a password");
    ledger.import(&receipts(7)[5..]);
    server.take_requests();
    let second = audit(&sandbox, &server, &["--only-new"]).exits(0).stdout;
    assert!(!server.take_requests().iter().any(|request| request.head.contains("after=0")));

    // Only a full audit sees what became of an old receipt.
    ledger.state().rows.remove(0);
    let state = sandbox.read("state");
    let third = audit(&sandbox, &server, &[]).exits(2).stdout;
    assert_eq!(sandbox.read("state"), state);
    insta::assert_snapshot!([first, second, third].join("\n"));
    let json = audit(&sandbox, &server, &["--json"]).exits(2).json();
    assert_eq!(
        (&json["verdict"], &json["faults"][0]["code"]),
        (&"wrong".into(), &"missing".into())
    );
}

#[test]
fn a_fork_leaves_both_checkpoints_and_the_old_state() {
    let (sandbox, ledger, server) = serving(5);
    audit(&sandbox, &server, &[]).exits(0);
    let seen = sandbox.read("state");
    ledger.set(&receipts(7)[1..]);
    let json = audit(&sandbox, &server, &["--json"]).exits(2).json();
    let evidence = [0, 1].map(|at| sandbox.read(json["evidence"][at].as_str().unwrap()));
    assert_eq!(evidence, [seen.clone(), ledger.state().checkpoint().to_string()]);
    assert_eq!(sandbox.read("state"), seen);

    std::fs::rename(sandbox.path("state"), sandbox.path("seen")).unwrap();
    audit(&sandbox, &server, &["--extends", "seen"]).exits(2).says("does not extend");
}

#[test]
fn what_cannot_be_checked_exits_1_and_saves_nothing() {
    let (sandbox, ledger, server) = serving(5);
    for (route, status) in [("/log ", 401), ("/checkpoint", 403), ("/tile/", 500), ("after=2", 500)]
    {
        let ledger = ledger.clone();
        let failing = Mock::start(move |request| match request.head.contains(route) {
            true => response(status, "", ""),
            false => ledger.answer(request),
        });
        audit(&sandbox, &failing, &[]).exits(1).says("COULD NOT CHECK").says(&status.to_string());
    }
    let other =
        Mock::start(|_| response(200, "", format!(r#"{{"origin": "a/{}"}}"#, "f".repeat(32))));
    audit(&sandbox, &other, &[]).exits(1).says("which is not pinned");
    assert!(!sandbox.path("state").exists());

    for damaged in ["", "my notes\n"] {
        audit(sandbox.write("state", damaged), &server, &[])
            .exits(1)
            .says("not a signed checkpoint");
        assert_eq!(sandbox.read("state"), damaged);
    }
    run(&sandbox, &server.url, &["audit", "--state", "s"]).exits(64).says("needs the log's key");
    audit(&sandbox, &server, &["copy.jsonl"]).exits(64).says("not both");
    audit_copy(sandbox.write("copy.jsonl", "")).exits(1).says("awr pull");
}

#[test]
fn a_copy_is_audited_offline_with_its_witnesses() {
    let (sandbox, ledger, server) = serving(3);
    let pull = || run(&sandbox, &server.url, &["pull", "-o", "copy.jsonl"]).exits(0);
    sandbox.write("log.policy", quorum_policy(2));
    let with_quorum =
        || sandbox.awr(&["audit", "copy.jsonl", "--log-policy", "log.policy", "--state", "s"]);
    pull();
    with_quorum().exits(1).says("no witness has cosigned");
    ledger.state().cosign(&[1, 3]);
    ledger.import(&receipts(260)[3..]);
    pull();
    with_quorum()
        .exits(0)
        .says("the quorum cosigned 3 entries")
        .says("257 entries not yet witnessed");
    assert!(!sandbox.path("copy.jsonl.tlog/tile/entries/000.p").exists());
    assert!(!sandbox.verify(&["."]).exits(0).stdout.contains("copy.jsonl.tlog"));

    let copy = sandbox.read("copy.jsonl");
    audit_copy(sandbox.write("copy.jsonl", copy.replace('\n', "\r\n"))).exits(0);
    audit_copy(sandbox.write("copy.jsonl", copy.replace("\"r7\"", "\"x\"")))
        .exits(2)
        .says("entry 7");
    audit_copy(sandbox.write("copy.jsonl", copy.clone() + "{}\n")).exits(2).says("has no entry");
    let cut = &copy[..=copy.trim_end().rfind('\n').unwrap()];
    audit_copy(sandbox.write("copy.jsonl", cut)).exits(2).says("entry 259: its receipt is gone");
}

#[test]
fn trust_says_who_signed_and_fails_only_a_strict_audit() {
    let (sandbox, ledger, server) = serving(0);
    sandbox.write("r.json", &receipts(1)[0]).awr(&["keygen", "--out", "k"]).exits(0);
    let signed = sandbox.awr(&["sign", "r.json", "--key", "k", "--key-id", "ci"]).exits(0).json();
    let key = sandbox.awr(&["key", "k", "--format", "hex"]).stdout;
    let policy = format!("[[signer]]\nkey_id = 'ci'\nkey = '{}'\nspeaks_for = ['*']\n", key.trim());
    sandbox.write("policy.toml", policy);
    ledger.import(&[signed.to_string()]);
    audit(&sandbox, &server, &["--trust", "policy.toml", "--strict"])
        .exits(0)
        .says("key ci signed 1");

    ledger.import(&receipts(1));
    let state = sandbox.read("state");
    audit(&sandbox, &server, &["--trust", "policy.toml", "--strict"]).exits(3).says("NOT PROVEN");
    assert_eq!(sandbox.read("state"), state);
    audit(&sandbox, &server, &["--trust", "policy.toml"])
        .exits(0)
        .says("trusted signer: 1; no hash: 1");
}

#[test]
fn a_log_that_is_replaced_meanwhile_is_not_wrong_for_that() {
    let (sandbox, ledger, server) = serving(3);
    let replaced_once_read = || {
        let (ledger, successor, mut is_replaced) = (ledger.clone(), Ledger::default(), false);
        successor.state().imports = 100;
        successor.import(&receipts(3));
        Mock::start(move |request| match request.head.split(' ').nth(1).unwrap() {
            "/api/v1/log" if is_replaced => {
                response(200, "", format!(r#"{{"origin": "a/{}"}}"#, "f".repeat(32)))
            }
            path if path.contains("/pull") => {
                is_replaced = true;
                successor.answer(request)
            }
            _ => ledger.answer(request),
        })
    };
    audit(&sandbox, &replaced_once_read(), &[]).exits(1).says("replaced during the audit");
    run(&sandbox, &replaced_once_read().url, &["pull", "-o", "c.jsonl"]).exits(64).says("replaced");
    assert_eq!(sandbox.read("c.jsonl"), "");

    // A successor does not hide a fork.
    audit(&sandbox, &server, &[]).exits(0);
    ledger.set(&receipts(4)[1..]);
    audit(&sandbox, &replaced_once_read(), &[]).exits(2).says("does not extend");

    let other = awr_log::LogSigner::from_seed("other.example", &[2; 32]).unwrap();
    sandbox.write("state", other.sign(0, awr_model::Digest::of("")).to_string());
    audit(&sandbox, &server, &[]).exits(1).says("name a new state file");
}
