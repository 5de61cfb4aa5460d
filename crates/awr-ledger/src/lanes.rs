//! Sharing the machine between workspaces.
//!
//! Costly work, such as a broad search or a large receipt, runs in the lane of whoever asked for
//! it. A lane takes only so much at once. While some other workspace is active, it also gets only
//! an eighth of the machine's time. So one client can keep nobody waiting but its own workspace.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until, timeout};

use crate::mutex::locked;
use crate::{Error, Workspace};

/// How long work waits for its lane before its client is told to try again.
const TIMEOUT: Duration = Duration::from_secs(10);
const JOBS_IN_A_LANE: usize = 2;
/// In all lanes. It leaves some of the database's readers for quick requests.
const JOBS: usize = 5;
/// A workspace counts as active for this long after a request.
const ACTIVE_FOR: Duration = Duration::from_millis(200);
/// A lane's share is one in this many.
const SHARES: u32 = 8;
/// How far a lane may run ahead of its share, so that a person's few requests never wait.
const BURST: Duration = Duration::from_millis(400);
/// The most that a lane can owe.
const MAX_DEBT: Duration = Duration::from_secs(3);
/// Work on more input than this needs so much memory that the whole process does one at a time.
const HUGE_BYTES: usize = 4 << 20;
/// The stored receipts that one workspace may have in memory.
const LOADED_BYTES: u32 = 32 << 20;

/// Whom work is done for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Party {
    /// Everyone without a key, together.
    Public,
    /// The workspace with this number.
    Workspace(i64),
}

impl Party {
    /// That of a workspace's keys.
    pub fn of(workspace: &Workspace) -> Self {
        Self::Workspace(workspace.number)
    }
}

/// Runs costly work fairly. [`Ledger::lanes`](crate::Ledger::lanes) gives the one that the
/// ledger's own searches use.
#[derive(Clone)]
pub struct Lanes(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    jobs: Arc<Semaphore>,
    huge_jobs: Arc<Semaphore>,
    cores: u32,
}

#[derive(Default)]
struct State {
    lanes: HashMap<Party, Lane>,
    /// The last workspace to make a request, and the last other one.
    active: [Option<(Party, Instant)>; 2],
}

struct Lane {
    jobs: Arc<Semaphore>,
    loaded: Arc<Semaphore>,
    /// When its share will have paid for the work done so far.
    paid_at: Instant,
}

impl State {
    fn lane(&mut self, party: Party) -> &mut Lane {
        self.lanes.entry(party).or_insert_with(|| Lane {
            jobs: Arc::new(Semaphore::new(JOBS_IN_A_LANE)),
            loaded: Arc::new(Semaphore::new(LOADED_BYTES as usize)),
            paid_at: Instant::now(),
        })
    }
}

impl Lanes {
    pub(crate) fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self(Arc::new(Shared {
            state: Mutex::default(),
            jobs: Arc::new(Semaphore::new(JOBS)),
            huge_jobs: Arc::new(Semaphore::new(1)),
            cores: u32::try_from(cores).unwrap_or(1),
        }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.0.state)
    }

    pub(crate) fn note_request(&self, party: Party) {
        let mut state = self.state();
        if state.active[0].is_some_and(|(last, _)| last != party) {
            state.active[1] = state.active[0];
        }
        state.active[0] = Some((party, Instant::now()));
    }

    /// Whether a workspace other than `party` is active.
    pub fn is_contended(&self, party: Party) -> bool {
        let active = self.state().active;
        active.iter().flatten().any(|(other, at)| *other != party && at.elapsed() < ACTIVE_FOR)
    }

