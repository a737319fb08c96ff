//! Manual jobs: the same checks as a pass, over fixed targets, with no checkpoint moved.

use futures::StreamExt;
use lazaretto_proof::format::Tip;
use serde::Deserialize;
use uuid::Uuid;

use super::Verifier;
use super::anchors::Purpose;
use super::halt::{Found, Halt, Kind};
use super::work::{Chain, Place};
use crate::db::Db;
use crate::db::chain::verification::{self, Job, Loop};

/// Somebody waits for a job, so the database reads some shards while others are hashed.
const TARGETS_AT_ONCE: usize = 4;

#[derive(Deserialize)]
struct Target {
    #[serde(flatten)]
    place: Place,
    r#loop: Loop,
    cursor_seq: i64,
    cursor_hash: Option<String>,
    target_seq: i64,
    target_hash: Option<String>,
}

impl Verifier {
    /// Says whether there was a job.
    pub(super) async fn run_job(&self) -> anyhow::Result<bool> {
        let Some(job) = verification::claim_job(&self.db, self.lease, self.application()).await? else {
            return Ok(false);
        };
        let Job { token, r#loop, .. } = job;
        let (chain, targets): (Chain, Vec<Target>) =
            (serde_json::from_value(job.log)?, serde_json::from_value(job.targets)?);

        let (mut running, mut family_checked, mut reached) = (Loop::Family, false, Vec::new());
        let outcome = async {
            if r#loop == Loop::Full {
                self.check_structure_and_anchors(&chain, Purpose::Audit { token }).await?;
                family_checked = true;
            }
            let walks: Vec<_> = targets.iter().map(|target| self.reach(&chain, token, target)).collect();
            let mut tips = futures::stream::iter(walks).buffered(TARGETS_AT_ONCE).zip(futures::stream::iter(&targets));
            while let Some((tip, target)) = tips.next().await {
                running = target.r#loop;
                reached.push(tip?.hash);
            }
            Ok(())
        }
        .await;

        if let Some(outcome) = self.report(&chain, running, token, outcome).await? {
            verification::finish_job(&self.db, token, &reached, family_checked, outcome).await?;
        }
        Ok(true)
    }

    async fn reach(&self, chain: &Chain, token: Uuid, job: &Target) -> Result<Tip, Halt> {
        let shard = job.place.of(chain);
        let no_head = || Kind::MissingHead.found("the shard has no head").at(shard.epoch, shard.number);
        let target = Tip { seq: job.target_seq, hash: job.target_hash.clone().ok_or_else(no_head)? };
        let mut cursor =
            job.cursor_hash.clone().map_or_else(|| shard.origin(), |hash| Tip { seq: job.cursor_seq, hash });
        while !self.stop.is_cancelled() {
            let next = self.walk(chain).step(&shard, &cursor, &target).await?.tip;
            heartbeat(&self.db, token, next.seq - cursor.seq).await?;
            cursor = next;
            if cursor == target {
                return Ok(cursor);
            }
        }
        Err(Halt::Superseded)
    }
}

pub async fn heartbeat(db: &Db, token: Uuid, more_events: i64) -> Result<(), Halt> {
    Halt::require_lease(verification::job_heartbeat(db, token, more_events).await)
}
