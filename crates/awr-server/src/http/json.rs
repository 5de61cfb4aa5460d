//! Writing JSON answers.

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

/// A JSON object, written member by member. Unlike a `serde_json::Value`, it can hold a client's
/// JSON without changing a byte.
#[must_use]
pub(crate) struct Json(Vec<u8>);

impl Json {
    pub(crate) fn new() -> Self {
        Self(Vec::with_capacity(512))
    }

    fn name(mut self, name: &'static str) -> Self {
        let opening = if self.0.is_empty() { "{\"" } else { ",\"" };
        for part in [opening, name, "\":"] {
            self.0.extend_from_slice(part.as_bytes());
        }
        self
    }

    pub(crate) fn with(self, name: &'static str, value: impl Serialize) -> Self {
        let mut json = self.name(name);
        serde_json::to_writer(&mut json.0, &value).expect("answers have only string keys");
        json
    }

    /// Adds a member whose value is JSON already.
    pub(crate) fn raw(self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        let mut json = self.name(name);
        json.0.extend_from_slice(value.as_ref());
        json
    }

    pub(crate) fn object(self, name: &'static str, value: Self) -> Self {
        self.raw(name, value.finish())
    }

    pub(crate) fn array(self, name: &'static str, items: impl Iterator<Item = Self>) -> Self {
        let items: Vec<_> = items.map(Self::finish).collect();
        self.raw(name, [&b"["[..], &items.join(&b','), b"]"].concat())
    }

    pub(crate) fn status(self, status: StatusCode) -> Response {
        let json = [(CONTENT_TYPE, HeaderValue::from_static("application/json"))];
        (status, json, axum::body::Body::from(self.finish())).into_response()
    }

    fn finish(mut self) -> Vec<u8> {
        self.0.push(b'}');
        self.0
    }
}

impl IntoResponse for Json {
    fn into_response(self) -> Response {
        self.status(StatusCode::OK)
    }
}
