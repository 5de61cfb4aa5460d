//! HTTP plumbing that the API and the pages share.

mod auth;
mod body;
mod json;
mod listen;
mod metrics;
mod observe;
mod params;
mod problem;

pub(crate) use auth::{Caller, SESSION_COOKIE, same_origin, session};
use axum::http::HeaderMap;
use axum::http::header::AsHeaderName;
pub(crate) use body::{Budget, Limit};
pub(crate) use json::Json;
pub(crate) use listen::listen;
pub(crate) use metrics::Metrics;
pub(crate) use observe::observe;
pub(crate) use params::{Id, Params};
pub(crate) use problem::Problem;

/// A header's value, if it is there and is ASCII.
pub(crate) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Whether the client reached us through a proxy that speaks TLS.
pub(crate) fn is_https(headers: &HeaderMap) -> bool {
    header(headers, "x-forwarded-proto") == Some("https")
        || header(headers, "origin").is_some_and(|origin| origin.starts_with("https://"))
}
