//! Reading and searching the ledger.

use awr_ledger::{Listed, Query};
use axum::extract::State;

use crate::app::App;
use crate::http::{Caller, Id, Json, Params, Problem};

/// An import proves custody only, so every receipt has the same assessment.
const ASSESSMENT: &str = r#"{"evidence_status":"recorded","verification_status":"producer_reported","acceptance_status":"awaiting_human_review","outcome_status":null}"#;

pub(super) async fn receipt(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
) -> Result<Json, Problem> {
    let stored = app.ledger.receipt(&caller.principal.workspace, &id).await?;
    let data = Json::new()
        .with("receipt_id", &stored.custody.receipt_id)
        .with("imported_at", stored.custody.imported_at)
        .with("content_hash_state", &stored.summary.content_hash_state)
        .raw("seal", stored.seal.as_deref().unwrap_or("null"))
        .with("execution_receipt", stored.execution_receipt())
        .raw("receipt", &stored.receipt);
    Ok(Json::new().with("ok", true).object("data", data))
}

pub(super) async fn search(
    State(app): State<App>,
    caller: Caller,
    params: Params,
) -> Result<Json, Problem> {
    let query: Query = params.text("q").unwrap_or_default().parse()?;
    let workspace = &caller.principal.workspace;
    let found = app.ledger.search(workspace, &query, params.cursor()?, params.limit()?).await?;
    let data = Json::new().with("query", &query).with("total", found.total);
    Ok(Json::new()
        .with("ok", true)
        .object("data", data.array("results", found.receipts.iter().map(result)))
        .object("meta", Json::new().with("nextCursor", found.next.map(|next| next.to_string()))))
}

fn result(Listed { id, imported_at, summary }: &Listed) -> Json {
    let claims = Json::new()
        .with("outcome_status", &summary.outcome)
        .with("verification_status", &summary.verification)
        .with("acceptance_status", &summary.acceptance);
    Json::new()
        .with("receipt_id", id)
        .with("external_receipt_id", &summary.external_id)
        .with("summary", &summary.intent)
        .with("schema_version", &summary.schema_version)
        .object("producer_claims", claims)
        .raw("receipt_assessment", ASSESSMENT)
        .raw("human_judgment", "null")
        .with("criteria", summary.criteria)
        .with("imported_at", imported_at)
        .with("content_hash_state", &summary.content_hash_state)
}

pub(super) async fn me(Caller { principal, .. }: Caller) -> Json {
    let workspace = &principal.workspace;
    let listed = Json::new().with("id", &workspace.id).with("name", &workspace.name);
    let data = Json::new()
        .object("principal", Json::new().with("user_id", &principal.key_id))
        .with("default_workspace_id", &workspace.id)
        .array("workspaces", [listed].into_iter());
    Json::new().object("data", data)
}
