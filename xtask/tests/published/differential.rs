//! Our schemas and the published ones accept the same mutated receipts.

use std::cell::Cell;

use anyhow::Result;
use awr_model::schema::Scope;
use awr_model::schema::{self, is_uri_reference};
use awr_model::{Document, REVIEW_EXTENSION, Timestamp};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::read_json;

const CASES: u32 = 3000;

#[test]
#[ignore = "needs the shared folder"]
fn receipts() -> Result<()> {
    let members = read_json("upstream/schema/agent-work-receipt.v0.3.schema.json")?;
    for minor in 1..=3 {
        let published = format!("upstream/schema/agent-work-receipt.v0.{minor}.schema.json");
        let base = read_json(&format!("cases/bases/full.v0.{minor}.json"))?;
        // A receipt that names another version is for that version's schema.
        let version = base["schema_version"].clone();
        agree(&read_json(&published)?, &members, &base, |receipt| {
            receipt.str("schema_version") == version.as_str()
                && schema::check(receipt, Scope::First).is_ok()
        })?;
    }
    Ok(())
}

#[test]
#[ignore = "needs the shared folder"]
fn review_extension() -> Result<()> {
    let published = read_json("upstream/schema/extensions/org.orgx.review.v1.schema.json")?;
    let receipt: Value = serde_json::from_str(include_str!("../../../fixtures/review.json"))?;
    let base = &receipt["extensions"][REVIEW_EXTENSION];
    agree(&published, &published, base, |review| schema::check_review(review, Scope::First).is_ok())
}

/// Mutates `base` with the member names, words and bounds that `vocabulary`, a schema, mentions.
fn agree(
    published: &Value,
    vocabulary: &Value,
    base: &Value,
    ours: impl Fn(awr_model::Value<'_>) -> bool,
) -> Result<()> {
    // The two formats are the contract's, and have tests of their own.
    let published = jsonschema::options()
        .should_validate_formats(true)
        .with_format("date-time", |text: &str| Timestamp::parse(text).is_some())
        .with_format("uri-reference", is_uri_reference)
        .build(published)?;
    let mutator = Mutator::new(base, vocabulary);
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(8785), None);
    let config = Config { cases: CASES, rng_seed, failure_persistence, ..Config::default() };
    let accepted = Cell::new(0);
    let outcome = TestRunner::new(config).run(&(0..6, any::<[Index; 3]>()), |(kind, choices)| {
        let mutant = mutator.mutant(kind, choices);
        let (verdict, document) =
            (published.is_valid(&mutant), Document::parse(mutant.to_string())?);
        accepted.set(accepted.get() + u32::from(verdict));
        prop_assert_eq!(
            ours(document.root()),
            verdict,
            "{:.300}",
            json_patch::diff(base, &mutant).to_string()
        );
        Ok(())
    });
    assert_eq!(outcome.map_err(|failure| failure.to_string()), Ok(()));
    let both_verdicts = (CASES / 10..CASES * 9 / 10).contains(&accepted.get());
    assert!(both_verdicts, "{} of {CASES} were accepted", accepted.get());
    Ok(())
}

struct Mutator<'a> {
    base: &'a Value,
    places: Vec<(String, &'a Value)>,
    names: Vec<&'a String>,
    values: Vec<Value>,
    sizes: Vec<usize>,
}

impl<'a> Mutator<'a> {
    fn new(base: &'a Value, schema: &'a Value) -> Self {
        let mut values =
            vec![json!(null), json!(true), json!([]), json!({}), json!(""), json!(" ")];
        values.extend([-1e16, -1.0, 0.0, 0.5, 1.0, 1.5, 1e16].map(Value::from));
        let (mut names, mut sizes) = (Vec::new(), vec![0, 1]);
        for (_, rule) in descendants(schema, String::new()) {
            names.extend(rule["properties"].as_object().into_iter().flat_map(|map| map.keys()));
            values.extend(rule["enum"].as_array().into_iter().flatten().cloned());
            let bounds = ["maxLength", "maxItems"].map(|keyword| rule[keyword].as_u64());
            let bounds = bounds.into_iter().flatten().filter_map(|size| usize::try_from(size).ok());
            sizes.extend(bounds.flat_map(|size| [size, size + 1]));
        }
        sizes.sort_unstable();
        sizes.dedup();
        Self { base, places: descendants(base, String::new()), names, values, sizes }
    }

    fn mutant(&self, kind: i32, [place, first, second]: [Index; 3]) -> Value {
        let mut mutant = self.base.clone();
        let target = mutant.pointer_mut(&place.get(&self.places).0).expect("it is in the base");
        let (size, borrowed) = (*first.get(&self.sizes), second.get(&self.places).1.clone());
        match (kind, target) {
            (0..=1, Value::Object(members)) if !members.is_empty() => {
                let name = members.keys().nth(first.index(members.len())).cloned();
                members.shift_remove(&name.unwrap_or_default());
            }
            (2..=3, Value::Object(members)) => {
                members.insert(first.get(&self.names).to_string(), borrowed);
            }
            // The longest lists would take most of the time.
            (0..=3, Value::Array(items)) if size <= 1001 => {
                items.resize(size, items.first().cloned().unwrap_or(borrowed));
            }
            (0..=1, Value::String(text)) => *text = text.chars().cycle().take(size).collect(),
            (4, target) => *target = borrowed,
            (_, target) => *target = first.get(&self.values).clone(),
        }
        mutant
    }
}

/// `value` and all within it, each with its pointer.
fn descendants(value: &Value, pointer: String) -> Vec<(String, &Value)> {
    let items = value.as_array().into_iter().flatten().enumerate();
    let members = value.as_object().into_iter().flatten();
    let children = items
        .map(|(index, item)| (index.to_string(), item))
        .chain(members.map(|(name, one)| (name.replace('~', "~0").replace('/', "~1"), one)));
    let mut all: Vec<_> =
        children.flat_map(|(step, one)| descendants(one, format!("{pointer}/{step}"))).collect();
    all.push((pointer, value));
    all
}
