//! Accepting work commands, each exactly once.

use awr_model::{Digest, jcs};
use serde::Serialize;

use super::{current, history};
use crate::db::{Connection, sql};
use crate::record;
use crate::secret::new_id;
use crate::{
    Accepted, Completion, Error, ExecutionReceipt, IdempotencyKey, Ledger, NewTask, Task,
    TaskStatus, Time, Workspace,
};

impl Ledger {
    /// Makes a task, or gives the answer that `key` got before.
    ///
    /// # Errors
    /// The command is invalid, or `key` was used for another.
    pub async fn create_task(
        &self,
        workspace: &Workspace,
        key: &IdempotencyKey,
        new: NewTask,
    ) -> Result<Accepted, Error> {
        if new.title.trim().is_empty() {
            return Err(Error::Invalid("title must not be blank".into()));
        }
        dollars("estimated_cost_cents", new.estimated_cost_cents)?;
        let mut command =
            Command::begin(self, workspace, key, ("task.created", None, &new)).await?;
        if let Some(earlier) = command.replay().await? {
            return Ok(earlier);
        }
        let now = Time::now();
        let task = Task {
            id: new_id(),
            title: new.title.clone(),
            description: new.description.clone(),
            status: TaskStatus::Todo,
            priority: new.priority.clone(),
            due_date: new.due_date.clone(),
            initiative_id: new.initiative_id.clone(),
            workstream_id: new.workstream_id.clone(),
            milestone_id: new.milestone_id.clone(),
            metadata: new.metadata.clone(),
            created_at: now,
            updated_at: now,
        };
        let (summary, status) = (new.description.clone(), "in_progress".to_owned());
        let mut receipt = command.receipt(&task);
        (receipt.summary, receipt.status) = (summary, status);
        command.accept(task, None, receipt).await
    }

    /// Completes a task, or gives the answer that `key` got before.
    ///
    /// # Errors
    /// There is no such task, it has changed or is done, or `key` was used for another command.
    pub async fn complete_task(
        &self,
        workspace: &Workspace,
        key: &IdempotencyKey,
        task_id: &str,
        completion: Completion,
    ) -> Result<Accepted, Error> {
        let cost_usd = dollars("cost_cents", completion.cost_cents)?;
        let content = ("task.completed", Some(task_id), &completion);
        let mut command = Command::begin(self, workspace, key, content).await?;
        if let Some(earlier) = command.replay().await? {
            return Ok(earlier);
        }
        let (mut task, version) = current(&mut command.transaction, workspace, task_id).await?;
        let expected = (completion.expected_updated_at, completion.expected_aggregate_version);
        if (task.updated_at, version) != expected {
            return Err(Error::StaleVersion);
        }
        if task.status == TaskStatus::Done {
            return Err(Error::AlreadyDone);
        }
        task.status = TaskStatus::Done;
        task.updated_at = Time::now().max(Time(task.updated_at.0 + 1));
        let previous = history(&mut command.transaction, workspace, &task.id).await?.pop();
        let mut receipt = command.receipt(&task);
        (receipt.summary, receipt.cost_usd) = (completion.summary.clone(), cost_usd);
        command.accept(task, previous, receipt).await
    }
}

fn dollars(member: &str, cents: Option<f64>) -> Result<Option<f64>, Error> {
    match cents {
        Some(..0.0) => Err(Error::Invalid(format!("{member} must not be negative"))),
        _ => Ok(cents.map(|cents| cents / 100.0)),
    }
}

/// The canonical form of `value`, which may hold a client's raw JSON.
fn canonical(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    jcs::canonicalize(record::write(value)?).map_err(|e| Error::Invalid(e.kind().to_string()))
}

/// A command that holds its workspace's lock.
struct Command<'a, T> {
    transaction: Connection,
    workspace: &'a Workspace,
    key: &'a IdempotencyKey,
    kind: &'static str,
    body: &'a T,
    digest: Digest,
}

/// What `eventHash` is the hash of. Each event names the one before it on the same task.
#[derive(Serialize)]
struct Event<'a, T> {
    id: &'a str,
    r#type: &'a str,
    task_id: &'a str,
    version: i64,
    previous_hash: Option<String>,
    occurred_at: Time,
    command: &'a T,
}

impl<'a, T: Serialize> Command<'a, T> {
    /// `content` is the event's type, the task if it exists, and the command's body.
    async fn begin(
        ledger: &Ledger,
        workspace: &'a Workspace,
        key: &'a IdempotencyKey,
        content: (&'static str, Option<&str>, &'a T),
    ) -> Result<Self, Error> {
        let digest = Digest::of(canonical(&content)?);
        let mut transaction = ledger.database.write().await?;
        workspace.lock(&mut transaction).await?;
        Ok(Self { transaction, workspace, key, kind: content.0, body: content.2, digest })
    }

    async fn replay(&mut self) -> Result<Option<Accepted>, Error> {
        let select = sql(
            "SELECT digest, accepted FROM commands WHERE workspace = ? AND idempotency_key = ?",
        );
        let select = select.bind(self.workspace.number).bind(&*self.key.0);
        match self.transaction.optional::<([u8; 32], String)>(select).await? {
            Some((digest, _)) if digest != self.digest.0 => Err(Error::KeyConflict),
            Some((_, json)) => Ok(Some(Accepted { duplicate: true, ..record::read(&json)? })),
            None => Ok(None),
        }
    }

    fn receipt(&self, task: &Task) -> ExecutionReceipt {
        let subject = ("task", &*task.id);
        let mut receipt = ExecutionReceipt::about(new_id(), subject, &task.title, task.updated_at);
        self.kind.clone_into(&mut receipt.receipt_type);
        receipt
    }

    async fn accept(
        mut self,
        task: Task,
        previous: Option<Accepted>,
        receipt: ExecutionReceipt,
    ) -> Result<Accepted, Error> {
        let event_id = new_id();
        let version = previous.as_ref().map_or(1, |previous| previous.aggregate_version + 1);
        let event = canonical(&Event {
            id: &event_id,
            r#type: self.kind,
            task_id: &task.id,
            version,
            previous_hash: previous.map(|previous| previous.event_hash),
            occurred_at: task.updated_at,
            command: self.body,
        })?;
        let save =
            sql("INSERT INTO tasks VALUES (?, ?, ?, ?, ?) ON CONFLICT (workspace, id) DO UPDATE
            SET status = excluded.status, version = excluded.version, task = excluded.task")
            .bind(self.workspace.number)
            .bind(&*task.id)
            .bind(task.status.as_str())
            .bind(version)
            .bind(record::write(&task)?);
        let accepted = Accepted {
            task_id: task.id.clone(),
            receipt_id: receipt.id.clone(),
            event_id,
            aggregate_version: version,
            event_hash: Digest::of(&event).to_string(),
            duplicate: false,
            task,
            receipt,
        };
        let record = sql("INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?, ?)")
            .bind(self.workspace.number)
            .bind(&*self.key.0)
            .bind(self.digest.0.to_vec())
            .bind(&*accepted.task_id)
            .bind(version)
            .bind(String::from_utf8(event).map_err(Error::storage)?)
            .bind(record::write(&accepted)?);
        self.transaction.run(save).await?;
        self.transaction.run(record).await?;
        self.transaction.commit().await.map(|()| accepted)
    }
}
