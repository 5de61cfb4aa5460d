//! What happens around every request: its id, its log line, its metrics, the safety headers
//! and the budget for its answer.

use std::hash::{BuildHasher as _, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use awr_ledger::Party;
use axum::body::HttpBody as _;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{CACHE_CONTROL, CONNECTION, CONTENT_ENCODING, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse as _, Response};

use crate::auth::KnownParty;
use crate::http::{Problem, Refusal, within_budget};
use crate::state::App;

/// Longer than any wait inside, so it ends only a request whose database has gone silent.
const LONGEST_REQUEST: Duration = Duration::from_secs(120);

/// Starts at random, so that replicas and restarts do not repeat ids.
static NEXT_ID: LazyLock<AtomicU64> = LazyLock::new(|| RandomState::new().hash_one(0).into());

/// The log has the route's pattern and never the URL, a header or a body, so no secret can reach it.
pub(crate) async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let request_id = format!("{:016x}", NEXT_ID.fetch_add(1, Relaxed));
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("unknown", MatchedPath::as_str);
    let method = match *request.method() {
        Method::GET => "GET",
        Method::HEAD => "HEAD",
        Method::POST => "POST",
        _ => "other",
    };
    let has_body = !request.body().is_end_stream();
    let answer = tokio::time::timeout(LONGEST_REQUEST, answer(&app, request, next)).await;
    let mut response = answer.unwrap_or_else(|_| Err(Problem::overloaded())).into_response();

    let (status, took) = (response.status(), started.elapsed());
    app.metrics.request(method, route, status.as_str(), took);
    let refusal = response.extensions_mut().remove::<Refusal>();
    let (error, cause) = refusal.map_or((None, None), |it| (Some(it.code), it.cause));
    let (status, micros) = (status.as_u16(), u64::try_from(took.as_micros()).unwrap_or(u64::MAX));
    match cause {
        Some(cause) => tracing::error!(request_id, method, route, status, micros, error, cause),
        None => tracing::info!(request_id, method, route, status, micros, error),
    }

    let headers = response.headers_mut();
    // These can precede the end of the body, after which the connection cannot be used again.
    if has_body && matches!(status, 401 | 403 | 404 | 405 | 408 | 413 | 415 | 503) {
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if let Ok(id) = request_id.try_into() {
        headers.insert("x-request-id", id);
    }
    response
}

async fn answer(app: &App, mut request: Request, next: Next) -> Result<Response, Problem> {
    check_encoding(request.headers())?;
    let party = KnownParty::default();
    request.extensions_mut().insert(party.clone());
    let response = next.run(request).await;
    within_budget(response, &app.answers, party.get().unwrap_or(Party::Public)).await
}

fn check_encoding(headers: &HeaderMap) -> Result<(), Problem> {
    for encoding in headers.get_all(CONTENT_ENCODING) {
        let name = encoding.as_bytes().trim_ascii().to_ascii_lowercase();
        if !matches!(&*name, b"" | b"identity" | b"gzip" | b"x-gzip") {
            let (status, message) =
                (StatusCode::UNSUPPORTED_MEDIA_TYPE, "send the body plain, or as gzip");
            return Err(Problem::new(status, "unsupported_encoding", message));
        }
    }
    Ok(())
}
