//! Lets `jsonschema` read a parsed [`Document`] in place.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use awr_jcs::{Document, Items, Kind, Members, Name, Value};
use jsonschema::JsonType;
use jsonschema::json::{self, NodeIdentity};
use serde_json::Value as Json;

/// Longer than any name in our schemas. `jsonschema` copies a value's whole path into each error,
/// so a longer name is shown to it as `…`: it is unknown or free-form either way.
const LONGEST_NAME: usize = 20;

/// An object inside more containers than this is free-form in all our schemas.
const DEEPEST_RECORD: u8 = 8;

/// The one member whose value decides which rules its siblings have.
const DISCRIMINATOR: &str = "encoding";

pub(crate) struct Tape;

/// Hides part of a document from one search for violations. `jsonschema` keeps every error with its
/// path, which for a small text with many deep faults would take hundreds of megabytes.
pub(crate) enum Search {
    /// Hides what can only hold later violations than the first. It counts the errors so far.
    First(Cell<usize>),
    /// Hides the values that neither have these ids nor contain one that has. A hidden member may
    /// be reported as missing; every other error is a true one.
    Among(Range<usize>),
}

#[derive(Clone, Copy)]
struct Shortcut<'a> {
    /// `None` if the whole document is shown.
    search: Option<&'a Search>,
    depth: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct TapeNode<'a>(Value<'a>, Shortcut<'a>);
pub(crate) struct TapeObject<'a>(awr_jcs::Object<'a>, Shortcut<'a>);
pub(crate) struct TapeArray<'a>(awr_jcs::Array<'a>, Shortcut<'a>);
pub(crate) struct TapeNumber<'a>(Value<'a>);

/// The items or members of a container.
pub(crate) struct Children<'a, Inner> {
    inner: Inner,
    shortcut: Shortcut<'a>,
    /// They end once there are more errors than this.
    most_errors: usize,
}

impl<'a> Shortcut<'a> {
    fn inside(self) -> Self {
        Self { depth: self.depth.saturating_add(1), ..self }
    }

    /// If the contract takes them `in_order`, those after one with an error do not matter.
    fn children<Inner>(self, inner: Inner, in_order: bool) -> Children<'a, Inner> {
        let most_errors = match self.search {
            Some(Search::First(errors)) if in_order => errors.get(),
            _ => usize::MAX,
        };
        Children { inner, shortcut: self.inside(), most_errors }
    }
}

impl Search {
    fn hides(&self, value: Value<'_>) -> bool {
        match self {
            Self::First(_) => false,
            Self::Among(ids) => value.ids().end <= ids.start || value.id() >= ids.end,
        }
    }

    fn has_more_errors_than(&self, most: usize) -> bool {
        matches!(self, Self::First(errors) if errors.get() > most)
    }
}

impl<'a> Children<'a, Members<'a>> {
    #[cold]
    fn next_shown(&mut self, search: &Search) -> Option<(&'a str, Value<'a>)> {
        if search.has_more_errors_than(self.most_errors) {
            return None;
        }
        self.inner.find(|(name, value)| !search.hides(*value) || *name == DISCRIMINATOR)
    }
}

impl<'a> Children<'a, Items<'a>> {
    #[cold]
    fn next_shown(&mut self, search: &Search) -> Option<Value<'a>> {
        if search.has_more_errors_than(self.most_errors) {
            return None;
        }
        self.inner.find(|item| !search.hides(*item))
    }
}

impl<'a> TapeNode<'a> {
    /// `value`, whole or as `search` shows it.
    pub(crate) fn new(value: Value<'a>, search: Option<&'a Search>) -> Self {
        Self(value, Shortcut { search, depth: 0 })
    }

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
        f(TapeNode::new(document.expect("a quoted string is JSON").root(), None))
    }
}

