//! Tenants, keys, policy and holds: an operator's commands, which call SQL directly.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey};
use serde_json::{Map, Value, json};
use sqlx::{AssertSqlSafe, PgPool};
use uuid::Uuid;

use super::Global;
use crate::failure::Misconfigured;

#[derive(clap::Subcommand)]
pub enum Tenants {
    /// List tenants
    List,
    /// Add a tenant
    Create { name: String },
    /// Change a tenant. An empty value clears a setting
    Set {
        name: String,
        /// The `iss` of its actor tokens
        #[arg(long)]
        issuer: Option<String>,
        /// The `aud` of its actor tokens
        #[arg(long)]
        audience: Option<String>,
        /// Where the issuer publishes its keys
        #[arg(long)]
        jwks_url: Option<String>,
        /// Static public keys: a JWKS, one JWK, or a PEM file
        #[arg(long, value_name = "FILE")]
        keys: Option<String>,
        /// The claim that lists roles, by name or dotted path
        #[arg(long)]
        roles_claim: Option<String>,
        /// The claim that confines an actor to folders
        #[arg(long)]
        folders_claim: Option<String>,
        /// Whether every download needs an actor
        #[arg(long)]
        require_actor: Option<bool>,
    },
}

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

impl Tenants {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        match self {
            Self::List => {}
            Self::Create { name } => {
                _ = sqlx::query("select quarantine.create_tenant($1)").bind(name).execute(&db).await?
            }
            Self::Set { name, issuer, audience, jwks_url, keys, roles_claim, folders_claim, require_actor } => {
                let cleared = |text: String| (!text.is_empty()).then_some(text);
                let text = |given: Option<String>| given.map(|text| json!(cleared(text)));
                let keys = keys.map(|file| cleared(file).map_or(Ok(Value::Null), |file| key_set(&PathBuf::from(file))));
                let changes = [
                    ("issuer", text(issuer)),
                    ("audience", text(audience)),
                    ("jwks_url", text(jwks_url)),
                    ("jwks", keys.transpose()?),
                    ("roles_claim", text(roles_claim)),
                    ("folders_claim", text(folders_claim)),
                    ("require_actor", require_actor.map(Value::from)),
                ];
                let changes: Map<_, _> =
                    changes.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
                sqlx::query("select quarantine.set_tenant($1, $2)")
                    .bind(name)
                    .bind(json!(changes))
                    .execute(&db)
                    .await?;
            }
        }
        let tenants = rows(&db, "select * from quarantine.tenant_list order by name").await?;
        Ok(global.table(&tenants, &["name", "require_actor", "issuer", "audience", "jwks_url", "roles_claim"])?)
    }
}

impl Keys {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        match self {
            Self::List => {
                let keys = rows(&db, "select * from quarantine.key_list order by created_at").await?;
                global.table(&keys, &["id", "tenant", "name", "scopes", "created_at", "revoked_at"])?;
            }
            Self::Create { name, tenant, scopes } => {
                let call = sqlx::query_as("select * from quarantine.create_key($1, $2, $3)");
                let (id, secret): (Uuid, String) = call.bind(tenant).bind(name).bind(scopes).fetch_one(&db).await?;
                eprintln!("Made the key {id}. Its secret is shown only now:");
                global.say(&json!({"id": id, "secret": secret}), &secret)?;
            }
            Self::Revoke { id } => {
                sqlx::query("select quarantine.revoke_key($1)").bind(id).execute(&db).await?;
                global.say(&json!({"id": id, "revoked": true}), &format!("Revoked {id}"))?;
            }
        }
        Ok(())
    }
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

/// The query's rows as a JSON array.
pub(super) async fn rows(db: &PgPool, query: &'static str) -> sqlx::Result<Value> {
    let aggregated = format!("select coalesce(json_agg(found), '[]') from ({query}) as found");
    sqlx::query_scalar(AssertSqlSafe(aggregated)).fetch_one(db).await
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write it as name=value")
}

fn key_set(file: &Path) -> Result<Value, Misconfigured> {
    let bytes =
        std::fs::read(file).map_err(|error| Misconfigured(format!("cannot read {}: {error}", file.display())))?;
    let from_pem = || {
        let readers = [
            (DecodingKey::from_rsa_pem as fn(&[u8]) -> _, Algorithm::RS256),
            (DecodingKey::from_ec_pem, Algorithm::ES256),
            (DecodingKey::from_ec_pem, Algorithm::ES384),
            (DecodingKey::from_ed_pem, Algorithm::EdDSA),
        ];
        let is_private = String::from_utf8_lossy(&bytes).contains("PRIVATE KEY");
        let key = readers.iter().find_map(|(read, kind)| Jwk::from_decoding_key(&read(&bytes).ok()?, Some(*kind)).ok());
        key.filter(|_| !is_private).map(|key| json!(key))
    };
    match serde_json::from_slice::<Value>(&bytes).ok().or_else(from_pem) {
        Some(set) if set.get("keys").is_some() => Ok(set),
        Some(key) => Ok(json!({"keys": [key]})),
        None => Err(Misconfigured(format!("{} is not a JWKS, a JWK or a public key in PEM", file.display()))),
    }
}
