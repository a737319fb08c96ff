//! `lazaretto holds …`

use anyhow::Result;
use serde_json::json;
use uuid::Uuid;

use super::Global;
use crate::db::quarantine::operator;

#[derive(clap::Subcommand)]
pub enum Holds {
    /// List active holds
    List,
    /// Keep a file, or every file in a folder, from being deleted
    Place {
        #[arg(long, required_unless_present = "folder", conflicts_with = "folder", value_name = "ID")]
        file: Option<Uuid>,
        #[arg(long)]
        folder: Option<String>,
        /// The folder's tenant
        #[arg(long, default_value = "default")]
        tenant: String,
        #[arg(long)]
        reason: String,
    },
    /// Lift a hold
    Release { id: Uuid },
}

impl Holds {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        match self {
            Self::List => {
                let columns = ["id", "tenant", "file_id", "folder", "placed_by", "placed_at", "reason"];
                global.table(&operator::holds(&db).await?, &columns)?;
            }
            Self::Place { file, folder, tenant, reason } => {
                let id = operator::place_hold(&db, &reason, file, folder.as_deref(), &tenant).await?;
                let files = operator::files_on_hold(&db, id).await?;
                eprintln!("Files under this hold now: {files}. Its id:");
                global.say(&json!({"id": id, "files": files}), &id.to_string())?;
            }
            Self::Release { id } => {
                operator::release_hold(&db, id).await?;
                global.say(&json!({"id": id, "released": true}), &format!("Released {id}"))?;
            }
        }
        Ok(())
    }
}
