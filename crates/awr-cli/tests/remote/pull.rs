//! `awr pull`.

use crate::audit::audit_copy;
use crate::mock::{Ledger, Mock};
use crate::support::Sandbox;
use crate::{receipts, run};

const PULL: &[&str] = &["pull", "-o", "copy.jsonl"];

fn text(lines: &[String]) -> String {
    lines.join("\n") + "\n"
}

#[test]
fn a_second_pull_fetches_only_what_is_new() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(7));
    let server = Mock::of(&ledger);
    run(&sandbox, &server.url, PULL).exits(0).says("Pulled 0 new receipts");
    ledger.set(&lines[..5]);
    run(&sandbox, &server.url, PULL).exits(0).says("Pulled 5 new receipts into copy.jsonl.");
    run(&sandbox, &server.url, PULL).exits(0).says("Pulled 0 new receipts");

    ledger.set(&lines);
    server.take_requests();
    run(&sandbox, &server.url, PULL).exits(0).says("Pulled 2 new receipts");
    let requests = server.take_requests();
    assert!(
        requests
            .iter()
            .find(|it| it.head.contains("/pull"))
            .unwrap()
            .head
            .contains("from_index=4&")
    );
    assert_eq!(sandbox.read("copy.jsonl"), text(&lines));
    assert_eq!(run(&sandbox, &server.url, &["pull"]).exits(0).stdout, text(&lines));
}

#[test]
fn a_copy_that_was_cut_off_anywhere_is_made_whole() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(5));
    ledger.set(&lines);
    let (server, whole) = (Mock::of(&ledger), text(&lines));
    // The first has no bookmark, and the others that of a whole copy.
    for length in [whole.len() / 2, 0, 10, lines[0].len() + 1, whole.len() - 10, whole.len() - 1] {
        run(sandbox.write("copy.jsonl", &whole[..length]), &server.url, PULL).exits(0);
        assert_eq!(sandbox.read("copy.jsonl"), whole);
    }
}

#[test]
fn an_answer_that_breaks_off_is_asked_for_again() {
    let (ledger, lines, mut count) = (Ledger::default(), receipts(5), 0);
    ledger.set(&lines);
    let server = Mock::start(move |request| {
        count += 1;
        let answer = ledger.answer(request);
        if count == 2 { answer[..answer.len() - lines[0].len() - 1].into() } else { answer }
    });
    assert_eq!(run(&Sandbox::new(), &server.url, &["pull"]).exits(0).stdout, text(&receipts(5)));
}

#[test]
fn a_file_that_holds_anything_else_is_left_as_it_is() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(9));
    let server = Mock::of(&ledger);
    ledger.set(&lines[..3]);
    run(&sandbox, &server.url, PULL).exits(0);
    let copy = text(&lines[..3]);

    // A ledger that was restored from a backup, with and without new receipts since.
    for restored in [&lines[..2], &[&lines[..2], &lines[4..]].concat()] {
        ledger.set(restored);
        run(&sandbox, &server.url, PULL).exits(64).says("will not add to copy.jsonl");
        assert_eq!(sandbox.read("copy.jsonl"), copy);
    }
    ledger.set(&lines);
    for other in ["my notes\n".into(), copy + "my notes\n"] {
        run(sandbox.write("copy.jsonl", &other), &server.url, PULL).exits(64);
        assert_eq!(sandbox.read("copy.jsonl"), other);
    }
    run(&sandbox, &server.url, &["pull", "-o", "."]).exits(64).says("not a plain file");
}

#[test]
fn a_pull_after_an_erasure_keeps_what_it_had_and_goes_on() {
    // The last is the one that the bookmark names.
    for (erased, forgets_bookmark) in [(2, false), (2, true), (0, true), (1, false)] {
        let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(5));
        let server = Mock::of(&ledger);
        ledger.set(&lines[..3]);
        run(&sandbox, &server.url, PULL).exits(0);
        ledger.state().erase(erased, "a secret");
        let pull = || {
            if forgets_bookmark {
                std::fs::remove_file(sandbox.path("copy.jsonl.tlog/bookmark")).unwrap();
            }
            run(&sandbox, &server.url, PULL).exits(0)
        };
        pull().says("Pulled 0 new").says("has erased 1 receipt");
        ledger.import(&lines[3..]);
        assert_eq!(pull().says("Pulled 2 new").stderr, "");
        assert_eq!(sandbox.read("copy.jsonl"), text(&lines));
        audit_copy(&sandbox).exits(0).says("\"a secret\"; it was still among the receipts");

        std::fs::remove_file(sandbox.path("copy.jsonl")).unwrap();
        pull().says("Pulled 4 new");
        assert_eq!(sandbox.read("copy.jsonl"), text(&ledger.lines()));
        audit_copy(&sandbox).exits(0).says("4 as logged");
    }
}

#[test]
fn a_receipt_that_went_without_an_erasure_is_not_passed_over() {
    let (sandbox, ledger, lines) = (Sandbox::new(), Ledger::default(), receipts(4));
    let server = Mock::of(&ledger);
    ledger.set(&lines[..3]);
    run(&sandbox, &server.url, PULL).exits(0);
    ledger.state().rows.pop();
    ledger.import(&lines[3..]);
    run(&sandbox, &server.url, PULL).exits(64).says("will not add to copy.jsonl:");
    assert_eq!(sandbox.read("copy.jsonl"), text(&lines[..3]));
}
