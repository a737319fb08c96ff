//! `lazaretto keys …`

use anyhow::Result;
use serde_json::json;
use uuid::Uuid;

use super::Global;
use crate::db::quarantine::operator;

#[derive(clap::Subcommand)]
pub enum Keys {
    /// List API keys
    List,
    /// Make an API key, and print its secret this once
    Create {
        /// What the key is for
        name: String,
        #[arg(long, default_value = "default")]
        tenant: String,
        /// Any of upload, read, decide, rescan, delete, log and audit
        #[arg(long, value_delimiter = ',', default_value = "upload,read")]
        scopes: Vec<String>,
    },
    /// Revoke an API key
    Revoke { id: Uuid },
}

impl Keys {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        match self {
            Self::List => {
                let keys = operator::keys(&db).await?;
                global.table(&keys, &["id", "tenant", "name", "scopes", "created_at", "revoked_at"])?;
            }
            Self::Create { name, tenant, scopes } => {
                let operator::Created { id, secret } = operator::create_key(&db, &tenant, &name, &scopes).await?;
                eprintln!("Made the key {id}. Its secret is shown only now:");
                global.say(&json!({"id": id, "secret": secret}), &secret)?;
            }
            Self::Revoke { id } => {
                operator::revoke_key(&db, id).await?;
                global.say(&json!({"id": id, "revoked": true}), &format!("Revoked {id}"))?;
            }
        }
        Ok(())
    }
}
