//! Clears away objects that were written for an upload, or a part of one, and that no file may have.

use std::time::Duration;

use sqlx::PgPool;
use tokio::sync::mpsc;

use crate::db;
use crate::store::Store;

const MOST_WAITING: usize = 10_000;
const BATCH: usize = 500;
const RETRY_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Leftovers {
    store: Store,
    unsure: mpsc::Sender<String>,
}

impl Leftovers {
    pub fn start(db: PgPool, store: Store) -> Self {
        let (unsure, mut waiting) = mpsc::channel(MOST_WAITING);
        tokio::spawn(async move {
            let mut keys: Vec<String> = Vec::new();
            while waiting.recv_many(&mut keys, BATCH).await > 0 {
                let abandon = || sqlx::query("select quarantine.abandon_objects($1)").bind(&keys).execute(&db);
                while let Err(error) = db::bounded(abandon()).await {
                    tracing::warn!(error = db::describe(&error), "the bytes of failed uploads are not yet cleared");
                    tokio::time::sleep(RETRY_EVERY).await;
                }
                metrics::gauge!("lazaretto_leftover_objects").decrement(keys.drain(..).len() as f64);
            }
        });
        Self { store, unsure }
    }

    /// For an object that surely has no row.
    pub async fn remove(&self, key: &str) {
        if self.store.remove(key).await.is_err() {
            self.hand_over(key);
        }
    }

    /// For an object whose registration failed. Without a clear refusal the row may have been committed all the same.
    pub async fn after_failure(&self, key: &str, error: &sqlx::Error) {
        if db::surely_rolled_back(error) { self.remove(key).await } else { self.hand_over(key) }
    }

    /// Leaves it to SQL, as soon as the database answers, to say whether the object goes.
    pub fn hand_over(&self, key: &str) {
        match self.unsure.try_send(key.to_owned()) {
            Ok(()) => metrics::gauge!("lazaretto_leftover_objects").increment(1),
            Err(_) => tracing::error!(key, "the bytes of a failed upload stay until `lazaretto reconcile --remove`"),
        }
    }
}
