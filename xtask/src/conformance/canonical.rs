//! Vectors on JSON text and its RFC 8785 form.

use anyhow::{Context, Result, ensure};
use awr_jcs::{self as jcs, ErrorKind};
use awr_model::{Digest, Document};
use serde_json::Value;

use super::suite::{Record, Vector, same};

const LAYER: &str = "canonical";

pub(super) fn read(file: &mut Record, out: &mut Vec<Vector>) -> Result<()> {
    let kinds = [
        ("canonicalization_vectors", form as fn(&mut Record) -> _),
        ("number_serialization_vectors", number),
        ("canonical_equivalence_vectors", equivalence),
        ("canonical_difference_vectors", difference),
        ("raw_json_negative_vectors", repeated_member),
    ];
    for (kind, read) in kinds {
        file.each(kind, |vector| read(vector).map(|vector| out.push(vector)))?;
    }
    Ok(())
}

/// The canonical form, which must be the same from text and from a value.
fn canonical(value: &Value) -> Result<String> {
    let from_text = String::from_utf8(jcs::canonicalize(value.to_string())?)?;
    same("the form from a value", &jcs::to_string(value)?, &from_text)?;
    Ok(from_text)
}

fn has_form(value: &Value, expected: &str) -> Result<()> {
    same("the canonical form", canonical(value)?, expected)
}

fn form(vector: &mut Record) -> Result<Vector> {
    let (input, hash): (Value, String) = (vector.take("input")?, vector.take("sha256_hex")?);
    let expected: String = vector.take("canonical_json")?;
    Ok(Vector::function(LAYER, vector.take::<String>("name")?, move || {
        has_form(&input, &expected)?;
        same("the hash", &Digest::of(&expected).to_string(), &hash)
    }))
}

fn number(vector: &mut Record) -> Result<Vector> {
    let (bits, input): (String, Value) = (vector.take("ieee754")?, vector.take("input")?);
    let expected: String = vector.take("canonical_json")?;
    let double = f64::from_bits(u64::from_str_radix(&bits, 16)?);
    Ok(Vector::function(LAYER, format!("number-{bits}"), move || {
        has_form(&input, &expected)?;
        has_form(&double.into(), &expected)
    }))
}

fn equivalence(vector: &mut Record) -> Result<Vector> {
    let sides: [Value; 2] = [vector.take("left")?, vector.take("right")?];
    let expected: String = vector.take("canonical_json")?;
    Ok(Vector::function(LAYER, vector.take::<String>("name")?, move || {
        sides.iter().try_for_each(|side| has_form(side, &expected))
    }))
}

fn difference(vector: &mut Record) -> Result<Vector> {
    let (left, right): (Value, Value) = (vector.take("left")?, vector.take("right")?);
    Ok(Vector::function(LAYER, vector.take::<String>("name")?, move || {
        ensure!(canonical(&left)? != canonical(&right)?, "both sides have one form");
        Ok(())
    }))
}

fn repeated_member(vector: &mut Record) -> Result<Vector> {
    let text: String = vector.take("raw_json")?;
    let (member, path): (String, String) = (vector.take("member")?, vector.take("path")?);
    Ok(Vector::function("text", vector.take::<String>("name")?, move || {
        let error = Document::parse(&text).err().context("it was accepted")?;
        let named = matches!(error.kind(), ErrorKind::DuplicateMember(name) if *name == member);
        ensure!(named, "it was refused for another reason: {error}");
        same("the pointer", error.pointer(), &path)
    }))
}
