//! Vectors on signatures, in the shapes of both vector files.

use anyhow::{Context, Result, bail};
use awr_model::digest::ContentCheck;
use awr_model::{Document, sig};
use serde_json::{Value, json};

use super::case::{Case, Keys, patched, tampered};
use super::suite::{Record, Test, Vector, same};

const LAYER: &str = "signature";
const FIRST: &str = "/integrity/signatures/0";

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    file.each("signature_vector", |group| read_group(group, "fixture", out))?;
    file.each("signature_vectors", |group| read_group(group, "base", out))
}

/// A group's keys, by the `key_source` that names each.
type Sources = Vec<(&'static str, Keys)>;

fn read_group(group: &mut Record, path: &str, out: &mut Vec<Vector>) -> Result<()> {
    let base = group.file(path)?.with_context(|| format!("{path:?} is missing"))?;
    group.assume("profile", sig::PROFILE)?;
    group.assume("algorithm", sig::ALGORITHM)?;
    group.assume("signature_encoding", sig::ENCODING)?;

    let mut sources = vec![("none", Keys::None)];
    sources.extend(group.optional("jwks")?.map(|set| ("jwks", Keys::Set(set))));
    for (source, state) in [("public_key", "verified"), ("wrong_public_key", "invalid")] {
        group.each(source, |key| {
            // A key's length tells its encoding.
            key.optional::<String>("encoding")?;
            let keys = Keys::One(key.take("value")?);
            let state = key.optional("expected_cryptographic_state")?.unwrap_or(json!(state));
            let case =
                Case::of(&base, keys.clone()).expect("cryptographic_states", Some(json!([state])));
            out.push(Vector::new(LAYER, format!("unchanged-with-{source}"), Test::Receipt(case)));
            sources.push((source, keys));
            Ok(())
        })?;
    }

    let mut signature = base.pointer(FIRST).context("the receipt has no signature")?.clone();
    let (held, stated) = (signature["value"].take(), group.take::<Value>("signature_base64url")?);
    out.push(Vector::function(LAYER, "value", move || same("the signature", &held, &stated)));
    out.push(payload("payload", &base, signature, group)?);
    group.each("tamper_vectors", |vector| {
        case(&tampered(base.clone(), vector)?, &sources, vector).map(|case| out.push(case))
    })?;
    cases(group, &base, &sources, out)?;
    group.each("attested", |group| {
        out.push(payload("attested-payload", &base, group.take("signature")?, group)?);
        cases(group, &base, &sources, out)
    })
}

fn payload(name: &str, receipt: &Value, signature: Value, group: &mut Record) -> Result<Vector> {
    let expected: String = group.take("payload_canonical_json")?;
    let (receipt, signature) = (receipt.to_string(), signature.to_string());
    Ok(Vector::function(LAYER, name, move || {
        let content = ContentCheck::of(Document::parse(&receipt)?.root())?;
        let hash = content.declared_digest.context("the receipt declares no hash")?;
        let payload = sig::payload(&hash, Document::parse(&signature)?.root())?;
        same("the payload", &String::from_utf8(payload)?, &expected)
    }))
}

fn cases(group: &mut Record, base: &Value, sources: &Sources, out: &mut Vec<Vector>) -> Result<()> {
    group.each("cases", |vector| {
        case(&patched(base.clone(), vector)?, sources, vector).map(|case| out.push(case))
    })
}

fn case(receipt: &Value, sources: &Sources, vector: &mut Record) -> Result<Vector> {
    let source = vector.optional("key_source")?.unwrap_or("public_key".to_owned());
    let Some((_, keys)) = sources.iter().find(|(name, _)| *name == source) else {
        bail!("there is no key source {source:?}")
    };
    let state: Value = vector.take("expected_cryptographic_state")?;
    let case = Case::of(receipt, keys.clone())
        .expect("content_state", vector.optional("expected_content_state")?)
        .expect("cryptographic_states", Some(json!([state])))
        .expect("sha256_hex", vector.optional("expected_computed_sha256_hex")?)
        .expect("attests", vector.optional::<Value>("expected_attests")?.map(|one| json!([one])));
    Ok(Vector::new(LAYER, vector.take::<String>("name")?, Test::Receipt(case)))
}
