//! Polices the chain. SQL says what is due and keeps the record; the hashes and signatures are checked here.

mod anchors;
mod census;
pub(super) mod finding;
mod job;
mod remote;
pub(super) mod rows;
mod run;
mod survey;
mod topology;
mod walk;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::StreamExt;
use sqlx::PgPool;
use tokio::sync::{Mutex, OnceCell};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::anchors::{Anchors, Purpose};
use self::finding::Halt;
use self::remote::Remote;
use self::topology::{DueShard, Log, Work};
use super::anchor::{AnchorStore, Keyring};
use super::format::Tip;
use crate::config::Config;

/// How long one shard may keep the others, and the anchors, waiting.
const SLICE: Duration = Duration::from_secs(1);
const SHARDS_AT_ONCE: usize = 2;
const REAP_INTERVAL: Duration = Duration::from_secs(3600);

pub struct Verifier {
    /// Keeps the record.
    pool: PgPool,
    /// Has the chain. It is the same database, unless the chain is remote.
    source: PgPool,
    remote: Option<Remote>,
    trust: Trust,
    owner: String,
    lease: Duration,
    poll_interval: Duration,
    stop: CancellationToken,
}

/// What the verifier believes without asking the database.
struct Trust {
    store: AnchorStore,
    first_key: String,
    probed: OnceCell<()>,
    bookmarks: Mutex<HashMap<Uuid, survey::Bookmark>>,
}

impl Verifier {
    pub async fn start(pool: PgPool, config: &Config, stop: CancellationToken) -> Result<Self> {
        let settings = &config.chain;
        let trust = Trust {
            store: settings.anchor_store()?,
            first_key: settings.trusted_key()?.to_owned(),
            probed: OnceCell::new(),
            bookmarks: Mutex::default(),
        };
        sqlx::query("select chain.refuse_emitting_verifier()").execute(&pool).await?;
        let (source, remote) = match &config.application {
            Some(application) => (
                remote::reader(config, &application.database).await.context("`application_database_url`")?,
                Some(Remote { application: application.name.clone(), in_bucket: settings.anchors_in_bucket() }),
            ),
            None => (pool.clone(), None),
        };
        let owner = crate::worker_name();
        Ok(Self {
            pool,
            source,
            remote,
            trust,
            owner,
            lease: settings.lease,
            poll_interval: settings.poll_interval,
            stop,
        })
    }

    /// Manual jobs run beside the passes, so that a long one holds up neither the tail nor the anchors.
    pub async fn run(self) {
        tokio::join!(
            super::repeat("verifier", self.poll_interval, &self.stop, || self.pass()),
            super::repeat("verifier of manual jobs", self.poll_interval, &self.stop, || self.run_job()),
            self.reap(),
        );
    }

    /// Says whether a shard was left unfinished. Otherwise the verifier rests, so that a batch gathers.
    async fn pass(&self) -> Result<bool> {
        let mut failure = self.adopt().await.err().map(anyhow::Error::from);
        let work = Work::read(&self.pool, self.application()).await?;
        let mut unfinished = false;
        for family in &work {
            match self.check(family).await {
                Ok(more) => unfinished |= more,
                Err(error) => failure = Some(error.context(format!("{} was not verified", family.log.family))),
            }
        }
        failure.map_or(Ok(unfinished), Err)
    }

    /// Says whether a shard of the family was left unfinished.
    async fn check(&self, family: &Work) -> Result<bool> {
        let halted = if family.family_due { self.check_family(family).await? } else { family.breached };
        if halted {
            return Ok(false);
        }
        let slices: Vec<_> = family.shards.iter().map(|due| self.check_shard(&family.log, due)).collect();
        let results: Vec<_> = futures::stream::iter(slices).buffer_unordered(SHARDS_AT_ONCE).collect().await;
        results.into_iter().try_fold(false, |unfinished, more| Ok(unfinished | more?))
    }

    /// Says whether the family is breached.
    async fn check_family(&self, Work { log, breached, .. }: &Work) -> Result<bool> {
        let Some(lease) = self.acquire(log, None).await? else { return Ok(*breached) };
        // Even while breached, so that a manual run aims at the repaired heads.
        let mirrored = self.mirror(log, lease.token).await;
        let outcome = if *breached {
            Err(Halt::Breached)
        } else {
            let trusted = lease.trusted_anchor_seq.unwrap_or(0);
            // A failure to mirror must not hide a finding.
            self.check_census_and_anchors(log, Purpose::Confirm { token: lease.token, trusted }).await.and(mirrored)
        };
        let breached = matches!(outcome, Err(Halt::Breached | Halt::Found(_)));
        self.end_run(log, "family", lease.token, outcome).await?;
        Ok(breached)
    }

    /// The database and the store are read at different moments, so a finding must show twice before it counts.
    async fn check_census_and_anchors(&self, log: &Log, mut purpose: Purpose) -> Result<(), Halt> {
        match self.look(log, &mut purpose).await {
            Err(Halt::Found(_)) => self.look(log, &mut purpose).await,
            outcome => outcome,
        }
    }

    async fn look(&self, log: &Log, purpose: &mut Purpose) -> Result<(), Halt> {
        let Self { pool, source, remote, trust, .. } = self;
        let census = census::check(source, log).await?;
        let probe =
            async || trust.store.probe("verifier").await?.report(pool, "verifier").await.map_err(Halt::Database);
        // The probes on record are those of this installation's own store.
        if remote.is_none() {
            trust.probed.get_or_try_init(probe).await?;
        }
        let keyring = Keyring::load(&trust.store, &trust.first_key).await?;
        let mut anchors =
            Anchors { pool, source, remote: remote.as_ref(), trust, log, census, keyring, purpose: *purpose };
        let outcome = anchors.check().await;
        *purpose = anchors.purpose;
        outcome
    }

    /// Says whether there is more to do.
    async fn check_shard(&self, log: &Log, due: &DueShard) -> Result<bool> {
        let Some(lease) = self.acquire(log, Some(due)).await? else { return Ok(false) };
        let (shard, (mut cursor, target)) = (due.place.of(log), lease.stretch());
        let started = Instant::now();
        let outcome = async {
            loop {
                cursor = walk::step(&self.source, log, &shard, &cursor, &target).await?;
                self.advance(lease.token, &cursor).await?;
                if cursor == target || started.elapsed() > SLICE || self.stop.is_cancelled() {
                    return Ok(());
                }
            }
        }
        .await;
        let unfinished = outcome.is_ok() && cursor != target;
        self.end_run(log, &due.r#loop, lease.token, outcome).await?;
        Ok(unfinished)
    }

    async fn advance(&self, token: Uuid, cursor: &Tip) -> Result<(), Halt> {
        let advance = sqlx::query_scalar("select chain.checkpoint_advance($1, $2, decode($3, 'hex'))");
        Halt::unless_held(advance.bind(token).bind(cursor.seq).bind(&cursor.hash).fetch_one(&self.pool).await)
    }

    async fn reap(&self) {
        loop {
            if let Err(error) = sqlx::query("select chain.reap()").execute(&self.pool).await {
                tracing::warn!(error = crate::db::describe(&error), "old runs and jobs were not removed");
            }
            if self.stop.run_until_cancelled(tokio::time::sleep(REAP_INTERVAL)).await.is_none() {
                return;
            }
        }
    }
}
