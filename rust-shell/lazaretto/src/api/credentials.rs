//! Asks SQL whom a credential counts against, and whether it still works. Every call is still authorized by itself.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures::FutureExt;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Problem;
use super::budget::Holders;
use crate::db::Db;
use crate::db::batch::Batcher;
use crate::db::quarantine::callers::{self, Identity};

/// A credential's holders never change, but one that is revoked must soon stop using their shares.
const REMEMBER_FOR: Duration = Duration::from_secs(60);
const MOST_REMEMBERED: usize = 4096;
const ASK_AGAIN_EVERY: Duration = Duration::from_secs(2);

pub struct Credentials {
    identify: Batcher<Identity>,
    known: Mutex<HashMap<[u8; 32], (Instant, Holders)>>,
}

fn holders_of(identity: Identity) -> Result<Holders, Problem> {
    let Identity { holders, refusal_state, refusal } = identity;
    let refused = || Problem::refused(&refusal_state.unwrap_or_default(), refusal.unwrap_or_default());
    holders.map(Holders::from).ok_or_else(refused)
}

impl Credentials {
    pub fn start(db: &Db) -> Self {
        Self {
            identify: Batcher::start(db.clone(), |db, items| callers::identify(db, items).boxed()),
            known: Mutex::default(),
        }
    }

    pub async fn holders(&self, credential: &Value) -> Result<Holders, Problem> {
        // A key has the same holders for whomever it acts.
        let credential =
            credential.get("key").map_or_else(|| credential.clone(), |key| serde_json::json!({"key": key}));
        let digest = Sha256::digest(credential.to_string()).into();
        let known = self.known.lock().expect("never poisoned").get(&digest).cloned();
        if let Some((_, holders)) = known.filter(|(since, _)| since.elapsed() < REMEMBER_FOR) {
            return Ok(holders);
        }
        let holders = holders_of(self.identify.ask(credential).await?)?;
        let mut known = self.known.lock().expect("never poisoned");
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(digest, (Instant::now(), holders.clone()));
        Ok(holders)
    }

    /// Returns the refusal once the credential no longer works. An outage of the database does not end it.
    pub async fn ended(&self, credential: &Value) -> Problem {
        loop {
            tokio::time::sleep(ASK_AGAIN_EVERY).await;
            if let Ok(Err(refusal)) = self.identify.ask(credential.clone()).await.map(holders_of) {
                return refusal;
            }
        }
    }
}
