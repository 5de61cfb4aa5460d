//! The chain of steps on one branch, by which a gate notices a withheld one.
//!
//! Receipts that are not yet committed stay in the folder when another branch is checked out, so
//! each says which branch it was made on. It does so by a salted digest, not by the name.

use std::fs;
use std::path::{Path, PathBuf};

use awr_model::marks::{self, Kind};
use awr_model::{Digest, Document, Receipt, Timestamp};

use crate::files;

/// The member of `lineage.metadata` that holds the mark.
const MARK: &str = "branch_digest";

/// A step or a claim on the branch.
struct Earlier {
    issued_at: String,
    id: String,
}

pub(super) fn link(folder: &Path, receipt: &mut Receipt, branch: &str) {
    if let Some(newest) = newest(folder, branch, &receipt.receipt_id) {
        receipt.lineage.references.push(marks::edge(marks::FOLLOWS, &newest.id));
    }
    let mark = mark(&receipt.receipt_id, branch);
    receipt.lineage.metadata.get_or_insert_default().insert(MARK.into(), mark.into());
}

fn mark(receipt_id: &str, branch: &str) -> String {
    Digest::of(format!("{receipt_id}\0{branch}")).to_string()
}

fn newest(folder: &Path, branch: &str, own_id: &str) -> Option<Earlier> {
    let (mut by_time, mut others): (Vec<PathBuf>, Vec<PathBuf>) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder).ok()?.flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let Some(stem) = name.strip_suffix(".json") else { continue };
        if !entry.file_type().is_ok_and(|kind| kind.is_file()) {
            continue;
        }
        if uuid::Uuid::try_parse(stem).is_ok_and(|id| id.get_version_num() == 7) {
            by_time.push(entry.path());
        } else {
            others.push(entry.path());
        }
    }
    // Of the files whose names sort by time, only the newest on the branch has to be found.
    by_time.sort_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
    let mut newest = by_time.iter().find_map(|path| read(path, branch, own_id));
    for path in others {
        let Some(other) = read(&path, branch, own_id) else { continue };
        if newest.as_ref().is_none_or(|it| is_later(&other.issued_at, &it.issued_at)) {
            newest = Some(other);
        }
    }
    newest
}

fn is_later(one: &str, other: &str) -> bool {
    Timestamp::parse(one) > Timestamp::parse(other)
}

fn read(path: &Path, branch: &str, own_id: &str) -> Option<Earlier> {
    let bytes = files::read(path).ok()?;
    memchr::memmem::find(&bytes, MARK.as_bytes())?;
    let document = Document::parse(awr_model::decode(&bytes).ok()?).ok()?;
    let receipt = document.root();
    let id = receipt.str("receipt_id")?;
    let is_on_branch = receipt.pointer("/lineage/metadata")?.str(MARK)? == mark(id, branch);
    if !is_on_branch || id == own_id || !matches!(Kind::of(receipt), Kind::Step | Kind::Claim) {
        return None;
    }
    Some(Earlier { issued_at: receipt.get("timestamps")?.str("issued_at")?.into(), id: id.into() })
}
