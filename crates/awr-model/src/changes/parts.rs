//! A list of changes of any length, in receipts that a server will take.

use super::Change;
use super::json::{EXTENSION, write_change};
use crate::receipt::{
    Action, ActionStatus, Cost, Evidence, Json, Lineage, Metadata, Outcome, Receipt,
};
use crate::{BuildError, Builder, Finished, marks};

/// Changes fill a receipt up to this size. A hosted import takes 256 KiB, signatures included.
pub const MAX_PART_BYTES: usize = 240 << 10;

/// What the line ends and indentation of one change take in a finished receipt, at most.
const LAYOUT_BYTES: usize = 160;

/// Finishes `first` with these changes. Those that do not fit go into further receipts, each with
/// a [`CONTINUES`](marks::CONTINUES) edge to the one before. None is signed yet.
///
/// # Errors
/// As [`Receipt::finish`].
pub fn attach(first: Receipt, changes: &[Change]) -> Result<Vec<Finished>, BuildError> {
    let mut items = changes.iter().map(write_change).peekable();
    let mut finished = Vec::new();
    let mut part = first.clone();
    loop {
        let mut size = part.finish()?.as_str().len();
        let mut files = Vec::new();
        while let Some(item) = items.peek() {
            size += awr_jcs::to_vec(item)?.len() + LAYOUT_BYTES;
            // A continuation takes one change whatever its size, so that the list comes to an end.
            let must_take = files.is_empty() && !finished.is_empty();
            if size > MAX_PART_BYTES && !must_take {
                break;
            }
            files.extend(items.next());
        }
        let list = Metadata::from([("files".into(), Json::Array(files))]);
        part.extensions.get_or_insert_default().insert(EXTENSION.into(), list.into());
        finished.push(part.finish()?);
        if items.peek().is_none() {
            return Ok(finished);
        }
        part = continuation(&first, &part.receipt_id, finished.len() + 1);
    }
}

/// Part `number` of `first`. It costs nothing, since the first part states the whole cost.
fn continuation(first: &Receipt, previous_id: &str, number: usize) -> Receipt {
    let (id, times) = (format!("{}-part-{number}", first.receipt_id), &first.timestamps);
    let summary = format!("More of the changed files: part {number}.");
    let action = Action::new("continue", marks::CONTINUE_ACTION, &summary, ActionStatus::Completed);
    let mut lineage = Lineage::new().references([marks::edge(marks::CONTINUES, previous_id)]);
    lineage.run_ref = first.lineage.run_ref.clone();
    Builder::new(id, first.actor.clone(), &*first.intent.summary, &times.started_at)
        .authority(first.authority.clone())
        .action(action.completed_at(&times.completed_at))
        .evidence(Evidence::new("changes", EXTENSION, &summary, &times.completed_at))
        .outcome(Outcome::new(first.outcome.status, &first.outcome.summary))
        .cost(Cost::new(&first.cost.currency, 0))
        .lineage(lineage)
        .completed_at(&times.completed_at)
        .draft(&times.issued_at)
}
