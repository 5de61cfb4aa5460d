//! The workspace's log: its key, its checkpoints and tiles, proofs, and the reasons for erasures.

use awr_ledger::{At, Logged};
use awr_log::tile::Tile;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use base64ct::{Base64, Encoding as _};
use serde::Deserialize;

use super::push::{DIGESTS_LIMIT, decode_digests};
use crate::auth::{AnyRole, Caller};
use crate::http::{Id, Json, Problem, own_url};
use crate::state::App;

const MAX_PROOFS: usize = 1000;
/// A proof takes about this much, and about as long to make as that much takes to verify.
pub(super) const PROOF_BYTES: usize = 1500;

pub(super) async fn describe(
    State(app): State<App>,
    caller: Caller,
    headers: HeaderMap,
) -> Result<Json, Problem> {
    let log = app.ledger.log(&caller.principal.workspace).await?;
    Ok(Json::new()
        .with("ok", true)
        .with("origin", log.key.origin())
        .with("vkey", log.key.to_string())
        .with("url", own_url(&headers, &format!("/api/v1/log/{}", log.id)))
        .with("size", log.size()))
}

pub(super) async fn checkpoint(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
) -> Result<Response, Problem> {
    let log = app.ledger.log_by_id(&caller.principal.workspace, &id).await?;
    let cosigned = log.witnessed.filter(|it| it.body() == log.checkpoint.body());
    Ok(cosigned.unwrap_or(log.checkpoint).to_string().into_response())
}

pub(super) async fn witnessed(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
) -> Result<Response, Problem> {
    let log = app.ledger.log_by_id(&caller.principal.workspace, &id).await?;
    let witnessed = log.witnessed.ok_or_else(|| not_found("no witness has cosigned this log"))?;
    Ok(witnessed.to_string().into_response())
}

pub(super) async fn tile(
    State(app): State<App>,
    caller: Caller,
    Id((id, path)): Id<(String, String)>,
) -> Result<Response, Problem> {
    let log = app.ledger.log_by_id(&caller.principal.workspace, &id).await?;
    let tile = Tile::parse(&format!("tile/{path}")).ok_or_else(|| not_found("no such tile"))?;
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        // A tile never changes, and no other log has this URL.
        (CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, app.ledger.tile(&log, tile).await?).into_response())
}

pub(super) async fn erasure(
    State(app): State<App>,
    caller: Caller,
    Id(index): Id,
) -> Result<Json, Problem> {
    let index = index.parse().map_err(|_| not_found("no such erasure"))?;
    let log = app.ledger.log(&caller.principal.workspace).await?;
    let erasure = app.ledger.erasure(&log, index).await?;
    Ok(Json::new()
        .with("ok", true)
        .with("receipt_id", erasure.receipt_id)
        .with("reason", erasure.reason)
        .with("salt", Base64::encode_string(&erasure.salt)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    digests: Vec<String>,
    #[serde(default)]
    witnessed: bool,
}

/// A proof holds its entry's salt. Only one who has the receipt can know its digest.
pub(super) async fn proofs(
    State(app): State<App>,
    AnyRole(caller): AnyRole,
    body: Body,
) -> Result<Json, Problem> {
    let (workspace, party) = (&caller.principal.workspace, caller.party());
    let body = app.read_body(party, body, DIGESTS_LIMIT).await?;
    let question: Question =
        app.compute(party, body.len(), move || super::members(&body)).await??;
    let digests = decode_digests(&question.digests, MAX_PROOFS)?;
    let held = app.ledger.copies(workspace, digests.clone()).await?;
    // Ids sort by time, and the first copy is the likeliest to be witnessed.
    let ids: Vec<Option<String>> =
        digests.iter().map(|digest| held.get(digest)?.iter().min().cloned()).collect();
    let at = if question.witnessed { At::Witnessed } else { At::Newest };
    let logged = app.ledger.logged(workspace, ids.iter().flatten().cloned().collect(), at).await?;
    let answer = move || {
        let proofs: Vec<_> = ids.iter().map(|id| proof_text(logged.get(id.as_ref()?)?)).collect();
        Json::new().with("ok", true).with("proofs", proofs)
    };
    app.compute(party, digests.len() * PROOF_BYTES, answer).await
}

/// The `.tlog-proof` file.
pub(super) fn proof_text(logged: &Logged) -> Option<String> {
    logged.proof().map(|proof| proof.to_string())
}

fn not_found(message: &str) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "not_found", message)
}
