//! Who is calling.

use awr_ledger::Principal;
use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::request::Parts;

use super::{Params, Problem, header};
use crate::app::App;

pub(crate) const SESSION_COOKIE: &str = "awr_session";

/// A caller with a live API key or session.
pub(crate) struct Caller {
    pub(crate) principal: Principal,
    pub(crate) in_browser: bool,
}

impl Caller {
    /// Refuses a request that names a workspace other than the caller's, whether or not it exists.
    pub(crate) fn may_use(&self, workspace_id: Option<&str>) -> Result<(), Problem> {
        match workspace_id {
            Some(id) if !id.eq_ignore_ascii_case(&self.principal.workspace.id) => {
                Err(Problem::forbidden("workspace_id is not this key's workspace; see /api/v1/me"))
            }
            _ => Ok(()),
        }
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let headers = &parts.headers;
        let bearer = header(headers, AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let (principal, in_browser) = match (bearer, session(headers)) {
            (Some((_, key)), _) => (app.ledger.authenticate(key.trim()).await?, false),
            (None, Some(session)) => {
                if !parts.method.is_safe() {
                    same_origin(headers)?;
                }
                (app.ledger.resume_session(session).await?, true)
            }
            (None, None) => (None, false),
        };
        let unknown =
            || Problem::unauthorized("send a live API key as `Authorization: Bearer oxk_…`");
        let caller = Self { principal: principal.ok_or_else(unknown)?, in_browser };
        caller.may_use(Params::of(parts).text("workspace_id")).map(|()| caller)
    }
}

pub(crate) fn session(headers: &HeaderMap) -> Option<&str> {
    let lines = headers.get_all(COOKIE).into_iter();
    let mut cookies = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.find_map(|cookie| {
        str::from_utf8(cookie).ok()?.trim().strip_prefix(SESSION_COOKIE)?.strip_prefix('=')
    })
}

/// Refuses a request that a browser made for another origin's page. `SameSite` alone would let
/// through a sibling domain, or another port. Every browser sends one of these headers with a POST.
pub(crate) fn same_origin(headers: &HeaderMap) -> Result<(), Problem> {
    let own = match (header(headers, "sec-fetch-site"), header(headers, ORIGIN)) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == header(headers, HOST))
        }
        (None, None) => true,
    };
    own.then_some(()).ok_or_else(|| Problem::forbidden("this request came from another site"))
}
