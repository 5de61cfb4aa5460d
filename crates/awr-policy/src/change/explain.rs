//! Whether receipts lead from what a path was at the base to what it is now.

use std::collections::{HashMap, HashSet};

use awr_model::changes::{Change, FileState};

use super::assessment::Facts;

/// What is at a path, if anything.
type State = Option<FileState>;

/// For each path, the steps from one state to another that receipts record.
pub(super) struct Transitions<'a>(HashMap<&'a [u8], Vec<(State, State)>>);

impl<'a> Transitions<'a> {
    pub(super) fn of(receipts: impl Iterator<Item = &'a Facts>) -> Self {
        let mut by_path = HashMap::<_, Vec<_>>::new();
        for receipt in receipts {
            for change in &receipt.changes {
                by_path.entry(&*change.path).or_default().push((change.before, change.after));
            }
        }
        Self(by_path)
    }

    /// The step that is missing, or `None` if recorded steps lead all the way. It starts as far
    /// from the base as receipts lead, and ends as early as they take over again.
    pub(super) fn gap(&self, change: &Change) -> Option<Change> {
        let steps = self.0.get(&*change.path).map_or(&[][..], Vec::as_slice);
        let from_base = reachable(change.before, steps.iter().copied());
        if from_base.contains(&change.after) {
            return None;
        }
        let to_now = reachable(change.after, steps.iter().map(|&(before, after)| (after, before)));
        Some(Change {
            path: change.path.clone(),
            before: from_base[from_base.len() - 1],
            after: to_now[to_now.len() - 1],
        })
    }
}

/// `start` and every state that `steps` lead to from there, the nearest first.
fn reachable(start: State, steps: impl Iterator<Item = (State, State)>) -> Vec<State> {
    let mut next = HashMap::<State, Vec<State>>::new();
    for (from, to) in steps {
        next.entry(from).or_default().push(to);
    }
    let (mut found, mut seen) = (vec![start], HashSet::from([start]));
    let mut visited = 0;
    while visited < found.len() {
        for &state in next.get(&found[visited]).into_iter().flatten() {
            if seen.insert(state) {
                found.push(state);
            }
        }
        visited += 1;
    }
    found
}
