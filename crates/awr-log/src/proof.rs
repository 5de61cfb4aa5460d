//! Offline proofs that an entry is in a log (C2SP tlog-proof).

use std::fmt;

use awr_model::Digest;

use crate::{Accepted, Entry, Error, Opening, Policy, SignedCheckpoint, merkle, text};

const FIRST_LINE: &str = "c2sp.org/tlog-proof@v1";
/// No tree is deeper.
const MAX_PATH: usize = 64;

/// A `.tlog-proof` file, of which nothing is checked yet. It displays as that file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proof {
    /// What is needed to rebuild the entry: for a receipt, its [`Opening`]. It is not signed.
    pub extra: Option<Vec<u8>>,
    /// The entry's index, from 0.
    pub index: u64,
    /// The inclusion proof at the checkpoint's size.
    pub path: Vec<Digest>,
    /// The checkpoint to whose root the path leads.
    pub checkpoint: SignedCheckpoint,
}

/// What a proof that holds has shown about a receipt.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inclusion {
    /// The index of the receipt's entry.
    pub index: u64,
    /// The ledger's id for the receipt, and its time of import. The entry covers both.
    pub opening: Opening,
    /// The checkpoint that covers the entry, and who cosigned it.
    pub accepted: Accepted,
}

impl Proof {
    /// The longest text that is read.
    pub const MAX_BYTES: usize = SignedCheckpoint::MAX_BYTES + (8 << 10);

    /// Reads a proof. An editor or a checkout may have changed its line ends.
    ///
    /// # Errors
    /// [`Error::Proof`] or [`Error::Checkpoint`] names the rule of the format that it breaks.
    pub fn parse(saved: &str) -> Result<Self, Error> {
        if saved.len() > Self::MAX_BYTES {
            return Err(Error::Proof("it is longer than 136 KiB"));
        }
        let text = text::as_written(saved);
        if text.lines().next() != Some(FIRST_LINE) {
            return Err(Error::Proof("it does not start with c2sp.org/tlog-proof@v1"));
        }
        let (head, checkpoint) =
            text.split_once("\n\n").ok_or(Error::Proof("it has no checkpoint"))?;
        let mut lines = head.lines().skip(1).peekable();
        let mut extra = None;
        if let Some(encoded) = lines.peek().and_then(|line| line.strip_prefix("extra ")) {
            extra = Some(text::from_base64(encoded).ok_or(Error::Proof("`extra` is not base64"))?);
            lines.next();
        }
        let index = lines.next().and_then(|line| text::decimal(line.strip_prefix("index ")?));
        let index = index.ok_or(Error::Proof("it has no `index` line with a plain decimal"))?;
        let path: Option<Vec<Digest>> = lines.map(text::hash).collect();
        let path = path.ok_or(Error::Proof("a line of its path is no hash in base64"))?;
        if path.len() > MAX_PATH {
            return Err(Error::Proof("its path has more than 64 hashes"));
        }
        Ok(Self { extra, index, path, checkpoint: SignedCheckpoint::parse(checkpoint)? })
    }

    /// Succeeds only if a log that `policy` accepts has these bytes as the entry at the index.
    ///
    /// # Errors
    /// As [`Policy::accept`], or [`Error::NotIncluded`].
    pub fn verify_entry(&self, entry: &[u8], policy: &Policy) -> Result<Accepted, Error> {
        self.check_path(entry)?;
        policy.accept(&self.checkpoint)
    }

    /// Succeeds only if a log that `policy` accepts has an entry for the receipt. `digest` is the
    /// SHA-256 of the whole receipt in RFC 8785 form.
    ///
    /// # Errors
    /// As [`Proof::verify_entry`], or the proof has no [`Opening`].
    pub fn verify_receipt(&self, digest: Digest, policy: &Policy) -> Result<Inclusion, Error> {
        let opening = self.opening()?;
        let accepted = self.verify_entry(&Entry::receipt(digest, &opening).encode(), policy)?;
        Ok(Inclusion { index: self.index, opening, accepted })
    }

    /// Whether the path leads from the receipt to the checkpoint's root. That says which receipt
    /// the proof is meant for, and no more: no signature is checked.
    #[must_use]
    pub fn is_about(&self, digest: Digest) -> bool {
        let Ok(opening) = self.opening() else { return false };
        self.check_path(&Entry::receipt(digest, &opening).encode()).is_ok()
    }

    fn opening(&self) -> Result<Opening, Error> {
        let opening = self.extra.as_deref().and_then(Opening::from_bytes);
        opening.ok_or(Error::Proof("it lacks the `extra` line that a receipt's proof has"))
    }

    fn check_path(&self, entry: &[u8]) -> Result<(), Error> {
        let tree = self.checkpoint.unverified();
        if merkle::includes(tree.root, tree.size, merkle::leaf(entry), self.index, &self.path) {
            Ok(())
        } else {
            Err(Error::NotIncluded)
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FIRST_LINE}")?;
        if let Some(extra) = &self.extra {
            writeln!(f, "extra {}", text::to_base64(extra))?;
        }
        write!(f, "index {}\n{}\n{}", self.index, text::hash_lines(&self.path), self.checkpoint)
    }
}
