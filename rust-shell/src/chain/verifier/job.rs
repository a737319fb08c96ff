//! Manual jobs: the same checks as a pass, over fixed targets, with no checkpoint moved.

use futures::StreamExt;
use serde::Deserialize;
use sqlx::PgPool;
use sqlx::types::Json;
use uuid::Uuid;

use super::anchors::Purpose;
use super::finding::{Halt, Kind};
use super::topology::{Log, Place};
use super::{Verifier, walk};
use crate::chain::format::Tip;

/// Somebody waits for a job, so the database reads some shards while others are hashed.
const TARGETS_AT_ONCE: usize = 4;

#[derive(sqlx::FromRow)]
struct Job {
    token: Uuid,
    r#loop: String,
    log: Json<Log>,
    targets: Json<Vec<Target>>,
}

#[derive(Deserialize)]
struct Target {
    #[serde(flatten)]
    place: Place,
    r#loop: String,
    cursor_seq: i64,
    cursor_hash: Option<String>,
    target_seq: i64,
    target_hash: Option<String>,
}

impl Verifier {
    /// Says whether there was a job.
    pub(super) async fn run_job(&self) -> anyhow::Result<bool> {
        let claim = sqlx::query_as("select * from chain.job_claim($1, $2)").bind(self.lease).bind(self.application());
        let Some(Job { token, r#loop, log, targets }) = claim.fetch_optional(&self.pool).await? else {
            return Ok(false);
        };

        let (mut running, mut family_checked, mut reached) = ("family", false, Vec::new());
        let outcome = async {
            if r#loop == "full" {
                self.check_census_and_anchors(&log, Purpose::Audit { token }).await?;
                family_checked = true;
            }
            let walks: Vec<_> = targets.iter().map(|target| self.reach(&log, token, target)).collect();
            let mut tips = futures::stream::iter(walks).buffered(TARGETS_AT_ONCE).zip(futures::stream::iter(&*targets));
            while let Some((tip, target)) = tips.next().await {
                running = &target.r#loop;
                reached.push(tip?.hash);
            }
            Ok(())
        }
        .await;

        if let Some(outcome) = self.report(&log, running, token, outcome).await? {
            sqlx::query("select chain.job_finish($1, $2, $3, $4)")
                .bind(token)
                .bind(reached)
                .bind(family_checked)
                .bind(outcome)
                .execute(&self.pool)
                .await?;
        }
        Ok(true)
    }

    async fn reach(&self, log: &Log, token: Uuid, job: &Target) -> Result<Tip, Halt> {
        let shard = job.place.of(log);
        let no_head = || Kind::MissingHead.found("the shard has no head").at(shard.epoch, shard.number);
        let target = Tip { seq: job.target_seq, hash: job.target_hash.clone().ok_or_else(no_head)? };
        let mut cursor =
            job.cursor_hash.clone().map_or_else(|| shard.origin(), |hash| Tip { seq: job.cursor_seq, hash });
        while !self.stop.is_cancelled() {
            let next = walk::step(&self.source, log, &shard, &cursor, &target).await?;
            heartbeat(&self.pool, token, next.seq - cursor.seq).await?;
            cursor = next;
            if cursor == target {
                return Ok(cursor);
            }
        }
        Err(Halt::Superseded)
    }
}

pub async fn heartbeat(pool: &PgPool, token: Uuid, more_events: i64) -> Result<(), Halt> {
    let beat = sqlx::query_scalar("select chain.job_heartbeat($1, $2)").bind(token).bind(more_events);
    Halt::unless_held(beat.fetch_one(pool).await)
}
