//! How a receipt names its working tree, its command and the receipt that it reviews.
//! `awr run` writes these marks, and the gate reads them.

use awr_model::digest::Encoding;
use awr_model::{Digest, Value};

/// The `kind` of the evidence whose digest is the working tree's.
pub const TREE: &str = "awr-tree/v1";
/// The `kind` of the evidence whose digest is that of a checker's [`arguments`].
pub const ARGUMENTS: &str = "awr-arguments/v1";
/// The member of that evidence's `metadata` that names the subfolder in which the command ran.
/// At the top of the tree there is none.
pub const FOLDER: &str = "folder";
/// The `relationship` of the lineage edge whose `ref.digest` is the checked receipt's content hash.
pub const REVIEWS: &str = "reviews";
/// The `ref.type` of an artifact whose `ref.id` is a relative path.
pub const FILE: &str = "file";

/// The digest of a command: SHA-256 of its words, each followed by a zero byte.
pub fn arguments(words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Digest {
    let mut bytes = Vec::new();
    for word in words {
        bytes.extend_from_slice(word.as_ref());
        bytes.push(0);
    }
    Digest::of(bytes)
}

/// The content hashes that `receipt` reviews, each `None` if unreadable. A work receipt has none.
pub(crate) fn reviewed(receipt: Value<'_>) -> impl Iterator<Item = Option<Digest>> {
    let edges = receipt.get("lineage").into_iter().flat_map(|lineage| lineage.items("references"));
    edges
        .filter(|edge| edge.str("relationship") == Some(REVIEWS))
        .map(|edge| sha256(edge.get("ref")?.get("digest")?))
}

/// The digest of the evidence of this `kind`. A receipt that states two has none.
pub fn evidence(receipt: Value<'_>, kind: &str) -> Option<Digest> {
    let mut found = receipt.items("evidence").filter(|evidence| evidence.str("kind") == Some(kind));
    let only = found.next().filter(|_| found.next().is_none())?;
    sha256(only.get("digest")?)
}

/// Whether a checker ran its command below the top of the tree, where it may mean something else.
pub(crate) fn ran_in_subfolder(receipt: Value<'_>) -> bool {
    let mut arguments = receipt.items("evidence").filter(|it| it.str("kind") == Some(ARGUMENTS));
    arguments.any(|it| it.get("metadata").and_then(|metadata| metadata.get(FOLDER)).is_some())
}

/// A receipt's `{algorithm, value, encoding}`, if it is a SHA-256 digest.
pub(crate) fn sha256(digest: Value<'_>) -> Option<Digest> {
    let encoding = digest.str("encoding").map_or(Some(Encoding::Hex), Encoding::named)?;
    let value =
        digest.str("value").filter(|_| digest.str("algorithm").is_some_and(Digest::is_algorithm));
    Digest::decode(value?, encoding).ok()
}
