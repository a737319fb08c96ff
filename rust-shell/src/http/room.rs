//! Shares a fixed amount of memory among transfers, and turns away those that find none.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Problem;
use crate::store::PIECE;

/// Long enough for a burst to drain.
const PATIENCE: Duration = Duration::from_secs(2);
/// What any transfer holds besides its bytes.
const OVERHEAD: u64 = 32 << 10;

#[derive(Clone)]
pub struct Room {
    free: Arc<Semaphore>,
    size: u32,
}

/// Given back when dropped.
pub struct Reserved(OwnedSemaphorePermit);

impl Room {
    pub fn new(bytes: u64) -> Self {
        let size = u32::try_from(bytes).unwrap_or(u32::MAX);
        Self { free: Arc::new(Semaphore::new(size as usize)), size }
    }

    pub async fn reserve(&self, bytes: u64) -> Result<Reserved, Problem> {
        let wanted = (bytes + OVERHEAD).min(self.size.into()) as u32;
        let permit = tokio::time::timeout(PATIENCE, self.free.clone().acquire_many_owned(wanted)).await;
        permit.ok().and_then(Result::ok).map(Reserved).ok_or_else(Problem::overloaded)
    }

    /// For a body, of that length if it is known, that goes to the store piece by piece.
    pub async fn reserve_for_storing(&self, length: Option<u64>) -> Result<Reserved, Problem> {
        self.reserve(length.unwrap_or(u64::MAX).min(PIECE as u64)).await
    }

    /// Whether the reservation now covers `bytes`. It grows only while half the room stays free for others.
    pub fn resize(&self, Reserved(held): &mut Reserved, bytes: u64) -> bool {
        let wanted = (bytes + OVERHEAD) as usize;
        let Some(more) = wanted.checked_sub(held.num_permits()).filter(|more| *more > 0) else {
            drop(held.split(held.num_permits() - wanted));
            return true;
        };
        self.free.available_permits() >= more + self.size as usize / 2
            && self.free.clone().try_acquire_many_owned(more as u32).map(|more| held.merge(more)).is_ok()
    }
}
