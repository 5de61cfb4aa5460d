//! Run receipts: one a run, and the first wins.

use awr_model::Value;
use serde::{Deserialize, Serialize};
use serde_json::Number;
use serde_json::value::to_raw_value;

use crate::db::sql;
use crate::secret::new_id;
use crate::time::DAY_MILLIS;
use crate::work::Opaque;
use crate::{Error, Ledger, Time, Workspace, record};

const MAX_RUN_ID_BYTES: usize = 512;
const RUNS_AT_ONCE: i64 = 100;

/// The members of the API's first shape, null where unknown.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Facts {
    provider: Option<String>,
    source_sub_type: Option<String>,
    source_driver: Option<String>,
    started_at: Option<String>,
    first_response_at: Option<String>,
    completed_at: Option<String>,
    tokens_used: Option<Number>,
    cost_estimate_cents: Option<Number>,
    saved_estimate_cents: Option<Number>,
    outcome_kind: Option<String>,
    metadata: Opaque,
}

/// What a driver says of a run, in any of the API's three shapes.
#[derive(Debug)]
pub struct RunReport {
    run_id: String,
    facts: Facts,
    body: String,
}

/// A run's receipt. It serializes as the API's row.
#[derive(Debug, Serialize)]
pub struct RunReceipt {
    /// Its UUID.
    pub id: String,
    run_id: String,
    workspace_id: String,
    #[serde(flatten)]
    facts: Facts,
    created_at: Time,
}

/// Where a listing of run receipts has got to.
#[derive(Debug)]
pub struct RunCursor {
    since: i64,
    before: (i64, String),
}

impl RunCursor {
    /// The start of a listing of those recorded in the last `days`.
    pub fn last_days(days: u32) -> Self {
        let since = Time::now().0 - i64::from(days) * DAY_MILLIS;
        Self { since, before: (i64::MAX, String::new()) }
    }
}

impl RunReport {
    /// Reads `body`, which is about the run `run_id`.
    ///
    /// # Errors
    /// The id is unusable, or the body has none of the shapes.
    pub fn new(run_id: &str, body: Value<'_>) -> Result<Self, Error> {
        let invalid = |problem: &str| Err(Error::Invalid(problem.to_owned()));
        if run_id.len() > MAX_RUN_ID_BYTES || run_id.contains(char::is_control) {
            return invalid("a run's id is at most 512 bytes, without control characters");
        }
        if body.str("run_id").is_some_and(|named| named != run_id) {
            return invalid("run_id differs from the run in the path");
        }
        let facts = if body.str("kind") == Some("task.failed") {
            let failure: Failure = read(body)?;
            let metadata = Some(to_raw_value(&failure).map_err(Error::storage)?);
            Facts { completed_at: failure.failed_at, metadata, ..Facts::default() }
        } else if body.get("protocol_version").and_then(Value::as_i64) == Some(2) {
            // The attribution is the driver's own object: what is in our form is taken.
            let (mut facts, attribution): (Facts, _) =
                (read(body)?, body.get("provider_attribution"));
            let text = |name| attribution.and_then(|it| it.str(name)).map(String::from);
            let number = |name| attribution.and_then(|it| it.get(name)?.source().parse().ok());
            for (name, fact) in [
                ("provider", &mut facts.provider),
                ("source_sub_type", &mut facts.source_sub_type),
                ("source_driver", &mut facts.source_driver),
                ("started_at", &mut facts.started_at),
                ("first_response_at", &mut facts.first_response_at),
                ("completed_at", &mut facts.completed_at),
                ("outcome_kind", &mut facts.outcome_kind),
            ] {
                *fact = fact.take().or_else(|| text(name));
            }
            for (name, fact) in [
                ("tokens_used", &mut facts.tokens_used),
                ("cost_estimate_cents", &mut facts.cost_estimate_cents),
                ("saved_estimate_cents", &mut facts.saved_estimate_cents),
            ] {
                *fact = fact.take().or_else(|| number(name));
            }
            facts
        } else if body.get("provider").is_some() {
            read(body)?
        } else {
            return invalid(
                "a run receipt has provider, protocol_version 2, or kind \"task.failed\"",
            );
        };
        Ok(Self { run_id: run_id.to_owned(), facts, body: body.source().to_owned() })
    }
}

#[derive(Serialize, Deserialize)]
struct Failure {
    kind: String,
    reason: Option<String>,
    recoverable: Option<bool>,
    #[serde(skip_serializing)]
    failed_at: Option<String>,
}

fn read<'a, T: Deserialize<'a>>(value: Value<'a>) -> Result<T, Error> {
    serde_json::from_str(value.source()).map_err(|error| Error::Invalid(error.to_string()))
}

const RUNS: &str = "SELECT id, run_id, receipt, recorded_at FROM run_receipts WHERE workspace = ?";

impl RunReceipt {
    fn of(workspace: &Workspace, row: (String, String, String, i64)) -> Result<Self, Error> {
        let (id, run_id, facts, time) = row;
        let (workspace_id, facts) = (workspace.id.clone(), record::read(&facts)?);
        Ok(Self { id, run_id, workspace_id, facts, created_at: Time(time) })
    }
}

impl Ledger {
    /// Records `report` unless its run has a receipt. Returns the run's receipt, and whether it is new.
    ///
    /// # Errors
    /// The database failed.
    pub async fn record_run(
        &self,
        workspace: &Workspace,
        report: RunReport,
    ) -> Result<(RunReceipt, bool), Error> {
        let insert =
            sql("INSERT INTO run_receipts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING")
                .bind(workspace.number)
                .bind(&*report.run_id)
                .bind(new_id())
                .bind(record::write(&report.facts)?)
                .bind(report.body.into_bytes())
                .bind(Time::now().0);
        let new = self.change([insert]).await? > 0;
        let winner = self.run(workspace, &report.run_id).await?;
        Ok((winner.ok_or(Error::NotFound("run"))?, new))
    }

    /// The receipt of the run `run_id`, if it has one.
    ///
    /// # Errors
    /// The database failed.
    pub async fn run(
        &self,
        workspace: &Workspace,
        run_id: &str,
    ) -> Result<Option<RunReceipt>, Error> {
        // No such id is ever recorded, and PostgreSQL would refuse a NUL.
        if run_id.contains(char::is_control) {
            return Ok(None);
        }
        let select = sql(RUNS).push(" AND run_id = ?").bind(workspace.number).bind(run_id);
        let row = self.database.read().await?.optional(select).await?;
        row.map(|row| RunReceipt::of(workspace, row)).transpose()
    }

    /// The next few run receipts, latest first; none at the end.
    ///
    /// # Errors
    /// The database failed.
    pub async fn runs(
        &self,
        workspace: &Workspace,
        cursor: &mut RunCursor,
    ) -> Result<Vec<RunReceipt>, Error> {
        let select = sql(RUNS)
            .push(" AND recorded_at >= ? AND (recorded_at, id) < (?, ?)")
            .push(" ORDER BY recorded_at DESC, id DESC LIMIT ?")
            .bind(workspace.number)
            .bind(cursor.since)
            .bind(cursor.before.0)
            .bind(&*cursor.before.1)
            .bind(RUNS_AT_ONCE);
        let rows = self.database.read().await?.all(select).await?.into_iter();
        let runs: Vec<_> =
            rows.map(|row| RunReceipt::of(workspace, row)).collect::<Result<_, _>>()?;
        if let Some(last) = runs.last() {
            cursor.before = (last.created_at.0, last.id.clone());
        }
        Ok(runs)
    }
}
