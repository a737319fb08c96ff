//! Shares a fixed amount of something, such as memory, so that no tenant, key, ticket or link can take all of it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::oneshot;

use super::Problem;

/// What a tenant, a key, and a ticket or link may each hold, in eighths of what is left free. Alone on a server they
/// reach 7/8, 3/4 and 1/9 of it. The more others hold, the less each gets, so some is always left for a newcomer.
const EIGHTHS_OF_FREE: [u64; 3] = [56, 24, 1];

/// Whom a request counts against, in the order of `EIGHTHS_OF_FREE`.
pub type Holders = Arc<[String]>;

#[derive(Clone)]
pub struct Room {
    ledger: Arc<Mutex<Ledger>>,
    size: u64,
    patience: Duration,
}

/// Given back when dropped.
pub struct Reserved {
    room: Room,
    holders: Holders,
    amount: u64,
}

struct Ledger {
    free: u64,
    held: HashMap<String, u64>,
    waiting: VecDeque<Waiter>,
}

struct Waiter {
    holders: Holders,
    amount: u64,
    grant: oneshot::Sender<Reserved>,
}

impl Room {
    /// A request that finds no room waits for `patience`, and is then turned away.
    pub fn new(size: u64, patience: Duration) -> Self {
        let ledger = Ledger { free: size, held: HashMap::new(), waiting: VecDeque::new() };
        Self { ledger: Arc::new(Mutex::new(ledger)), size, patience }
    }

    pub async fn reserve(&self, holders: &Holders, amount: u64) -> Result<Reserved, Problem> {
        let (grant, granted) = oneshot::channel();
        self.ledger().waiting.push_back(Waiter { holders: holders.clone(), amount: amount.min(self.size), grant });
        self.serve_waiters();
        tokio::time::timeout(self.patience, granted).await.ok().and_then(Result::ok).ok_or_else(Problem::overloaded)
    }

    /// In order of arrival, but past those whose share is used up.
    fn serve_waiters(&self) {
        let (mut ledger, mut served, mut passed_over) = (self.ledger(), Vec::new(), None::<Holders>);
        for _ in 0..ledger.waiting.len() {
            let Some(waiter) = ledger.waiting.pop_front().filter(|waiter| !waiter.grant.is_closed()) else { continue };
            let is_behind = passed_over.as_ref().is_some_and(|holders| Arc::ptr_eq(holders, &waiter.holders));
            if is_behind {
                ledger.waiting.push_back(waiter);
            } else if ledger.take(&waiter.holders, waiter.amount) {
                served.push(waiter);
            } else {
                passed_over = Some(waiter.holders.clone());
                ledger.waiting.push_back(waiter);
            }
        }
        // If a waiter has just left, its reservation is dropped here, which takes the lock.
        drop(ledger);
        for Waiter { holders, amount, grant } in served {
            let _ = grant.send(Reserved { room: self.clone(), holders, amount });
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().expect("never poisoned")
    }
}

impl Ledger {
    /// Whoever holds nothing may take any amount that is free, or a large request could never be served.
    fn take(&mut self, holders: &[String], amount: u64) -> bool {
        let Some(left) = self.free.checked_sub(amount) else { return false };
        let within_share = |(holder, eighths): (&String, u64)| {
            self.held.get(holder).is_none_or(|held| (held + amount) * 8 <= left * eighths)
        };
        let fits = holders.iter().zip(EIGHTHS_OF_FREE).all(within_share);
        if fits {
            self.free = left;
            holders.iter().for_each(|holder| *self.held.entry(holder.clone()).or_default() += amount);
        }
        fits
    }

    fn give_back(&mut self, holders: &[String], amount: u64) {
        self.free += amount;
        for holder in holders {
            match self.held.get_mut(holder) {
                Some(held) if *held > amount => *held -= amount,
                _ => _ = self.held.remove(holder),
            }
        }
    }
}

impl Reserved {
    /// Whether the reservation now covers `amount`. It grows only while half the room stays free for others.
    pub fn resize(&mut self, amount: u64) -> bool {
        if let Some(more) = amount.checked_sub(self.amount).filter(|more| *more > 0) {
            let mut ledger = self.room.ledger();
            if ledger.free < more + self.room.size / 2 || !ledger.take(&self.holders, more) {
                return false;
            }
        } else {
            self.room.ledger().give_back(&self.holders, self.amount - amount);
            self.room.serve_waiters();
        }
        self.amount = amount;
        true
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn each_holder_leaves_room_for_the_next() {
        let (room, mut kept) = (Room::new(720, Duration::ZERO), Vec::new());
        for (holders, share) in [("a k ticket", 80), ("a k", 460), ("a other", 90), ("b third", 67)] {
            let (holders, before): (Holders, _) = (holders.split(' ').map(str::to_owned).collect(), kept.len());
            while let Ok(reserved) = room.reserve(&holders, 1).await {
                kept.push(reserved);
            }
            assert_eq!(kept.len() - before, share, "{holders:?}");
        }
        kept.clear();
        let ledger = room.ledger();
        assert_eq!((ledger.free, ledger.held.len()), (720, 0));
    }
}
