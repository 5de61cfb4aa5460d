//! The public routes, which store nothing.

use awr_ledger::{Error, Party};
use awr_model::schema::LIMITS;
use awr_model::{Digest, Validation, Value, Verification, Version};
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};

use super::{IMPORT, VALIDATE};
use crate::http::{Id, Json, Limit, Problem, own_url};
use crate::state::App;

pub(crate) const RECEIPT_LIMIT: Limit = Limit(262_144, "receipt_too_large");
/// Set by the contract.
const MAX_ISSUES: usize = 100;

/// Why `verification` is not of a valid receipt.
pub(super) fn fault(verification: &Verification<'_>) -> Problem {
    match verification.validation() {
        Validation::Invalid(issues) => Problem::invalid_receipt(issues),
        Validation::Unreadable(error) => Problem::bad_json(error),
        Validation::Valid(_) => Problem::bad_request("the receipt has no canonical form"),
    }
}

/// Starts an answer with `schema_version` and `schema_url`.
fn versioned(headers: &HeaderMap, version: Version) -> Json {
    let url = own_url(headers, &["/schemas/", version.as_str(), "/schema.json"].concat());
    Json::new().with("schema_version", version.as_str()).with("schema_url", url)
}

pub(super) async fn validate(
    State(app): State<App>,
    request: Request<Body>,
) -> Result<Response, Problem> {
    let (parts, body) = request.into_parts();
    let body = app.read_body(Party::Public, body, RECEIPT_LIMIT).await?;
    let shared = app.clone();
    app.compute(Party::Public, body.len(), move || verdict(&shared, &parts.headers, &body)).await?
}

fn verdict(app: &App, headers: &HeaderMap, body: &[u8]) -> Result<Response, Problem> {
    let verification = app.verifier.verify(body);
    let Some(((receipt, claims), integrity)) = verification.valid().zip(verification.integrity())
    else {
        let problem = fault(&verification);
        if let Validation::Unreadable(_) = verification.validation() {
            return Err(problem);
        }
        let named = verification.document().and_then(|it| it.root().str("schema_version"));
        let version = named.and_then(Version::named).unwrap_or(Version::LATEST);
        let answer = problem.describe(
            versioned(headers, version)
                .with("valid", false)
                .with("verdict", verification.standing()),
        );
        return Ok(problem.respond(answer));
    };
    let computed = Json::new()
        .with("algorithm", Digest::ALGORITHM)
        .with("encoding", "hex")
        .with("value", integrity.content.computed.to_string());
    let hash = Json::new().with("state", integrity.content.state.as_str());
    let answer = versioned(headers, claims.version)
        .with("ok", true)
        .with("valid", true)
        .with("verdict", verification.standing())
        .object("receipt", outline(receipt))
        .raw("persistence", r#"{"stored":false,"import_requires_authentication":true}"#)
        .object("content_hash", hash.object("computed", computed));
    Ok(answer.into_response())
}

fn outline(receipt: Value<'_>) -> Json {
    let text = |pointer| receipt.pointer(pointer).and_then(Value::as_str);
    Json::new()
        .with("receipt_id", text("/receipt_id"))
        .with("actor_id", text("/actor/id"))
        .with("runtime", text("/actor/runtime/name"))
        .with("producer_reported_outcome_status", text("/outcome/status"))
        .with("producer_reported_verification_status", text("/verification/status"))
        .with("evidence_count", receipt.items("evidence").len())
        .with("human_intervention_count", receipt.items("human_interventions").len())
}

pub(super) async fn describe(headers: HeaderMap) -> Json {
    let limits = Json::new()
        .with("max_depth", LIMITS.max_depth)
        .with("max_nodes", LIMITS.max_values)
        .with("max_issues", MAX_ISSUES)
        .with("apply_before_schema", true);
    versioned(&headers, Version::LATEST)
        .with("name", "Agent Work Receipt validator")
        .with("account_required", false)
        .with("persists_submissions", false)
        .with("max_bytes", RECEIPT_LIMIT.0)
        .object("validation_limits", limits)
        .with("validation_endpoint", VALIDATE)
        .with("import_endpoint", IMPORT)
        .raw("schema", Version::LATEST.schema())
}

pub(super) async fn schema(Id(version): Id) -> Result<impl IntoResponse, Problem> {
    let version = Version::named(&format!("agent-work-receipt/{version}"));
    let version = version.ok_or(Error::NotFound("schema version"))?;
    Ok(([(CONTENT_TYPE, "application/json")], version.schema()))
}
