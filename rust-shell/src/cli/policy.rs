//! `policy`.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::Global;
use crate::db::rows;

#[derive(clap::Subcommand)]
pub enum Policy {
    /// Show the policy
    Show,
    /// Change settings together, for example: max_upload_bytes=1GiB stream_limit_bytes=1GiB
    Set {
        #[arg(required = true, value_name = "NAME=VALUE", value_parser = assignment)]
        changes: Vec<(String, String)>,
    },
    /// Let rechecks go on after a burst of detections has paused them
    ResumeRechecks,
}

impl Policy {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        if let Self::ResumeRechecks = self {
            sqlx::query("select quarantine.resume_rechecks()").execute(&db).await?;
            return Ok(global.say(&json!({"rechecks_paused": false}), "Rechecks are running.")?);
        } else if let Self::Set { changes } = self {
            sqlx::query("select quarantine.set_policy($1)").bind(Value::from_iter(changes)).execute(&db).await?;
        }
        let mut policy = rows(&db, "select * from quarantine.current_policy").await?[0].take();
        for unlimited in policy.as_object_mut().into_iter().flat_map(Map::values_mut).filter(|value| value.is_null()) {
            *unlimited = "forever".into();
        }
        Ok(global.record(&policy)?)
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as name=value")
}
