//! The loops that run in the background. Each asks SQL for work, does the I/O, and reports what it saw.

pub mod archiver;
pub mod drainer;
pub mod emitter;
pub mod scan;
pub mod verifier;
pub mod webhooks;

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::db::{PAUSE_AFTER_ERROR, describe_causes};

/// The host name, the process id, and a random suffix, since containers may share both.
pub fn unique_name() -> String {
    let host = nix::unistd::gethostname().unwrap_or_default();
    format!("{}:{}:{:04x}", host.display(), std::process::id(), rand::random::<u16>())
}

/// Repeats a round of work until `stop`. After a round that found nothing to do, the pause doubles.
async fn repeat<Round: Future<Output = anyhow::Result<bool>>>(
    name: &str,
    longest_pause: Duration,
    stop: &CancellationToken,
    round: impl Fn() -> Round,
) {
    let shortest_pause = longest_pause / 16;
    let mut pause = shortest_pause;
    while !stop.is_cancelled() {
        pause = match round().await {
            Ok(true) => Duration::ZERO,
            Ok(false) => (pause * 2).clamp(shortest_pause, longest_pause),
            Err(error) => {
                tracing::warn!(error = describe_causes(&error), "the {name} will try again");
                PAUSE_AFTER_ERROR
            }
        };
        if !pause.is_zero() {
            stop.run_until_cancelled(tokio::time::sleep(pause)).await;
        }
    }
}
