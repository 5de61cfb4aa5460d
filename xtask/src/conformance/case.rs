//! A receipt-level vector: a file, the keys to check it with, and what must be found.

use anyhow::{Context, Result, bail, ensure};
use json_patch::Patch;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::suite::Record;

/// The string of a patched receipt that `raw` takes the place of.
const PLACEHOLDER: &str = r#""@raw""#;
/// Twice what a receipt may take, which is enough to test that limit.
const MAX_RAW_BYTES: usize = 2 * awr_model::MAX_BYTES;

#[derive(Default)]
pub(super) struct Case {
    pub(super) file: Vec<u8>,
    pub(super) keys: Keys,
    /// More arguments for a program.
    pub(super) arguments: Vec<String>,
    /// By the names that `facts` gives them.
    pub(super) expected: Map<String, Value>,
    /// What a program's output for people must not contain.
    pub(super) output_lacks: Option<String>,
}

#[derive(Clone, Default)]
pub(super) enum Keys {
    #[default]
    None,
    One(String),
    /// The text of a file with one key.
    File(String),
    Set(Value),
}

/// A piece of a file that a JSON value cannot express.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Raw {
    Text(String),
    Bytes { bytes: Vec<u8> },
    Repeated { repeat: String, times: usize },
}

impl Case {
    pub(super) fn of(receipt: &Value, keys: Keys) -> Self {
        Self { file: receipt.to_string().into(), keys, ..Self::default() }
    }

    /// Adds an expectation, if there is one.
    pub(super) fn expect(mut self, fact: &str, value: Option<Value>) -> Self {
        self.expected.extend(value.map(|value| (fact.into(), value)));
        self
    }

    pub(super) fn read(vector: &mut Record) -> Result<Self> {
        let keys =
            match (vector.optional("key")?, vector.optional("key_file")?, vector.optional("jwks")?)
            {
                (None, None, None) => Keys::None,
                (Some(key), None, None) => Keys::One(key),
                (None, Some(text), None) => Keys::File(text),
                (None, None, Some(set)) => Keys::Set(set),
                _ => bail!("give one of \"key\", \"key_file\" and \"jwks\""),
            };
        let expected: Map<_, _> = vector.take("expected")?;
        ensure!(!expected.is_empty(), "it expects nothing");
        Ok(Self {
            file: encoded(content(vector)?, vector.optional("byte_order_mark")?)?,
            keys,
            arguments: vector.optional("arguments")?.unwrap_or_default(),
            expected,
            output_lacks: vector.optional("output_lacks")?,
        })
    }
}

/// `base` with the vector's RFC 6902 patch.
pub(super) fn patched(mut base: Value, vector: &mut Record) -> Result<Value> {
    json_patch::patch(&mut base, &vector.optional::<Patch>("patch")?.unwrap_or_default())?;
    Ok(base)
}

/// `base` with the vector's `value` in the place of what is at its `json_pointer`.
pub(super) fn tampered(mut base: Value, vector: &mut Record) -> Result<Value> {
    vector.assume("operation", "replace")?;
    let pointer: String = vector.take("json_pointer")?;
    *base.pointer_mut(&pointer).context("the pointer finds nothing")? = vector.take("value")?;
    Ok(base)
}

fn content(vector: &mut Record) -> Result<Vec<u8>> {
    let receipt = vector.file("base")?.map(|base| patched(base, vector)).transpose()?;
    let raw = vector.optional("raw")?.map(joined).transpose()?;
    match (receipt.map(|receipt| format!("{receipt:#}")), raw) {
        (Some(text), Some(raw)) => {
            let (before, after) = text.split_once(PLACEHOLDER).context("no string is \"@raw\"")?;
            Ok([before.as_bytes(), &raw, after.as_bytes()].concat())
        }
        (text, raw) => text.map(Into::into).or(raw).context("give \"base\" or \"raw\""),
    }
}

fn joined(pieces: Vec<Raw>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for piece in pieces {
        let (bytes, times) = match piece {
            Raw::Text(text) => (text.into_bytes(), 1),
            Raw::Bytes { bytes } => (bytes, 1),
            Raw::Repeated { repeat, times } => (repeat.into_bytes(), times),
        };
        let length = bytes.len().saturating_mul(times).saturating_add(out.len());
        ensure!(length <= MAX_RAW_BYTES, "\"raw\" is longer than {MAX_RAW_BYTES} bytes");
        out.append(&mut bytes.repeat(times));
    }
    Ok(out)
}

fn encoded(content: Vec<u8>, mark: Option<String>) -> Result<Vec<u8>> {
    let Some(encoding) = mark else { return Ok(content) };
    let text = format!("\u{FEFF}{}", String::from_utf8(content)?);
    Ok(match &*encoding {
        "utf-8" => text.into(),
        "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => bail!("\"byte_order_mark\" is not utf-8, utf-16le or utf-16be"),
    })
}
