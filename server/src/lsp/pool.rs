//! The threads that all documents share.
//!
//! A job goes to the thread that became idle last. The allocator keeps what a thread frees for that thread, so a pool
//! that takes turns, as tokio's does, holds a large file's memory once for each of its threads.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};

use super::lock;

// Each kind of work has threads of its own, so that it never waits for a slower kind.
pub(super) static ASSEMBLY: Pool = Pool::new("assembly", 4, || {});
pub(super) static LINTS: Pool = Pool::new("lints", 3, leave_a_core_free);
pub(super) static REQUESTS: Pool = Pool::new("requests", 6, || {});

/// More threads than these do not make the lints of one file end sooner.
const MOST_LINT_THREADS: usize = 4;

/// Gives this thread's parallel work fewer threads than there are cores. With all cores busy, the next keystroke would
/// wait for the system's scheduler, which takes longer than its errors do.
fn leave_a_core_free() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = rayon::ThreadPoolBuilder::new().num_threads((cores - 1).clamp(1, MOST_LINT_THREADS));
    // The thread belongs to this pool for good. Where none can be started, it uses the common one.
    std::mem::forget(threads.stack_size(crate::STACK_BYTES).use_current_thread().build());
}

/// Returns the step that hands its result on.
type Job = Box<dyn FnOnce() -> Delivery + Send>;
type Delivery = Box<dyn FnOnce()>;

/// Starts a thread only when all that it has are busy.
pub(super) struct Pool {
    name: &'static str,
    most_threads: usize,
    /// Each thread runs it first.
    set_up: fn(),
    threads: Mutex<Threads>,
}

struct Threads {
    count: usize,
    idle: Vec<Sender<Job>>,
    backlog: VecDeque<Job>,
}

impl Pool {
    const fn new(name: &'static str, most_threads: usize, set_up: fn()) -> Pool {
        Pool {
            name,
            most_threads,
            set_up,
            threads: Mutex::new(Threads { count: 0, idle: Vec::new(), backlog: VecDeque::new() }),
        }
    }

    pub(super) fn run(&'static self, work: impl FnOnce() + Send + 'static) {
        self.run_then(work, drop);
    }

    /// `deliver` must be quick. The thread counts as idle by then, so a job that the result leads to starts no other.
    pub(super) fn run_then<T: 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
        deliver: impl FnOnce(T) + Send + 'static,
    ) {
        let job: Job = Box::new(|| {
            let result = work();
            Box::new(|| deliver(result))
        });
        let mut threads = lock(&self.threads);
        if let Some(idle) = threads.idle.pop() {
            return idle.send(job).expect("a thread of the pool never ends");
        }
        threads.backlog.push_back(job);
        if threads.count < self.most_threads {
            let thread = std::thread::Builder::new().name(self.name.into()).stack_size(crate::STACK_BYTES);
            match thread.spawn(|| self.work()) {
                Ok(_) => threads.count += 1,
                Err(error) => tracing::error!("cannot start a thread: {error}"),
            }
        }
    }

    fn work(&self) {
        (self.set_up)();
        let (sender, jobs) = channel();
        let mut delivery: Option<Delivery> = None;
        loop {
            let mut threads = lock(&self.threads);
            let waiting = threads.backlog.pop_front();
            threads.idle.extend(waiting.is_none().then(|| sender.clone()));
            drop(threads);
            delivery.into_iter().for_each(|deliver| deliver());
            let job = waiting.unwrap_or_else(|| jobs.recv().expect("this thread holds a sender"));
            // The panic has gone to stderr.
            delivery = catch_unwind(AssertUnwindSafe(job)).ok();
        }
    }
}

/// Jobs that run on a pool one at a time, in order, with the state that they share. They must not panic.
pub(super) struct Queue<S> {
    pool: &'static Pool,
    shared: Arc<Mutex<Shared<S>>>,
}

struct Shared<S> {
    /// `None` while a thread has it.
    state: Option<S>,
    jobs: VecDeque<QueuedJob<S>>,
}

type QueuedJob<S> = Box<dyn FnOnce(&mut S) + Send>;

impl<S: Send + 'static> Queue<S> {
    pub(super) fn new(pool: &'static Pool, state: S) -> Queue<S> {
        Queue { pool, shared: Arc::new(Mutex::new(Shared { state: Some(state), jobs: VecDeque::new() })) }
    }

    pub(super) fn push(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        let mut shared = lock(&self.shared);
        shared.jobs.push_back(Box::new(job));
        if let Some(state) = shared.state.take() {
            drop(shared);
            Queue { pool: self.pool, shared: self.shared.clone() }.run_next(state);
        }
    }

    fn run_next(self, mut state: S) {
        let mut shared = lock(&self.shared);
        let Some(job) = shared.jobs.pop_front() else { return shared.state = Some(state) };
        drop(shared);
        let work = move || {
            job(&mut state);
            state
        };
        self.pool.run_then(work, |state| self.run_next(state));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_job_that_follows_a_result_stays_on_the_thread() {
        static POOL: Pool = Pool::new("test", 4, || {});
        let ask = |_| {
            let (sender, answer) = channel();
            POOL.run_then(|| std::thread::current().id(), move |thread| sender.send(thread).unwrap());
            answer.recv().unwrap()
        };
        assert_eq!(HashSet::<_>::from_iter((0..2000).map(ask)).len(), 1);
    }

    #[test]
    fn many_queues_keep_their_order_on_few_threads() {
        static POOL: Pool = Pool::new("test", 2, || {});
        let queues: Vec<_> = (0..50).map(|_| Queue::new(&POOL, 0)).collect();
        let (sender, results) = channel();
        for turn in 0..20 {
            for queue in &queues {
                let sender = sender.clone();
                queue.push(move |done| {
                    sender.send((*done == turn, std::thread::current().id())).unwrap();
                    *done += 1;
                });
            }
        }
        let (in_order, threads): (Vec<_>, HashSet<_>) = results.iter().take(1000).unzip();
        assert!(!in_order.contains(&false) && threads.len() <= 2);
    }
}
