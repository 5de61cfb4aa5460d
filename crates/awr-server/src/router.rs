//! Which handler answers which request.

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;

use crate::http::Problem;
use crate::observe::observe;
use crate::state::App;
use crate::{api, pages};

pub(crate) fn router(app: App) -> Router {
    let mut router = pages::router();
    for route in api::routes() {
        router = router.route(route.path, route.handler);
    }
    router
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "not_found", "no such route"))
        .method_not_allowed_fallback(async || {
            let message = "this route takes other methods; see the Allow header";
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message)
        })
        .layer(from_fn_with_state(app.clone(), observe))
        .with_state(app)
}
