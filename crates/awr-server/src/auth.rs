//! Who is calling, and whether their role allows it.

use std::sync::{Arc, OnceLock};

use awr_ledger::{Party, Principal, Role};
use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::request::Parts;

use crate::http::{Params, Problem, header};
use crate::state::App;

pub(crate) const SESSION_COOKIE: &str = "awr_session";

/// A caller with a live API key or session, whose role may read if the method is a safe one, and
/// else may write. So a new route is closed to lesser roles unless it asks for an [`Uploader`].
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) principal: Principal,
    pub(crate) in_browser: bool,
}

/// A caller who may import receipts.
pub(crate) struct Uploader(pub(crate) Caller);

/// A caller of any role.
pub(crate) struct AnyRole(pub(crate) Caller);

/// Tells the layer around a handler whose request it turned out to be.
#[derive(Clone, Default)]
pub(crate) struct KnownParty(Arc<OnceLock<Party>>);

impl KnownParty {
    pub(crate) fn get(&self) -> Option<Party> {
        self.0.get().copied()
    }
}

impl Caller {
    pub(crate) fn party(&self) -> Party {
        Party::of(&self.principal.workspace)
    }

    /// Refuses a request that names a workspace other than the caller's, whether or not it exists.
    pub(crate) fn may_use(&self, workspace_id: Option<&str>) -> Result<(), Problem> {
        match workspace_id {
            Some(id) if !id.eq_ignore_ascii_case(&self.principal.workspace.id) => {
                Err(Problem::forbidden("workspace_id is not this key's workspace; see /api/v1/me"))
            }
            _ => Ok(()),
        }
    }

    async fn allowed(parts: &Parts, app: &App, may: fn(Role) -> bool) -> Result<Self, Problem> {
        let headers = &parts.headers;
        let (principal, in_browser) = match (bearer_key(headers), session(headers)) {
            (Some(key), _) => (app.ledger.authenticate(key).await?, false),
            (None, Some(session)) => {
                if !parts.method.is_safe() {
                    same_origin(headers)?;
                }
                (app.ledger.resume_session(session).await?, true)
            }
            (None, None) => (None, false),
        };
        let Some(principal) = principal else {
            return Err(Problem::unauthorized(
                "send a live API key as `Authorization: Bearer oxk_…`",
            ));
        };
        let caller = Self { principal, in_browser };
        if let Some(known) = parts.extensions.get::<KnownParty>() {
            known.0.get_or_init(|| caller.party());
        }
        let role = caller.principal.role;
        if !may(role) {
            return Err(Problem::forbidden(format!(
                "a key with the role {} may not do this; see `awr-server key create --role`",
                role.as_str()
            )));
        }
        caller.may_use(Params::of(parts).text("workspace_id"))?;
        Ok(caller)
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let may = if parts.method.is_safe() { Role::may_read } else { Role::may_write };
        Self::allowed(parts, app, may).await
    }
}

impl FromRequestParts<App> for Uploader {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        Caller::allowed(parts, app, Role::may_import).await.map(Self)
    }
}

impl FromRequestParts<App> for AnyRole {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        Caller::allowed(parts, app, |_| true).await.map(Self)
    }
}

fn bearer_key(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = header(headers, AUTHORIZATION)?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") { Some(key.trim()) } else { None }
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
    if own { Ok(()) } else { Err(Problem::forbidden("this request came from another site")) }
}
