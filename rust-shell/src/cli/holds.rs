//! `holds`.

use anyhow::Result;
use serde_json::json;
use uuid::Uuid;

use super::Global;
use crate::db::rows;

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
                let active = "select * from quarantine.hold_list where released_at is null order by placed_at";
                let columns = ["id", "tenant", "file_id", "folder", "placed_by", "placed_at", "reason"];
                global.table(&rows(&db, active).await?, &columns)?;
            }
            Self::Place { file, folder, tenant, reason } => {
                let call = sqlx::query_scalar("select quarantine.place_hold($1, $2, $3, $4)");
                let id: Uuid = call.bind(reason).bind(file).bind(folder).bind(tenant).fetch_one(&db).await?;
                let covered = sqlx::query_scalar("select count(*) from quarantine.files_on_hold where hold_id = $1");
                let files: i64 = covered.bind(id).fetch_one(&db).await?;
                eprintln!("Files under this hold now: {files}. Its id:");
                global.say(&json!({"id": id, "files": files}), &id.to_string())?;
            }
            Self::Release { id } => {
                sqlx::query("select quarantine.release_hold($1)").bind(id).execute(&db).await?;
                global.say(&json!({"id": id, "released": true}), &format!("Released {id}"))?;
            }
        }
        Ok(())
    }
}
