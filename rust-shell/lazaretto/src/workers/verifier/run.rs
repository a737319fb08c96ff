//! The start and the end of a run: its lease, its record, and the incident that it may open.

use uuid::Uuid;

use super::Verifier;
use super::halt::{Finding, Halt};
use super::remote::central_name;
use super::work::{Chain, DueShard};
use crate::db::chain::incidents;
use crate::db::chain::verification::{self, Lease, Loop, Outcome};

impl Verifier {
    /// The lease of a shard's loop, or without a shard, of the family.
    pub(super) async fn acquire(&self, chain: &Chain, due: Option<&DueShard>) -> sqlx::Result<Option<Lease>> {
        let r#loop = due.map_or(Loop::Family, |due| due.r#loop);
        let (epoch, shard) = due.map(|due| (due.place.epoch, due.place.shard)).unzip();
        let (origin, cursor) = (due.map(|due| due.place.of(chain).origin().hash), due.and_then(|due| due.cursor_seq));
        verification::acquire(
            &self.db,
            chain.instance_id,
            r#loop,
            &self.owner,
            self.lease,
            epoch,
            shard,
            origin,
            cursor,
        )
        .await
    }

    pub(super) async fn end_run(
        &self,
        chain: &Chain,
        r#loop: Loop,
        token: Uuid,
        outcome: Result<(), Halt>,
    ) -> sqlx::Result<()> {
        if let Some(outcome) = self.report(chain, r#loop, token, outcome).await? {
            verification::record_run(&self.db, token, outcome).await?;
        }
        Ok(())
    }

    /// Logs a failure, opens an incident for a finding, and names the outcome. A run that was superseded has none.
    pub(super) async fn report(
        &self,
        chain: &Chain,
        r#loop: Loop,
        token: Uuid,
        outcome: Result<(), Halt>,
    ) -> sqlx::Result<Option<Outcome>> {
        let (code, error) = match outcome {
            Ok(()) => return Ok(Some(Outcome::Ok)),
            Err(Halt::Superseded) => return Ok(None),
            Err(Halt::Breached) => return Ok(Some(Outcome::Halted)),
            Err(Halt::Found(finding)) => {
                return self.latch(chain, r#loop, token, finding).await.map(|()| Some(Outcome::Finding));
            }
            Err(Halt::Database(error)) => (Outcome::DatabaseError, crate::db::describe(&error)),
            Err(Halt::Store(error)) => (Outcome::StoreUnreachable, error.to_string()),
        };
        tracing::warn!(family = central_name(self.remote.as_ref(), chain), %r#loop, error, "a verification run failed");
        Ok(Some(code))
    }

    async fn latch(&self, chain: &Chain, r#loop: Loop, token: Uuid, finding: Finding) -> sqlx::Result<()> {
        let Finding { kind, place, evidence } = finding;
        let (epoch, shard) = place.unzip();
        // First, because the database under suspicion may refuse to record it.
        let family = central_name(self.remote.as_ref(), chain);
        tracing::error!(family, ?kind, %r#loop, epoch, shard, evidence, "the audit chain is breached");
        metrics::counter!("lazaretto_chain_breaches_total", "family" => family).increment(1);

        incidents::latch(&self.db, token, r#loop, &kind.to_string(), &evidence.replace('\0', ""), epoch, shard)
            .await
            .map(drop)
    }
}
