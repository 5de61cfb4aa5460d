//! The JSON API and the routes for operators.

mod envelope;
mod import;
mod log;
mod operations;
mod pull;
mod push;
mod read;
mod runs;
mod validate;
mod work;

use awr_model::Document;
use axum::handler::Handler;
use axum::http::Method;
use axum::routing::{MethodFilter, MethodRouter, on};
use serde::de::DeserializeOwned;
pub(crate) use validate::RECEIPT_LIMIT;

use crate::http::{Limit, Problem};
use crate::state::App;

const VALIDATE: &str = "/api/v1/agent-work-receipts/validate";
const IMPORT: &str = "/api/v1/agent-work-receipts";
/// For work commands and run receipts.
const COMMAND_LIMIT: Limit = Limit(256 << 10, "request_too_large");

pub(crate) struct Route {
    #[cfg_attr(not(test), expect(dead_code, reason = "the test holds it to the OpenAPI document"))]
    method: Method,
    pub(crate) path: &'static str,
    pub(crate) handler: MethodRouter<App>,
}

fn get<H: Handler<T, App>, T: 'static>(path: &'static str, handler: H) -> Route {
    Route { method: Method::GET, path, handler: on(MethodFilter::GET, handler) }
}

fn post<H: Handler<T, App>, T: 'static>(path: &'static str, handler: H) -> Route {
    Route { method: Method::POST, path, handler: on(MethodFilter::POST, handler) }
}

pub(crate) fn routes() -> Vec<Route> {
    vec![
        get(VALIDATE, validate::describe),
        post(VALIDATE, validate::validate),
        post(IMPORT, import::one),
        post("/api/v1/agent-work-receipts/batch", import::batch),
        get("/api/v1/work-ledger/receipts", read::search),
        get("/api/v1/work-ledger/receipts/{id}", read::receipt),
        post("/api/v1/work-ledger/push", push::push),
        post("/api/v1/work-ledger/missing", push::missing),
        get("/api/v1/work-ledger/pull", pull::pull),
        post("/api/v1/work-ledger/proofs", log::proofs),
        get("/api/v1/work-ledger/erasures/{index}", log::erasure),
        get("/api/v1/log", log::describe),
        get("/api/v1/log/{log}/checkpoint", log::checkpoint),
        get("/api/v1/log/{log}/witnessed", log::witnessed),
        get("/api/v1/log/{log}/tile/{*path}", log::tile),
        get("/api/v1/me", read::me),
        get("/api/v1/work", work::list),
        post("/api/v1/work", work::create),
        get("/api/v1/work/{id}", work::task),
        post("/api/v1/work/{id}/complete", work::complete),
        post("/api/v1/runs/{id}/receipt", runs::record),
        get("/api/v1/execution/receipts", runs::list),
        get("/api/v1/openapi.json", operations::openapi),
        get("/schemas/agent-work-receipt/{version}/schema.json", validate::schema),
        get("/.well-known/jwks.json", operations::jwks),
        get("/healthz", operations::health),
        get("/readyz", operations::readiness),
        get("/metrics", operations::metrics),
    ]
}

/// A body that must be one strict JSON object.
fn object(body: &[u8]) -> Result<Document<'_>, Problem> {
    let text = awr_model::decode(body).map_err(Problem::bad_json)?;
    let document =
        Document::parse_with(text, awr_model::schema::LIMITS).map_err(Problem::bad_json)?;
    match document.root().as_object() {
        Some(_) => Ok(document),
        None => Err(Problem::bad_request("the body must be a JSON object")),
    }
}

/// The members of such a body.
fn members<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    serde_json::from_str(object(body)?.text()).map_err(Problem::bad_request)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_openapi_document_has_exactly_the_routes() {
        let document = Document::parse(operations::OPENAPI).unwrap();
        let paths = document.root().get("paths").unwrap().as_object().unwrap();
        let documented: BTreeSet<_> = paths
            .iter()
            .flat_map(|(path, item)| {
                item.as_object()
                    .unwrap()
                    .iter()
                    .map(move |(method, _)| (method.to_uppercase(), path.to_owned()))
            })
            .collect();
        let served = routes()
            .into_iter()
            .map(|route| (route.method.to_string(), route.path.replace('*', "")));
        assert_eq!(documented, served.collect());
    }
}
