//! `policy`.

use anyhow::Result;
use serde_json::{Value, json};

use super::Global;
use crate::db::quarantine::operator;

#[derive(clap::Subcommand)]
pub enum Policy {
    /// Show the installation's policy, or a tenant's with where each value comes from
    Show {
        #[arg(long)]
        tenant: Option<String>,
    },
    /// Change settings together, for example: max_upload_bytes=1GiB stream_limit_bytes=1GiB
    Set {
        #[arg(required = true, value_name = "NAME=VALUE", value_parser = assignment)]
        changes: Vec<(String, String)>,
        /// Set this tenant's own values. The value `inherit` goes back to the installation's
        #[arg(long)]
        tenant: Option<String>,
        /// Agree that a shorter keep_files deletes the files that are already past it
        #[arg(long)]
        yes: bool,
    },
    /// Let rechecks go on after a burst of detections has paused them
    ResumeRechecks,
}

impl Policy {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        let tenant = match self {
            Self::ResumeRechecks => {
                operator::resume_rechecks(&db).await?;
                return Ok(global.say(&json!({"rechecks_paused": false}), "Rechecks are running.")?);
            }
            Self::Set { changes, tenant, yes } => {
                operator::set_policy(&db, Value::from_iter(changes), tenant.as_deref(), yes).await.map(|()| tenant)?
            }
            Self::Show { tenant } => tenant,
        };
        if let Some(tenant) = tenant {
            return print_with_sources(&operator::tenant_policy(&db, Some(&tenant), None).await?, global);
        }
        let mut policy = operator::policy(&db).await?;
        for (name, unset) in policy.as_object_mut().into_iter().flatten().filter(|(_, value)| value.is_null()) {
            *unset = if name.starts_with("quota_") { "unlimited" } else { "forever" }.into();
        }
        Ok(global.record(&policy)?)
    }
}

pub(super) fn print_with_sources(policy: &Value, global: &Global) -> Result<()> {
    let sources = policy["sources"].as_object().into_iter().flatten();
    let rows = sources.map(|(name, source)| json!({"setting": name, "value": policy[name], "source": source}));
    Ok(if global.json {
        global.record(policy)
    } else {
        global.table(&rows.collect(), &["setting", "value", "source"])
    }?)
}

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as name=value")
}
