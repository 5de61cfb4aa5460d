//! A receipt that the ledger gave, reduced to what the audit needs. Any thread can make one.

use awr_model::jcs::Printable;
use awr_model::{Document, Standing, TrustState, Value, Verification, schema};

use crate::{Entry, Opening, receipt_digest, text};

/// The entry that a ledger says a receipt has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// The entry's index.
    pub index: u64,
    /// What rebuilds the entry from the receipt.
    pub opening: Opening,
}

impl Place {
    /// Reads `INDEX OPENING`. `None` for anything else, such as the `- -` of a receipt with no entry.
    pub fn parse(label: &[u8]) -> Option<Self> {
        let (index, opening) = str::from_utf8(label).ok()?.trim_ascii().split_once(' ')?;
        Some(Self { index: text::decimal(index)?, opening: Opening::from_base64(opening)? })
    }

    /// Splits a line of a pull with openings into its label, for [`Place::parse`], and its receipt.
    pub fn split_line(line: &[u8]) -> Option<(&[u8], &[u8])> {
        let (end, _) = line.iter().enumerate().filter(|(_, byte)| **byte == b' ').nth(1)?;
        Some((&line[..end], &line[end + 1..]))
    }
}

/// A receipt that the ledger gave.
#[derive(Debug, Clone)]
pub struct Held {
    pub(super) index: Option<u64>,
    /// The entry that it would have. `None` if it is not even JSON.
    pub(super) entry: Option<Entry>,
    receipt_id: String,
    /// `None` if its signatures were not looked at.
    pub(super) standing: Option<Standing>,
    /// The ids of the trusted keys that signed it.
    pub(super) signers: Vec<String>,
}

impl Held {
    /// A receipt whose signers are of no interest.
    pub fn of_text(place: Option<Place>, receipt: &[u8]) -> Self {
        let document = Document::from_utf8(receipt, schema::LIMITS).ok();
        Self::new(place, document.as_ref().map(Document::root))
    }

    /// A receipt that was verified under a trust policy.
    pub fn of_verified(place: Option<Place>, verification: &Verification<'_>) -> Self {
        let mut held = Self::new(place, verification.document().map(Document::root));
        held.standing = Some(verification.standing());
        if let (Some(Standing::Trusted), Some(integrity)) =
            (held.standing, verification.integrity())
        {
            for signature in &integrity.signatures {
                let key_id = signature.key_id.to_string();
                if signature.trust_state == TrustState::Trusted && !held.signers.contains(&key_id) {
                    held.signers.push(key_id);
                }
            }
        }
        held
    }

    fn new(place: Option<Place>, receipt: Option<Value<'_>>) -> Self {
        let digest = receipt.and_then(receipt_digest);
        let receipt_id = receipt.and_then(|root| root.str("receipt_id")).unwrap_or_default();
        Self {
            index: place.map(|place| place.index),
            entry: digest.zip(place).map(|(digest, place)| Entry::receipt(digest, &place.opening)),
            receipt_id: receipt_id.into(),
            standing: None,
            signers: Vec::new(),
        }
    }

    /// Its id, as text that is safe to print.
    pub(super) fn name(&self) -> String {
        Printable::new(&self.receipt_id).clip(100).to_string()
    }
}
