//! Run receipts.

use awr_ledger::{RunCursor, RunReceipt, RunReport, Scope};
use axum::BoxError;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::stream;

use super::{COMMAND_LIMIT, object};
use crate::auth::Caller;
use crate::http::{Id, Json, Params, Problem};
use crate::state::App;

const DEFAULT_DAYS: u32 = 30;

pub(super) async fn record(
    State(app): State<App>,
    caller: Caller,
    Id(run_id): Id,
    body: Body,
) -> Result<Response, Problem> {
    if !caller.principal.has(Scope::GatewayDrive) {
        let help = "this needs the scope gateway:drive; make a key with `--scope gateway:drive`";
        return Err(Problem::forbidden(help));
    }
    let body = app.read_body(caller.party(), body, COMMAND_LIMIT).await?;
    let (bytes, id) = (body.len(), run_id.clone());
    let read = move || object(&body).map(|document| RunReport::new(&id, document.root()));
    let report = app.compute(caller.party(), bytes, read).await??;
    let workspace = &caller.principal.workspace;
    let (receipt, new) = match report {
        Ok(report) => app.ledger.record_run(workspace, report).await?,
        // Any retry gets the first receipt back, even one that could not have been the first.
        Err(error) => (app.ledger.run(workspace, &run_id).await?.ok_or(error)?, false),
    };
    let answer = Json::new()
        .with("ok", true)
        .with("receipt_id", &receipt.id)
        .with("run_id", run_id)
        .with("deduplicated", !new)
        .with("receipt", &receipt);
    Ok(answer.status(if new { StatusCode::CREATED } else { StatusCode::OK }))
}

/// The list has no pages, so it is sent as it is read.
pub(super) async fn list(
    State(app): State<App>,
    caller: Caller,
    params: Params,
) -> Result<impl IntoResponse, Problem> {
    if !caller.in_browser {
        return Err(Problem::forbidden("this route is for browser sessions; sign in at /sign-in"));
    }
    let mut cursor =
        RunCursor::last_days(params.number("days", 1..=36_500)?.unwrap_or(DEFAULT_DAYS));
    let workspace = caller.principal.workspace;
    let first = app.ledger.runs(&workspace, &mut cursor).await?;
    let start = Some((r#"{"receipts":["#, first, cursor, app, workspace));
    let pieces = stream::try_unfold(start, async |state| {
        let Some((before, runs, mut cursor, app, workspace)) = state else { return Ok(None) };
        let next = app.ledger.runs(&workspace, &mut cursor).await?;
        let piece = [before, &rows(&runs)?, if next.is_empty() { "]}" } else { "" }].concat();
        Ok::<_, BoxError>(Some((
            piece,
            (!next.is_empty()).then_some((",", next, cursor, app, workspace)),
        )))
    });
    Ok(([(CONTENT_TYPE, "application/json")], Body::from_stream(pieces)))
}

fn rows(runs: &[RunReceipt]) -> Result<String, BoxError> {
    Ok(runs.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?.join(","))
}
