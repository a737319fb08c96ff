//! The audit chain's workers, and the hashing that checks the database's own.

pub mod anchor;
pub mod archiver;
pub mod auditor;
pub mod drainer;
pub mod emitter;
pub mod export;
pub mod format;
pub mod intake;
mod settings;
pub mod verifier;

use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use self::settings::Settings;
use crate::db::PAUSE_AFTER_ERROR;
use crate::failure::describe;

/// Repeats a round of work until `stop`. A round says whether it did anything; rests double while none does.
async fn repeat<Round: Future<Output = anyhow::Result<bool>>>(
    name: &str,
    longest_rest: Duration,
    stop: &CancellationToken,
    round: impl Fn() -> Round,
) {
    let shortest_rest = longest_rest / 16;
    let mut rest = shortest_rest;
    while !stop.is_cancelled() {
        rest = match round().await {
            Ok(true) => Duration::ZERO,
            Ok(false) => (rest * 2).clamp(shortest_rest, longest_rest),
            Err(error) => {
                tracing::warn!(error = describe(&error), "the {name} will try again");
                PAUSE_AFTER_ERROR
            }
        };
        if !rest.is_zero() {
            stop.run_until_cancelled(tokio::time::sleep(rest)).await;
        }
    }
}
