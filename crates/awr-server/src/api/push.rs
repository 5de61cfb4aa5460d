//! Taking many receipts at once: what `awr push` calls.

use std::sync::Arc;

use awr_ledger::{At, Entry, Imported, Intake};
use awr_model::digest::Encoding;
use awr_model::{Digest, MAX_BYTES, Validation, Verification};
use axum::body::Body;
use axum::extract::State;
use serde::Deserialize;

use super::log::{PROOF_BYTES, proof_text};
use super::validate::fault;
use crate::auth::{Caller, Uploader};
use crate::http::{Json, Limit, Params, Problem, Upload};
use crate::state::App;

const PUSH_LIMIT: Limit = Limit(MAX_BYTES + 1024, "request_too_large");
pub(super) const DIGESTS_LIMIT: Limit = Limit(1 << 20, "request_too_large");
/// The most lines of a push, and digests of a question.
const MAX_ITEMS: usize = 10_000;
/// A push is verified and stored in parts of about this size, so that it is in memory only once.
const PART_BYTES: usize = 4 << 20;

/// A line that is not blank.
#[derive(Clone, Copy)]
struct Line {
    /// From 1.
    number: usize,
    start: usize,
    end: usize,
}

#[derive(Default)]
struct Tally {
    accepted: Vec<(usize, Imported)>,
    refused: Vec<(usize, Problem)>,
}

pub(super) async fn push(
    State(app): State<App>,
    Uploader(caller): Uploader,
    params: Params,
    body: Body,
) -> Result<Json, Problem> {
    let (workspace, party) = (&caller.principal.workspace, caller.party());
    let wants_proofs = params.flag("proofs")?;
    let body = Arc::new(app.read_body(party, body, PUSH_LIMIT).await?);
    let text = body.clone();
    let parts = app.compute(party, body.len().min(PART_BYTES), move || parts(&text)).await??;
    let mut tally = Tally::default();
    for (lines, bytes) in parts {
        let (intake, text) = (app.ledger.intake(workspace), body.clone());
        let prepared = app.compute(party, bytes, move || prepare(&intake, &text, &lines));
        let (mut numbers, mut entries) = (Vec::new(), Vec::new());
        for (number, entry) in prepared.await? {
            match entry {
                Ok(entry) => {
                    numbers.push(number);
                    entries.push(entry);
                }
                Err(problem) => tally.refused.push((number, problem)),
            }
        }
        for (number, outcome) in
            numbers.into_iter().zip(app.ledger.import(workspace, entries).await?)
        {
            match outcome {
                Ok(imported) => tally.accepted.push((number, imported)),
                Err(error) => tally.refused.push((number, error.into())),
            }
        }
    }
    let answer = tally.answer(&app);
    if wants_proofs { with_proofs(&app, &caller, answer, tally.accepted).await } else { Ok(answer) }
}

async fn with_proofs(
    app: &App,
    caller: &Caller,
    answer: Json,
    accepted: Vec<(usize, Imported)>,
) -> Result<Json, Problem> {
    let replays = accepted.iter().filter(|(_, it)| it.logged.is_none());
    let ids = replays.map(|(_, it)| it.id.clone()).collect();
    let earlier = app.ledger.logged(&caller.principal.workspace, ids, At::Newest).await?;
    let bytes = accepted.len() * PROOF_BYTES;
    let write = move || {
        let mut proofs = Vec::new();
        for (line, Imported { id, logged, .. }) in &accepted {
            if let Some(text) = logged.as_ref().or(earlier.get(id)).and_then(proof_text) {
                proofs.push(Json::new().with("line", line).with("proof", text));
            }
        }
        answer.array("proofs", proofs.into_iter())
    };
    app.compute(caller.party(), bytes, write).await
}

/// The lines of `body` in parts, each with its size.
fn parts(body: &Upload) -> Result<Vec<(Vec<Line>, usize)>, Problem> {
    let mut parts: Vec<(Vec<Line>, usize)> = Vec::new();
    let mut start = 0;
    for (index, end) in memchr::memchr_iter(b'\n', body).chain([body.len()]).enumerate() {
        if index >= MAX_ITEMS && start < body.len() {
            return Err(Problem::bad_request(format!("a push has at most {MAX_ITEMS} lines")));
        }
        let (line, size) = (Line { number: index + 1, start, end }, end - start);
        start = end + 1;
        match parts.last_mut() {
            _ if body[line.start..end].trim_ascii_start().is_empty() => {}
            Some((lines, bytes)) if *bytes + size <= PART_BYTES => {
                lines.push(line);
                *bytes += size;
            }
            _ => parts.push((vec![line], size)),
        }
    }
    Ok(parts)
}

fn prepare(intake: &Intake, body: &[u8], lines: &[Line]) -> Vec<(usize, Result<Entry, Problem>)> {
    let texts = lines.iter().map(|line| Ok(&body[line.start..line.end]));
    let mut prepared = Vec::new();
    for (line, verification) in lines.iter().zip(intake.verifier().verify_all(texts)) {
        let entry = intake.entry(&verification).map(Entry::unless_held);
        prepared.push((line.number, entry.ok_or_else(|| refusal(&verification))));
    }
    prepared
}

/// Only the first issue is told, so that ten thousand refusals stay small.
fn refusal(verification: &Verification<'_>) -> Problem {
    let problem = fault(verification);
    match verification.validation() {
        Validation::Invalid(_) => Problem::new(problem.status, problem.code, problem.message),
        _ => problem,
    }
}

impl Tally {
    fn answer(&mut self, app: &App) -> Json {
        let stored = self.accepted.iter().filter(|(_, it)| it.imported_at.is_some()).count();
        let present = self.accepted.len() - stored;
        if let Some((_, problem)) = self.refused.last() {
            problem.report();
        }
        app.metrics.imports("stored", stored);
        app.metrics.imports("replayed", present);
        self.refused.sort_by_key(|(line, _)| *line);
        let mut refused = Vec::new();
        for (line, problem) in &self.refused {
            app.metrics.imports(problem.code, 1);
            let item = Json::new().with("line", line).with("status", problem.status.as_u16());
            refused.push(problem.describe(item));
        }
        Json::new()
            .with("ok", refused.is_empty())
            .with("stored", stored)
            .with("present", present)
            .array("refused", refused.into_iter())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    digests: Vec<String>,
}

/// Which of some receipts the workspace lacks. A push of them would tell as much.
pub(super) async fn missing(
    State(app): State<App>,
    Uploader(caller): Uploader,
    body: Body,
) -> Result<Json, Problem> {
    let body = app.read_body(caller.party(), body, DIGESTS_LIMIT).await?;
    let bytes = body.len();
    let read = move || decode_digests(&super::members::<Question>(&body)?.digests, MAX_ITEMS);
    let digests = app.compute(caller.party(), bytes, read).await??;
    let held = app.ledger.copies(&caller.principal.workspace, digests.clone()).await?;
    let missing: Vec<usize> =
        (0..digests.len()).filter(|index| !held.contains_key(&digests[*index])).collect();
    Ok(Json::new().with("ok", true).with("missing", missing))
}

pub(super) fn decode_digests(texts: &[String], most: usize) -> Result<Vec<Digest>, Problem> {
    let rule = || Problem::bad_request(format!("digests must be at most {most} SHA-256s in hex"));
    if texts.len() > most {
        return Err(rule());
    }
    texts.iter().map(|text| Digest::decode(text, Encoding::Hex).map_err(|_| rule())).collect()
}
