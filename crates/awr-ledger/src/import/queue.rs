//! The bounded queue in front of the one task that writes imports. It does group commit: whatever
//! arrives during a commit goes into the next, and no import is delayed to fill one.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use super::{Entry, Outcomes, Writer, commit};
use crate::{Error, Workspace};

/// The most memory that waiting entries may take.
const QUEUE_BYTES: u32 = 96 << 20;
/// A job counts as no more than this, so that the largest receipt leaves room for others.
const JOB_BYTES: u32 = 32 << 20;
/// A commit takes no further job once it holds this much.
const COMMIT_BYTES: usize = 4 << 20;
/// A database that neither answers nor hangs up is given up on after this long.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(30);

struct Job {
    workspace: Workspace,
    entries: Vec<Entry>,
    reply: oneshot::Sender<Result<Outcomes, Error>>,
    capacity: OwnedSemaphorePermit,
}

#[derive(Clone)]
pub(crate) struct Queue {
    jobs: mpsc::UnboundedSender<Job>,
    capacity: Arc<Semaphore>,
}

impl Queue {
    /// Starts the writing task, which ends with the last clone.
    pub(crate) fn start(writer: Writer) -> Self {
        let (jobs, waiting) = mpsc::unbounded_channel();
        tokio::spawn(write(writer, waiting));
        Self { jobs, capacity: Arc::new(Semaphore::new(QUEUE_BYTES as usize)) }
    }

    pub(super) async fn submit(
        &self,
        workspace: Workspace,
        entries: Vec<Entry>,
    ) -> Result<Outcomes, Error> {
        let bytes = entries.iter().map(Entry::bytes).sum::<usize>();
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX).min(JOB_BYTES);
        let capacity =
            self.capacity.clone().try_acquire_many_owned(bytes).map_err(|_| Error::Busy)?;
        let (reply, answer) = oneshot::channel();
        self.jobs
            .send(Job { workspace, entries, reply, capacity })
            .map_err(|_| Error::storage("the ledger is closed"))?;
        answer.await.map_err(Error::storage)?
    }
}

async fn write(writer: Writer, mut waiting: mpsc::UnboundedReceiver<Job>) {
    while let Some(first) = waiting.recv().await {
        let mut bytes = first.capacity.num_permits();
        let mut jobs = vec![first];
        while bytes < COMMIT_BYTES
            && let Ok(job) = waiting.try_recv()
        {
            bytes += job.capacity.num_permits();
            jobs.push(job);
        }
        // Replicas lock workspaces in one order, so they cannot deadlock.
        jobs.sort_by_key(|job| job.workspace.number);
        let counts: Vec<_> = jobs.iter().map(|job| job.entries.len()).collect();
        let work = jobs
            .chunk_by_mut(|a, b| a.workspace.number == b.workspace.number)
            .map(|jobs| {
                let workspace = jobs[0].workspace.clone();
                (workspace, jobs.iter_mut().flat_map(|job| job.entries.drain(..)).collect())
            })
            .collect();
        let mut outcomes = tokio::time::timeout(COMMIT_TIMEOUT, commit::all(&writer, work))
            .await
            .unwrap_or_else(|_| Err(Error::storage("the database does not answer")))
            .map(Vec::into_iter);
        for (Job { reply, capacity, .. }, count) in jobs.into_iter().zip(counts) {
            drop(capacity);
            let own = outcomes.as_mut().map(|all| all.take(count).collect());
            // A client that has gone will find its receipt when it retries.
            let _ = reply.send(own.map_err(|error| error.clone()));
        }
    }
}
