//! Lets `jsonschema` read a parsed [`Document`] in place.

use std::borrow::Cow;
use std::iter::Map;

use awr_jcs::{Document, Items, Kind, Members, Name, Value};
use jsonschema::JsonType;
use jsonschema::json::{self, NodeIdentity};
use serde_json::Value as Json;

/// Longer than any name in our schemas. `jsonschema` copies a value's whole path into each error,
/// so a longer name is shown to it as `…`: it is unknown or free-form either way.
const LONGEST_NAME: usize = 20;

pub(crate) struct Tape;

#[derive(Clone, Copy)]
pub(crate) struct TapeNode<'a>(pub(crate) Value<'a>);
pub(crate) struct TapeObject<'a>(awr_jcs::Object<'a>);
pub(crate) struct TapeArray<'a>(awr_jcs::Array<'a>);
pub(crate) struct TapeNumber<'a>(Value<'a>);
pub(crate) struct TapeMembers<'a>(Members<'a>);

impl TapeNode<'_> {
    /// The [`Value::id`] that stands for the instance in an error.
    pub(crate) fn id_in(instance: &Json) -> usize {
        instance.as_u64().and_then(|id| id.try_into().ok()).unwrap_or_default()
    }
}

impl json::Json for Tape {
    type Node<'a> = TapeNode<'a>;
    type PreparedKey = Name;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Name {
        Name::new(key)
    }

    fn with_string_node<T>((): &mut (), text: &str, f: impl FnOnce(TapeNode<'_>) -> T) -> T {
        let document = Document::parse(Json::from(text).to_string());
        f(TapeNode(document.expect("a quoted string is JSON").root()))
    }
}

impl<'a> json::Node<'a, Tape> for TapeNode<'a> {
    type Object = TapeObject<'a>;
    type Array = TapeArray<'a>;
    type Number = TapeNumber<'a>;

    fn as_object(&self) -> Option<TapeObject<'a>> {
        self.0.as_object().map(TapeObject)
    }

    fn as_array(&self) -> Option<TapeArray<'a>> {
        self.0.as_array().map(TapeArray)
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.0.as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<TapeNumber<'a>> {
        (self.0.kind() == Kind::Number).then_some(TapeNumber(self.0))
    }

    fn as_boolean(&self) -> Option<bool> {
        self.0.as_bool()
    }

    fn is_null(&self) -> bool {
        self.0.kind() == Kind::Null
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.0.kind() {
            Kind::Null => JsonType::Null,
            Kind::Boolean => JsonType::Boolean,
            Kind::Number => JsonType::Number,
            Kind::String => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
        }
    }

    #[inline]
    fn string_length_within(&self, min: u64, max: u64) -> Option<bool> {
        let text = self.0.as_str()?;
        // A code point takes one to four bytes, which nearly always settles it.
        let bytes = text.len() as u64;
        let settled = bytes <= max && bytes.div_ceil(4) >= min;
        Some(settled || (min..=max).contains(&(text.chars().count() as u64)))
    }

    /// Our schemas' constants are all strings.
    fn equals_value(&self, expected: &Json) -> bool {
        self.0.as_str().is_some_and(|text| expected.as_str() == Some(text))
    }

    /// Only errors ask for this, and an id finds the value again without a copy of it.
    fn to_value(&self) -> Cow<'a, Json> {
        Cow::Owned(self.0.id().into())
    }

    /// Our schemas recurse only into smaller values, and visit none twice.
    fn identity(&self) -> Option<NodeIdentity> {
        None
    }
}

impl<'a> json::Object<'a, Tape> for TapeObject<'a> {
    type Node = TapeNode<'a>;
    type MemberName = &'a str;
    type MembersIter = TapeMembers<'a>;

    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, key: &Name) -> Option<TapeNode<'a>> {
        self.0.find(key).map(TapeNode)
    }

    fn members(&self) -> TapeMembers<'a> {
        TapeMembers(self.0.iter())
    }
}

impl<'a> Iterator for TapeMembers<'a> {
    type Item = (&'a str, TapeNode<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (name, value) = self.0.next()?;
        Some((if name.len() > LONGEST_NAME { "…" } else { name }, TapeNode(value)))
    }
}

impl<'a> json::Array<'a, Tape> for TapeArray<'a> {
    type Node = TapeNode<'a>;
    type ElementsIter = Map<Items<'a>, fn(Value<'a>) -> TapeNode<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(TapeNode)
    }
}

impl json::JsonNumber for TapeNumber<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.as_i64()?.try_into().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.as_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        // An infinity breaks a bound as surely as the largest double does.
        self.0.as_f64().map(|number| number.clamp(f64::MIN, f64::MAX))
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.0.source().into()
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        Cow::Owned(self.as_f64().and_then(serde_json::Number::from_f64).unwrap_or(0.into()))
    }

    fn is_integer(&self) -> bool {
        self.0.as_f64().is_some_and(|number| number.fract() == 0.0)
    }
}
