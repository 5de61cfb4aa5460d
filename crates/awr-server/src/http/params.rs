//! What a URL carries.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::str::FromStr;

use awr_model::jcs::Printable;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::Problem;

const DEFAULT_PAGE: u8 = 25;

/// The fields of a query string or a form. An empty one counts as absent.
pub(crate) struct Params(Vec<(String, String)>);

impl Params {
    /// More than any of our URLs and forms has.
    const MOST: usize = 64;

    pub(crate) fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().take(Self::MOST).collect())
    }

    pub(crate) fn of(parts: &Parts) -> Self {
        Self::parse(parts.uri.query().unwrap_or_default().as_bytes())
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        let field = self.0.iter().find(|(field, value)| field == name && !value.is_empty());
        field.map(|(_, value)| value.as_str())
    }

    /// Refuses any field but these. A filter that was passed over would seem to match everything.
    pub(crate) fn allow_only(&self, known: &[&str]) -> Result<(), Problem> {
        for (name, value) in &self.0 {
            if !value.is_empty() && !known.contains(&name.as_str()) {
                let (name, known) = (Printable::new(name).clip(40), known.join(", "));
                return Err(Problem::bad_request(format!(
                    "there is no parameter {name}; use {known}"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn number<T: FromStr + PartialOrd + std::fmt::Display>(
        &self,
        name: &str,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>, Problem> {
        let read = |text: &str| {
            text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                let (least, most) = (range.start(), range.end());
                Problem::bad_request(format!(
                    "{name} must be a whole number from {least} to {most}"
                ))
            })
        };
        self.text(name).map(read).transpose()
    }

    /// A field that is `true` or `false`, and false if it is absent.
    pub(crate) fn flag(&self, name: &str) -> Result<bool, Problem> {
        let flag = self.text(name).unwrap_or("false").parse();
        flag.map_err(|_| Problem::bad_request(format!("{name} must be true or false")))
    }

    /// The size of a page.
    pub(crate) fn limit(&self) -> Result<u8, Problem> {
        Ok(self.number("limit", 1..=100)?.unwrap_or(DEFAULT_PAGE))
    }

    /// The cursor of a page of receipts.
    pub(crate) fn cursor(&self) -> Result<Option<i64>, Problem> {
        let invalid = |_| Problem::bad_request("cursor must be the nextCursor of an earlier page");
        self.number("cursor", 1..=i64::MAX).map_err(invalid)
    }
}

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}

/// The variable part of a path, or a tuple of them, percent-decoded.
pub(crate) struct Id<T = String>(pub(crate) T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Id<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(id)| Self(id)).map_err(|_| Problem::bad_request("the path is not UTF-8"))
    }
}
