//! Tasks, and the commands that change them.

mod command;
mod records;

use records::Concurrency;
pub(crate) use records::Opaque;
pub use records::{Accepted, Completion, ExecutionReceipt, NewTask, Task, TaskState, TaskStatus};

use crate::db::{Connection, sql};
use crate::secret::as_id;
use crate::{Error, Ledger, Workspace};

impl Ledger {
    /// The task with this UUID.
    ///
    /// # Errors
    /// There is none.
    pub async fn task(&self, workspace: &Workspace, id: &str) -> Result<TaskState, Error> {
        let mut connection = self.database.read().await?;
        let (task, version) = current(&mut connection, workspace, id).await?;
        let history = history(&mut connection, workspace, &task.id).await?;
        let receipts = history.into_iter().map(|accepted| accepted.receipt).collect();
        let concurrency = Concurrency {
            expected_updated_at: task.updated_at,
            expected_aggregate_version: version,
        };
        Ok(TaskState { task, concurrency, receipts })
    }

    /// Up to `limit` tasks from `cursor` on, latest first, and the cursor of the next page.
    ///
    /// # Errors
    /// `cursor` is not one.
    pub async fn tasks(
        &self,
        workspace: &Workspace,
        status: Option<TaskStatus>,
        cursor: Option<&str>,
        limit: u8,
    ) -> Result<(Vec<Task>, Option<String>), Error> {
        let invalid = || Error::Invalid("cursor must be the nextCursor of an earlier page".into());
        let cursor = cursor.map(|text| as_id(text).ok_or_else(invalid)).transpose()?;
        let select = sql("SELECT id, task FROM tasks WHERE workspace = ?")
            .bind(workspace.number)
            .push_if(" AND status = ?", status.map(TaskStatus::as_str))
            .push_if(" AND id <= ?", cursor)
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(i64::from(limit) + 1);
        let rows: Vec<(String, String)> = self.database.read().await?.all(select).await?;
        let tasks = rows.iter().take(limit.into()).map(|(_, task)| serde_json::from_str(task));
        let next = rows.get(usize::from(limit)).map(|(id, _)| id.clone());
        Ok((tasks.collect::<Result<_, _>>()?, next))
    }
}

/// A task and its version.
async fn current(
    connection: &mut Connection,
    workspace: &Workspace,
    id: &str,
) -> Result<(Task, i64), Error> {
    let select = sql("SELECT task, version FROM tasks WHERE workspace = ? AND id = ?");
    let row = connection.optional(select.bind(workspace.number).bind(as_id(id))).await?;
    let (task, version): (String, _) = row.ok_or(Error::NotFound("task"))?;
    Ok((serde_json::from_str(&task)?, version))
}

/// The commands that a task has accepted, in order.
async fn history(
    connection: &mut Connection,
    workspace: &Workspace,
    task_id: &str,
) -> Result<Vec<Accepted>, Error> {
    let select =
        sql("SELECT accepted FROM commands WHERE workspace = ? AND task_id = ? ORDER BY version");
    let rows: Vec<(String,)> = connection.all(select.bind(workspace.number).bind(task_id)).await?;
    Ok(rows.iter().map(|(json,)| serde_json::from_str(json)).collect::<Result<_, _>>()?)
}
