//! A ledger in memory, which a test can make dishonest. It makes its tiles and proofs from all the
//! leaves each time. The tests of `awr-cli` serve it over HTTP.
#![allow(dead_code, reason = "each user needs its own part of this")]

use std::collections::HashMap;

use awr_log::audit::{Place, Resource};
use awr_log::merkle::{self, Plan};
use awr_log::tile::{self, Level};
use awr_log::{Entry, LogSigner, Opening, Proof, SignedCheckpoint, WitnessSigner};
use awr_model::Digest;
use awr_model::digest::Encoding;

pub(crate) const ORIGIN: &str = "ledger.example/0123456789abcdef0123456789abcdef";

pub(crate) fn signer() -> LogSigner {
    LogSigner::from_seed(ORIGIN, &[1; 32]).unwrap()
}

pub(crate) fn witness(number: u8) -> WitnessSigner {
    WitnessSigner::from_seed(&format!("witness.example/{number}"), &[100 + number; 32]).unwrap()
}

/// A policy under which `needed` of the witnesses 1 to 3 must cosign.
pub(crate) fn quorum_policy(needed: usize) -> String {
    let lines = [1, 2, 3].map(|number| format!("witness w{number} {}\n", witness(number).key()));
    format!("log {}\n{}group g {needed} w1 w2 w3\nquorum g\n", signer().key(), lines.concat())
}

pub(crate) fn digest(receipt: &str) -> Digest {
    Digest::of(awr_model::jcs::canonicalize(receipt).unwrap())
}

#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) place: Option<Place>,
    pub(crate) text: String,
}

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub(crate) entries: Vec<Entry>,
    pub(crate) rows: Vec<Row>,
    /// The answer for each erasure, by the index of its entry.
    pub(crate) reasons: HashMap<u64, String>,
    pub(crate) witnessed: Option<SignedCheckpoint>,
    /// Makes each opening differ from all before, as random bytes would.
    pub(crate) imports: u64,
}

impl Ledger {
    pub(crate) fn import(&mut self, text: &str) {
        self.imports += 1;
        let salt = Digest::of(self.imports.to_be_bytes()).0;
        let opening = Opening { salt, id: [7; 16], imported_at: 1_800_000_000_000 + self.imports };
        let place = Some(Place { index: self.size(), opening });
        self.entries.push(Entry::receipt(digest(text), &opening));
        self.rows.push(Row { place, text: text.into() });
    }

    pub(crate) fn erase(&mut self, index: u64, reason: &str) {
        self.rows.retain(|row| row.place.is_none_or(|place| place.index != index));
        let salt = Digest::of(reason);
        let encoded = salt.encode(Encoding::Base64);
        let answer = format!(r#"{{"receipt_id":"r","reason":"{reason}","salt":"{encoded}"}}"#);
        self.reasons.insert(self.size(), answer);
        self.entries.push(Entry::erasure(index, 1_800_000_000_000, &salt.0, reason));
    }

    pub(crate) fn cosign(&mut self, witnesses: &[u8]) {
        let mut checkpoint = self.checkpoint();
        for witness in witnesses.iter().copied().map(witness) {
            let line = witness.cosign(&checkpoint, 1_800_000_000);
            checkpoint.add_cosignature(&line, witness.key()).unwrap();
        }
        self.witnessed = Some(checkpoint);
    }

    pub(crate) fn size(&self) -> u64 {
        self.entries.len() as u64
    }

    fn leaves(&self) -> Vec<Digest> {
        self.entries.iter().map(Entry::leaf).collect()
    }

    pub(crate) fn checkpoint(&self) -> SignedCheckpoint {
        signer().sign(self.size(), merkle::root(&self.leaves()))
    }

    /// The proof of the receipt with this digest, if `checkpoint` covers one.
    pub(crate) fn proof(&self, wanted: Digest, checkpoint: SignedCheckpoint) -> Option<Proof> {
        let Place { index, opening } =
            self.rows.iter().find(|it| digest(&it.text) == wanted)?.place?;
        let path =
            Plan::inclusion(index, checkpoint.unverified().size)?.proof_among(&self.leaves())?;
        Some(Proof { extra: Some(opening.to_bytes().into()), index, path, checkpoint })
    }

    pub(crate) fn get(&self, resource: Resource) -> Option<Vec<u8>> {
        let at = |index: u64| usize::try_from(index).unwrap();
        Some(match resource {
            Resource::Start | Resource::Checkpoint => self.checkpoint().to_string().into(),
            Resource::Witnessed => self.witnessed.as_ref()?.to_string().into(),
            Resource::Erasure(index) => self.reasons.get(&index)?.clone().into(),
            Resource::Tile(tile) if !tile.is_within(self.size()) => return None,
            Resource::Tile(tile) if tile.level() == Level::Entries => {
                tile::bundle(tile.items().map(|index| self.entries[at(index)].encode())).unwrap()
            }
            Resource::Tile(tile) => {
                let leaves = self.leaves();
                let below =
                    tile.subtrees().map(|it| &leaves[at(it.first_leaf())..=at(it.last_leaf())]);
                below.flat_map(|leaves| merkle::root(leaves).0).collect()
            }
        })
    }
}
