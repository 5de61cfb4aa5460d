//! Tasks, and the commands that change them.

mod command;
mod records;

use records::Concurrency;
pub(crate) use records::Opaque;
pub use records::{Accepted, Completion, ExecutionReceipt, NewTask, Task, TaskState, TaskStatus};

use crate::db::{Connection, sql};
use crate::secret::as_id;
use crate::{Error, Ledger, Party, Time, Workspace, record};

/// Each may be large, so few are read at once.
const TASKS_AT_ONCE: i64 = 32;

/// Which tasks are wanted. A task must pass every member that is set.
#[derive(Debug, Clone, Default)]
pub struct TaskFilter {
    /// It has this status.
    pub status: Option<TaskStatus>,
    /// It has this priority.
    pub priority: Option<String>,
    /// It belongs to this initiative.
    pub initiative_id: Option<String>,
    /// It belongs to this workstream.
    pub workstream_id: Option<String>,
    /// It belongs to this milestone.
    pub milestone_id: Option<String>,
    /// It was last changed at this time or later.
    pub updated_since: Option<Time>,
}

impl TaskFilter {
    fn passes(&self, task: &Task) -> bool {
        is_wanted_id(&self.initiative_id, &task.initiative_id)
            && is_wanted_id(&self.workstream_id, &task.workstream_id)
            && is_wanted_id(&self.milestone_id, &task.milestone_id)
            && (self.priority.is_none() || self.priority == task.priority)
            && self.updated_since.is_none_or(|since| task.updated_at >= since)
    }
}

/// An id is the client's own JSON: usually a string, and else compared as it was written.
fn is_wanted_id(wanted: &Option<String>, id: &Opaque) -> bool {
    let Some(wanted) = wanted else { return true };
    let Some(id) = id else { return false };
    serde_json::from_str::<String>(id.get()).as_deref().unwrap_or(id.get()) == wanted
}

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

    /// Up to `limit` tasks that pass `filter`, from `cursor` on, latest first, and the cursor of the next page.
    ///
    /// # Errors
    /// `cursor` is not one.
    pub async fn tasks(
        &self,
        workspace: &Workspace,
        filter: &TaskFilter,
        cursor: Option<&str>,
        limit: u8,
    ) -> Result<(Vec<Task>, Option<String>), Error> {
        let invalid = || Error::Invalid("cursor must be the nextCursor of an earlier page".into());
        let mut cursor = cursor.map(|text| as_id(text).ok_or_else(invalid)).transpose()?;
        let mut tasks = Vec::new();
        loop {
            let select = sql("SELECT id, task FROM tasks WHERE workspace = ?")
                .bind(workspace.number)
                .push_if(" AND status = ?", filter.status.map(TaskStatus::as_str))
                .push_if(" AND id <= ?", cursor)
                .push(" ORDER BY id DESC LIMIT ?")
                .bind(TASKS_AT_ONCE + 1);
            let database = self.database.clone();
            let read = async move { database.read().await?.all(select).await };
            let mut rows: Vec<(String, String)> =
                self.lanes().run(Party::of(workspace), 0, read).await?;
            let has_more = i64::try_from(rows.len()).is_ok_and(|count| count > TASKS_AT_ONCE);
            cursor = if has_more { rows.pop().map(|(id, _)| id) } else { None };
            for (id, task) in rows {
                let task = record::read(&task)?;
                if filter.passes(&task) {
                    if tasks.len() == usize::from(limit) {
                        return Ok((tasks, Some(id)));
                    }
                    tasks.push(task);
                }
            }
            if cursor.is_none() {
                return Ok((tasks, None));
            }
        }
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
    Ok((record::read(&task)?, version))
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
    rows.iter().map(|(json,)| record::read(json)).collect()
}
