//! Signing in and out.

use awr_ledger::{SESSION_LIFETIME, Workspace};
use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::header::SET_COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;

use super::layout::{Failure, Page, alert};
use super::{LIST, SIGN_IN};
use crate::auth::{Caller, SESSION_COOKIE, same_origin, session};
use crate::http::{Limit, Params, Problem, is_https};
use crate::state::App;

const FORM_LIMIT: Limit = Limit(16 << 10, "request_too_large");

/// The workspace of whoever is signed in. Anyone else gets the form, and comes back afterwards.
pub(super) struct Member(pub(super) Workspace);

impl FromRequestParts<App> for Member {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        match Caller::from_request_parts(parts, app).await {
            Ok(caller) => Ok(Self(caller.principal.workspace)),
            Err(_) if parts.uri.path() == "/" => Err(page(None, None).into_response()),
            Err(problem) if problem.status == StatusCode::UNAUTHORIZED => {
                let here = parts.uri.path_and_query().map(|here| here.as_str());
                Err(problem.respond(page(here, None)))
            }
            Err(problem) => Err(Failure::from(problem).into_response()),
        }
    }
}

fn page(next: Option<&str>, problem: Option<&Problem>) -> Page {
    let content = html! {
        section.site.narrow {
            h1 { "Sign in" }
            @if let Some(problem) = problem { (alert(problem)) }
            form.stacked method="post" action=(SIGN_IN) {
                label for="key" { "API key" }
                input #key name="key" type="password" placeholder="oxk_…" required autofocus;
                input type="hidden" name="next" value=[next];
                button #sign-in { "Sign in" }
            }
            p.hint { "An administrator makes a key with " code { "awr-server key create" } "." }
        }
    };
    Page::new("Sign in", None, content)
}

pub(super) async fn form() -> Page {
    page(None, None)
}

pub(super) async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    same_origin(&headers)?;
    let form = Params::parse(&app.read_body(awr_ledger::Party::Public, body, FORM_LIMIT).await?);
    // Only our own pages, so that the form cannot send anyone to another site.
    let own = |next: &&str| next.starts_with(LIST) && next.bytes().all(|it| it.is_ascii_graphic());
    let next = form.text("next").filter(own);
    let key = form.text("key").unwrap_or_default().trim();
    let Some(principal) = app.ledger.authenticate(key).await? else {
        let problem = Problem::unauthorized("That key is unknown, or has been revoked.");
        let page = page(next, Some(&problem));
        return Ok(problem.respond(page));
    };
    let token = app.ledger.start_session(&principal).await?;
    Ok(with_cookie(&headers, &token, SESSION_LIFETIME.as_secs(), next.unwrap_or(LIST)))
}

pub(super) async fn sign_out(
    State(app): State<App>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    same_origin(&headers)?;
    if let Some(session) = session(&headers) {
        app.ledger.end_session(session).await?;
    }
    Ok(with_cookie(&headers, "", 0, SIGN_IN))
}

fn with_cookie(headers: &HeaderMap, token: &str, seconds: u64, next: &str) -> Response {
    let secure = if is_https(headers) { "; Secure" } else { "" };
    let cookie = format!(
        "{SESSION_COOKIE}={token}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"
    );
    ([(SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}
