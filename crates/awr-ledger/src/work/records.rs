//! Tasks, commands and execution receipts, in the JSON form that is both stored and sent.

use awr_model::{Document, Value};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::summary::text;
use crate::{Stored, Time};

/// JSON that is the client's own. It is kept as it was written.
pub(crate) type Opaque = Option<Box<RawValue>>;

/// The command that makes a task. It is read from the API's JSON.
#[derive(Debug, Serialize, Deserialize)]
pub struct NewTask {
    pub(super) title: String,
    pub(super) description: Option<String>,
    pub(super) priority: Option<String>,
    pub(super) due_date: Option<String>,
    pub(super) metadata: Opaque,
    pub(super) estimated_cost_cents: Option<f64>,
    causation_id: Option<String>,
    correlation_id: Option<String>,
    pub(super) initiative_id: Opaque,
    pub(super) workstream_id: Opaque,
    pub(super) milestone_id: Opaque,
}

/// The command that completes a task. It is read from the API's JSON.
#[derive(Debug, Serialize, Deserialize)]
pub struct Completion {
    pub(super) expected_updated_at: Time,
    pub(super) expected_aggregate_version: i64,
    pub(super) summary: Option<String>,
    evidence: Opaque,
    pub(super) cost_cents: Option<f64>,
    causation_id: Option<String>,
    correlation_id: Option<String>,
}

/// How far a task has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    /// Not begun.
    Todo,
    /// Begun.
    InProgress,
    /// Completed.
    Done,
    /// Held up.
    Blocked,
}

impl TaskStatus {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Todo => "todo",
            Self::InProgress => "in_progress",
            Self::Done => "done",
            Self::Blocked => "blocked",
        }
    }
}

/// A piece of work. It serializes as the API's task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) description: Option<String>,
    pub(super) status: TaskStatus,
    pub(super) priority: Option<String>,
    pub(super) due_date: Option<String>,
    pub(super) initiative_id: Opaque,
    pub(super) workstream_id: Opaque,
    pub(super) milestone_id: Opaque,
    pub(super) metadata: Opaque,
    pub(super) created_at: Time,
    pub(super) updated_at: Time,
}

/// A task, what a command on it must expect, and its commands' execution receipts.
#[derive(Debug, Serialize)]
pub struct TaskState {
    #[serde(flatten)]
    pub(super) task: Task,
    pub(super) concurrency: Concurrency,
    pub(super) receipts: Vec<ExecutionReceipt>,
}

#[derive(Debug, Serialize)]
pub(super) struct Concurrency {
    pub(super) expected_updated_at: Time,
    pub(super) expected_aggregate_version: i64,
}

/// The answer to an accepted command. It serializes as the API's `data`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    pub(super) task_id: String,
    pub(super) receipt_id: String,
    pub(super) event_id: String,
    pub(super) aggregate_version: i64,
    pub(super) event_hash: String,
    /// Whether the command had been accepted before.
    pub duplicate: bool,
    pub(super) task: Task,
    pub(super) receipt: ExecutionReceipt,
}

/// The workspace's own row about a piece of work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExecutionReceipt {
    pub(super) id: String,
    pub(super) receipt_type: String,
    pub(super) intent: String,
    pub(super) summary: Option<String>,
    ref_type: String,
    ref_id: String,
    entity_refs: Vec<EntityRef>,
    agent_type: Option<String>,
    pub(super) cost_usd: Option<f64>,
    quality_score: Option<f64>,
    human_feedback: Option<String>,
    pub(super) status: String,
    created_at: Time,
    updated_at: Time,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct EntityRef {
    r#type: String,
    id: String,
}

impl ExecutionReceipt {
    /// A receipt about the entity `ref_id`, with nothing optional set.
    pub(super) fn about(
        id: String,
        (ref_type, ref_id): (&str, &str),
        intent: &str,
        at: Time,
    ) -> Self {
        Self {
            id,
            receipt_type: ref_type.to_owned(),
            intent: intent.to_owned(),
            summary: None,
            ref_type: ref_type.to_owned(),
            ref_id: ref_id.to_owned(),
            entity_refs: vec![EntityRef { r#type: ref_type.to_owned(), id: ref_id.to_owned() }],
            agent_type: None,
            cost_usd: None,
            quality_score: None,
            human_feedback: None,
            status: "completed".to_owned(),
            created_at: at,
            updated_at: at,
        }
    }
}

impl Stored {
    /// The import's execution receipt. It has the import's id, and repeats the producer's claims.
    pub fn execution_receipt(&self) -> Option<ExecutionReceipt> {
        let document = Document::parse(&*self.receipt).ok()?;
        let (receipt, custody, summary) = (document.root(), &self.custody, &self.listed.summary);
        let status = match &*summary.outcome {
            "succeeded" | "partially_succeeded" => "completed",
            ended @ ("failed" | "cancelled") => ended,
            _ => "in_progress",
        };
        let cost = receipt.get("cost").filter(|cost| cost.str("currency") == Some("USD"));
        let subject = ("agent_work_receipt", &*summary.external_id);
        let id = custody.receipt_id.clone();
        Some(ExecutionReceipt {
            summary: Some(text(receipt, "/outcome/summary").to_owned()),
            agent_type: Some(text(receipt, "/actor/type").to_owned()),
            cost_usd: cost.and_then(|cost| cost.get("total")).and_then(Value::as_f64),
            status: status.to_owned(),
            ..ExecutionReceipt::about(id, subject, &summary.intent, custody.imported_at)
        })
    }
}
