//! What every request shares, and the router.

use std::sync::Arc;
use std::time::Duration;

use awr_ledger::Ledger;
use awr_model::Verifier;
use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;

use crate::http::{Budget, Metrics, Problem, observe};
use crate::{api, pages};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub(crate) ledger: Ledger,
    /// It has no keys: the server vouches for custody, and not for producers' signatures.
    pub(crate) verifier: Verifier,
    pub(crate) metrics: Metrics,
    /// Anyone's bodies and key holders' bodies have separate room, so the first cannot crowd out the second.
    pub(crate) public_budget: Budget,
    pub(crate) member_budget: Budget,
}

pub(crate) fn router(ledger: Ledger, client_timeout: Duration) -> Router {
    let app = Arc::new(Shared {
        ledger,
        verifier: Verifier::new(),
        metrics: Metrics::new(),
        public_budget: Budget::new(24 << 20, client_timeout),
        member_budget: Budget::new(32 << 20, client_timeout),
    });
    let routes = api::routes().into_iter();
    routes
        .fold(pages::router(), |router, route| router.route(route.path, route.handler))
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "not_found", "no such route"))
        .method_not_allowed_fallback(async || {
            let message = "this route takes other methods; see the Allow header";
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
        })
        .layer(from_fn_with_state(app.clone(), observe))
        .with_state(app)
}
