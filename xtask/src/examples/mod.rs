//! The generated parts of `fixtures/`: the test key, and every hash, commitment and signature.

mod log;

use std::fs;

use anyhow::{Context, Result};
use awr_model::digest::{Encoding, Signatures, Trace, attach};
use awr_model::sig::{Attests, Header, sign};
use awr_model::{Digest, Document, SigningKey, Value};

use crate::root;

/// RFC 7468 §2 lets text stand before a PEM block.
const WARNING: &str = "A published test key. Anyone can sign with it, so trust it for nothing.";

/// The receipts that carry a hash and no signature.
const HASHED: [(&str, Encoding); 6] = [
    ("coding-agent.json", Encoding::Hex),
    ("mcp-assistant.json", Encoding::Base64Url),
    ("a2a-orchestrator.json", Encoding::Base64),
    ("criteria.v0.2.json", Encoding::Hex),
    ("review.json", Encoding::Hex),
    ("evaluation.json", Encoding::Hex),
];

/// Each file, by its path from the workspace's folder. A receipt is its own source: only what is
/// computed from it changes.
pub(crate) fn files() -> Result<Vec<(String, String)>> {
    let key = SigningKey::from_seed(&Digest::of("awr published test key").0);
    let public = key.public_key();
    let mut jwks: serde_json::Value = serde_json::from_str(&public.to_jwks(&public.thumbprint()))?;
    jwks["comment"] = WARNING.into();
    let signed = signed(&key).context("fixtures/signed.json")?;
    let mut files = vec![
        ("keys/test.jwks.json", format!("{jwks:#}\n")),
        ("keys/test.pub.pem", public.to_pem()),
        ("keys/test.key.pem", format!("{WARNING}\n{}", *key.to_pem())),
        ("signed.json", signed.clone()),
    ];
    files.extend(log::files(&signed)?);
    for (name, encoding) in HASHED {
        files.push((name, hashed(&read(name)?, encoding).context(name)?));
    }
    Ok(files.into_iter().map(|(name, text)| (format!("fixtures/{name}"), text)).collect())
}

fn read(name: &str) -> Result<String> {
    fs::read_to_string(root().join("fixtures").join(name))
        .with_context(|| format!("cannot read fixtures/{name}"))
}

fn hashed(receipt: &str, encoding: Encoding) -> Result<String> {
    Ok(attach(&Document::parse(receipt)?, encoding, Signatures::Drop)?)
}

fn signed(key: &SigningKey) -> Result<String> {
    let receipt = committed(read("signed.json")?, &read("spans.jsonl")?)?;
    let receipt = Document::parse(hashed(&receipt, Encoding::Hex)?)?;
    let key_id = key.public_key().thumbprint();
    let signer = Document::parse(r#"{"type":"service","id":"ci"}"#)?;
    let header = Header {
        key_id: &key_id,
        signer: Some(signer.root()),
        signed_at: receipt.root().pointer("/timestamps/issued_at").and_then(Value::as_str),
        attests: Some(Attests::Observed),
    };
    Ok(sign(&receipt, key, &header)?)
}

/// The receipt with its trace commitment made over `spans`.
fn committed(mut receipt: String, spans: &str) -> Result<String> {
    let mut trace = Trace::new();
    for span in spans.lines() {
        trace.add(Document::parse(span)?.root())?;
    }
    let tree = trace.finish();
    let members =
        [("root", format!("\"{}\"", tree.root())), ("leaf_count", tree.leaf_count().to_string())];
    for (name, value) in members {
        let document = Document::parse(receipt)?;
        let commitment = document.root().pointer("/lineage/trace_commitments/0");
        let commitment = commitment.and_then(Value::as_object).context("no trace commitment")?;
        receipt = commitment.with_member(name, Document::parse(value)?.root());
    }
    Ok(receipt)
}
