//! `crates RECEIPTS.jsonl KEYS.json`: the fastest stack of existing crates.
//! It makes no duplicate or semantic checks, and fails unless every receipt passes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, anyhow, bail, ensure};
use aws_lc_rs::signature::{ED25519, ParsedPublicKey};
use base64ct::{Base64UrlUnpadded, Encoding};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[jsonschema::validator(path = "../../schema/receipt.v0.3.json", validate_formats = true)]
struct Receipt;

type Keys = HashMap<String, ParsedPublicKey>;

fn main() -> Result<()> {
    let [_, receipts, keys] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: crates RECEIPTS.jsonl KEYS.json")
    };
    let keys = load(&serde_json::from_slice(&fs::read(keys)?)?)?;
    let mut lines = BufReader::with_capacity(1 << 16, File::open(receipts)?);
    let (mut line, mut canonical) = (String::new(), Vec::new());
    while lines.read_line(&mut line)? > 0 {
        verify(serde_json::from_str(&line)?, &keys, &mut canonical)?;
        line.clear();
    }
    Ok(())
}

fn load(jwks: &Value) -> Result<Keys> {
    let key = |jwk: &Value| {
        let key = ParsedPublicKey::new(&ED25519, base64url(&jwk["x"])?)?;
        Ok((jwk["kid"].as_str().context("no kid")?.to_owned(), key))
    };
    jwks["keys"].as_array().context("no keys")?.iter().map(key).collect()
}

fn verify(mut receipt: Value, keys: &Keys, canonical: &mut Vec<u8>) -> Result<()> {
    ensure!(Receipt::is_valid(&receipt), "invalid");
    let members = receipt.as_object_mut().context("no object")?;
    let mut integrity = members.remove("integrity").context("no hash")?;
    canonical.clear();
    json_canon::to_writer(&mut *canonical, &receipt)?;
    let hash = base16ct::lower::encode_string(&Sha256::digest(&canonical));
    ensure!(integrity["content_hash"]["value"] == *hash, "altered");
    for signature in integrity["signatures"].as_array_mut().into_iter().flatten() {
        let value =
            signature.as_object_mut().and_then(|s| s.remove("value")).context("no value")?;
        let key = signature["key_id"].as_str().and_then(|id| keys.get(id)).context("no key")?;
        let payload = json!({
            "content_hash": { "algorithm": "sha-256", "value": hash },
            "profile": "agent-work-receipt-signature/v0.1",
            "protected": signature,
        });
        key.verify_sig(&json_canon::to_vec(&payload)?, &base64url(&value)?)?;
    }
    Ok(())
}

fn base64url(text: &Value) -> Result<Vec<u8>> {
    Base64UrlUnpadded::decode_vec(text.as_str().context("no text")?).map_err(|e| anyhow!("{e}"))
}
