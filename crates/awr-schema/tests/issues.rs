//! How many issues are listed. The conformance vectors hold each rule.

use awr_schema::{Issue, Issues};

fn listed(paths: impl IntoIterator<Item = String>) -> (Vec<String>, usize) {
    let mut issues = Issues::default();
    paths
        .into_iter()
        .for_each(|path| issues.report(|| Issue::new(path, "code", "Wrong.", "Fix it.")));
    (issues.listed().iter().map(|issue| issue.path.clone()).collect(), issues.count())
}

#[test]
fn the_first_hundred_are_kept_and_sorted_as_text() {
    let (paths, count) = listed((0..150).map(|index| format!("/{index}")));
    assert_eq!((paths.len(), count), (100, 150));
    assert_eq!([&paths[2], &paths[99]], ["/10", "/99"]);
}

#[test]
fn issues_past_a_mebibyte_are_only_counted_but_for_the_first() {
    let counts = |text: &str, length| {
        let (paths, count) = listed([text.repeat(length), text.repeat(length), "/short".into()]);
        (paths.len(), count)
    };
    assert_eq!(counts("a", 500_000), (3, 3));
    assert_eq!(counts("a", 600_000), (1, 3));
    assert_eq!(counts("a", 2_000_000), (1, 3));
    // Each of these takes six bytes of JSON.
    assert_eq!(counts("\0", 100_000), (1, 3));
}
