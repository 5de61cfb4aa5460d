//! Memory that clients can make the server hold, shared so that none can take another's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use awr_ledger::Party;

use super::problem::Problem;

/// So much of each lease is not counted. The limit on connections bounds it, and a usual request
/// is never refused.
pub(crate) const FREE_BYTES: usize = 16 << 10;

/// The most bytes that may be held.
#[derive(Clone, Copy)]
pub(crate) struct Shares {
    /// By all who have no key, together.
    pub(crate) public: usize,
    /// By one workspace.
    pub(crate) workspace: usize,
    pub(crate) total: usize,
}

#[derive(Clone)]
pub(crate) struct Budget {
    shares: Shares,
    held: Arc<Mutex<Held>>,
}

#[derive(Default)]
struct Held {
    total: usize,
    by_party: HashMap<Party, usize>,
}

/// Bytes that count against a budget until this is dropped.
pub(crate) struct Lease {
    budget: Budget,
    party: Party,
    counted: usize,
}

impl Budget {
    pub(crate) fn new(shares: Shares) -> Self {
        Self { shares, held: Arc::default() }
    }

    /// A lease of nothing yet.
    pub(crate) fn lease(&self, party: Party) -> Lease {
        Lease { budget: self.clone(), party, counted: 0 }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease {
    /// The most that its party may hold.
    pub(crate) fn share(&self) -> usize {
        let shares = self.budget.shares;
        if self.party == Party::Public { shares.public } else { shares.workspace }
    }

    /// Makes it cover `bytes` in all. One that is larger than its party's share takes all of that.
    pub(crate) fn grow_to(&mut self, bytes: usize) -> Result<(), Problem> {
        let (shares, share) = (self.budget.shares, self.share());
        let more = bytes.saturating_sub(FREE_BYTES).min(share).saturating_sub(self.counted);
        if more == 0 {
            return Ok(());
        }
        let held = &mut *self.budget.held();
        let own = held.by_party.entry(self.party).or_default();
        if *own + more > share || held.total + more > shares.total {
            return Err(Problem::overloaded());
        }
        *own += more;
        held.total += more;
        self.counted += more;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.counted > 0 {
            let mut held = self.budget.held();
            held.total -= self.counted;
            *held.by_party.entry(self.party).or_default() -= self.counted;
        }
    }
}
