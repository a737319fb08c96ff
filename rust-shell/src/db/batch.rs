//! Calls functions that take a JSON array and return a row for each item. Most of a call's cost is the same for one
//! item as for fifty.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use sqlx::postgres::PgRow;
use sqlx::types::Json;
use sqlx::{FromRow, PgPool};
use tokio::sync::{mpsc, oneshot};

use super::bounded;

const LARGEST: usize = 64;
/// After a batch of this size more are surely on their way, and a short wait for them halves the calls.
const CROWD: usize = 5;
const LINGER: Duration = Duration::from_millis(2);
/// A call that waits for a lock holds up the next batch only this long.
const PATIENCE: Duration = Duration::from_millis(50);

/// A whole batch can fail for one reason.
pub type Outcome<T> = Result<T, Arc<sqlx::Error>>;

pub trait Row: for<'r> FromRow<'r, PgRow> + Send + Unpin + 'static {}
impl<T: for<'r> FromRow<'r, PgRow> + Send + Unpin + 'static> Row for T {}

/// One outcome for each item. A batch that is refused is tried item by item, so that a refusal reaches only its cause.
pub async fn call<T: Row>(db: &PgPool, query: &'static str, items: &[impl Serialize + Sync]) -> Vec<Outcome<T>> {
    match sqlx::query_as(query).bind(Json(items)).fetch_all(db).await {
        Ok(rows) => rows.into_iter().map(Ok).collect(),
        Err(error) if items.len() > 1 && super::is_refusal(&error) => {
            let alone = |item| async move { Ok(sqlx::query_as(query).bind(Json([item])).fetch_one(db).await?) };
            futures::future::join_all(items.iter().map(alone)).await
        }
        Err(error) => std::iter::repeat_n(Arc::new(error), items.len()).map(Err).collect(),
    }
}

/// Gathers the items that arrive during one call into the next. On a quiet server nothing waits.
pub struct Batcher<T>(mpsc::UnboundedSender<(Value, oneshot::Sender<Outcome<T>>)>);

impl<T: Row> Batcher<T> {
    pub fn start(db: PgPool, query: &'static str) -> Self {
        let (sender, mut arrivals) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut batch: Vec<(Value, oneshot::Sender<_>)> = Vec::new();
            while arrivals.recv_many(&mut batch, LARGEST).await > 0 {
                let (db, (items, askers)): (_, (Vec<_>, Vec<_>)) = (db.clone(), batch.drain(..).unzip());
                let is_crowd = items.len() >= CROWD;
                let answering = tokio::spawn(async move {
                    for (asker, outcome) in askers.into_iter().zip(call(&db, query, &items).await) {
                        let _ = asker.send(outcome);
                    }
                });
                let _ = tokio::time::timeout(PATIENCE, answering).await;
                if is_crowd {
                    tokio::time::sleep(LINGER).await;
                }
            }
        });
        Self(sender)
    }

    pub async fn ask(&self, item: Value) -> Outcome<T> {
        let (asker, answer) = oneshot::channel();
        let _ = self.0.send((item, asker));
        bounded(async { answer.await.map_err(|_| sqlx::Error::WorkerCrashed) }).await?
    }
}
