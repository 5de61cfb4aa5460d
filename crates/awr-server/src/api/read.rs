//! Reading and searching the ledger.

use awr_ledger::{Count, Cursor, Judgment, Listed, Page, Query, Stored};
use awr_model::marks::Kind;
use awr_model::receipt::ActorId;
use axum::extract::State;

use crate::auth::Caller;
use crate::http::{Id, Json, Params, Problem};
use crate::state::App;

pub(super) async fn receipt(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    params: Params,
) -> Result<Json, Problem> {
    let actor = params.text("actor").map(str::parse::<ActorId>).transpose();
    let actor = actor.map_err(|error| Problem::bad_request(format!("actor: {error}")))?;
    let stored = app.ledger.receipt_by(&caller.principal.workspace, &id, actor.as_ref()).await?;
    app.compute(caller.party(), stored.receipt.len(), move || whole(&stored)).await
}

fn whole(stored: &Stored) -> Json {
    let data = findings(&stored.listed)
        .raw("seal", stored.seal.as_deref().unwrap_or("null"))
        .with("execution_receipt", stored.execution_receipt())
        .raw("receipt", &stored.receipt);
    Json::new().with("ok", true).object("data", data)
}

pub(super) async fn search(
    State(app): State<App>,
    caller: Caller,
    params: Params,
) -> Result<Json, Problem> {
    let query: Query = params.text("q").unwrap_or_default().parse()?;
    let cursor = params.cursor()?.map_or(Cursor::Newest, Cursor::Older);
    let page = Page { cursor, limit: params.limit()?, count: Count::Exact };
    let found = app.ledger.search(&caller.principal.workspace, &query, page).await?;
    let bytes = found.receipts.iter().map(|it| it.summary.intent.len()).sum();
    let answer = move || {
        let data = Json::new().with("query", &query).with("total", found.total);
        Json::new()
            .with("ok", true)
            .object("data", data.array("results", found.receipts.iter().map(result)))
            .object("meta", Json::new().with("nextCursor", found.older.map(|it| it.to_string())))
    };
    app.compute(caller.party(), bytes, answer).await
}

fn result(listed: &Listed) -> Json {
    let summary = &listed.summary;
    let claims = Json::new()
        .with("outcome_status", &summary.outcome)
        .with("verification_status", &summary.verification)
        .with("acceptance_status", &summary.acceptance);
    findings(listed)
        // The hosted service's own panel drops a row without it.
        .with("id", &listed.id)
        .with("external_receipt_id", &summary.external_id)
        .with("summary", &summary.intent)
        .with("schema_version", &summary.schema_version)
        .with("actor", summary.actor_name())
        .object("producer_claims", claims)
        .with("criteria", summary.criteria)
}

/// What the ledger itself says of a receipt, in a list or alone.
fn findings(listed: &Listed) -> Json {
    let (checks, decisions): (Vec<&Judgment>, Vec<&Judgment>) =
        listed.judgments.iter().partition(|judgment| judgment.kind == Kind::Check);
    let verification = match prevailing(&checks) {
        Some(check) if check.passed => "verified",
        Some(_) => "failed",
        None => "producer_reported",
    };
    let decision = prevailing(&decisions);
    let acceptance = match decision {
        Some(decision) if decision.passed => "accepted",
        Some(_) => "rejected",
        None => "awaiting_human_review",
    };
    let assessment = Json::new()
        .with("evidence_status", "recorded")
        .with("verification_status", verification)
        .with("acceptance_status", acceptance)
        .raw("outcome_status", "null");
    let findings = Json::new()
        .with("receipt_id", &listed.id)
        .with("imported_at", listed.imported_at)
        .with("verdict", listed.verdict)
        .with("content_hash_state", listed.content_hash_state)
        .with("signers", &listed.signers)
        .with("current", listed.current)
        .with("as_imported", listed.as_imported)
        .with("judgments", &listed.judgments)
        .object("receipt_assessment", assessment);
    let Some(decision) = decision else { return findings.raw("human_judgment", "null") };
    let judgment = Json::new()
        .with("status", acceptance)
        .with("actor", &decision.actor)
        .with("decided_at", decision.at)
        .with("receipt_id", &decision.id);
    findings.object("human_judgment", judgment)
}

/// One failure or rejection outweighs all that passed.
fn prevailing<'a>(judgments: &[&'a Judgment]) -> Option<&'a Judgment> {
    judgments.iter().find(|judgment| !judgment.passed).or(judgments.first()).copied()
}

pub(super) async fn me(Caller { principal, .. }: Caller) -> Json {
    let workspace = &principal.workspace;
    let listed = Json::new().with("id", &workspace.id).with("name", &workspace.name);
    let caller =
        Json::new().with("user_id", &principal.key_id).with("role", principal.role.as_str());
    let data = Json::new()
        .object("principal", caller)
        .with("default_workspace_id", &workspace.id)
        .array("workspaces", [listed].into_iter());
    Json::new().object("data", data)
}