impl<'a> json::Node<'a, Tape> for TapeNode<'a> {
    type Object = TapeObject<'a>;
    type Array = TapeArray<'a>;
    type Number = TapeNumber<'a>;

    fn as_object(&self) -> Option<TapeObject<'a>> {
        self.0.as_object().map(|object| TapeObject(object, self.1))
    }

    fn as_array(&self) -> Option<TapeArray<'a>> {
        self.0.as_array().map(|array| TapeArray(array, self.1))
    }

    #[inline(always)]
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

    #[inline(always)]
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
        if let Some(Search::First(errors)) = self.1.search {
            errors.set(errors.get() + 1);
        }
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
    type MembersIter = Children<'a, Members<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, key: &Name) -> Option<TapeNode<'a>> {
        let member = self.0.find(key)?;
        if let Some(search) = self.1.search
            && search.hides(member)
            && self.0.get(DISCRIMINATOR).map(Value::id) != Some(member.id())
        {
            return None;
        }
        Some(TapeNode(member, self.1.inside()))
    }

    fn members(&self) -> Self::MembersIter {
        self.1.children(self.0.iter(), self.1.depth > DEEPEST_RECORD)
    }
}

impl<'a> Iterator for Children<'a, Members<'a>> {
    type Item = (&'a str, TapeNode<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (name, value) = match self.shortcut.search {
            None => self.inner.next()?,
            Some(search) => self.next_shown(search)?,
        };
        Some((if name.len() > LONGEST_NAME { "…" } else { name }, TapeNode(value, self.shortcut)))
    }
}

impl<'a> Iterator for Children<'a, Items<'a>> {
    type Item = TapeNode<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let item = match self.shortcut.search {
            None => self.inner.next()?,
            Some(search) => self.next_shown(search)?,
        };
        Some(TapeNode(item, self.shortcut))
    }
}

impl<'a> json::Array<'a, Tape> for TapeArray<'a> {
    type Node = TapeNode<'a>;
    type ElementsIter = Children<'a, Items<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.1.children(self.0.iter(), true)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Version;
    use crate::engine::Schema;
    use crate::rule::Rule;

    /// The longest name under `rule`, and the most containers around one of its records.
    fn extent(rule: Rule, depth: u8) -> (usize, u8) {
        let members = rule.names().filter_map(|name| Some((name.len(), rule.member(name)?)));
        let inside = members.chain(rule.inner("items").map(|items| (0, items)));
        inside.fold((0, 0), |(longest, deepest), (length, inner)| {
            let found = extent(inner, depth + 1);
            (
                longest.max(length).max(found.0),
                deepest.max(found.1).max(if length > 0 { depth } else { 0 }),
            )
        })
    }

    /// The names of the members that each `if` under `schema` asks about.
    fn conditions<'a>(schema: Value<'a>, found: &mut Vec<&'a str>) {
        for (name, inner) in schema.as_object().into_iter().flat_map(|object| object.iter()) {
            assert!(!["anyOf", "oneOf", "not", "contains"].contains(&name));
            if name == "if" {
                let members = inner.get("properties").and_then(Value::as_object).expect("members");
                found.extend(members.iter().map(|(name, _)| name));
            }
            conditions(inner, found);
        }
        for item in schema.as_array().into_iter().flat_map(|array| array.iter()) {
            conditions(item, found);
        }
    }

    #[test]
    fn hiding_a_value_changes_no_rule_for_another() {
        for text in Version::ALL.map(Version::schema).into_iter().chain([crate::REVIEW_SCHEMA]) {
            let (schema, mut found) = (Document::parse(text).expect("JSON"), Vec::new());
            conditions(schema.root(), &mut found);
            assert!(found.iter().all(|name| *name == DISCRIMINATOR), "{found:?}");
            assert_eq!(found.is_empty(), text == crate::REVIEW_SCHEMA);
        }
    }

    #[test]
    fn no_schema_outgrows_the_shortcuts() {
        for schema in Version::ALL.map(Schema::of).into_iter().chain([Schema::review()]) {
            let (longest, deepest) = extent(schema.rule(), 0);
            assert!(
                (1..=LONGEST_NAME).contains(&longest) && (1..=DEEPEST_RECORD).contains(&deepest)
            );
        }
    }
}
