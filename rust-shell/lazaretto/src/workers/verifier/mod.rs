//! Verifies the chain. SQL says what is due and keeps the record; the hashes and signatures are checked here.

mod anchors;
mod erasures;
mod halt;
mod job;
mod pruned;
mod remote;
mod run;
mod store_scan;
mod structure;
mod trees;
mod walk;
mod work;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::StreamExt;
use lazaretto_anchors::{AnchorStore, Keyring};
use lazaretto_proof::format::Tip;
use sqlx::types::Json;
use tokio::sync::{Mutex, OnceCell};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::anchors::{Anchors, Purpose};
use self::halt::Halt;
use self::remote::Remote;
use self::walk::Walk;
use self::work::{Chain, DueShard, Work};
use crate::config::Config;
use crate::db::Db;
use crate::db::chain::verification::{self, Loop};
use crate::db::chain::{anchors::report_store, installation};

/// How long one shard may keep the others, and the anchors, waiting.
const SLICE: Duration = Duration::from_secs(1);
const SHARDS_AT_ONCE: usize = 2;
const CLEAN_UP_EVERY: Duration = Duration::from_secs(3600);

pub struct Verifier {
    /// Where runs, checkpoints and incidents are recorded.
    db: Db,
    /// Where the events are: the same database, unless the chain is remote.
    source: Db,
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
    bookmarks: Mutex<HashMap<Uuid, store_scan::Bookmark>>,
    /// How far this process has itself checked each instance's trees.
    progress: Mutex<HashMap<Uuid, trees::Progress>>,
    /// The digest of the record that each erasure's anchor in the store signs, by instance and seq.
    erasures: Mutex<HashMap<(Uuid, i64), String>>,
}

impl Verifier {
    pub async fn start(db: Db, config: &Config, stop: CancellationToken) -> Result<Self> {
        let settings = &config.chain;
        let trust = Trust {
            store: settings.anchor_store()?,
            first_key: settings.trusted_key()?.to_owned(),
            probed: OnceCell::new(),
            bookmarks: Mutex::default(),
            progress: Mutex::default(),
            erasures: Mutex::default(),
        };
        installation::refuse_emitting_verifier(&db).await?;
        let (source, remote) = match &config.application {
            Some(application) => (
                remote::reader(config, &application.database).await.context("`application_database_url`")?,
                Some(Remote { application: application.name.clone(), in_bucket: settings.anchors_in_bucket() }),
            ),
            None => (db.clone(), None),
        };
        let owner = super::unique_name();
        Ok(Self {
            db,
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
            self.remove_old_runs(),
        );
    }

    /// Says whether a shard was left unfinished. If not, the verifier pauses to let new events gather.
    async fn pass(&self) -> Result<bool> {
        let mut failure = self.adopt().await.err().map(anyhow::Error::from);
        let work = Work::read(&self.db, self.application()).await?;
        let mut unfinished = false;
        for family in &work {
            match self.check(family).await {
                Ok(more) => unfinished |= more,
                Err(error) => failure = Some(error.context(format!("{} was not verified", family.chain.family))),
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
        let slices: Vec<_> = family.shards.iter().map(|due| self.check_shard(&family.chain, due)).collect();
        let results: Vec<_> = futures::stream::iter(slices).buffer_unordered(SHARDS_AT_ONCE).collect().await;
        results.into_iter().try_fold(false, |unfinished, more| Ok(unfinished | more?))
    }

    /// Says whether the family is breached.
    async fn check_family(&self, Work { chain, breached, .. }: &Work) -> Result<bool> {
        let Some(lease) = self.acquire(chain, None).await? else { return Ok(*breached) };
        // Even while breached, so that a manual run aims at the repaired heads.
        let mirrored = self.mirror(chain, lease.token).await;
        let outcome = if *breached {
            Err(Halt::Breached)
        } else {
            let trusted = lease.trusted_anchor_seq.unwrap_or(0);
            // A failure to mirror must not hide a finding.
            self.check_structure_and_anchors(chain, Purpose::Confirm { token: lease.token, trusted })
                .await
                .and(mirrored)
        };
        let breached = matches!(outcome, Err(Halt::Breached | Halt::Found(_)));
        self.end_run(chain, Loop::Family, lease.token, outcome).await?;
        Ok(breached)
    }

    /// The database and the store are read at different moments, so a finding must show twice before it counts.
    async fn check_structure_and_anchors(&self, chain: &Chain, mut purpose: Purpose) -> Result<(), Halt> {
        match self.check_once(chain, &mut purpose).await {
            Err(Halt::Found(_)) => self.check_once(chain, &mut purpose).await,
            outcome => outcome,
        }
    }

    async fn check_once(&self, chain: &Chain, purpose: &mut Purpose) -> Result<(), Halt> {
        let Self { db, source, remote, trust, .. } = self;
        let structure = structure::check(source, chain).await?;
        let probe = async || {
            report_store(db, "verifier", Json(&trust.store.probe("verifier").await?)).await.map_err(Halt::Database)
        };
        // The probes on record are those of this installation's own store.
        if remote.is_none() {
            trust.probed.get_or_try_init(probe).await?;
        }
        let keyring = Keyring::load(&trust.store, &trust.first_key).await?;
        let mut anchors =
            Anchors { db, source, remote: remote.as_ref(), trust, chain, structure, keyring, purpose: *purpose };
        let outcome = anchors.check().await;
        *purpose = anchors.purpose;
        outcome
    }

    /// Says whether there is more to do.
    async fn check_shard(&self, chain: &Chain, due: &DueShard) -> Result<bool> {
        let Some(lease) = self.acquire(chain, Some(due)).await? else { return Ok(false) };
        let shard = due.place.of(chain);
        let mut cursor = Tip { seq: lease.cursor_seq, hash: lease.cursor_hash };
        let target = Tip { seq: lease.target_seq, hash: lease.target_hash };
        let started = Instant::now();
        let outcome = async {
            loop {
                cursor = self.walk(chain).step(&shard, &cursor, &target).await?.tip;
                Halt::require_lease(verification::advance(&self.db, lease.token, cursor.seq, &cursor.hash).await)?;
                if cursor == target || started.elapsed() > SLICE || self.stop.is_cancelled() {
                    return Ok(());
                }
            }
        }
        .await;
        let unfinished = outcome.is_ok() && cursor != target;
        self.end_run(chain, due.r#loop, lease.token, outcome).await?;
        Ok(unfinished)
    }

    fn walk<'a>(&'a self, chain: &'a Chain) -> Walk<'a> {
        Walk { db: &self.source, trust: &self.trust, chain }
    }

    async fn remove_old_runs(&self) {
        loop {
            if let Err(error) = verification::remove_old_runs(&self.db).await {
                tracing::warn!(error = crate::db::describe(&error), "old runs and jobs were not removed");
            }
            if self.stop.run_until_cancelled(tokio::time::sleep(CLEAN_UP_EVERY)).await.is_none() {
                return;
            }
        }
    }
}
