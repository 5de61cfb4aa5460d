//! HTTP plumbing that the API and the pages share. It knows nothing of the server's state.

mod answer;
mod body;
mod budget;
mod json;
mod listen;
mod metrics;
mod params;
mod problem;

pub(crate) use answer::within_budget;
use axum::http::HeaderMap;
use axum::http::header::{AsHeaderName, HOST};
pub(crate) use body::{Limit, Upload};
pub(crate) use budget::{Budget, Shares};
pub(crate) use json::Json;
pub(crate) use listen::{bind, listen};
pub(crate) use metrics::Metrics;
pub(crate) use params::{Id, Params};
pub(crate) use problem::{Problem, Refusal};

/// A header's value, if it is there and is ASCII.
pub(crate) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The URL of `path` on this server, as the client knows it; only the path if it named no host.
pub(crate) fn own_url(headers: &HeaderMap, path: &str) -> String {
    let scheme = if is_https(headers) { "https://" } else { "http://" };
    header(headers, HOST).map_or(path.into(), |host| [scheme, host, path].concat())
}

/// Whether the client reached us through a proxy that speaks TLS.
pub(crate) fn is_https(headers: &HeaderMap) -> bool {
    // Each proxy adds to a list, so the first item is the client's own.
    let first =
        |name| header(headers, name).unwrap_or_default().split(',').next().unwrap_or_default();
    let mut forwarded = first("forwarded").split(';').map(|pair| pair.trim().replace('"', ""));
    first("x-forwarded-proto").trim().eq_ignore_ascii_case("https")
        || forwarded.any(|pair| pair.eq_ignore_ascii_case("proto=https"))
        || header(headers, "origin").is_some_and(|origin| origin.starts_with("https://"))
}
