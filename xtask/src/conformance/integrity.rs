//! Vectors on making and checking content hashes.

use anyhow::{Context, Result, bail, ensure};
use awr_model::digest::{self, Encoding, Signatures, Trace};
use awr_model::sig::{self, Header};
use awr_model::{Document, SigningKey};
use serde_json::{Map, Value, json};

use super::case::{Case, Keys, tampered};
use super::suite::{Record, Test, Vector, same};

const LAYER: &str = "hash";

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    file.each("receipt_vector", |vector| receipt(vector, out))?;
    file.each("refusal_vectors", |vector| refusal(vector).map(|vector| out.push(vector)))
}

fn receipt(vector: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    let base = vector.file("fixture")?.context("\"fixture\" is missing")?;
    for (name, hash) in vector.take::<Map<_, _>>("sha256")? {
        let encoding = Encoding::named(&name).with_context(|| format!("no encoding {name:?}"))?;
        let mut declaring = base.clone();
        let declared = json!({ "algorithm": "sha-256", "encoding": name, "value": hash });
        let root = declaring.as_object_mut().context("the fixture is not an object")?;
        root.insert("integrity".into(), json!({ "content_hash": declared }));
        let case =
            Case::of(&declaring, Keys::None).expect("content_state", Some("verified".into()));
        let case = case.expect("computed", Some(hash.clone()));
        out.push(Vector::new(LAYER, format!("declared-in-{name}"), Test::Receipt(case)));

        let text = base.to_string();
        out.push(Vector::function(LAYER, format!("attached-in-{name}"), move || {
            let hashed = digest::attach(&Document::parse(&text)?, encoding, Signatures::Drop)?;
            same("the receipt", &serde_json::from_str::<Value>(&hashed)?, &declaring)
        }));
    }
    vector.each("tamper_vectors", |tamper| {
        let case = Case::of(&tampered(base.clone(), tamper)?, Keys::None)
            .expect("sha256_hex", tamper.optional("expected_sha256_hex")?)
            .expect("content_state", Some(tamper.take("expected_content_state")?));
        out.push(Vector::new(LAYER, tamper.take::<String>("name")?, Test::Receipt(case)));
        Ok(())
    })
}

/// JSON from which a producer must not make a hash, a signature or a commitment.
fn refusal(vector: &mut Record) -> Result<Vector> {
    let (product, text): (String, String) = (vector.take("produce")?, vector.take("raw_json")?);
    let path: String = vector.take("path")?;
    Ok(Vector::function(LAYER, vector.take::<String>("name")?, move || {
        let document = Document::parse(&text)?;
        let key = SigningKey::from_seed(&[1; 32]);
        let error = match &*product {
            "content_hash" => digest::content_hash(document.root()).err().map(|e| e.to_string()),
            "signature" => {
                sig::sign(&document, &key, &Header::new("k")).err().map(|e| e.to_string())
            }
            "trace_commitment" => Trace::new().add(document.root()).err().map(|e| e.to_string()),
            _ => bail!("this runner cannot produce {product:?}"),
        };
        let error = error.context("it was produced")?;
        ensure!(error.contains(&path), "the refusal does not name {path}: {error}");
        Ok(())
    }))
}
