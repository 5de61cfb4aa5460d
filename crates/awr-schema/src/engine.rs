//! The embedded schemas, compiled by `jsonschema` when first needed.

use std::cell::Cell;
use std::sync::OnceLock;

use awr_jcs::{Document, Value};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, Validator};

use crate::pattern::{self, PATTERNS};
use crate::rule::Rule;
use crate::tape::{Search, Tape, TapeNode};
use crate::{REVIEW_SCHEMA, Scope, Timestamp, Version, assertions, is_uri_reference};

/// A search for all violations looks at this many values at a time. An error takes up to 10 KB.
const VALUES_AT_ONCE: usize = 1000;

/// The keywords that a value can break, in the contract's order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keyword {
    Type,
    Const,
    Enum,
    Maximum,
    Minimum,
    MaxLength,
    MinLength,
    Pattern,
    Format,
    MaxItems,
    MinItems,
    Required,
    AdditionalProperties,
}

impl Keyword {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::Type => "schema.type",
            Self::Const => "schema.const",
            Self::Enum => "schema.enum",
            Self::Maximum => "schema.maximum",
            Self::Minimum => "schema.minimum",
            Self::MaxLength => "schema.maxLength",
            Self::MinLength => "schema.minLength",
            Self::Pattern => "schema.pattern",
            Self::Format => "schema.format",
            Self::MaxItems => "schema.maxItems",
            Self::MinItems => "schema.minItems",
            Self::Required => "schema.required",
            Self::AdditionalProperties => "schema.additional_property",
        }
    }

    fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Constant { .. } => Self::Const,
            Kind::Enum { .. } => Self::Enum,
            Kind::Maximum { .. } => Self::Maximum,
            Kind::Minimum { .. } => Self::Minimum,
            Kind::MaxLength { .. } => Self::MaxLength,
            Kind::MinLength { .. } => Self::MinLength,
            Kind::Pattern { .. } => Self::Pattern,
            Kind::Format { format } if pattern::is_listed(format) => Self::Pattern,
            Kind::Format { .. } => Self::Format,
            Kind::MaxItems { .. } => Self::MaxItems,
            Kind::MinItems { .. } => Self::MinItems,
            Kind::Required { .. } => Self::Required,
            Kind::AdditionalProperties { .. } => Self::AdditionalProperties,
            _ => Self::Type,
        }
    }
}

pub(crate) struct Schema {
    /// The receipt version, or `None` for the review extension.
    pub(crate) version: Option<Version>,
    document: Document<'static>,
    validator: OnceLock<Validator<Tape>>,
}

impl Schema {
    pub(crate) fn of(version: Version) -> &'static Self {
        static SCHEMAS: [OnceLock<Schema>; Version::ALL.len()] = [const { OnceLock::new() }; _];
        SCHEMAS[version as usize].get_or_init(|| Self::new(Some(version), version.schema()))
    }

    pub(crate) fn review() -> &'static Self {
        static SCHEMA: OnceLock<Schema> = OnceLock::new();
        SCHEMA.get_or_init(|| Self::new(None, REVIEW_SCHEMA))
    }

    fn new(version: Option<Version>, text: &'static str) -> Self {
        let document = Document::parse(text).expect("an embedded schema is JSON");
        Self { version, document, validator: OnceLock::new() }
    }

    pub(crate) fn rule(&'static self) -> Rule {
        Rule::root(self.document.root())
    }

    fn validator(&self) -> &Validator<Tape> {
        self.validator.get_or_init(|| {
            let mut options = jsonschema::options_for::<Tape>()
                // Our keywords mean the same in draft 7, whose meta-schema compiles far sooner.
                .with_draft(Draft::Draft7)
                .should_validate_formats(true)
                .with_format("date-time", |text: &str| Timestamp::parse(text).is_some())
                .with_format("uri-reference", is_uri_reference);
            for (pattern, matches) in PATTERNS {
                options = options.with_format(pattern, matches);
            }
            options
                .build(&assertions::of(self.document.root()))
                .expect("an embedded schema compiles")
        })
    }

    pub(crate) fn accepts(&self, value: Value<'_>) -> bool {
        self.validator().is_valid(TapeNode::new(value, None))
    }

    /// Each broken keyword with the id of its value, sorted and once each. For [`Scope::First`],
    /// some after the first may be left out. [`Keyword::Required`] only says that the object may
    /// lack a member.
    pub(crate) fn violations(&self, value: Value<'_>, scope: Scope) -> Vec<(usize, Keyword)> {
        let mut searches = Vec::new();
        match scope {
            Scope::First => searches.push(Search::First(Cell::new(0))),
            Scope::All => {
                for start in value.ids().step_by(VALUES_AT_ONCE) {
                    searches.push(Search::Among(start..start + VALUES_AT_ONCE));
                }
            }
        }
        let mut violations = Vec::new();
        for search in &searches {
            for error in self.validator().iter_errors(TapeNode::new(value, Some(search))) {
                violations.push((TapeNode::id_in(error.instance()), Keyword::of(error.kind())));
            }
        }
        violations.sort_unstable();
        violations.dedup();
        violations
    }
}
