//! Audits of honest ledgers, and of each way to cheat.

use std::cell::RefCell;

use awr_log::audit::{Audit, Held, History, Options, Report, Resource, Source, Verdict};
use awr_log::{Entry, LogSigner, Policy, SignedCheckpoint};

use crate::ledger::{Ledger, ORIGIN, Row, quorum_policy, signer};

type Answer = Result<Option<Vec<u8>>, &'static str>;
type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;

/// A source that answers as a closure does.
struct Answers<F>(F);

impl<F: Fn(Resource) -> Answer> Source for Answers<F> {
    type Error = &'static str;

    fn get(&self, resource: Resource) -> Answer {
        (self.0)(resource)
    }
}

fn grown(mut ledger: Ledger, count: usize) -> Ledger {
    for _ in 0..count {
        ledger.import(&format!(r#"{{"receipt_id": "r{}", "signatures": [1]}}"#, ledger.imports));
    }
    ledger
}

fn ledger(count: usize) -> Ledger {
    grown(Ledger::default(), count)
}

fn pinned() -> Policy {
    Policy::of_log(signer().key().clone())
}

fn options<'a>(policy: &'a Policy, state: Option<&'a SignedCheckpoint>) -> Options<'a> {
    Options { policy, state, others: &[], only_new: false }
}

fn held(row: &Row) -> Held {
    Held::of_text(row.place, row.text.as_bytes())
}

fn audit_with(rows: &[Row], options: &Options<'_>, get: impl Fn(Resource) -> Answer) -> Report {
    let source = Answers(get);
    let mut audit = Audit::start(&source, options);
    rows.iter().for_each(|row| audit.add(held(row)));
    audit.finish()
}

fn audit(ledger: &Ledger, options: &Options<'_>) -> Report {
    audit_with(&ledger.rows, options, |resource| Ok(ledger.get(resource)))
}

/// The codes of the faults of a report that must be wrong.
#[track_caller]
fn faults(report: &Report) -> Vec<&'static str> {
    assert_eq!((report.verdict(), report.state()), (Verdict::Wrong, None), "{report:?}");
    report.faults.iter().map(|fault| fault.code()).collect()
}

#[test]
fn an_honest_ledger_holds_at_every_edge_of_a_tile() {
    let (policy, mut ledger, mut states) = (pinned(), ledger(0), Vec::new());
    for size in [0, 1, 255, 256, 257, 512, 700] {
        let added = size - ledger.rows.len();
        ledger = grown(ledger, added);
        let first = audit(&ledger, &options(&policy, None));
        assert_eq!((first.history, first.receipts), (History::NotChecked, ledger.size()));
        states.push(first.state().unwrap().clone());
        for state in &states {
            let report =
                audit(&ledger, &Options { only_new: true, ..options(&policy, Some(state)) });
            let size = state.unverified().size;
            assert_eq!(
                (report.verdict(), report.history),
                (Verdict::Holds, History::Extends { size })
            );
            assert_eq!((report.checked_from, report.receipts), (size, ledger.size() - size));
        }
    }
}

#[test]
fn each_change_to_the_receipts_is_named() {
    let policy = pinned();
    let after = |change: fn(&mut Ledger)| {
        let mut ledger = ledger(5);
        change(&mut ledger);
        faults(&audit(&ledger, &options(&policy, None)))
    };
    assert_eq!(after(|it| drop(it.rows.remove(2))), ["missing"]);
    assert_eq!(after(|it| it.rows.truncate(3)), ["missing"; 2]);
    assert_eq!(after(|it| it.rows[2].text = it.rows[2].text.replace("[1]", "[]")), ["altered"]);
    assert_eq!(after(|it| it.rows[2].text = "no JSON".into()), ["altered"]);
    assert_eq!(
        after(|it| it.rows[2].place.as_mut().unwrap().opening.imported_at -= 1),
        ["altered"]
    );
    assert_eq!(after(|it| it.rows.swap(1, 2)), ["out_of_order"]);
    assert_eq!(after(|it| it.rows.push(it.rows[4].clone())), ["out_of_order"]);
    assert_eq!(after(|it| it.rows.push(Row { place: None, text: "{}".into() })), ["not_logged"]);
    assert_eq!(after(|it| drop(it.entries.pop())), ["not_logged"]);

    let report = audit(&Ledger { rows: Vec::new(), ..ledger(150) }, &options(&policy, None));
    assert_eq!((faults(&report).len(), report.fault_count), (100, 150));
}

#[test]
fn an_erasure_must_be_logged_once_for_a_receipt_with_its_reason() {
    let (policy, mut honest) = (pinned(), ledger(5));
    let before = honest.rows.clone();
    honest.erase(2, "a secret");
    for (rows, still_held) in [(honest.rows.clone(), false), (before, true)] {
        let report = audit(&Ledger { rows, ..honest.clone() }, &options(&policy, None));
        let [erasure] = &report.erasures[..] else { panic!("{report:?}") };
        assert_eq!(report.verdict(), Verdict::Holds);
        assert_eq!(
            (erasure.erased, &*erasure.reason, erasure.still_held),
            (2, "a secret", still_held)
        );
    }
    let after = |change: fn(&mut Ledger)| {
        let mut ledger = honest.clone();
        change(&mut ledger);
        faults(&audit(&ledger, &options(&policy, None)))
    };
    assert_eq!(after(|it| it.erase(2, "again")), ["bad_erasure"]);
    assert_eq!(after(|it| it.erase(5, "an erasure")), ["bad_erasure"]);
    assert_eq!(after(|it| it.erase(7, "in advance")), ["bad_erasure"]);
    assert_eq!(after(|it| it.reasons.clear()), ["bad_reason"]);
    assert_eq!(
        after(|it| drop(it.reasons.insert(5, it.reasons[&5].replace("a secret", "a typo")))),
        ["bad_reason"]
    );
}

#[test]
fn a_rewritten_history_leaves_both_checkpoints() {
    let (policy, seen) = (pinned(), ledger(300).checkpoint());
    for (regrown, fault) in [(0, "shrunk"), (10, "fork"), (300, "fork")] {
        let restored = grown(Ledger { imports: 1000, ..ledger(290) }, regrown);
        let by_state = Options { only_new: true, ..options(&policy, Some(&seen)) };
        let by_proof = Options { others: std::slice::from_ref(&seen), ..options(&policy, None) };
        for options in [by_state, by_proof] {
            let report = audit(&restored, &options);
            assert_eq!((faults(&report), report.history), (vec![fault], History::Broken));
            assert_eq!(report.evidence, [seen.clone(), restored.checkpoint()]);
        }
    }
}

#[test]
fn tiles_must_be_the_signed_ones() {
    let (policy, honest) = (pinned(), ledger(300));
    let options = options(&policy, None);
    // All of it is rewritten to fit, but for the checkpoint.
    let rewritten = grown(Ledger { imports: 1000, ..ledger(299) }, 1);
    let report = audit_with(&rewritten.rows, &options, |resource| match resource {
        Resource::Tile(_) => Ok(rewritten.get(resource)),
        _ => Ok(honest.get(resource)),
    });
    assert_eq!(faults(&report), ["bad_root"]);

    for path in ["tile/0/000", "tile/0/001.p/44", "tile/1/000.p/1", "tile/entries/000"] {
        let damages: [Damage; 3] = [
            |_| None,
            |body| Some(body[1..].into()),
            |body| Some([&body[..9], &[!body[9]], &body[10..]].concat()),
        ];
        for damage in damages {
            let report = audit_with(&honest.rows, &options, |resource| match resource {
                Resource::Tile(tile) if tile.to_string() == path => {
                    Ok(honest.get(resource).and_then(damage))
                }
                _ => Ok(honest.get(resource)),
            });
            assert_eq!(faults(&report), ["bad_tile"], "{path}");
        }
    }

    let impostor = Policy::of_log(LogSigner::from_seed(ORIGIN, &[2; 32]).unwrap().key().clone());
    assert_eq!(
        faults(&audit(&honest, &Options { policy: &impostor, ..options })),
        ["bad_checkpoint"]
    );
}

#[test]
fn what_cannot_be_checked_is_neither_right_nor_wrong() {
    let (policy, mut honest) = (pinned(), ledger(5));
    let is_unchecked =
        |report: Report| report.verdict() == Verdict::CouldNotCheck && report.state().is_none();
    assert!(is_unchecked(audit_with(
        &honest.rows,
        &options(&policy, None),
        |resource| match resource {
            Resource::Tile(_) => Err("no answer"),
            _ => Ok(honest.get(resource)),
        }
    )));
    let source = Answers(|resource| Ok(honest.get(resource)));
    assert!(is_unchecked(Audit::start(&source, &options(&policy, None)).interrupt("cut off")));

    // Nobody can frame a ledger with a checkpoint that it did not sign.
    for origin in [ORIGIN, "other.example"] {
        let forged =
            LogSigner::from_seed(origin, &[2; 32]).unwrap().sign(9, honest.entries[0].leaf());
        assert!(is_unchecked(audit(&honest, &options(&policy, Some(&forged)))));
    }
    honest.entries.push(Entry::Unknown(vec![9]));
    assert!(is_unchecked(audit(&honest, &options(&policy, None))));
}

#[test]
fn a_ledger_may_grow_and_erase_during_the_audit() {
    let (policy, live) = (pinned(), RefCell::new(ledger(250)));
    let source = Answers(|resource| Ok(live.borrow().get(resource)));
    for grows in [true, false] {
        let before = live.borrow().checkpoint();
        let mut audit = Audit::start(&source, &options(&policy, None));
        live.borrow_mut().erase(if grows { 3 } else { 4 }, "meanwhile");
        live.replace(grown(live.take(), if grows { 20 } else { 0 }));
        let rows = live.borrow().rows.clone();
        rows.iter().for_each(|row| audit.add(held(row)));
        let report = audit.finish();
        assert_eq!(report.state(), Some(&before), "{report:?}");
        assert_eq!(report.newer_entries, if grows { 21 } else { 1 });
    }
}

#[test]
fn a_quorum_must_have_cosigned_a_start_of_this_log() {
    let (policy, mut honest) = (Policy::parse(&quorum_policy(2)).unwrap(), ledger(5));
    let options = options(&policy, None);
    assert_eq!(audit(&honest, &options).verdict(), Verdict::CouldNotCheck);
    honest.cosign(&[1]);
    assert_eq!(audit(&honest, &options).verdict(), Verdict::CouldNotCheck);
    honest.cosign(&[1, 2]);
    let honest = grown(honest, 2);
    let report = audit(&honest, &options);
    assert_eq!((report.verdict(), report.witnessed.unwrap().size), (Verdict::Holds, 5));

    let split_view =
        Ledger { witnessed: honest.witnessed, ..grown(Ledger { imports: 9, ..ledger(4) }, 3) };
    let report = audit(&split_view, &options);
    assert_eq!((faults(&report), report.witnessed), (vec!["fork"], None));
}

#[test]
fn an_old_start_does_not_excuse_receipts_that_are_known_to_be_logged() {
    let (old, mut cut) = (ledger(2).checkpoint(), ledger(3));
    cut.cosign(&[1, 2]);
    cut.rows.pop();
    let (plain, quorum, seen) =
        (pinned(), Policy::parse(&quorum_policy(2)).unwrap(), cut.checkpoint());
    let by_proof = Options { others: std::slice::from_ref(&seen), ..options(&plain, None) };
    for options in [options(&plain, Some(&seen)), by_proof, options(&quorum, None)] {
        let report = audit_with(&cut.rows, &options, |resource| match resource {
            Resource::Start => Ok(Some(old.to_string().into())),
            _ => Ok(cut.get(resource)),
        });
        assert_eq!(report.verdict(), Verdict::CouldNotCheck);
    }
}
