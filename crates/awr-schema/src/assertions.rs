//! A schema in the form that the validator compiles and runs soonest.

use awr_jcs::Value;
use serde_json::{Map, Value as Json};

use crate::{pattern, rule};

/// The records that many members refer to. Copies of them would take long to compile, and
/// `free_value` refers to itself.
const SHARED: [&str; 4] = ["actor", "reference", "digest", "free_value"];

/// The same rules as `root`: without annotations, with patterns as formats, and with every
/// definition but the [`SHARED`] ones written where it is used.
pub(crate) fn of(root: Value<'_>) -> Json {
    convert(root, root)
}

fn convert<'a>(schema: Value<'a>, root: Value<'a>) -> Json {
    if let Some(text) = schema.as_str() {
        return text.into();
    }
    if let Some(items) = schema.as_array() {
        return items.iter().map(|item| convert(item, root)).collect();
    }
    let Some(keywords) = schema.as_object() else {
        return schema.source().parse().unwrap_or_default();
    };
    if let Some(name) = rule::target_name(schema)
        && !SHARED.contains(&name)
        && let Some(definition) = rule::target(schema, root)
    {
        return convert(definition, root);
    }
    let mut converted = Map::with_capacity(keywords.len());
    for (mut keyword, value) in keywords.iter() {
        let value = match keyword {
            "$schema" | "$id" | "description" | "examples" | "title" => continue,
            "properties" => named(value, root, |_| true),
            "$defs" => named(value, root, |name| SHARED.contains(&name)),
            "pattern" if value.as_str().is_some_and(pattern::is_listed) => {
                assert!(keywords.get("format").is_none(), "a pattern would replace a format");
                keyword = "format";
                convert(value, root)
            }
            _ => convert(value, root),
        };
        converted.insert(keyword.into(), value);
    }
    converted.into()
}

/// The members of an object of schemas whose names are `wanted`.
fn named<'a>(schemas: Value<'a>, root: Value<'a>, wanted: fn(&str) -> bool) -> Json {
    let schemas = schemas.as_object().expect("an embedded schema names its parts in an object");
    let mut converted = Map::with_capacity(schemas.len());
    for (name, schema) in schemas.iter() {
        if wanted(name) {
            converted.insert(name.into(), convert(schema, root));
        }
    }
    converted.into()
}
