//! What the proofs mean for one batch: before it is sent, and after.

use awr_log::Proof;
use awr_model::Digest;
use serde::Deserialize;
use ureq::http::StatusCode;

use super::batch::{Fate, Outgoing, Refusal};
use super::keeper::{Keeper, Slot, Wanted, log_of};
use crate::exit::Failure;
use crate::remote::{Answer, Client, RemoteLog};

/// The most digests that the server takes in one question.
const MAX_ASKED: usize = 1000;

#[derive(Deserialize)]
struct Given {
    proofs: Vec<Option<String>>,
}

/// Refuses each receipt that the server lacks, though its log has acknowledged it. It may have been
/// erased for a secret that it holds, which no routine push may bring back.
pub(super) fn hold_back(
    client: &Client,
    keeper: &Keeper,
    receipts: &mut [Outgoing],
) -> Result<Vec<Refusal>, Failure> {
    let is_suspect =
        |it: &Outgoing| it.fate == Fate::Sent && matches!(it.slot, Slot::Filled { .. });
    if keeper.resends || !receipts.iter().any(is_suspect) {
        return Ok(Vec::new());
    }
    let current = match current_log(client, keeper, &mut receipts.iter_mut().collect::<Vec<_>>())? {
        Some(log) => Some(log),
        // A key that may only upload is refused here. The log then counts as the same.
        None => {
            RemoteLog::of(client).ok().map(|log| *keeper.log.get_or_init(|| Digest::of(log.origin)))
        }
    };
    let mut refusals = Vec::new();
    for receipt in receipts {
        if let (Fate::Sent, Slot::Filled { log, .. }) = (receipt.fate, receipt.slot)
            && current.is_none_or(|current| current == log)
        {
            receipt.fate = Fate::Refused;
            let why = "it has a proof, and the server no longer has it. If it was erased, delete \
                       your copy; if it was lost, push with --resend";
            refusals.push(Refusal { origin: receipt.origin.clone(), why: why.into() });
        }
    }
    Ok(refusals)
}

/// Keeps the proofs that came with the answers, and fetches the others that are wanted.
pub(super) fn keep_proofs(
    client: &Client,
    keeper: &Keeper,
    receipts: &mut [Outgoing],
) -> Result<(), Failure> {
    let mut wanted: Vec<&mut Outgoing> = Vec::new();
    for receipt in receipts {
        match (receipt.slot, receipt.fate) {
            (Slot::Unwanted, _) | (_, Fate::Refused) => {}
            (_, Fate::Present) if keeper.wanted == Wanted::New => {}
            _ => wanted.push(receipt),
        }
    }

    // What came with the answers is kept even if the further questions fail.
    let fetched = fetch_more(client, keeper, &mut wanted);
    let mut better = Vec::new();
    for receipt in &wanted {
        let held = if let Slot::Filled { signatures, .. } = receipt.slot { signatures } else { 0 };
        let given = receipt.proof.as_ref().map_or(0, |proof| proof.checkpoint.signature_count());
        match held.max(given) {
            0 => keeper.note_not_given(),
            1 if keeper.wanted == Wanted::Witnessed => keeper.note_not_cosigned(),
            _ => {}
        }
        if let Some(proof) = receipt.proof.clone().filter(|_| given > held) {
            better.push((&receipt.origin, receipt.digest, proof));
        }
    }
    keeper.keep(&better);
    fetched
}

fn fetch_more(
    client: &Client,
    keeper: &Keeper,
    receipts: &mut [&mut Outgoing],
) -> Result<(), Failure> {
    let current = current_log(client, keeper, receipts)?;
    for receipt in receipts.iter_mut() {
        let Slot::Filled { log, .. } = receipt.slot else { continue };
        // The proof is of an entry that is gone, of another ledger, or of a log that was replaced.
        if receipt.fate == Fate::Sent || current.is_some_and(|current| current != log) {
            receipt.slot = Slot::Empty;
        }
    }
    if keeper.wanted == Wanted::Witnessed {
        fetch(client, receipts.iter_mut().map(|it| &mut **it).collect(), true)?;
    }
    let lacking =
        receipts.iter_mut().filter(|it| it.proof.is_none() && matches!(it.slot, Slot::Empty));
    fetch(client, lacking.map(|it| &mut **it).collect(), false)
}

/// The server's log. A key that may only upload learns it from a proof, so one may be asked for.
fn current_log(
    client: &Client,
    keeper: &Keeper,
    receipts: &mut [&mut Outgoing],
) -> Result<Option<Digest>, Failure> {
    if keeper.log.get().is_none() && receipts.iter().all(|receipt| receipt.proof.is_none()) {
        let filled = receipts
            .iter_mut()
            .filter(|it| it.fate == Fate::Present && matches!(it.slot, Slot::Filled { .. }));
        fetch(client, filled.take(1).map(|it| &mut **it).collect(), false)?;
    }
    if let Some(proof) = receipts.iter().find_map(|receipt| receipt.proof.as_ref()) {
        keeper.log.get_or_init(|| log_of(proof));
    }
    Ok(keeper.log.get().copied())
}

fn fetch(
    client: &Client,
    mut receipts: Vec<&mut Outgoing>,
    witnessed: bool,
) -> Result<(), Failure> {
    for some in receipts.chunks_mut(MAX_ASKED) {
        let digests: Vec<_> = some.iter().map(|receipt| receipt.digest.to_string()).collect();
        let question =
            serde_json::json!({ "digests": digests, "witnessed": witnessed }).to_string();
        let answer = client.post("/work-ledger/proofs", "application/json", question.as_bytes())?;
        // The receipts are stored, whatever a proxy makes of this route.
        if answer.status == StatusCode::NOT_FOUND {
            return Ok(());
        }
        let Given { proofs } = answer.json()?;
        if proofs.len() != some.len() {
            return Err(Answer::unexpected());
        }
        for (receipt, text) in some.iter_mut().zip(proofs) {
            if let Some(proof) = text.and_then(|text| fitting(&text, receipt.digest)) {
                receipt.proof = Some(proof);
            }
        }
    }
    Ok(())
}

/// The proof in `text`, if it is one for this receipt. Only a pinned key could tell more.
pub(super) fn fitting(text: &str, digest: Digest) -> Option<Proof> {
    Proof::parse(text).ok().filter(|proof| proof.is_about(digest))
}
