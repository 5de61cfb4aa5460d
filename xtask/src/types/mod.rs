//! The types of a receipt in Python and TypeScript, from the schemas.

mod python;
mod typescript;

use serde_json::Value;

const HEADER: &str = "Written by `cargo xtask sync` from the schemas. Do not edit it.";

/// Where a definition's type has the reference implementation's name, and not its own.
const RECEIPT_NAMES: &[(&str, &str)] = &[
    ("check", "VerificationCheck"),
    ("content_hash", "ContentDigest"),
    ("edge", "LineageEdge"),
    ("intervention", "HumanIntervention"),
    ("metric", "OutcomeMetric"),
    ("money", "MoneyLimit"),
    ("provenance", "ProvenanceEntry"),
    ("reference", "ExternalReference"),
    ("scope", "AuthorityScope"),
    ("step", "TrajectoryStep"),
];
const REVIEW_NAMES: &[(&str, &str)] = &[("commit", "CommitRef"), ("extent", "LayerStatus")];

enum Type {
    String,
    Number,
    Integer,
    Boolean,
    FreeObject,
    Words(Vec<String>),
    List(Box<Type>),
    Either(Vec<Type>),
    Named(String),
}

struct Member {
    name: String,
    kind: Type,
    is_required: bool,
    about: Option<String>,
}

enum Shape {
    Record(Vec<Member>),
    Alias(Type),
}

struct Definition {
    name: String,
    about: Option<String>,
    shape: Shape,
}

/// Each file, by its path from the workspace's folder.
pub(crate) fn files() -> Vec<(String, String)> {
    let schemas = crate::schemas::all();
    let named = |start: &'static str| {
        schemas.iter().filter(move |(name, _)| name.starts_with(start)).map(|(_, schema)| schema)
    };
    // The latest version has every member of the earlier ones, so its types serve for all.
    let mut receipt = named("receipt.").next_back().cloned().unwrap_or_default();
    let versions: Vec<_> =
        named("receipt.").map(|it| it["properties"]["schema_version"]["const"].clone()).collect();
    receipt["properties"]["schema_version"] = serde_json::json!({ "enum": versions });
    let review = named("review.").next_back().cloned().unwrap_or_default();

    let receipt = Schema { root: &receipt, names: RECEIPT_NAMES }.definitions("Receipt");
    let review = Schema { root: &review, names: REVIEW_NAMES }.definitions("Extension");
    let typescript = typescript::file(&[("AgentWork", &receipt), ("OrgxReview", &review)]);
    vec![
        ("bindings/javascript/src/receipt.ts".into(), typescript),
        ("bindings/python/agent_work_receipt/receipt.py".into(), python::file(&receipt)),
    ]
}

struct Schema<'a> {
    root: &'a Value,
    names: &'a [(&'a str, &'a str)],
}

impl Schema<'_> {
    fn definitions(&self, root_name: &str) -> Vec<Definition> {
        let mut all = vec![self.definition(root_name.into(), self.root)];
        for (key, schema) in self.root["$defs"].as_object().into_iter().flatten() {
            if has_a_name(schema) {
                all.push(self.definition(self.name(key), schema));
            }
        }
        all
    }

    fn definition(&self, name: String, schema: &Value) -> Definition {
        let Some(properties) = schema["properties"].as_object() else {
            return Definition {
                name,
                about: about(schema),
                shape: Shape::Alias(self.kind(schema)),
            };
        };
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let mut members = Vec::new();
        for (name, member) in properties {
            members.push(Member {
                name: name.clone(),
                kind: self.kind(member),
                is_required: required.iter().any(|it| it == name),
                about: about(member),
            });
        }
        Definition { name, about: about(schema), shape: Shape::Record(members) }
    }

    fn name(&self, key: &str) -> String {
        match self.names.iter().find(|(known, _)| *known == key) {
            Some((_, name)) => (*name).into(),
            None => key.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect(),
        }
    }

    fn kind(&self, schema: &Value) -> Type {
        if let Some(key) = schema["$ref"].as_str().and_then(|it| it.strip_prefix("#/$defs/")) {
            let target = &self.root["$defs"][key];
            return if has_a_name(target) {
                Type::Named(self.name(key))
            } else {
                self.kind(target)
            };
        }
        if let Some(word) = schema.get("const") {
            return Type::Words(vec![word.to_string()]);
        }
        if let Some(words) = schema["enum"].as_array() {
            return Type::Words(words.iter().map(Value::to_string).collect());
        }
        match schema["type"].as_array() {
            Some(names) => Type::Either(names.iter().map(|it| self.plain(it, schema)).collect()),
            None => self.plain(&schema["type"], schema),
        }
    }

    fn plain(&self, name: &Value, schema: &Value) -> Type {
        match name.as_str() {
            Some("string") => Type::String,
            Some("number") => Type::Number,
            Some("integer") => Type::Integer,
            Some("boolean") => Type::Boolean,
            Some("object") => Type::FreeObject,
            Some("array") => Type::List(Box::new(self.kind(&schema["items"]))),
            _ => panic!("no type stands for {schema}"),
        }
    }
}

fn has_a_name(schema: &Value) -> bool {
    schema.get("properties").is_some() || schema.get("enum").is_some()
}

fn about(schema: &Value) -> Option<String> {
    schema["description"].as_str().map(Into::into)
}
