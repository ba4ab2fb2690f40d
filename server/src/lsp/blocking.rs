//! Runs slow work on the runtime's blocking threads, so that the thread that takes messages stays free.

use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinError;

const MOST_ASSEMBLIES: usize = 4;
const MOST_LINTS: usize = 3;
const MOST_REQUESTS: usize = 6;
const MOST_RUNS: usize = 1;
pub(super) const MOST_THREADS: usize = MOST_ASSEMBLIES + MOST_LINTS + MOST_REQUESTS + MOST_RUNS;

// Each kind of work has its own share of the threads, so that it never waits for a slower kind.
pub(super) static ASSEMBLY: Semaphore = Semaphore::const_new(MOST_ASSEMBLIES);
pub(super) static LINTS: Semaphore = Semaphore::const_new(MOST_LINTS);
pub(super) static REQUESTS: Semaphore = Semaphore::const_new(MOST_REQUESTS);
pub(super) static RUNS: Semaphore = Semaphore::const_new(MOST_RUNS);

/// The work never starts if this future is dropped while it waits its turn, as that of a cancelled request is.
pub(super) async fn run<T: Send + 'static>(
    share: &'static Semaphore,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    let permit = share.acquire().await;
    let outcome = tokio::task::spawn_blocking(move || {
        let _held_until_done = permit;
        // Linux often gives this thread the core of the thread that woke it, which takes the messages. That thread would
        // then wait for milliseconds, and could neither answer the next keystroke nor cancel this work.
        std::thread::yield_now();
        work()
    });
    outcome.await
}

/// Gives the jobs that are sent to `process`, one at a time and in order, with the state that they share.
/// `process` must catch its own panics.
pub(super) fn queue<State: Send + 'static, Job: Send + 'static>(
    share: &'static Semaphore,
    mut state: State,
    process: fn(&mut State, Job),
) -> UnboundedSender<Job> {
    let (sender, mut jobs) = unbounded_channel();
    tokio::spawn(async move {
        while let Some(job) = jobs.recv().await {
            let step = move || {
                process(&mut state, job);
                state
            };
            state = run(share, step).await?;
        }
        // The state holds caches, which take a while to free.
        run(share, move || drop(state)).await
    });
    sender
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn many_queues_keep_their_order_on_few_threads() {
        static SHARE: Semaphore = Semaphore::const_new(2);
        let (sender, mut results) = unbounded_channel();
        for _ in 0..50 {
            let jobs = queue(&SHARE, (0, sender.clone()), |(done, sender), job: u32| {
                sender.send((*done, job)).unwrap();
                *done += 1;
            });
            (0..20).for_each(|job| jobs.send(job).unwrap());
        }
        for _ in 0..50 * 20 {
            let (done, job) = results.recv().await.unwrap();
            assert_eq!(done, job);
        }
    }
}
