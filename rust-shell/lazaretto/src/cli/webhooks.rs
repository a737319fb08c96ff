//! `lazaretto webhooks …`, which calls SQL with an operator's login.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;
use url::Url;
use uuid::Uuid;

use super::Global;
use crate::db::quarantine::webhooks;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List endpoints
    List,
    /// Show an endpoint, with its cursor and its last error
    Show { id: Uuid },
    /// Register an endpoint, and print its secret this once
    Add(Endpoint),
    /// Forget an endpoint
    Remove { id: Uuid },
    /// Stop deliveries, and keep the endpoint's place
    Pause { id: Uuid },
    /// End a pause or a backoff
    Resume { id: Uuid },
    /// Deliver again, or skip ahead
    Replay {
        id: Uuid,
        /// A cursor, start or now
        #[arg(long, value_name = "CURSOR")]
        after: String,
    },
    /// Make a new secret, and print it this once
    Rotate {
        id: Uuid,
        /// How long deliveries are signed with the old secret too
        #[arg(long, default_value = "1day", value_parser = humantime::parse_duration)]
        overlap: Duration,
    },
}

#[derive(clap::Args)]
pub struct Endpoint {
    url: Url,
    /// Whose file events it gets
    #[arg(long, default_value = "default")]
    tenant: String,
    /// Send it all of the tenant's events in this family, in place of those about files
    #[arg(long)]
    family: Option<String>,
    /// Send it chain.breached in place of a tenant's events
    #[arg(long, conflicts_with_all = ["tenant", "family", "types"])]
    operators: bool,
    /// Only these types, such as file.scan_completed [default: all]
    #[arg(long, value_delimiter = ',')]
    types: Vec<String>,
    /// Begin after this cursor, or at start or now
    #[arg(long, default_value = "now", value_name = "CURSOR")]
    after: String,
    /// How long it may take to answer
    #[arg(long, default_value = "15s", value_parser = humantime::parse_duration)]
    timeout: Duration,
    /// Accept http:// for a host that is not loopback
    #[arg(long)]
    allow_http: bool,
}

impl Command {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        let id = match self {
            Self::List => {
                let columns = ["id", "tenant", "url", "state", "paused_for", "delivered", "failures", "last_error"];
                return Ok(global.table(&webhooks::list(&db).await?, &columns)?);
            }
            Self::Add(Endpoint { url, tenant, family, operators, types, after, timeout, allow_http }) => {
                let (tenant, timeout) = ((!operators).then_some(&*tenant), timeout.as_secs_f64());
                let added =
                    webhooks::add(&db, url.as_str(), tenant, &types, &after, timeout, allow_http, family.as_deref())
                        .await?;
                return reveal(added.id, added.secret, global);
            }
            Self::Rotate { id, overlap } => {
                return reveal(id, webhooks::rotate(&db, id, overlap.as_secs_f64()).await?, global);
            }
            Self::Remove { id } => {
                webhooks::remove(&db, id).await?;
                return Ok(global.say(&json!({"id": id, "removed": true}), &format!("Removed {id}"))?);
            }
            Self::Show { id } => id,
            Self::Pause { id } => webhooks::pause(&db, id).await.map(|()| id)?,
            Self::Resume { id } => webhooks::resume(&db, id).await.map(|()| id)?,
            Self::Replay { id, after } => webhooks::replay(&db, id, &after).await.map(|()| id)?,
        };
        Ok(global.record(&webhooks::show(&db, id).await?.with_context(|| format!("there is no webhook {id}"))?)?)
    }
}

fn reveal(id: Uuid, secret: String, global: &Global) -> Result<()> {
    eprintln!("The secret of the webhook {id} is shown only now:");
    Ok(global.say(&json!({"id": id, "secret": secret}), &secret)?)
}
