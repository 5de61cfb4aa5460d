//! `floor RECEIPTS.jsonl KEYS.json`: prints the seconds that SHA-256 and the signatures alone take,
//! with everything parsed and canonicalized beforehand.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use awr_sig::{Digest, Document, KeySet};
use base64ct::{Base64UrlUnpadded, Encoding};

fn main() -> Result<()> {
    let [_, receipts, keys] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: floor RECEIPTS.jsonl KEYS.json")
    };
    let keys = KeySet::from_jwks(&fs::read_to_string(keys)?)?;
    let mut spent = Duration::ZERO;
    for line in BufReader::new(File::open(receipts)?).lines() {
        let document = Document::parse(line?)?;
        let root = document.root();
        let canonical = root.as_object().context("no object")?.canonical_without("integrity")?;
        let start = Instant::now();
        let hash = black_box(Digest::of(&canonical));
        spent += start.elapsed();
        for signature in root.get("integrity").context("no hash")?.items("signatures") {
            let key = signature.str("key_id").and_then(|id| keys.get(id)).context("no key")?;
            let (payload, mut value) = (awr_sig::payload(&hash, signature)?, [0; 64]);
            let text = signature.str("value").context("no value")?;
            Base64UrlUnpadded::decode(text, &mut value).map_err(|error| anyhow!("{error}"))?;
            let start = Instant::now();
            ensure!(key.verifies(&payload, &value), "a signature is invalid");
            spent += start.elapsed();
        }
    }
    println!("{}", spent.as_secs_f64());
    Ok(())
}
