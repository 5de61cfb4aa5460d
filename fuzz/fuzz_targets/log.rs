//! Every reader of a log's formats: no panic, no unprintable message, one spelling for each value,
//! and nothing but the one true proof is accepted.
#![no_main]

use std::sync::LazyLock;

use awr_log::audit::Place;
use awr_log::tile::{Tile, bundle};
use awr_log::{Entry, Error, LogKey, Policy, Proof, SignedCheckpoint, WitnessKey, receipt_digest};
use awr_model::{Digest, Document};

struct Known {
    policy: Policy,
    proof: Proof,
    receipt: Digest,
}

static KNOWN: LazyLock<Known> = LazyLock::new(|| {
    let receipt = Document::parse(include_str!("../../fixtures/signed.json")).unwrap();
    Known {
        policy: Policy::parse(include_str!("../../fixtures/log/test.policy")).unwrap(),
        proof: Proof::parse(include_str!("../../fixtures/log/signed.tlog-proof")).unwrap(),
        receipt: receipt_digest(receipt.root()).unwrap(),
    }
});

/// The value, or `None` once the error is seen to be printable.
fn read<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(!error.to_string().contains(char::is_control))).ok()
}

fn binary(bytes: &[u8]) {
    if let Some(entry) = read(Entry::decode(bytes)) {
        assert_eq!(entry.encode(), bytes);
    }
    let tile = Tile::parse("tile/entries/000.p/3").unwrap();
    if let Some(entries) = read(tile.read_entries(bytes)) {
        assert_eq!(bundle(entries).unwrap(), bytes);
    }
    read(tile.read_hashes(bytes));
    if let Some((label, _)) = Place::split_line(bytes)
        && let Some(Place { index, opening }) = Place::parse(label)
    {
        assert_eq!(format!("{index} {}", opening.to_base64()).as_bytes(), label.trim_ascii());
    }
}

fn signed(text: &str) {
    let Known { policy, proof: true_proof, receipt } = &*KNOWN;
    if let Some(checkpoint) = read(SignedCheckpoint::parse(text)) {
        assert_eq!(checkpoint.to_string(), text);
        if read(policy.accept(&checkpoint)).is_some() {
            assert_eq!(checkpoint.body(), true_proof.checkpoint.body());
        }
    }
    if let Some(proof) = read(Proof::parse(text)) {
        assert_eq!(Proof::parse(&proof.to_string()).as_ref(), Ok(&proof));
        if read(proof.verify_receipt(*receipt, policy)).is_some() {
            assert_eq!(proof.checkpoint.body(), true_proof.checkpoint.body());
            assert_eq!(&Proof { checkpoint: true_proof.checkpoint.clone(), ..proof }, true_proof);
        }
    }
    read(true_proof.checkpoint.clone().add_cosignature(text, &policy.witnesses()[0].key));
    if let Some(policy) = read(Policy::parse(text)) {
        read(policy.accept(&true_proof.checkpoint));
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    binary(bytes);
    let Ok(text) = str::from_utf8(bytes) else { return };
    signed(text);
    if let Some(key) = read(text.parse::<LogKey>()) {
        assert_eq!(key.to_string(), text.trim());
    }
    read(text.parse::<WitnessKey>());
    if let Some(tile) = Tile::parse(text) {
        assert_eq!(tile.to_string(), text);
        assert!(!tile.is_within(0) && !tile.items().is_empty());
    }
    let _ = awr_log::witness::size_in_conflict(text);
});
