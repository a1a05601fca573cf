//! Turns at compiling. A build that takes long moves to a lane of its own, so that slow files cannot
//! keep a quick one waiting for more than a few seconds each.

use std::time::Duration;
use tokio::sync::Semaphore;

/// In each lane. One compiler uses every core.
const COMPILERS: usize = 4;
const QUICK: Duration = Duration::from_secs(5);

pub struct Turns {
    quick: Semaphore,
    slow: Semaphore,
}

impl Turns {
    pub fn new() -> Self {
        Self { quick: Semaphore::new(COMPILERS), slow: Semaphore::new(COMPILERS) }
    }

    /// Also says whether the build was slow. While the slow lane is full, it is stopped, and later begun anew.
    pub async fn take<F: Future>(&self, build: impl Fn() -> F) -> (F::Output, bool) {
        let (turn, mut building) = (self.quick.acquire().await, Box::pin(build()));
        if let Ok(built) = tokio::time::timeout(QUICK, &mut building).await {
            return (built, false);
        }
        drop(turn);
        if let Ok(_turn) = self.slow.try_acquire() {
            return (building.await, true);
        }
        drop(building);
        let _turn = self.slow.acquire().await;
        (build().await, true)
    }
}
