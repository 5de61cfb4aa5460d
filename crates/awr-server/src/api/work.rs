//! Work commands and their tasks.

use awr_ledger::{IdempotencyKey, TaskFilter, TaskStatus, Time};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::import::header_key;
use super::{COMMAND_LIMIT, object};
use crate::auth::Caller;
use crate::http::{Id, Json, Params, Problem};
use crate::state::App;

const LIST_PARAMETERS: [&str; 9] = [
    "status",
    "priority",
    "initiative_id",
    "workstream_id",
    "milestone_id",
    "updated_since",
    "cursor",
    "limit",
    "workspace_id",
];

/// What any command may say of itself.
#[derive(Deserialize)]
struct Address {
    workspace_id: Option<String>,
    command_id: Option<String>,
}

async fn command<T: DeserializeOwned + Send + 'static>(
    app: &App,
    caller: &Caller,
    request: Request,
) -> Result<(IdempotencyKey, T), Problem> {
    let (parts, body) = request.into_parts();
    let body = app.read_body(caller.party(), body, COMMAND_LIMIT).await?;
    let sender = caller.clone();
    app.compute(caller.party(), body.len(), move || parse(&sender, &parts.headers, &body)).await?
}

fn parse<T: DeserializeOwned>(
    caller: &Caller,
    headers: &HeaderMap,
    body: &[u8],
) -> Result<(IdempotencyKey, T), Problem> {
    let document = object(body)?;
    let address: Address = serde_json::from_str(document.text()).map_err(Problem::bad_request)?;
    caller.may_use(address.workspace_id.as_deref())?;
    let key = match (header_key(headers)?, address.command_id) {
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
    params.allow_only(&LIST_PARAMETERS)?;
    let (workspace, cursor) = (&caller.principal.workspace, params.text("cursor"));
    let (tasks, next) =
        app.ledger.tasks(workspace, &filter(&params)?, cursor, params.limit()?).await?;
    Ok(Json::new().with("data", tasks).object("meta", meta(&caller).with("nextCursor", next)))
}

fn filter(params: &Params) -> Result<TaskFilter, Problem> {
    let mut filter = TaskFilter {
        priority: params.text("priority").map(String::from),
        initiative_id: params.text("initiative_id").map(String::from),
        workstream_id: params.text("workstream_id").map(String::from),
        milestone_id: params.text("milestone_id").map(String::from),
        ..TaskFilter::default()
    };
    if let Some(name) = params.text("status") {
        let status = TaskStatus::deserialize(StrDeserializer::<Error>::new(name));
        filter.status = Some(status.map_err(Problem::bad_request)?);
    }
    if let Some(time) = params.text("updated_since") {
        let rule = "updated_since must be a time such as 2026-08-19T12:00:00Z";
        filter.updated_since = Some(Time::parse(time).ok_or_else(|| Problem::bad_request(rule))?);
    }
    Ok(filter)
}
