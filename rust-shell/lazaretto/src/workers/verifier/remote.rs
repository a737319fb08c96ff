//! A chain in an application's database. That database is only read, and what it says of its own checks is ignored.

use lazaretto_proof::Signed;
use sqlx::postgres::PgConnectOptions;
use uuid::Uuid;

use super::halt::Halt;
use super::work::Chain;
use super::{Verifier, structure};
use crate::config::Config;
use crate::db::Db;
use crate::db::chain::{installation, remote};

pub struct Remote {
    pub application: String,
    pub in_bucket: bool,
}

/// An owner or superuser could also write there, so it is refused as it is for the verifier's own login.
pub async fn reader(config: &Config, login: &PgConnectOptions) -> anyhow::Result<Db> {
    let source = crate::db::pool_at(config, login, "projection").await?;
    installation::refuse_emitting_verifier(&source).await?;
    Ok(source)
}

impl Remote {
    pub async fn confirm(&self, db: &Db, token: Uuid, signed: &Signed) -> Result<(), Halt> {
        Halt::require_lease(remote::confirm(db, token, &signed.text, &signed.jws, &signed.key_id, self.in_bucket).await)
    }
}

impl Verifier {
    pub(super) fn application(&self) -> Option<&str> {
        self.remote.as_ref().map(|remote| remote.application.as_str())
    }

    /// Records the instance of each remote family that has none yet.
    pub(super) async fn adopt(&self) -> sqlx::Result<()> {
        let Some(application) = self.application() else { return Ok(()) };
        for family in remote::unseen(&self.db, application).await? {
            self.adopt_family(&family).await?;
        }
        Ok(())
    }

    /// Copies a remote family's heads to the central database, where they become the targets of its checks.
    pub(super) async fn mirror(&self, chain: &Chain, token: Uuid) -> Result<(), Halt> {
        if self.remote.is_none() {
            return Ok(());
        }
        self.adopt_family(&chain.family).await.map_err(Halt::Database)?;
        let structure = match structure::check(&self.source, chain).await {
            // The family's own check comes next, and looks twice before it opens an incident.
            Err(Halt::Found(_)) => return Ok(()),
            structure => structure?,
        };
        let backlog = remote::read_log(&self.source, &chain.family).await.map_err(Halt::Database)?;
        Halt::require_lease(remote::mirror(&self.db, token, serde_json::json!(structure), backlog).await)
    }

    async fn adopt_family(&self, family: &str) -> sqlx::Result<()> {
        remote::adopt(&self.db, self.application(), family, remote::read_log(&self.source, family).await?).await
    }
}

/// The family's name in the central database, for logs and metrics.
pub(super) fn central_name(remote: Option<&Remote>, chain: &Chain) -> String {
    remote.map_or_else(|| chain.family.clone(), |remote| format!("{}-{}", remote.application, chain.family))
}
