//! Recorded changes: their form, their digest, and long lists.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use awr_model::changes::{self, Change, FileState, MAX_PART_BYTES, Mode};
use awr_model::marks::{self, Kind};
use awr_model::receipt::*;
use awr_model::{Builder, Digest, Document};

const NOW: &str = "2027-01-05T10:00:00Z";

fn step() -> Receipt {
    Builder::new("step", Actor::new(ActorType::Agent, "bot"), "Edit", NOW)
        .action(Action::new("edit", "file.edit", "Edited", ActionStatus::Running))
        .evidence(Evidence::new("note", "note", "Seen", NOW))
        .cost(Cost::new("USD", 2))
        .draft(NOW)
}

fn state(mode: Mode, content: &str) -> Option<FileState> {
    Some(FileState { mode, digest: Digest::of(content) })
}

#[test]
fn a_long_list_continues_and_nothing_is_dropped() {
    let mut all = vec![
        Change { path: b"not \xFF utf-8".to_vec(), before: None, after: state(Mode::Link, "x") },
        Change { path: vec![1; 4000], before: state(Mode::File, "x"), after: None },
    ];
    for number in 0..2000 {
        let (before, after) = (state(Mode::File, "a"), state(Mode::Executable, "b"));
        all.push(Change { path: format!("src/{number}.rs").into_bytes(), before, after });
    }
    let parts = changes::attach(step(), &all).unwrap();
    assert!(parts.len() > 2);

    let (mut read, mut previous, mut cost) = (Vec::new(), None, 0.0);
    for part in &parts {
        assert!(part.as_str().len() <= MAX_PART_BYTES + 100, "{}", part.as_str().len());
        let document = Document::parse(part.as_str()).unwrap();
        let root = document.root();
        read.extend(changes::recorded(root).unwrap());
        cost += root.pointer("/cost/total").unwrap().as_f64().unwrap();
        let continued = marks::linked_ids(root, marks::CONTINUES).next().map(String::from);
        assert_eq!(continued, previous);
        assert_eq!(Kind::of(root) == Kind::Continuation, previous.is_some());
        previous = root.str("receipt_id").map(String::from);
    }
    assert_eq!((read, cost), (all, 2.0));
}

#[test]
fn a_malformed_list_is_an_error_and_not_an_empty_one() {
    for files in ["7", r#"[{"path": "a", "before": null}]"#, r#"[{"before":null,"after":null}]"#] {
        let text = format!(r#"{{"extensions": {{"awr-changes/v1": {{"files": {files}}}}}}}"#);
        assert!(changes::recorded(Document::parse(text).unwrap().root()).is_err(), "{files}");
    }
}

#[test]
fn the_digest_of_a_change_is_as_documented_in_any_order() {
    let added = Change { path: b"b".to_vec(), before: None, after: state(Mode::File, "1") };
    let removed = Change { path: b"a".to_vec(), before: state(Mode::Link, "2"), after: None };
    let (one, two) = (Digest::of("1"), Digest::of("2"));
    let expected = Digest::of(format!("awr-change/v1\x00120000 {two} - a\0- 100644 {one} b\0"));
    assert_eq!(changes::digest(&[added.clone(), removed.clone()]), expected);
    assert_eq!(changes::digest(&[removed, added]), expected);
}
