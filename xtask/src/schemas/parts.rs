//! The vocabulary in which the schemas are written.

use serde_json::{Map, Value, json};

pub(super) const MAX_SAFE: i64 = (1 << 53) - 1;

/// Schemas by their name under `$defs`.
pub(super) type Definitions = Vec<(&'static str, Value)>;

/// The definition `name`.
pub(super) fn def(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

pub(super) fn id() -> Value {
    def("id")
}

pub(super) fn label() -> Value {
    def("label")
}

pub(super) fn prose() -> Value {
    def("prose")
}

pub(super) fn time() -> Value {
    def("time")
}

pub(super) fn flag() -> Value {
    json!({ "type": "boolean" })
}

pub(super) fn number(minimum: i64, maximum: i64) -> Value {
    json!({ "type": "number", "minimum": minimum, "maximum": maximum })
}

pub(super) fn text(maximum: u32) -> Value {
    json!({ "type": "string", "minLength": 1, "maxLength": maximum })
}

pub(super) fn matching(pattern: &str) -> Value {
    json!({ "type": "string", "pattern": pattern })
}

/// One of the space-separated words. A value of another type breaks `enum`.
pub(super) fn among(words: &str) -> Value {
    json!({ "enum": words.split(' ').collect::<Vec<_>>() })
}

/// One of the space-separated words. A value of another type breaks `type`.
pub(super) fn word(words: &str) -> Value {
    json!({ "type": "string" }).and(among(words))
}

pub(super) fn exactly(text: &str) -> Value {
    json!({ "const": text })
}

pub(super) fn list(maximum: u32, items: Value) -> Value {
    json!({ "type": "array", "maxItems": maximum, "items": items })
}

pub(super) fn ids() -> Value {
    list(1000, id())
}

/// A closed object. A member's name ends in `!` if it is required, or in `@N` if v0.N added it.
pub(super) fn record<const N: usize>(about: &str, members: [(&str, Value); N]) -> Value {
    let required: Vec<_> = members.iter().filter_map(|(name, _)| name.strip_suffix('!')).collect();
    let properties: Map<_, _> =
        members.iter().map(|(name, schema)| (name.replace('!', ""), schema.clone())).collect();
    json!({
        "description": about,
        "type": "object",
        "additionalProperties": false,
        "required": required,
        "properties": properties,
    })
}

pub(super) trait Refine: Sized {
    /// With more keywords.
    fn and(self, keywords: Value) -> Self;

    fn about(self, description: &str) -> Self {
        self.and(json!({ "description": description }))
    }

    /// With the value that messages suggest.
    fn example(self, example: &str) -> Self {
        self.and(json!({ "examples": [example] }))
    }

    fn not_empty(self) -> Self {
        self.and(json!({ "minItems": 1 }))
    }
}

impl Refine for Value {
    fn and(mut self, keywords: Value) -> Value {
        if let (Value::Object(schema), Value::Object(keywords)) = (&mut self, keywords) {
            schema.extend(keywords);
        }
        self
    }
}

/// The patterns of a SHA-256 digest in each encoding but hex, whose case varies.
const BASE64_DIGESTS: [(&str, &str); 2] = [
    ("base64", "^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$"),
    ("base64url", "^[A-Za-z0-9_-]{42}[AEIMQUYcgkosw048]$"),
];

/// Holds a digest's `value` to the pattern of its `encoding`, which is hex when unstated.
pub(super) fn fits_encoding(hex: &str) -> Value {
    let rule = |encoding: &str, pattern: &str| {
        let mut condition = json!({ "properties": { "encoding": exactly(encoding) } });
        if encoding != "hex" {
            condition["required"] = json!(["encoding"]);
        }
        json!({ "if": condition, "then": { "properties": { "value": { "pattern": pattern } } } })
    };
    let rules = [("hex", hex)].into_iter().chain(BASE64_DIGESTS);
    json!({ "allOf": rules.map(|(encoding, pattern)| rule(encoding, pattern)).collect::<Vec<_>>() })
}

/// The definitions that the receipt and its review extension share. `free` bounds a free-form value.
pub(super) fn basics(free: Value) -> Definitions {
    let visible = |maximum| text(maximum).and(json!({ "pattern": "\\S" }));
    let time = json!({ "type": "string", "format": "date-time" }).example("2027-01-31T09:30:00Z");
    let inside = json!({ "items": def("free_value"), "additionalProperties": def("free_value") });
    let object = json!({ "type": "object", "additionalProperties": def("free_value") });
    vec![
        ("id", visible(512).about("An opaque identifier, compared exactly.")),
        ("label", visible(512).about("A name or a short phrase.")),
        ("prose", visible(20000).about("Text for people.")),
        ("time", time.about("A date and a time of day, with its offset from UTC.")),
        ("confidence", number(0, 1).about("From 0, a guess, to 1, certain.")),
        ("free_value", free.and(inside).about("Any JSON. Each keyword binds only its own type.")),
        ("free_object", object.about("Data of the producer's own choosing.")),
    ]
}

/// A whole schema: `root` as of v0.`minor`, with the definitions that it reaches.
pub(super) fn document(
    name: &str,
    title: &str,
    minor: u8,
    mut root: Value,
    mut definitions: Definitions,
) -> Value {
    as_of(minor, &mut root);
    definitions.iter_mut().for_each(|(_, schema)| as_of(minor, schema));
    let (mut reached, mut seen) = (Map::new(), root.to_string());
    while let Some(index) =
        definitions.iter().position(|(name, _)| seen.contains(&format!("\"#/$defs/{name}\"")))
    {
        let (name, schema) = definitions.remove(index);
        seen.push_str(&schema.to_string());
        reached.insert(name.into(), schema);
    }
    let head = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": format!("urn:awr:schema:{name}"),
        "title": title,
    });
    head.and(root).and(json!({ "$defs": reached }))
}

/// Drops the members that a later version added, and the marks of the rest.
fn as_of(minor: u8, schema: &mut Value) {
    if let Some(Value::Object(members)) = schema.get_mut("properties") {
        let kept = std::mem::take(members).into_iter().filter_map(|(name, member)| {
            let (name, since) = name.split_once('@').unwrap_or((&name, "1"));
            since.parse().is_ok_and(|since: u8| since <= minor).then(|| (name.to_owned(), member))
        });
        *members = kept.collect();
    }
}