    /// Runs `work` on about `bytes` of input, on a thread where it holds up no other request.
    ///
    /// # Errors
    /// The party's lane stays [busy](Error::Busy).
    pub async fn compute<T: Send + 'static>(
        &self,
        party: Party,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.run(party, bytes, blocking(work)).await
    }

    /// Runs `work` in the party's lane. Once begun, it keeps its place until it ends, even if the
    /// caller has gone: a query goes on in the database whether or not anyone waits for it.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        party: Party,
        bytes: usize,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let permits =
            timeout(TIMEOUT, self.enter(party, bytes)).await.map_err(|_| Error::Busy)??;
        let lanes = self.clone();
        let job = tokio::spawn(async move {
            let started = Instant::now();
            let result = work.await;
            lanes.charge(party, started);
            drop(permits);
            result
        });
        job.await.map_err(Error::storage)?
    }

    async fn enter(&self, party: Party, bytes: usize) -> Result<Vec<OwnedSemaphorePermit>, Error> {
        let own = self.state().lane(party).jobs.clone();
        let mut permits = vec![own.acquire_owned().await.map_err(Error::storage)?];
        let paid_at = self.state().lane(party).paid_at;
        if paid_at > Instant::now() + BURST && self.is_contended(party) {
            sleep_until(paid_at - BURST).await;
        }
        if bytes > HUGE_BYTES {
            permits.push(self.0.huge_jobs.clone().acquire_owned().await.map_err(Error::storage)?);
        }
        permits.push(self.0.jobs.clone().acquire_owned().await.map_err(Error::storage)?);
        Ok(permits)
    }

    fn charge(&self, party: Party, started: Instant) {
        if self.is_contended(party) {
            let cost = started.elapsed() * SHARES / self.0.cores;
            let mut state = self.state();
            let lane = state.lane(party);
            lane.paid_at = (lane.paid_at.max(started) + cost).min(Instant::now() + MAX_DEBT);
        }
    }

    /// Waits until the party may hold `bytes` more of stored receipts in memory.
    pub(crate) async fn reserve(&self, party: Party, bytes: usize) -> Result<Reservation, Error> {
        let loaded = self.state().lane(party).loaded.clone();
        let bytes = u32::try_from(bytes).unwrap_or(u32::MAX).min(LOADED_BYTES);
        match timeout(TIMEOUT, loaded.acquire_many_owned(bytes)).await {
            Ok(Ok(permit)) => Ok(Reservation { _permit: Some(Arc::new(permit)) }),
            _ => Err(Error::Busy),
        }
    }
}

/// Memory that counts against a workspace until the last clone is dropped.
#[derive(Debug, Clone, Default)]
pub(crate) struct Reservation {
    _permit: Option<Arc<OwnedSemaphorePermit>>,
}

/// Runs `work` off the async threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(Error::storage)
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;

    const ONE: Party = Party::Workspace(1);
    const OTHER: Party = Party::Workspace(2);

    #[tokio::test(start_paused = true)]
    async fn abandoned_work_keeps_its_own_lane_and_no_other() {
        let lanes = Lanes::new();
        let mut endings = Vec::new();
        for _ in 0..JOBS * 2 {
            let (end, ended) = oneshot::channel::<()>();
            endings.push(end);
            let work = lanes.run(ONE, 0, async { ended.await.map_err(Error::storage) });
            assert!(timeout(Duration::from_secs(1), work).await.is_err());
        }
        assert!(lanes.run(OTHER, 0, async { Ok(()) }).await.is_ok());
        assert!(matches!(lanes.run(ONE, 0, async { Ok(()) }).await, Err(Error::Busy)));
        drop(endings);
        assert!(lanes.run(ONE, 0, async { Ok(()) }).await.is_ok());
    }

    /// The clock is Tokio's paused one, so nothing here depends on the machine's speed.
    #[tokio::test(start_paused = true)]
    async fn a_lane_is_slowed_only_while_another_workspace_is_active() {
        for active in [ONE, OTHER] {
            let mut lanes = Lanes::new();
            Arc::get_mut(&mut lanes.0).unwrap().cores = 2;
            let started = Instant::now();
            for _ in 0..100 {
                let requests = lanes.clone();
                let work = async move {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    requests.note_request(active);
                    Ok(())
                };
                lanes.run(ONE, 0, work).await.unwrap();
            }
            assert_eq!(started.elapsed().as_secs(), if active == ONE { 10 } else { 39 });
        }
    }
}
