//! Watches `quarantine.feed_news`. One waiting request polls it for all, so many cost the database no more than one.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use sqlx::PgPool;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

const SHORTEST_REST: Duration = Duration::from_millis(200);
/// An event makes all of its tenant's waiting requests read again. This keeps that to 500 reads a second.
const REST_PER_WAITER: Duration = Duration::from_millis(2);

#[derive(Clone, Default)]
pub struct Lookout {
    news: watch::Sender<News>,
    post: Arc<Mutex<Post>>,
}

/// Counts the looks that found something, and keeps the last that concerned everyone, and each tenant since.
#[derive(Default)]
struct News {
    looks: u64,
    for_everyone: u64,
    for_tenant: HashMap<String, u64>,
}

#[derive(Default)]
struct Post {
    place: Option<Value>,
    next_look: Option<Instant>,
}

impl Lookout {
    /// How many looks have found something so far.
    pub fn looks(&self) -> u64 {
        self.news.borrow().looks
    }

    pub async fn news_for(&self, tenant: &str, after_look: u64, db: &PgPool) -> sqlx::Result<()> {
        let mut news = self.news.subscribe();
        let concerns_us = |news: &News| *news.for_tenant.get(tenant).unwrap_or(&news.for_everyone) > after_look;
        tokio::select! {
            biased;
            Ok(_) = news.wait_for(concerns_us) => Ok(()),
            Err(error) = self.poll(db) => Err(error),
        }
    }

    async fn poll(&self, db: &PgPool) -> sqlx::Result<Infallible> {
        let mut post = self.post.lock().await;
        loop {
            sleep_until(post.next_look.unwrap_or_else(Instant::now)).await;
            let rest = SHORTEST_REST.max(REST_PER_WAITER * self.news.receiver_count() as u32);
            post.next_look = Some(Instant::now() + rest);
            let look = sqlx::query_as("select * from quarantine.feed_news($1)").bind(&post.place);
            let (place, tenants) = look.fetch_one(db).await?;
            post.place = Some(place);
            self.news.send_if_modified(|news| news.add(tenants));
        }
    }
}

impl News {
    /// None stands for everyone. Says whether there was anything.
    fn add(&mut self, tenants: Option<Vec<String>>) -> bool {
        let look = self.looks + 1;
        match tenants {
            None => (self.for_everyone, self.for_tenant) = (look, HashMap::new()),
            Some(tenants) if tenants.is_empty() => return false,
            Some(tenants) => self.for_tenant.extend(tenants.into_iter().map(|tenant| (tenant, look))),
        }
        self.looks = look;
        true
    }
}
