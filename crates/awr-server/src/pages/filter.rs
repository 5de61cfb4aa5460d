//! Which receipts a page is about. It lives in the URL, so that any view can be shared.

use awr_ledger::Query;
use form_urlencoded::Serializer;

use crate::http::{Params, Problem};

/// The search box.
pub(super) const WORDS: &str = "q";
/// The form's other fields, each of which stands for the search language's filter of that name.
const FIELDS: [&str; 16] = [
    "trust",
    "outcome",
    "actor",
    "since",
    "until",
    "person",
    "model",
    "signer",
    "path",
    "cost",
    "currency",
    "kind",
    "verification",
    "accepted",
    "claim",
    "revisions",
];

#[derive(Clone, Default)]
pub(super) struct Filter {
    fields: Vec<(&'static str, String)>,
}

impl Filter {
    pub(super) fn of(params: &Params) -> Self {
        let mut fields = Vec::new();
        for name in [WORDS].into_iter().chain(FIELDS) {
            if let Some(value) = params.text(name).filter(|value| !value.trim().is_empty()) {
                fields.push((name, value.to_owned()));
            }
        }
        Self { fields }
    }

    pub(super) fn fields(&self) -> &[(&'static str, String)] {
        &self.fields
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(field, _)| *field == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn with(&self, name: &'static str, value: impl ToString) -> Self {
        let mut filter = self.without(name);
        filter.fields.push((name, value.to_string()));
        filter
    }

    pub(super) fn without(&self, name: &str) -> Self {
        let mut filter = self.clone();
        filter.fields.retain(|(field, _)| *field != name);
        filter
    }

    /// A field replaces the same filter in the search box, so that a chart's link always narrows.
    pub(super) fn query(&self) -> Result<Query, Problem> {
        let mut query: Query = self.get(WORDS).unwrap_or_default().parse()?;
        for (name, value) in &self.fields {
            if *name != WORDS {
                query.set(name, value)?;
            }
        }
        Ok(query)
    }

    /// The page at `path` under this filter.
    pub(super) fn url(&self, path: &str) -> String {
        if self.fields.is_empty() {
            return path.into();
        }
        format!("{path}?{}", Serializer::new(String::new()).extend_pairs(&self.fields).finish())
    }
}
