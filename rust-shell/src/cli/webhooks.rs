//! `lazaretto webhooks …`, which calls SQL with an operator's login.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sqlx::PgPool;
use url::Url;
use uuid::Uuid;

use super::Global;
use crate::db::rows;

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
    /// Send it chain.breached in place of a tenant's events
    #[arg(long, conflicts_with_all = ["tenant", "types"])]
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
        let call = |sql: &'static str, id: Uuid| sqlx::query(sql).bind(id);
        let (id, change) = match self {
            Self::List => {
                let endpoints = rows(&db, "select * from quarantine.webhook_list order by created_at").await?;
                let columns = ["id", "tenant", "url", "state", "paused_for", "delivered", "failures", "last_error"];
                return Ok(global.table(&endpoints, &columns)?);
            }
            Self::Show { id } => return show(id, &db, global).await,
            Self::Add(endpoint) => return endpoint.add(&db, global).await,
            Self::Rotate { id, overlap } => {
                let rotate = sqlx::query_scalar("select quarantine.rotate_webhook($1, $2 * interval '1 s')");
                return reveal(id, rotate.bind(id).bind(overlap.as_secs_f64()).fetch_one(&db).await?, global);
            }
            Self::Remove { id } => {
                call("select quarantine.remove_webhook($1)", id).execute(&db).await?;
                return Ok(global.say(&json!({"id": id, "removed": true}), &format!("Removed {id}"))?);
            }
            Self::Pause { id } => (id, call("select quarantine.pause_webhook($1)", id)),
            Self::Resume { id } => (id, call("select quarantine.resume_webhook($1)", id)),
            Self::Replay { id, after } => (id, call("select quarantine.replay_webhook($1, $2)", id).bind(after)),
        };
        change.execute(&db).await?;
        show(id, &db, global).await
    }
}

impl Endpoint {
    async fn add(self, db: &PgPool, global: &Global) -> Result<()> {
        let add = sqlx::query_as("select * from quarantine.add_webhook($1, $2, $3, $4, $5 * interval '1 s', $6)")
            .bind(self.url.as_str())
            .bind((!self.operators).then_some(&self.tenant))
            .bind(&self.types)
            .bind(&self.after)
            .bind(self.timeout.as_secs_f64())
            .bind(self.allow_http);
        let (id, secret) = add.fetch_one(db).await?;
        reveal(id, secret, global)
    }
}

async fn show(id: Uuid, db: &PgPool, global: &Global) -> Result<()> {
    let find = sqlx::query_scalar("select to_jsonb(webhook_list) from quarantine.webhook_list where id = $1");
    let endpoint: Option<Value> = find.bind(id).fetch_optional(db).await?;
    Ok(global.record(&endpoint.with_context(|| format!("there is no webhook {id}"))?)?)
}

fn reveal(id: Uuid, secret: String, global: &Global) -> Result<()> {
    eprintln!("The secret of the webhook {id} is shown only now:");
    Ok(global.say(&json!({"id": id, "secret": secret}), &secret)?)
}
