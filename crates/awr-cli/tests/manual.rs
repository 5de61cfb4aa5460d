//! The README and the manual work as written.
#![cfg(unix)]

mod support;

#[test]
fn every_tutorial_works_as_written() {
    support::manual::follow_all(&support::workspace(""));
}
