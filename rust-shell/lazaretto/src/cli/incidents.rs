//! `lazaretto incidents …`, which calls SQL with an incident admin's login.

use anyhow::{Context, Result};
use serde_json::json;

use super::Global;
use crate::db;
use crate::db::chain::incidents;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List open incidents
    List {
        /// Resolved ones too
        #[arg(long)]
        all: bool,
    },
    /// Show an incident, with what the verifier saw
    Show { id: i64 },
    /// Close an incident, after a repair and a `lazaretto chain verify` that passed
    Resolve {
        id: i64,
        /// What happened, and what was done about it
        #[arg(long)]
        reason: String,
        /// Where the proof of that is kept
        #[arg(long)]
        evidence: String,
    },
    /// List the objects in the anchor store that are not ours
    Objects,
    /// Accept that foreign objects stay in the store, so that later runs only report them
    Acknowledge {
        /// From `lazaretto incidents objects`
        #[arg(required = true)]
        object_ids: Vec<i64>,
        /// How they came to be there
        #[arg(long)]
        reason: String,
    },
}

impl Command {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = db::pool(&global.config()?, "incident_admin").await?;
        match self {
            Self::List { all } => {
                let incidents = incidents::list(&db, all).await?;
                let columns = ["incident_id", "family", "kind", "loop", "epoch", "shard", "detected_at", "resolved_at"];
                global.table(&incidents, &columns)?;
            }
            Self::Show { id } => {
                let incident = incidents::show(&db, id).await?;
                global.record(&incident.with_context(|| format!("there is no incident {id}"))?)?;
            }
            Self::Objects => {
                let objects = incidents::foreign_objects(&db).await?;
                let columns = ["object_id", "family", "path", "version", "is_delete_marker", "acknowledged_by"];
                global.table(&objects, &columns)?;
            }
            Self::Acknowledge { object_ids, reason } => {
                incidents::acknowledge_objects(&db, &object_ids, &reason).await?;
                let sentence = "Acknowledged. Now run `lazaretto chain verify`, and resolve the incident.";
                global.say(&json!({"acknowledged": object_ids}), sentence)?;
            }
            Self::Resolve { id, reason, evidence } => {
                let job_id = incidents::resolve(&db, id, &reason, &evidence).await?;
                let sentence = format!("Incident {id} is resolved, on the strength of verification {job_id}.");
                global.say(&json!({"incident_id": id, "job_id": job_id}), &sentence)?;
            }
        }
        Ok(())
    }
}
