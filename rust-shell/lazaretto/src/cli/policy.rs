//! `lazaretto policy …`

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::Global;
use crate::db::quarantine::operator;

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
            operator::resume_rechecks(&db).await?;
            return Ok(global.say(&json!({"rechecks_paused": false}), "Rechecks are running.")?);
        } else if let Self::Set { changes } = self {
            operator::set_policy(&db, Value::from_iter(changes)).await?;
        }
        let mut policy = operator::policy(&db).await?;
        for unlimited in policy.as_object_mut().into_iter().flat_map(Map::values_mut).filter(|value| value.is_null()) {
            *unlimited = "forever".into();
        }
        Ok(global.record(&policy)?)
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as name=value")
}
