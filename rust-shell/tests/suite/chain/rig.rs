//! A stack with only its API running, and no clamd. Each test starts the chain's workers that it wants.

use std::ops::{Deref, DerefMut};
use std::process::Command;

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgPool, Postgres};

use crate::support::api::{Api, Ask};
use crate::support::{Backend, Stack, eventually, minio};

pub struct Rig(pub Stack);

/// Dropping one kills it with SIGKILL.
pub struct Workers {
    _drainer: Child,
    pub verifier: Child,
    pub emitter: Child,
}

pub fn event(resource: &str) -> Value {
    json!({"type": "invoice.approved", "actor": "alex", "resource": resource})
}

/// The status and the JSON body.
pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let answer = request.ask().await;
    (answer.status, serde_json::from_slice(&answer.body).unwrap())
}

impl Deref for Rig {
    type Target = Stack;

    fn deref(&self) -> &Stack {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Stack {
        &mut self.0
    }
}

impl Rig {
    pub async fn new() -> Self {
        Self::anchored_in(Backend::Folder).await
    }

    pub async fn anchored_in(backend: Backend) -> Self {
        let mut stack = Stack::prepare(Backend::Folder).await;
        if let Backend::S3 = backend {
            stack.settings.extend(minio::new_locked_bucket("ANCHORS").await);
        }
        stack.set("LISTEN", "127.0.0.1:0");
        stack.set("CHAIN_POLL_INTERVAL", "100ms");
        stack.set("VERIFIER_LEASE", "2s");
        stack.sql(r#"select chain.set_policy('{"anchor_interval": "0"}')"#).await;
        stack.serve(&["--role", "api"]).await;
        Self(stack)
    }

    /// With every worker running, and every family past its genesis.
    pub async fn running() -> (Self, Workers) {
        let rig = Self::new().await;
        let workers = rig.workers().await;
        (rig, workers)
    }

    pub async fn workers(&self) -> Workers {
        let [_drainer, verifier, emitter] = ["drainer", "verifier", "emitter"].map(|role| self.start(role));
        self.settle().await;
        Workers { _drainer, verifier, emitter }
    }

    pub fn worker(&self, role: &str) -> Command {
        if role == "emitter" { self.command(&["emit"]) } else { self.command(&["serve", "--role", role]) }
    }

    pub fn start(&self, role: &str) -> Child {
        self.launch(self.worker(role))
    }

    pub fn launch(&self, mut command: Command) -> Child {
        Child::spawn(&mut command, &self.path("server.log"), Signal::SIGKILL).unwrap()
    }

    pub fn login(&self, role: &str) -> String {
        format!("{}_{role}", self.database)
    }

    pub async fn connect_as(&self, role: &str) -> PgPool {
        PgPool::connect(&self.settings[&format!("{}_DATABASE_URL", role.to_uppercase())]).await.unwrap()
    }

    /// A client with a new key.
    pub async fn client(&self, tenant: &str, scopes: &str) -> Api {
        let create = format!("select secret from quarantine.create_key('{tenant}', 'test', '{{{scopes}}}')");
        self.api.with_key(&self.sql(&create).await)
    }

    /// As a superuser who has switched the guards off.
    pub async fn tamper(&self, sql: &str) {
        self.sql(&format!("begin; set local session_replication_role = replica; {sql}; commit")).await;
    }

    pub async fn get<T>(&self, sql: &str) -> T
    where
        T: for<'r> sqlx::Decode<'r, Postgres> + sqlx::Type<Postgres> + Send + Unpin,
    {
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&self.db).await.unwrap()
    }

    pub async fn read(&self, path: &str) -> (u16, Value) {
        answer(self.api.get(path)).await
    }

    pub async fn post(&self, path: &str, body: impl Into<reqwest::Body>) -> (u16, Value) {
        answer(self.api.post(path).body(body)).await
    }

    pub async fn log_events(&self, body: impl Into<reqwest::Body>) -> (u16, Value) {
        self.post("/v1/chain/audit/events", body).await
    }

    pub async fn status(&self, family: &str) -> (u16, Value) {
        self.read(&format!("/v1/chain/status?family={family}")).await
    }

    /// Waits until everything is chained, verified and anchored.
    pub async fn settle(&self) {
        self.until(
            "select not exists (select from chain.status where status <> 'healthy' and causes <> '{parked}')
                and not exists (select from chain.shard_status where anchored_through < head_seq)",
        )
        .await;
    }

    pub async fn until(&self, condition: &str) {
        eventually(condition, async || self.get::<Option<bool>>(condition).await == Some(true)).await;
    }

    pub async fn skip_to_next_scrub(&self) {
        self.sql(
            "update chain.checkpoints set cycle_started_at = '2000-01-01', cycle_completed_at = '2000-01-01'
            where loop = 'scrub' and cycle_completed_at is not null",
        )
        .await;
    }

    /// Lets every loop run at once, as if its next heartbeat and the end of its lease had come.
    pub async fn skip_to_next_heartbeat(&self) {
        self.sql(
            "update chain.checkpoints set acquired_at = acquired_at - interval '11 seconds', leased_until = now()",
        )
        .await;
    }
}
