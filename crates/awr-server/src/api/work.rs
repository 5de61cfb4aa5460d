//! Work commands and their tasks.

use awr_ledger::{IdempotencyKey, TaskStatus};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::import::header_key;
use super::{COMMAND_LIMIT, object};
use crate::app::App;
use crate::http::{Caller, Id, Json, Params, Problem};

/// What any command may say of itself.
#[derive(Deserialize)]
struct Address {
    workspace_id: Option<String>,
    command_id: Option<String>,
}

async fn command<T: DeserializeOwned>(
    app: &App,
    caller: &Caller,
    request: Request,
) -> Result<(IdempotencyKey, T), Problem> {
    let (parts, body) = request.into_parts();
    let body = app.member_budget.read(body, COMMAND_LIMIT).await?;
    let document = object(&body)?;
    let address: Address = serde_json::from_str(document.text()).map_err(Problem::bad_request)?;
    caller.may_use(address.workspace_id.as_deref())?;
    let key = match (header_key(&parts.headers)?, address.command_id) {
        (Some(key), _) => key,
        (None, Some(id)) => id.try_into()?,
        (None, None) => {
            return Err(Problem::bad_request("a command needs an Idempotency-Key header"));
        }
    };
    Ok((key, serde_json::from_str(document.text()).map_err(Problem::bad_request)?))
}

fn meta(caller: &Caller) -> Json {
    Json::new().with("apiVersion", "1").with("workspaceId", &caller.principal.workspace.id)
}

fn answer(caller: &Caller, data: impl serde::Serialize) -> Json {
    Json::new().with("data", data).object("meta", meta(caller))
}

pub(super) async fn create(
    State(app): State<App>,
    caller: Caller,
    request: Request,
) -> Result<Response, Problem> {
    let (key, new) = command(&app, &caller, request).await?;
    let accepted = app.ledger.create_task(&caller.principal.workspace, &key, new).await?;
    let status = if accepted.duplicate { StatusCode::OK } else { StatusCode::CREATED };
    Ok(answer(&caller, accepted).status(status))
}

pub(super) async fn complete(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
    request: Request,
) -> Result<Json, Problem> {
    let (key, completion) = command(&app, &caller, request).await?;
    let workspace = &caller.principal.workspace;
    Ok(answer(&caller, app.ledger.complete_task(workspace, &key, &id, completion).await?))
}

pub(super) async fn task(
    State(app): State<App>,
    caller: Caller,
    Id(id): Id,
) -> Result<Json, Problem> {
    Ok(answer(&caller, app.ledger.task(&caller.principal.workspace, &id).await?))
}

pub(super) async fn list(
    State(app): State<App>,
    caller: Caller,
    params: Params,
) -> Result<Json, Problem> {
    let named = |name| TaskStatus::deserialize(StrDeserializer::<Error>::new(name));
    let status = params.text("status").map(named).transpose().map_err(Problem::bad_request)?;
    let (workspace, cursor) = (&caller.principal.workspace, params.text("cursor"));
    let (tasks, next) = app.ledger.tasks(workspace, status, cursor, params.limit()?).await?;
    Ok(Json::new().with("data", tasks).object("meta", meta(&caller).with("nextCursor", next)))
}
