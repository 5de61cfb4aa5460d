//! Locking what a process keeps in memory.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning, so that one request's panic does not fail all later ones.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
