//! The start and the end of a run: its lease, its record, and the incident that it may latch.

use uuid::Uuid;

use super::Verifier;
use super::finding::{Finding, Halt};
use super::remote::central_name;
use super::topology::{DueShard, Log};
use crate::chain::format::Tip;

#[derive(sqlx::FromRow)]
pub struct Lease {
    pub token: Uuid,
    pub trusted_anchor_seq: Option<i64>,
    cursor_seq: i64,
    cursor_hash: String,
    target_seq: i64,
    target_hash: String,
}

impl Lease {
    /// A shard loop's cursor and target.
    pub fn stretch(&self) -> (Tip, Tip) {
        (
            Tip { seq: self.cursor_seq, hash: self.cursor_hash.clone() },
            Tip { seq: self.target_seq, hash: self.target_hash.clone() },
        )
    }
}

impl Verifier {
    /// The lease of a shard's loop, or without a shard, of the family.
    pub(super) async fn acquire(&self, log: &Log, due: Option<&DueShard>) -> sqlx::Result<Option<Lease>> {
        sqlx::query_as(
            "select token, trusted_anchor_seq,
                coalesce(cursor_seq, 0) as cursor_seq, coalesce(encode(cursor_hash, 'hex'), '') as cursor_hash,
                coalesce(target_seq, 0) as target_seq, coalesce(encode(target_hash, 'hex'), '') as target_hash
            from chain.checkpoint_acquire($1, $2, $3, $4, $5, $6, decode($7, 'hex'), $8)",
        )
        .bind(log.instance_id)
        .bind(due.map_or("family", |due| &due.r#loop))
        .bind(&self.owner)
        .bind(self.lease)
        .bind(due.map(|due| due.place.epoch))
        .bind(due.map(|due| due.place.shard))
        .bind(due.map(|due| due.place.of(log).origin().hash))
        .bind(due.and_then(|due| due.cursor_seq))
        .fetch_optional(&self.pool)
        .await
    }

    pub(super) async fn end_run(
        &self,
        log: &Log,
        r#loop: &str,
        token: Uuid,
        outcome: Result<(), Halt>,
    ) -> sqlx::Result<()> {
        if let Some(outcome) = self.report(log, r#loop, token, outcome).await? {
            sqlx::query("select chain.run_record($1, $2)").bind(token).bind(outcome).execute(&self.pool).await?;
        }
        Ok(())
    }

    /// Logs and latches what there is to, and names the outcome. A run that was superseded has none.
    pub(super) async fn report(
        &self,
        log: &Log,
        r#loop: &str,
        token: Uuid,
        outcome: Result<(), Halt>,
    ) -> sqlx::Result<Option<&'static str>> {
        let (code, error) = match outcome {
            Ok(()) => return Ok(Some("ok")),
            Err(Halt::Superseded) => return Ok(None),
            Err(Halt::Breached) => return Ok(Some("halted")),
            Err(Halt::Found(finding)) => {
                return self.latch(log, r#loop, token, finding).await.map(|()| Some("finding"));
            }
            Err(Halt::Database(error)) => ("database_error", crate::db::describe(&error)),
            Err(Halt::Store(error)) => ("store_unreachable", error.to_string()),
        };
        tracing::warn!(family = central_name(self.remote.as_ref(), log), r#loop, error, "a verification run failed");
        Ok(Some(code))
    }

    async fn latch(&self, log: &Log, r#loop: &str, token: Uuid, finding: Finding) -> sqlx::Result<()> {
        let Finding { kind, place, evidence } = finding;
        let (epoch, shard) = place.unzip();
        // First, because the database under suspicion may refuse to record it.
        let family = central_name(self.remote.as_ref(), log);
        tracing::error!(family, ?kind, r#loop, epoch, shard, evidence, "the audit chain is breached");
        metrics::counter!("lazaretto_chain_breaches_total", "family" => family).increment(1);

        sqlx::query("select chain.incident_latch($1, $2, $3, $4, $5, $6)")
            .bind(token)
            .bind(r#loop)
            .bind(kind)
            .bind(evidence.replace('\0', ""))
            .bind(epoch)
            .bind(shard)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
