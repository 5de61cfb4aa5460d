//! A problem, as an ordinary page.

use awr_ledger::Workspace;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse as _, Response};
use maud::{Markup, html};

use super::LIST;
use super::layout::{Header, Page};
use super::session::signed_in;
use crate::http::{Problem, header};
use crate::state::App;

/// Answers a request that no route takes: with a page for a person, and with JSON for a program.
pub(crate) async fn refuse(
    app: &App,
    uri: &Uri,
    headers: &HeaderMap,
    problem: Problem,
) -> Response {
    let wants_html = header(headers, ACCEPT).is_some_and(|accept| accept.contains("text/html"));
    let path = uri.path();
    if path.starts_with("/work-ledger") || (wants_html && !path.starts_with("/api/")) {
        page(signed_in(app, headers).await.as_ref(), problem)
    } else {
        problem.into_response()
    }
}

/// `workspace` is that of whoever is signed in.
pub(super) fn page(workspace: Option<&Workspace>, problem: Problem) -> Response {
    let title = match problem.status.as_u16() {
        403 => "Not allowed",
        404 => "Not found",
        410 => "Erased",
        429 | 503 => "Try again shortly",
        _ => problem.status.canonical_reason().unwrap_or_default(),
    };
    let content = html! {
        section.awr.site.narrow {
            h1 { (title) }
            (alert(&problem))
            p { a href=(LIST) { "Go to the receipts" } }
        }
    };
    problem.respond(Page::new(title, &Header { workspace, ..Header::default() }, content))
}

pub(super) fn alert(problem: &Problem) -> Markup {
    html! { p.alert role="alert" { (problem.message) } }
}
