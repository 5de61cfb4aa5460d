//! Routes about the server itself.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use crate::http::{Json, Problem};
use crate::state::App;

pub(super) const OPENAPI: &str = include_str!("../../assets/openapi.json");

pub(super) async fn openapi() -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], OPENAPI)
}

pub(super) async fn jwks(State(app): State<App>) -> Result<Json, Problem> {
    let keys = app.ledger.sealing_keys().await?;
    let keys: Vec<_> = keys.iter().map(|key| key.public.to_jwk(&key.id)).collect();
    Ok(Json::new().raw("keys", format!("[{}]", keys.join(","))))
}

pub(super) async fn health() -> Json {
    Json::new().with("ok", true)
}

pub(super) async fn readiness(State(app): State<App>) -> Result<Json, Problem> {
    app.ledger.ping().await?;
    Ok(health().await)
}

pub(super) async fn metrics(State(app): State<App>) -> impl IntoResponse {
    let media_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(CONTENT_TYPE, media_type)], app.metrics.text())
}
