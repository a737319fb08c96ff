//! Shares work among concurrent clients.

use std::cell::Cell;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// The clients take `count` items between them, each one at a time.
pub async fn share<C>(clients: &mut [C], count: usize, work: impl AsyncFn(&mut C, usize) -> Result<()>) -> Result<()> {
    share_while(clients, |item| item < count, work).await.map(drop)
}

/// The same, for as long as `more` says. Returns how many items were done.
pub async fn share_while<C>(
    clients: &mut [C],
    more: impl Fn(usize) -> bool,
    work: impl AsyncFn(&mut C, usize) -> Result<()>,
) -> Result<usize> {
    let next = Cell::new(0);
    let client = async |client: &mut C| {
        while more(next.get()) {
            work(client, next.replace(next.get() + 1)).await?;
        }
        anyhow::Ok(())
    };
    futures::future::try_join_all(clients.iter_mut().map(client)).await?;
    Ok(next.get())
}

/// Tries each number of clients for `trial`, and for enough items to judge by. Returns the one that did most.
pub async fn best_concurrency<C>(
    clients: &mut [C],
    candidates: &[usize],
    trial: Duration,
    work: impl AsyncFn(&mut C, usize) -> Result<()>,
) -> Result<usize> {
    let mut best = (0, 0.0);
    for &concurrency in candidates {
        let started = Instant::now();
        let more = |done| done < concurrency.max(16) || started.elapsed() < trial;
        let done = share_while(&mut clients[..concurrency], more, &work).await?;
        let rate = done as f64 / started.elapsed().as_secs_f64();
        if rate > best.1 {
            best = (concurrency, rate);
        }
    }
    Ok(best.0)
}

/// Polls `done`. The pause grows with the cost of asking, so that watching takes little from what is watched.
pub async fn until(what: &str, mut done: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    loop {
        let asked = Instant::now();
        if done().await? {
            return Ok(());
        }
        ensure!(started.elapsed() < Duration::from_secs(600), "gave up waiting until {what}");
        tokio::time::sleep((asked.elapsed() * 20).clamp(Duration::from_millis(10), Duration::from_millis(100))).await;
    }
}
