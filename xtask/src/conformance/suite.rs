//! Reading a folder of vector files. A member that nothing here reads is an error, so that no
//! kind of vector and no expectation is passed over.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use awr_model::Document;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::case::Case;
use super::{canonical, integrity, policy, signatures, spans, traces, trees};

const VERSIONS: [&str; 2] =
    ["agent-work-receipt-integrity-vectors/v0.1", "agent-work-receipt-v0.3-vectors/v1"];

pub(super) struct Vector {
    pub(super) layer: String,
    pub(super) name: String,
    pub(super) test: Test,
}

pub(super) enum Test {
    /// It calls the libraries itself, so no other program can take it.
    Function(Box<dyn Fn() -> Result<()>>),
    /// A receipt and what is found about it, by a library or a program.
    Receipt(Case),
    /// Likewise, about what only a program has: arguments, exit codes and output.
    Command(Case),
}

impl Vector {
    pub(super) fn new(layer: &str, name: impl Into<String>, test: Test) -> Self {
        Self { layer: layer.into(), name: name.into(), test }
    }

    pub(super) fn function(
        layer: &str,
        name: impl Into<String>,
        test: impl Fn() -> Result<()> + 'static,
    ) -> Self {
        Self::new(layer, name, Test::Function(Box::new(test)))
    }
}

/// An object of a vector file. Its members are taken one by one, and none may be left.
pub(super) struct Record {
    members: Map<String, Value>,
    /// The vector file's folder, where its paths start.
    folder: PathBuf,
}

impl Record {
    pub(super) fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let member = self.members.shift_remove(name).map(serde_json::from_value);
        member.transpose().with_context(|| format!("in {name:?}"))
    }

    pub(super) fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.optional(name)?.with_context(|| format!("{name:?} is missing"))
    }

    /// Takes a member that says what the vectors assume, which must be what we implement.
    pub(super) fn assume(&mut self, name: &str, ours: impl Into<Value>) -> Result<()> {
        let stated = self.optional::<Value>(name)?;
        stated.map_or(Ok(()), |stated| same(name, ours.into(), stated))
    }

    /// Takes a path, and reads the JSON file there.
    pub(super) fn file(&mut self, name: &str) -> Result<Option<Value>> {
        self.optional::<PathBuf>(name)?.map(|path| read_json(&self.folder.join(path))).transpose()
    }

    /// Takes an object or a list of objects, if there is one, and gives each to `read`.
    pub(super) fn each(
        &mut self,
        name: &str,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let items = match self.optional(name)? {
            Some(Value::Array(items)) => items,
            one => Vec::from_iter(one),
        };
        for (index, item) in items.into_iter().enumerate() {
            Self::read(item, &self.folder, &mut read)
                .with_context(|| format!("in {name}[{index}]"))?;
        }
        Ok(())
    }

    fn read(value: Value, folder: &Path, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Value::Object(members) = value else { bail!("not an object") };
        let mut record = Self { members, folder: folder.into() };
        read(&mut record)?;
        record.members.retain(|name, _| !matches!(&**name, "description" | "departure"));
        let unknown: Vec<_> = record.members.keys().collect();
        ensure!(unknown.is_empty(), "this runner does not know {unknown:?}");
        Ok(())
    }
}

/// Fails unless `found` is `expected`.
pub(super) fn same<T: PartialEq<U> + Debug, U: Debug>(
    what: &str,
    found: T,
    expected: U,
) -> Result<()> {
    ensure!(found == expected, "{what} is {found:?}, and should be {expected:?}");
    Ok(())
}

/// The vectors of every file in `folder`, or in its `conformance/` if it has one.
pub(super) fn load(folder: &Path) -> Result<Vec<Vector>> {
    let inner = folder.join("conformance");
    let folder = if inner.is_dir() { &inner } else { folder };
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    let mut vectors = Vec::new();
    for path in paths {
        let file = read_json(&path)?;
        // The published suite keeps a schema beside its vectors.
        if file.get("$schema").is_none() || file.get("vector_version").is_some() {
            Record::read(file, folder, |file| read_file(file, &mut vectors))
                .with_context(|| format!("cannot use {}", path.display()))?;
        }
    }
    Ok(vectors)
}

fn read_file(file: &mut Record, all: &mut Vec<Vector>) -> Result<()> {
    let version: String = file.take("vector_version")?;
    ensure!(VERSIONS.contains(&&*version), "its vector_version is not one of {VERSIONS:?}");
    file.assume("canonicalization", "RFC 8785")?;
    let scope = "receipt_without_integrity";
    let hash = json!({ "algorithm": "sha-256", "scope": scope, "input_encoding": "utf-8" });
    file.assume("content_hash", hash)?;

    let mut vectors = Vec::new();
    canonical::read(file, &mut vectors)?;
    let kinds = [
        ("validation_vectors", "validation", Test::Receipt as fn(_) -> _),
        ("file_vectors", "text", Test::Receipt),
        ("command_vectors", "command", Test::Command),
    ];
    for (kind, layer, test) in kinds {
        file.each(kind, |vector| {
            let name: String = vector.take("name")?;
            vectors.push(Vector::new(layer, name, test(Case::read(vector)?)));
            Ok(())
        })?;
    }
    integrity::read(file, &mut vectors)?;
    signatures::read(file, &mut vectors)?;
    traces::read(file, &mut vectors)?;
    trees::read(file, &mut vectors)?;
    spans::read(file, &mut vectors)?;
    policy::read(file, &mut vectors)?;
    if let Some(layer) = file.optional::<String>("layer")? {
        vectors.iter_mut().for_each(|vector| vector.layer.clone_from(&layer));
    }
    all.append(&mut vectors);
    Ok(())
}

fn read_json(path: &Path) -> Result<Value> {
    let read = || -> Result<Value> {
        let bytes = fs::read(path)?;
        // Our own parser goes first, because serde_json would let a repeated member hide vectors.
        Ok(serde_json::from_str(Document::parse(awr_model::decode(&bytes)?)?.text())?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
