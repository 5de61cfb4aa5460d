//! Asks a witness to cosign (C2SP tlog-witness). Its answer goes to
//! [`SignedCheckpoint::add_cosignature`].

use awr_model::Digest;

use crate::{SignedCheckpoint, text};

/// The body of `POST <witness>/add-checkpoint`. `old_size` is the size that the witness last
/// cosigned, or 0, and `proof` shows that `checkpoint` extends that tree.
pub fn request(old_size: u64, proof: &[Digest], checkpoint: &SignedCheckpoint) -> String {
    format!("old {old_size}\n{}\n{checkpoint}", text::hash_lines(proof))
}

/// The size that the witness holds, from the body of its 409 answer.
pub fn size_in_conflict(body: &str) -> Option<u64> {
    text::decimal(body.strip_suffix('\n')?)
}
