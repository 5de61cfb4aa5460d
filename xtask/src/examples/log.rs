//! A small log with published test keys, and the proof that it holds `signed.json`.

use anyhow::{Context, Result};
use awr_log::merkle::{self, Plan};
use awr_log::{Entry, LogSigner, Opening, Proof, WitnessSigner, receipt_digest};
use awr_model::{Digest, Document};

/// 2027-01-01, in Unix seconds.
const TIME: u64 = 1_798_761_600;

/// Each file, by its path from `fixtures/`.
pub(super) fn files(signed: &str) -> Result<[(&'static str, String); 3]> {
    let log = LogSigner::from_seed("ledger.example/test", &Digest::of("awr published log key").0)?;
    let witness =
        WitnessSigner::from_seed("witness.example", &Digest::of("awr published witness key").0)?;
    let digest = receipt_digest(Document::parse(signed)?.root()).context("no canonical form")?;
    let opening = Opening { salt: Digest::of("salt").0, id: [0x11; 16], imported_at: TIME * 1000 };
    let digests = [Digest::of("0"), Digest::of("1"), digest, Digest::of("3"), Digest::of("4")];
    let leaves = digests.map(|digest| Entry::receipt(digest, &opening).leaf());

    let mut checkpoint = log.sign(5, merkle::root(&leaves));
    checkpoint.add_cosignature(&witness.cosign(&checkpoint, TIME), witness.key())?;
    let path =
        Plan::inclusion(2, 5).and_then(|plan| plan.proof_among(&leaves)).context("no proof")?;
    let proof = Proof { extra: Some(opening.to_bytes().into()), index: 2, path, checkpoint };
    Ok([
        ("log/test.vkey", format!("{}\n", log.key())),
        ("log/test.policy", format!("log {}\nwitness w {}\nquorum w\n", log.key(), witness.key())),
        ("log/signed.tlog-proof", proof.to_string()),
    ])
}
