//! The bounded queue in front of the one task that writes imports. Whatever arrives during a
//! commit goes into the next, so waiting for the disk is shared and nobody waits for company.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

use super::{Entry, Outcomes, commit};
use crate::db::Database;
use crate::{Error, Workspace};

/// The most memory that waiting entries may take.
const QUEUE_BYTES: u32 = 32 << 20;
/// A commit takes no further job once it holds this much.
const COMMIT_BYTES: usize = 4 << 20;
/// A database that neither answers nor hangs up is given up on after this long.
const COMMIT_PATIENCE: Duration = Duration::from_secs(30);

struct Job {
    workspace: Workspace,
    entries: Vec<Entry>,
    reply: oneshot::Sender<Result<Outcomes, Error>>,
    room: OwnedSemaphorePermit,
}

#[derive(Clone)]
pub(crate) struct Queue {
    jobs: mpsc::UnboundedSender<Job>,
    room: Arc<Semaphore>,
}

impl Queue {
    /// Starts the writing task, which ends with the last clone.
    pub(crate) fn start(database: Database) -> Self {
        let (jobs, waiting) = mpsc::unbounded_channel();
        tokio::spawn(write(database, waiting));
        Self { jobs, room: Arc::new(Semaphore::new(QUEUE_BYTES as usize)) }
    }

    pub(super) async fn submit(
        &self,
        workspace: Workspace,
        entries: Vec<Entry>,
    ) -> Result<Outcomes, Error> {
        // A job larger than the queue gets in when it is alone.
        let bytes = entries.iter().map(Entry::bytes).sum::<usize>();
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX).min(QUEUE_BYTES);
        let room = self.room.clone().try_acquire_many_owned(bytes).map_err(|_| Error::Busy)?;
        let (reply, answer) = oneshot::channel();
        self.jobs.send(Job { workspace, entries, reply, room }).map_err(Error::storage)?;
        answer.await.map_err(Error::storage)?
    }
}

async fn write(database: Database, mut waiting: mpsc::UnboundedReceiver<Job>) {
    while let Some(first) = waiting.recv().await {
        let mut bytes = first.room.num_permits();
        let mut jobs = vec![first];
        while bytes < COMMIT_BYTES
            && let Ok(job) = waiting.try_recv()
        {
            bytes += job.room.num_permits();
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
        let mut outcomes = tokio::time::timeout(COMMIT_PATIENCE, commit::all(&database, work))
            .await
            .unwrap_or_else(|_| Err(Error::storage("the database does not answer")))
            .map(Vec::into_iter);
        for (Job { reply, room, .. }, count) in jobs.into_iter().zip(counts) {
            drop(room);
            let own = outcomes.as_mut().map(|all| all.take(count).collect());
            // A client that has gone will find its receipt when it retries.
            let _ = reply.send(own.map_err(|error| error.clone()));
        }
    }
}
