//! The gate, on receipts that the caller gives.

use std::collections::BTreeMap;

use awr_model::Digest;
use awr_model::digest::Encoding;
use awr_policy::{Gate, Workspace};
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::{json, keys};

/// What the caller knows of the working tree, as hex digests, and of the log.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    tree: Option<String>,
    files: BTreeMap<String, String>,
    /// The text of each receipt's proof, in their order.
    #[serde(default)]
    proofs: Vec<Option<String>>,
}

struct Given {
    tree: Option<Digest>,
    files: BTreeMap<String, Digest>,
}

impl Workspace for Given {
    fn tree(&self) -> Option<Digest> {
        self.tree
    }

    fn file(&self, path: &str) -> std::result::Result<Digest, String> {
        self.files.get(path).copied().ok_or_else(|| "is not among the given files".into())
    }
}

/// What `awr gate --json` prints for these receipts, without the names of files.
///
/// # Errors
/// The policy or an option cannot be used, or the policy needs a tree and none is given.
pub fn gate(policy: &[u8], receipts: &[Vec<u8>], options: &str) -> Result<String> {
    let policy = keys::policy(policy)?;
    let options: Options = json::options(options)?;
    let mut given = Given { tree: None, files: BTreeMap::new() };
    match options.tree {
        Some(tree) => given.tree = Some(digest("the tree", &tree)?),
        None if policy.needs_tree() => {
            let why = "it needs a working tree; give that tree's digest, or set tree = \"any\"";
            return Err(Error::about("the policy", why));
        }
        None => {}
    }
    for (path, hex) in options.files {
        given.files.insert(path, digest("a file's digest", &hex)?);
    }

    let (gate, verifier) = (Gate::new(&policy, &given), policy.verifier());
    let mut assessments = Vec::new();
    let mut proofs = options.proofs.into_iter();
    for verification in verifier.verify_all(receipts.iter().map(|bytes| Ok(&bytes[..]))) {
        assessments.push(gate.assess_with_proof(&verification, proofs.next().flatten().as_deref()));
    }
    Ok(json::write(&gate.decide(assessments)))
}

fn digest(what: &str, hex: &str) -> Result<Digest> {
    Digest::decode(hex, Encoding::Hex).map_err(|error| Error::about(what, error))
}
