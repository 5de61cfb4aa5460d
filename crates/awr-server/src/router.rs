//! Which handler answers which request.

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::Response;
use axum::routing::get;

use crate::http::Problem;
use crate::observe::observe;
use crate::state::App;
use crate::verify_page::{self, VerifyPage};
use crate::{api, pages};

pub(crate) fn router(app: App, page: VerifyPage) -> Router {
    let mut router =
        pages::router().route(verify_page::ROUTE, get(move || async move { page.answer() }));
    for route in api::routes() {
        router = router.route(route.path, route.handler);
    }
    router
        .fallback(no_such_route)
        .method_not_allowed_fallback(other_method)
        .layer(from_fn_with_state(app.clone(), observe))
        .with_state(app)
}

async fn no_such_route(State(app): State<App>, uri: Uri, headers: HeaderMap) -> Response {
    let problem = Problem::new(StatusCode::NOT_FOUND, "not_found", "no such route");
    pages::refuse(&app, &uri, &headers, problem).await
}

async fn other_method(State(app): State<App>, uri: Uri, headers: HeaderMap) -> Response {
    let message = "this route takes other methods; see the Allow header";
    let problem = Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", message);
    pages::refuse(&app, &uri, &headers, problem).await
}
