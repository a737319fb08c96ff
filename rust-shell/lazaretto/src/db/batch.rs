//! Calls functions that take a JSON array and return a row for each item. Most of a call's cost is the same for one
//! item as for fifty.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, join_all};
use serde_json::Value;
use sqlx::types::Json;
use tokio::sync::{mpsc, oneshot};

use super::Db;
use super::errors::is_refusal;

const LARGEST: usize = 64;
/// A batch of this size shows that the server is busy. Pausing after it makes the next batch larger.
const BUSY: usize = 5;
const PAUSE_WHEN_BUSY: Duration = Duration::from_millis(2);
/// A call that waits for a lock holds up the next batch only this long.
const LONGEST_BATCH_DELAY: Duration = Duration::from_millis(50);

/// A whole batch can fail for one reason.
pub type Outcome<T> = Result<T, Arc<sqlx::Error>>;

pub type Items<'i> = Json<&'i [Value]>;
pub type Call<T> = for<'c> fn(&'c Db, Items<'c>) -> BoxFuture<'c, sqlx::Result<Vec<T>>>;

/// One outcome for each item. A batch that is refused is tried item by item, so that a refusal reaches only its cause.
pub async fn call_all<T>(db: &Db, call: Call<T>, items: &[Value]) -> Vec<Outcome<T>> {
    match call(db, Json(items)).await {
        Ok(rows) => rows.into_iter().map(Ok).collect(),
        Err(error) if items.len() > 1 && is_refusal(&error) => {
            let alone = |item| async move { Ok(call(db, Json(item)).await?.pop().ok_or(sqlx::Error::RowNotFound)?) };
            join_all(items.chunks(1).map(alone)).await
        }
        Err(error) => std::iter::repeat_n(Arc::new(error), items.len()).map(Err).collect(),
    }
}

/// Gathers the items that arrive during one call into the next. On a quiet server nothing waits.
pub struct Batcher<T>(mpsc::UnboundedSender<(Value, oneshot::Sender<Outcome<T>>)>);

impl<T: Send + 'static> Batcher<T> {
    pub fn start(db: Db, call: Call<T>) -> Self {
        let (sender, mut arrivals) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut batch: Vec<(Value, oneshot::Sender<_>)> = Vec::new();
            while arrivals.recv_many(&mut batch, LARGEST).await > 0 {
                let (db, (items, waiters)): (_, (Vec<_>, Vec<_>)) = (db.clone(), batch.drain(..).unzip());
                let is_busy = items.len() >= BUSY;
                let answering = tokio::spawn(async move {
                    for (waiter, outcome) in waiters.into_iter().zip(call_all(&db, call, &items).await) {
                        let _ = waiter.send(outcome);
                    }
                });
                let _ = tokio::time::timeout(LONGEST_BATCH_DELAY, answering).await;
                if is_busy {
                    tokio::time::sleep(PAUSE_WHEN_BUSY).await;
                }
            }
        });
        Self(sender)
    }

    pub async fn ask(&self, item: Value) -> Outcome<T> {
        let (waiter, answer) = oneshot::channel();
        let _ = self.0.send((item, waiter));
        answer.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}
