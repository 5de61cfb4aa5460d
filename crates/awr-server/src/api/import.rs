//! Importing one receipt, or a batch.

use awr_ledger::{At, Entry, IdempotencyKey, Imported};
use awr_model::Version;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::Response;
use base64ct::{Base64, Encoding as _};

use super::envelope::Envelope;
use super::log::proof_text;
use super::validate::fault;
use crate::auth::{Caller, Uploader};
use crate::http::{Json, Limit, Problem};
use crate::state::App;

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
    Uploader(caller): Uploader,
    request: Request,
) -> Result<Response, Problem> {
    let (parts, body) = request.into_parts();
    let body = app.read_body(caller.party(), body, IMPORT_LIMIT).await?;
    let (bytes, key) = (body.len(), header_key(&parts.headers));
    let (shared, sender) = (app.clone(), caller.clone());
    // The lease now stands for the entry, until that is stored.
    let work = move || (prepare_one(&shared, &sender, &body, key), body.into_lease());
    let (prepared, _lease) = app.compute(caller.party(), bytes, work).await?;
    let answered = store(&app, &caller, vec![prepared?]).await?.remove(0)?;
    let (status, answer) = accepted(&answered);
    let mut response = answer.status(status);
    // The hosted service's clients know the body, so the proof goes beside it.
    if let Some(proof) = proof_header(&app, &caller, answered.0).await? {
        response.headers_mut().insert("awr-log-proof", proof);
    }
    Ok(response)
}

async fn proof_header(
    app: &App,
    caller: &Caller,
    Imported { id, mut logged, .. }: Imported,
) -> Result<Option<HeaderValue>, Problem> {
    if logged.is_none() {
        let found = app.ledger.logged(&caller.principal.workspace, vec![id.clone()], At::Newest);
        logged = found.await?.remove(&id);
    }
    let Some(text) = logged.as_ref().and_then(proof_text) else { return Ok(None) };
    Ok(Base64::encode_string(text.as_bytes()).try_into().ok())
}

fn prepare_one(
    app: &App,
    caller: &Caller,
    body: &[u8],
    key: Result<Option<IdempotencyKey>, Problem>,
) -> Result<Prepared, Problem> {
    let text = awr_model::decode(body).map_err(Problem::bad_json)?;
    let envelope = Envelope::parse(&text, "receipt")?;
    caller.may_use(envelope.string("workspace_id")?.as_deref())?;
    Ok(prepare(app, caller, &envelope, key?))
}

pub(super) async fn batch(
    State(app): State<App>,
    Uploader(caller): Uploader,
    request: Request,
) -> Result<Json, Problem> {
    let body = app.read_body(caller.party(), request.into_body(), BATCH_LIMIT).await?;
    let (bytes, shared, sender) = (body.len(), app.clone(), caller.clone());
    let work = move || (prepare_batch(&shared, &sender, &body), body.into_lease());
    let (prepared, _lease) = app.compute(caller.party(), bytes, work).await?;
    let answers = store(&app, &caller, prepared?).await?;
    if let Some(Err(problem)) = answers.last() {
        problem.report();
    }
    let results = answers.iter().map(batch_result);
    Ok(Json::new().with("ok", answers.iter().all(Result::is_ok)).array("results", results))
}

fn batch_result(answer: &Answered) -> Json {
    let (status, result) = match answer {
        Ok(answer) => accepted(answer),
        Err(problem) => (problem.status, problem.describe(Json::new())),
    };
    result.with("status", status.as_u16())
}

fn prepare_batch(app: &App, caller: &Caller, body: &[u8]) -> Result<Vec<Prepared>, Problem> {
    let text = awr_model::decode(body).map_err(Problem::bad_json)?;
    let envelope = Envelope::parse(&text, "receipts")?;
    caller.may_use(envelope.string("workspace_id")?.as_deref())?;
    let mut prepared = Vec::new();
    for (index, text) in envelope.items("receipts")?.into_iter().enumerate() {
        match prepare_item(app, caller, text) {
            // A repeated member name makes the request as a whole ambiguous.
            Err(problem) if problem.is_bad_json() => {
                return Err(Problem::bad_json(format!(
                    "in /receipts/{index}: {}",
                    problem.message
                )));
            }
            item => prepared.push(item),
        }
    }
    Ok(prepared)
}

fn prepare_item(app: &App, caller: &Caller, text: &str) -> Prepared {
    IMPORT_LIMIT.check(text.len())?;
    let item = Envelope::parse(text, "receipt")?;
    caller.may_use(item.string("workspace_id")?.as_deref())?;
    prepare(app, caller, &item, None)
}

fn prepare(
    app: &App,
    caller: &Caller,
    envelope: &Envelope<'_>,
    header_key: Option<IdempotencyKey>,
) -> Prepared {
    let Some(text) = envelope.raw("receipt") else {
        return Err(Problem::bad_request(r#"receipt is missing; send {"receipt": {…}}"#));
    };
    let key = match header_key {
        None => envelope.string("idempotency_key")?.map(IdempotencyKey::try_from).transpose()?,
        key => key,
    };
    let intake = app.ledger.intake(&caller.principal.workspace);
    let verification = intake.verifier().verify(text.as_bytes());
    let (Some(receipt), Some(mut entry)) = (verification.validated(), intake.entry(&verification))
    else {
        return Err(fault(&verification));
    };
    if let Some(key) = key {
        entry = entry.with_key(key);
    }
    Ok((
        entry,
        Echo { external_id: receipt.receipt_id().into(), version: receipt.claims().version },
    ))
}

/// Stores those that were prepared, and answers for all in order.
async fn store(
    app: &App,
    caller: &Caller,
    prepared: Vec<Prepared>,
) -> Result<Vec<Answered>, Problem> {
    let (mut entries, mut echoes) = (Vec::new(), Vec::new());
    for item in prepared {
        match item {
            Ok((entry, echo)) => {
                entries.push(entry);
                echoes.push(Ok(echo));
            }
            Err(problem) => echoes.push(Err(problem)),
        }
    }
    let mut outcomes = app.ledger.import(&caller.principal.workspace, entries).await?.into_iter();
    let mut answers = Vec::new();
    for echo in echoes {
        let answer = match echo {
            Ok(echo) => match outcomes.next() {
                Some(Ok(imported)) => Ok((imported, echo)),
                Some(Err(error)) => Err(error.into()),
                None => Err(Problem::overloaded()),
            },
            Err(problem) => Err(problem),
        };
        let result = match &answer {
            Ok((Imported { imported_at: Some(_), .. }, _)) => "stored",
            Ok(_) => "replayed",
            Err(problem) => problem.code,
        };
        app.metrics.imports(result, 1);
        answers.push(answer);
    }
    Ok(answers)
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
