//! Importing one receipt, or a batch.

use awr_ledger::{Entry, IdempotencyKey, Imported, Workspace};
use awr_model::Version;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;

use super::envelope::Envelope;
use super::validate::fault;
use crate::app::App;
use crate::http::{Caller, Json, Limit, Problem};

const IMPORT_LIMIT: Limit = Limit(278_528, "receipt_import_too_large");
const BATCH_LIMIT: Limit = Limit(8 << 20, IMPORT_LIMIT.1);

/// What an answer repeats of its receipt.
struct Echo {
    external_id: String,
    version: Version,
}

type Prepared = Result<(Entry, Echo), Problem>;
type Answered = Result<(Imported, Echo), Problem>;

/// The `Idempotency-Key` header, if there is one.
pub(super) fn header_key(headers: &HeaderMap) -> Result<Option<IdempotencyKey>, Problem> {
    let value = headers.get("idempotency-key").filter(|value| !value.is_empty());
    Ok(value.map(|value| String::from_utf8_lossy(value.as_bytes()).parse()).transpose()?)
}

pub(super) async fn one(
    State(app): State<App>,
    caller: Caller,
    request: Request,
) -> Result<Response, Problem> {
    let (parts, body) = request.into_parts();
    let prepared = {
        let body = app.member_budget.read(body, IMPORT_LIMIT).await?;
        let text = awr_model::decode(&body).map_err(Problem::bad_json)?;
        let envelope = Envelope::parse(&text, "receipt")?;
        caller.may_use(envelope.string("workspace_id")?.as_deref())?;
        prepare(&app, &caller.principal.workspace, &envelope, header_key(&parts.headers)?)
    };
    let answered = store(&app, &caller, vec![prepared]).await?.remove(0)?;
    let (status, answer) = accepted(&answered);
    Ok(answer.status(status))
}

pub(super) async fn batch(
    State(app): State<App>,
    caller: Caller,
    request: Request,
) -> Result<Json, Problem> {
    let body = app.member_budget.read(request.into_body(), BATCH_LIMIT).await?;
    let prepared = prepare_batch(&app, &caller, &body).await?;
    drop(body);
    let answers = store(&app, &caller, prepared).await?;
    let results = answers.iter().map(|answer| {
        let refused = |problem: &Problem| (problem.status, problem.describe(Json::new()));
        let (status, answer) = answer.as_ref().map_or_else(refused, accepted);
        answer.with("status", status.as_u16())
    });
    Ok(Json::new().with("ok", answers.iter().all(Result::is_ok)).array("results", results))
}

async fn prepare_batch(app: &App, caller: &Caller, body: &[u8]) -> Result<Vec<Prepared>, Problem> {
    let text = awr_model::decode(body).map_err(Problem::bad_json)?;
    let envelope = Envelope::parse(&text, "receipts")?;
    caller.may_use(envelope.string("workspace_id")?.as_deref())?;
    let item = |text: &str| {
        IMPORT_LIMIT.check(text.len())?;
        let item = Envelope::parse(text, "receipt")?;
        caller.may_use(item.string("workspace_id")?.as_deref())?;
        prepare(app, &caller.principal.workspace, &item, None)
    };
    let mut prepared = Vec::new();
    for (index, text) in envelope.items("receipts")?.into_iter().enumerate() {
        match item(text) {
            // A repeated member name makes the request as a whole ambiguous.
            Err(problem) if problem.is_bad_json() => {
                return Err(Problem::bad_json(format!(
                    "in /receipts/{index}: {}",
                    problem.message
                )));
            }
            item => prepared.push(item),
        }
        // A whole batch would hold up the other requests on this thread.
        tokio::task::yield_now().await;
    }
    Ok(prepared)
}

fn prepare(
    app: &App,
    workspace: &Workspace,
    envelope: &Envelope<'_>,
    header_key: Option<IdempotencyKey>,
) -> Prepared {
    let missing = || Problem::bad_request(r#"receipt is missing; send {"receipt": {…}}"#);
    let text = envelope.raw("receipt").ok_or_else(missing)?;
    let key = match header_key {
        None => envelope.string("idempotency_key")?.map(IdempotencyKey::try_from).transpose()?,
        key => key,
    };
    let verification = app.verifier.verify(text.as_bytes());
    let (entry, (receipt, claims)) = Entry::new(workspace, &verification)
        .zip(verification.valid())
        .ok_or_else(|| fault(&verification))?;
    let external_id = receipt.str("receipt_id").unwrap_or_default().to_owned();
    Ok((
        key.into_iter().fold(entry, Entry::with_key),
        Echo { external_id, version: claims.version },
    ))
}

/// Stores those that were prepared, and answers for all in order.
async fn store(
    app: &App,
    caller: &Caller,
    prepared: Vec<Prepared>,
) -> Result<Vec<Answered>, Problem> {
    let mut entries = Vec::new();
    let mut split = |(entry, echo)| {
        entries.push(entry);
        echo
    };
    let echoes: Vec<_> = prepared.into_iter().map(|item| item.map(&mut split)).collect();
    let mut outcomes = app.ledger.import(&caller.principal.workspace, entries).await?.into_iter();
    let answer = |echo: Result<Echo, Problem>| {
        let answer =
            echo.and_then(|echo| Ok((outcomes.next().ok_or_else(Problem::overloaded)??, echo)));
        app.metrics.import(match &answer {
            Ok((Imported { imported_at: Some(_), .. }, _)) => "stored",
            Ok(_) => "replayed",
            Err(problem) => problem.code,
        });
        answer
    };
    Ok(echoes.into_iter().map(answer).collect())
}

fn accepted((imported, echo): &(Imported, Echo)) -> (StatusCode, Json) {
    let answer = Json::new()
        .with("ok", true)
        .with("receipt_id", &imported.id)
        .with("external_receipt_id", &echo.external_id)
        .with("schema_version", echo.version.as_str())
        .with("idempotent", imported.imported_at.is_none());
    match imported.imported_at {
        Some(time) => (StatusCode::CREATED, answer.with("imported_at", time)),
        None => (StatusCode::OK, answer),
    }
}
