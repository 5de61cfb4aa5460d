//! The file that discloses one span: the span, and its inclusion proof.

use std::path::Path;

use awr_model::digest::{Commitment, Encoding, Proof};
use awr_model::jcs::Limits;
use awr_model::{Digest, Document, Value};

use crate::exit::Failure;
use crate::files;
use crate::terminal::path_text;

/// The file's text. It holds no root: a checker must get that from the receipt.
pub(super) fn write(span: Value<'_>, proof: &Proof) -> String {
    let Proof { leaf_index, leaf_count, audit_path } = proof;
    let path: Vec<_> = audit_path.iter().map(|hash| format!("\n    \"{hash}\"")).collect();
    let (construction, path, span) = (Commitment::CONSTRUCTION, path.join(","), span.source());
    format!(
        r#"{{
  "construction": "{construction}",
  "leaf_index": {leaf_index},
  "leaf_count": {leaf_count},
  "audit_path": [{path}
  ],
  "span": {span}
}}
"#
    )
}

/// The span and the proof in a file, or the name of the member that is missing or malformed.
pub(super) fn read(file: Value<'_>) -> Result<(Value<'_>, Proof), &'static str> {
    let count = |name| file.get(name).and_then(|it| it.as_i64()?.try_into().ok()).ok_or(name);
    let hash = |item: Value<'_>| Digest::decode(item.as_str()?, Encoding::Hex).ok();
    if file.str("construction") != Some(Commitment::CONSTRUCTION) {
        return Err("construction");
    }
    let path = file.get("audit_path").and_then(|it| it.as_array()?.iter().map(hash).collect());
    let proof = Proof {
        leaf_index: count("leaf_index")?,
        leaf_count: count("leaf_count")?,
        audit_path: path.ok_or("audit_path")?,
    };
    Ok((file.get("span").ok_or("span")?, proof))
}

/// The JSON of a proof or of one span.
pub(super) fn load(path: &Path) -> Result<Document<'static>, Failure> {
    let name = path_text(path);
    let text = files::read_text(path).map_err(|error| Failure::invalid(&name, error))?;
    // A proof holds its span one level down.
    let limits = Limits { max_depth: Limits::default().max_depth + 1, ..Limits::default() };
    Document::parse_with(text, limits).map_err(|error| Failure::invalid(&name, error))
}
