//! A chain in an application's database. That database is only read, and what it says of its own checks is ignored.

use serde_json::Value;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;
use uuid::Uuid;

use super::finding::Halt;
use super::topology::Log;
use super::{Verifier, census};
use crate::chain::anchor::Signed;
use crate::config::Config;

pub struct Remote {
    pub application: String,
    pub in_bucket: bool,
}

/// An owner or superuser could also write there, so it is refused as it is for the verifier's own login.
pub async fn reader(config: &Config, login: &PgConnectOptions) -> anyhow::Result<PgPool> {
    let source = crate::db::pool_at(config, login, "projection").await?;
    sqlx::query("select chain.refuse_emitting_verifier()").execute(&source).await?;
    Ok(source)
}

impl Remote {
    pub async fn confirm(&self, pool: &PgPool, token: Uuid, signed: &Signed) -> Result<(), Halt> {
        let confirm = sqlx::query_scalar("select chain.remote_confirm($1, $2, $3, $4, $5)")
            .bind(token)
            .bind(&signed.text)
            .bind(&signed.jws)
            .bind(&signed.key_id)
            .bind(self.in_bucket);
        Halt::unless_held(confirm.fetch_one(pool).await)
    }
}

impl Verifier {
    pub(super) fn application(&self) -> Option<&str> {
        self.remote.as_ref().map(|remote| remote.application.as_str())
    }

    /// Pins the instance of each remote family that has none yet.
    pub(super) async fn adopt(&self) -> sqlx::Result<()> {
        let Some(application) = self.application() else { return Ok(()) };
        let unseen = sqlx::query_scalar::<_, String>("select * from chain.remote_unseen($1)").bind(application);
        for family in unseen.fetch_all(&self.pool).await? {
            self.meet(&family).await?;
        }
        Ok(())
    }

    /// Brings a remote family's heads home, as the targets of its loops.
    pub(super) async fn mirror(&self, log: &Log, token: Uuid) -> Result<(), Halt> {
        if self.remote.is_none() {
            return Ok(());
        }
        self.meet(&log.family).await.map_err(Halt::Database)?;
        let census = match census::check(&self.source, log).await {
            // The family's own check comes next, and looks twice before it latches.
            Err(Halt::Found(_)) => return Ok(()),
            census => census?,
        };
        let backlog = self.read_log(&log.family).await.map_err(Halt::Database)?;
        let mirror = sqlx::query_scalar("select chain.remote_mirror($1, $2, $3)").bind(token);
        Halt::unless_held(mirror.bind(sqlx::types::Json(census)).bind(backlog).fetch_one(&self.pool).await)
    }

    async fn meet(&self, family: &str) -> sqlx::Result<()> {
        let adopt = sqlx::query("select chain.remote_adopt($1, $2, $3)").bind(self.application()).bind(family);
        adopt.bind(self.read_log(family).await?).execute(&self.pool).await.map(drop)
    }

    async fn read_log(&self, family: &str) -> sqlx::Result<Option<Value>> {
        sqlx::query_scalar("select chain.read_log($1)").bind(family).fetch_one(&self.source).await
    }
}

/// The family's name in the central database, for logs and metrics.
pub(super) fn central_name(remote: Option<&Remote>, log: &Log) -> String {
    remote.map_or_else(|| log.family.clone(), |remote| format!("{}-{}", remote.application, log.family))
}
