//! Work on many threads, with results in order and in bounded memory.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

/// How many finished jobs, for each thread, may wait for an earlier one.
const WAITING_PER_THREAD: usize = 4;

struct ReorderBuffer<T, Consume> {
    consume: Consume,
    /// The number of the job whose result is due.
    due: u64,
    waiting: BTreeMap<u64, T>,
    error: Option<io::Error>,
    stopped: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each of `threads` fills its own job, one thread at a time, and works on it. `consume` gets the
/// results in the order of filling. The calling thread is one of the threads.
pub fn in_order<Job: Default, T: Send>(
    threads: usize,
    fill: impl FnMut(&mut Job) -> bool + Send,
    work: impl Fn(&mut Job) -> T + Sync,
    consume: impl FnMut(T) -> io::Result<()> + Send,
) -> io::Result<()> {
    let source = Mutex::new((fill, 0..));
    let buffer =
        ReorderBuffer { consume, due: 0, waiting: BTreeMap::new(), error: None, stopped: false };
    let (buffer, delivered) = (Mutex::new(buffer), Condvar::new());
    let take = |job: &mut Job| {
        let (fill, numbers) = &mut *lock(&source);
        if fill(job) { numbers.next() } else { None }
    };
    let worker = || {
        // A thread that panics must not leave the others waiting for its result.
        let _guard = OnDrop(|| {
            lock(&buffer).stopped |= thread::panicking();
            delivered.notify_all();
        });
        let mut job = Job::default();
        while let Some(number) = take(&mut job) {
            let result = work(&mut job);
            let mut buffer = lock(&buffer);
            buffer.deliver(number, result);
            delivered.notify_all();
            let is_full = |buffer: &mut ReorderBuffer<_, _>| {
                !buffer.stopped && buffer.waiting.len() >= WAITING_PER_THREAD * threads
            };
            if delivered.wait_while(buffer, is_full).map_or(true, |buffer| buffer.stopped) {
                break;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system gives no more threads, those that it gave do the work.
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    lock(&buffer).error.take().map_or(Ok(()), Err)
}

impl<T, Consume: FnMut(T) -> io::Result<()>> ReorderBuffer<T, Consume> {
    fn deliver(&mut self, number: u64, result: T) {
        self.waiting.insert(number, result);
        while !self.stopped
            && let Some(result) = self.waiting.remove(&self.due)
        {
            self.due += 1;
            self.error = (self.consume)(result).err();
            self.stopped = self.error.is_some();
        }
    }
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
