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
pub struct Budget {
    accounts: Arc<Mutex<Accounts>>,
    size: u64,
    longest_wait: Duration,
}

/// Given back when dropped.
pub struct Reserved {
    budget: Budget,
    holders: Holders,
    amount: u64,
}

struct Accounts {
    free: u64,
    in_use: HashMap<String, u64>,
    waiting: VecDeque<Waiter>,
}

struct Waiter {
    holders: Holders,
    amount: u64,
    grant: oneshot::Sender<Reserved>,
}

impl Budget {
    /// A request that finds no room waits for `longest_wait`, and is then turned away.
    pub fn new(size: u64, longest_wait: Duration) -> Self {
        let accounts = Accounts { free: size, in_use: HashMap::new(), waiting: VecDeque::new() };
        Self { accounts: Arc::new(Mutex::new(accounts)), size, longest_wait }
    }

    pub async fn reserve(&self, holders: &Holders, amount: u64) -> Result<Reserved, Problem> {
        let (grant, granted) = oneshot::channel();
        self.accounts().waiting.push_back(Waiter { holders: holders.clone(), amount: amount.min(self.size), grant });
        self.serve_waiters();
        tokio::time::timeout(self.longest_wait, granted).await.ok().and_then(Result::ok).ok_or_else(Problem::overloaded)
    }

    /// In order of arrival, but past those whose share is used up.
    fn serve_waiters(&self) {
        let (mut accounts, mut served, mut passed_over) = (self.accounts(), Vec::new(), None::<Holders>);
        for _ in 0..accounts.waiting.len() {
            let Some(waiter) = accounts.waiting.pop_front().filter(|waiter| !waiter.grant.is_closed()) else {
                continue;
            };
            let is_behind = passed_over.as_ref().is_some_and(|holders| Arc::ptr_eq(holders, &waiter.holders));
            if is_behind {
                accounts.waiting.push_back(waiter);
            } else if accounts.take(&waiter.holders, waiter.amount) {
                served.push(waiter);
            } else {
                passed_over = Some(waiter.holders.clone());
                accounts.waiting.push_back(waiter);
            }
        }
        // If a waiter has just left, its reservation is dropped here, which takes the lock.
        drop(accounts);
        for Waiter { holders, amount, grant } in served {
            let _ = grant.send(Reserved { budget: self.clone(), holders, amount });
        }
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.accounts.lock().expect("never poisoned")
    }
}

impl Accounts {
    /// Whoever holds nothing may take any amount that is free, or a large request could never be served.
    fn take(&mut self, holders: &[String], amount: u64) -> bool {
        let Some(left) = self.free.checked_sub(amount) else { return false };
        let within_share = |(holder, eighths): (&String, u64)| {
            self.in_use.get(holder).is_none_or(|in_use| (in_use + amount) * 8 <= left * eighths)
        };
        let fits = holders.iter().zip(EIGHTHS_OF_FREE).all(within_share);
        if fits {
            self.free = left;
            holders.iter().for_each(|holder| *self.in_use.entry(holder.clone()).or_default() += amount);
        }
        fits
    }

    fn give_back(&mut self, holders: &[String], amount: u64) {
        self.free += amount;
        for holder in holders {
            match self.in_use.get_mut(holder) {
                Some(in_use) if *in_use > amount => *in_use -= amount,
                _ => _ = self.in_use.remove(holder),
            }
        }
    }
}

impl Reserved {
    /// Whether the reservation now covers `amount`. It grows only while half the room stays free for others.
    pub fn resize(&mut self, amount: u64) -> bool {
        if let Some(more) = amount.checked_sub(self.amount).filter(|more| *more > 0) {
            let mut accounts = self.budget.accounts();
            if accounts.free < more + self.budget.size / 2 || !accounts.take(&self.holders, more) {
                return false;
            }
        } else {
            self.budget.accounts().give_back(&self.holders, self.amount - amount);
            self.budget.serve_waiters();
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
        let (budget, mut kept) = (Budget::new(720, Duration::ZERO), Vec::new());
        for (holders, share) in [("a k ticket", 80), ("a k", 460), ("a other", 90), ("b third", 67)] {
            let (holders, before): (Holders, _) = (holders.split(' ').map(str::to_owned).collect(), kept.len());
            while let Ok(reserved) = budget.reserve(&holders, 1).await {
                kept.push(reserved);
            }
            assert_eq!(kept.len() - before, share, "{holders:?}");
        }
        kept.clear();
        let accounts = budget.accounts();
        assert_eq!((accounts.free, accounts.in_use.len()), (720, 0));
    }
}
