//! Receipts that travel in one request.

use std::collections::HashSet;

use awr_log::Proof;
use awr_model::jcs::Printable;
use awr_model::{Digest, Verification};
use serde::Deserialize;
use ureq::http::StatusCode;

use super::keeper::{Keeper, Slot};
use super::proving::{fitting, hold_back, keep_proofs};
use crate::exit::Failure;
use crate::inputs::Origin;
use crate::remote::{Answer, Client};

/// Under the megabyte that proxies such as nginx take by default. A larger receipt goes alone.
const MAX_BATCH_BYTES: usize = 1_000_000;

/// A valid receipt, ready to send.
pub(super) struct Outgoing {
    pub(super) origin: Origin,
    /// Its text, on one line.
    line: String,
    /// Of its whole canonical form, by which the server knows it.
    pub(super) digest: Digest,
    receipt_id: String,
    pub(super) is_altered: bool,
    pub(super) slot: Slot,
    pub(super) fate: Fate,
    /// The proof that the server gave.
    pub(super) proof: Option<Proof>,
}

/// What became of a receipt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// The server had it, or has not been asked yet.
    Present,
    /// The server lacked it.
    Sent,
    Refused,
}

/// A receipt that is not on the server. `why` is printable.
pub(super) struct Refusal {
    pub(super) origin: Origin,
    pub(super) why: String,
}

impl Outgoing {
    pub(super) fn of(
        origin: &Origin,
        verification: &Verification<'_>,
        keeper: &Keeper,
    ) -> Result<Self, Refusal> {
        let refusal = |why| Refusal { origin: origin.clone(), why };
        // What is not a receipt, such as a key in the same folder, never leaves this machine.
        let Some(receipt) = verification.validated() else {
            return Err(refusal(verification.validation().first_fault().unwrap_or_default()));
        };
        let canonical = receipt.root().canonical().map_err(|error| refusal(error.to_string()))?;
        let digest = Digest::of(canonical);
        Ok(Self {
            origin: origin.clone(),
            line: on_one_line(receipt.root().source()),
            digest,
            receipt_id: receipt.receipt_id().into(),
            is_altered: receipt.standing().is_failure(),
            slot: keeper.slot(origin, digest),
            fate: Fate::Present,
            proof: None,
        })
    }
}

/// In JSON a line break is only ever white space, and so is the indentation after it.
fn on_one_line(json: &str) -> String {
    if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_none() {
        return json.into();
    }
    json.split(['\n', '\r']).map(str::trim_ascii).collect()
}

#[derive(Default)]
pub(super) struct Batch {
    receipts: Vec<Outgoing>,
    bytes: usize,
}

/// What became of a batch.
#[derive(Default)]
pub(super) struct Sent {
    pub(super) stored: usize,
    pub(super) present: usize,
    pub(super) refusals: Vec<Refusal>,
}

#[derive(Deserialize)]
struct Missing {
    missing: HashSet<usize>,
}

#[derive(Deserialize)]
struct Pushed {
    stored: usize,
    present: usize,
    refused: Vec<RefusedLine>,
    #[serde(default)]
    proofs: Vec<ProvenLine>,
}

#[derive(Deserialize)]
struct ProvenLine {
    /// From 1.
    line: usize,
    proof: String,
}

#[derive(Deserialize)]
struct RefusedLine {
    /// From 1.
    line: usize,
    error: Reason,
}

#[derive(Deserialize)]
struct Reason {
    message: String,
}

impl Batch {
    pub(super) fn is_empty(&self) -> bool {
        self.receipts.is_empty()
    }

    pub(super) fn has_room_for(&self, receipt: &Outgoing) -> bool {
        self.is_empty() || self.bytes + receipt.line.len() < MAX_BATCH_BYTES
    }

    pub(super) fn add(&mut self, receipt: Outgoing) {
        self.bytes += receipt.line.len() + 1;
        self.receipts.push(receipt);
    }

    pub(super) fn receipt_ids(&self) -> HashSet<String> {
        self.receipts.iter().map(|receipt| receipt.receipt_id.clone()).collect()
    }

    /// Asks which of them the server lacks, sends those, and keeps the proofs.
    pub(super) fn send(mut self, client: &Client, keeper: &Keeper) -> Result<Sent, Failure> {
        let digests: Vec<_> = self.receipts.iter().map(|it| it.digest.to_string()).collect();
        let question = serde_json::json!({ "digests": digests }).to_string();
        let answer =
            client.post("/work-ledger/missing", "application/json", question.as_bytes())?;
        let Missing { missing } = answer.json()?;

        let mut sent = Sent::default();
        for (index, receipt) in self.receipts.iter_mut().enumerate() {
            if missing.contains(&index) {
                receipt.fate = Fate::Sent;
            } else {
                sent.present += 1;
            }
        }
        sent.refusals = hold_back(client, keeper, &mut self.receipts)?;
        let mut lacking: Vec<_> =
            self.receipts.iter_mut().filter(|it| it.fate == Fate::Sent).collect();
        if !lacking.is_empty() {
            upload(client, &mut lacking, &mut sent)?;
        }
        keep_proofs(client, keeper, &mut self.receipts)?;
        Ok(sent)
    }
}

fn upload(client: &Client, receipts: &mut [&mut Outgoing], sent: &mut Sent) -> Result<(), Failure> {
    let mut body = String::new();
    for receipt in receipts.iter() {
        body.extend([&receipt.line, "\n"]);
    }
    let wants_proofs = receipts.iter().any(|receipt| !matches!(receipt.slot, Slot::Unwanted));
    let path = if wants_proofs { "/work-ledger/push?proofs=true" } else { "/work-ledger/push" };
    let answer = client.post(path, "application/jsonl", body.as_bytes())?;

    // A proxy in front of the server may take less than the server does.
    if answer.status == StatusCode::PAYLOAD_TOO_LARGE {
        if let [only] = receipts {
            let why =
                format!("{}; raise the limit of any proxy before the server", answer.reason());
            only.fate = Fate::Refused;
            sent.refusals.push(Refusal { origin: only.origin.clone(), why });
            return Ok(());
        }
        let (first, second) = receipts.split_at_mut(receipts.len() / 2);
        upload(client, first, sent)?;
        return upload(client, second, sent);
    }

    let Pushed { stored, present, refused, proofs } = answer.json()?;
    if stored.saturating_add(present).saturating_add(refused.len()) != receipts.len() {
        return Err(Answer::unexpected());
    }
    sent.stored += stored;
    sent.present += present;
    for RefusedLine { line, error } in refused {
        let receipt = receipts.get_mut(line.wrapping_sub(1)).ok_or_else(Answer::unexpected)?;
        receipt.fate = Fate::Refused;
        let why = Printable::new(&error.message).clip(300).to_string();
        sent.refusals.push(Refusal { origin: receipt.origin.clone(), why });
    }
    for ProvenLine { line, proof } in proofs {
        let receipt = receipts.get_mut(line.wrapping_sub(1)).ok_or_else(Answer::unexpected)?;
        receipt.proof = fitting(&proof, receipt.digest);
    }
    Ok(())
}
