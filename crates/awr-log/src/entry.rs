//! The entries of a ledger's log. They reveal only counts, erasures and the times of those.

use awr_model::{Digest, Value};

use crate::{Error, merkle, text};

const RECEIPT: u8 = 0x01;
const ERASURE: u8 = 0x02;
const END_OF_BACKFILL: u8 = 0x04;
const SUCCESSOR: u8 = 0x05;

/// The SHA-256 of a whole receipt in RFC 8785 form. Unlike its content hash, this covers its
/// signatures. `None` if it has a number that no double holds.
pub fn receipt_digest(receipt: Value<'_>) -> Option<Digest> {
    receipt.canonical().ok().map(Digest::of)
}

/// What, with the receipt itself, rebuilds the receipt's entry. Only those who may read the receipt
/// get it, so that nobody else can test a guess against the log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Opening {
    /// Random, and new for each import.
    pub salt: [u8; 32],
    /// The UUID that the ledger gave the receipt.
    pub id: [u8; 16],
    /// When the ledger says that it took the receipt, in Unix milliseconds.
    pub imported_at: u64,
}

impl Opening {
    /// The salt, the id and the time, as in a proof's `extra` line.
    pub fn to_bytes(&self) -> [u8; 56] {
        let mut bytes = [0; 56];
        bytes[..32].copy_from_slice(&self.salt);
        bytes[32..48].copy_from_slice(&self.id);
        bytes[48..].copy_from_slice(&self.imported_at.to_be_bytes());
        bytes
    }

    /// Reads what [`Opening::to_bytes`] wrote; `None` unless there are 56 bytes.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&salt, rest) = bytes.split_first_chunk()?;
        let (&id, time) = rest.split_first_chunk()?;
        Some(Self { salt, id, imported_at: u64::from_be_bytes(time.try_into().ok()?) })
    }

    /// The bytes in base64, as a pull sends them.
    pub fn to_base64(&self) -> String {
        text::to_base64(&self.to_bytes())
    }

    /// Reads what [`Opening::to_base64`] wrote.
    pub fn from_base64(encoded: &str) -> Option<Self> {
        Self::from_bytes(&text::from_base64(encoded)?)
    }
}

/// One entry of the log. Times are in Unix milliseconds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    /// A receipt was imported. Made by [`Entry::receipt`].
    Receipt(Digest),
    /// The content of an earlier receipt was removed. Made by [`Entry::erasure`].
    Erasure {
        /// The index of that receipt's entry.
        index: u64,
        /// When it was erased.
        time: u64,
        /// A salted hash of the operator's reason.
        reason: Digest,
    },
    /// The entries before this one are of receipts that were stored before there was a log.
    EndOfBackfill {
        /// When the back-fill ended.
        time: u64,
    },
    /// This log takes over from a lost one. Holds the hash of that one's last checkpoint's text.
    Successor(Digest),
    /// An entry of a kind that this version does not know, with its kind byte.
    Unknown(Vec<u8>),
}

impl Entry {
    /// The entry of a receipt. `digest` is the SHA-256 of the whole receipt in RFC 8785 form,
    /// signatures included.
    pub fn receipt(digest: Digest, opening: &Opening) -> Self {
        let Opening { salt, id, imported_at } = opening;
        let parts: [&[u8]; 5] =
            [b"awr-log-receipt/v1\n", salt, &digest.0, id, &imported_at.to_be_bytes()];
        Self::Receipt(Digest::of(parts.concat()))
    }

    /// The entry that records the erasure of the receipt whose entry is at `index`.
    pub fn erasure(index: u64, time: u64, salt: &[u8; 32], reason: &str) -> Self {
        let parts: [&[u8]; 3] = [b"awr-log-erasure/v1\n", salt, reason.as_bytes()];
        Self::Erasure { index, time, reason: Digest::of(parts.concat()) }
    }

    /// The bytes that the log holds.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Receipt(hash) => [&[RECEIPT], &hash.0[..]].concat(),
            Self::Erasure { index, time, reason } => {
                [&[ERASURE], &index.to_be_bytes()[..], &time.to_be_bytes(), &reason.0].concat()
            }
            Self::EndOfBackfill { time } => [&[END_OF_BACKFILL], &time.to_be_bytes()[..]].concat(),
            Self::Successor(hash) => [&[SUCCESSOR], &hash.0[..]].concat(),
            Self::Unknown(bytes) => bytes.clone(),
        }
    }

    /// Reads an entry.
    ///
    /// # Errors
    /// It is empty, or its length is not that of its kind.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes).ok_or(Error::Entry)
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let (&kind, rest) = bytes.split_first()?;
        Some(match kind {
            RECEIPT => Self::Receipt(Digest(rest.try_into().ok()?)),
            ERASURE => {
                let (&index, rest) = rest.split_first_chunk()?;
                let (&time, reason) = rest.split_first_chunk()?;
                Self::Erasure {
                    index: u64::from_be_bytes(index),
                    time: u64::from_be_bytes(time),
                    reason: Digest(reason.try_into().ok()?),
                }
            }
            END_OF_BACKFILL => {
                Self::EndOfBackfill { time: u64::from_be_bytes(rest.try_into().ok()?) }
            }
            SUCCESSOR => Self::Successor(Digest(rest.try_into().ok()?)),
            _ => Self::Unknown(bytes.into()),
        })
    }

    /// The entry's leaf hash.
    pub fn leaf(&self) -> Digest {
        merkle::leaf(&self.encode())
    }
}
