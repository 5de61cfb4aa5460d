//! Signing in and out.

use awr_ledger::{Party, SESSION_LIFETIME, Workspace};
use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::header::SET_COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;

use super::failure::{self, alert};
use super::layout::{Header, Page};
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
        let problem = match Caller::from_request_parts(parts, app).await {
            Ok(caller) => return Ok(Self(caller.principal.workspace)),
            Err(problem) => problem,
        };
        if problem.status != StatusCode::UNAUTHORIZED {
            return Err(failure::page(signed_in(app, &parts.headers).await.as_ref(), problem));
        }
        if parts.uri.path() == "/" {
            return Err(page(None, None).into_response());
        }
        let here = parts.uri.path_and_query().map(|here| here.as_str());
        Err(problem.respond(page(here, None)))
    }
}

/// The workspace of the request's session, for the header of a page that anyone may see.
pub(super) async fn signed_in(app: &App, headers: &HeaderMap) -> Option<Workspace> {
    let principal = app.ledger.resume_session(session(headers)?).await.ok()??;
    Some(principal.workspace)
}

fn page(next: Option<&str>, problem: Option<&Problem>) -> Page {
    let content = html! {
        section.awr.site.narrow {
            h1 { "Sign in" }
            @if let Some(problem) = problem { (alert(problem)) }
            form.stacked method="post" action=(SIGN_IN) {
                label for="key" { "API key" }
                input #key name="key" type="password" placeholder="oxk_…" required autofocus;
                input type="hidden" name="next" value=[next];
                button #sign-in { "Sign in" }
            }
            p.hint { "An administrator makes one with " code { "awr-server key create --role read" } }
        }
    };
    Page::new("Sign in", &Header { current: SIGN_IN, ..Header::default() }, content)
}

pub(super) async fn form() -> Page {
    page(None, None)
}

pub(super) async fn sign_in(State(app): State<App>, headers: HeaderMap, body: Body) -> Response {
    let form = match read_form(&app, &headers, body).await {
        Ok(form) => form,
        Err(problem) => return failure::page(None, problem),
    };
    let next = form.text("next").filter(|next| is_our_page(next));
    match start(&app, form.text("key").unwrap_or_default().trim()).await {
        Ok(token) => {
            with_session(&headers, &token, SESSION_LIFETIME.as_secs(), next.unwrap_or(LIST))
        }
        Err(problem) => {
            let page = page(next, Some(&problem));
            problem.respond(page)
        }
    }
}

async fn read_form(app: &App, headers: &HeaderMap, body: Body) -> Result<Params, Problem> {
    same_origin(headers)?;
    Ok(Params::parse(&app.read_body(Party::Public, body, FORM_LIMIT).await?))
}

/// The form must not send anyone to another site.
fn is_our_page(target: &str) -> bool {
    target.starts_with("/work-ledger/") && target.bytes().all(|byte| byte.is_ascii_graphic())
}

/// Starts a session for `key`, and returns its token.
async fn start(app: &App, key: &str) -> Result<String, Problem> {
    let Some(principal) = app.ledger.authenticate(key).await? else {
        return Err(Problem::unauthorized("That key is unknown, expired or revoked."));
    };
    if !principal.role.may_read() {
        return Err(Problem::forbidden("That key can only upload. Ask for one that can read."));
    }
    Ok(app.ledger.start_session(&principal).await?)
}

pub(super) async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Response {
    match end(&app, &headers).await {
        Ok(()) => with_session(&headers, "", 0, SIGN_IN),
        Err(problem) => failure::page(signed_in(&app, &headers).await.as_ref(), problem),
    }
}

async fn end(app: &App, headers: &HeaderMap) -> Result<(), Problem> {
    same_origin(headers)?;
    if let Some(session) = session(headers) {
        app.ledger.end_session(session).await?;
    }
    Ok(())
}

fn with_session(headers: &HeaderMap, token: &str, seconds: u64, next: &str) -> Response {
    let cookie = cookie(headers, &format!("{SESSION_COOKIE}={token}"), seconds);
    ([(SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}

/// The `Set-Cookie` header for `pair`, which is `NAME=VALUE`, in answer to a request with `headers`.
pub(super) fn cookie(headers: &HeaderMap, pair: &str, seconds: u64) -> String {
    let secure = if is_https(headers) { "; Secure" } else { "" };
    format!("{pair}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
}
