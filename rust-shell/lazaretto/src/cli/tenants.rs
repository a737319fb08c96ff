//! `lazaretto tenants …`

use std::path::{Path, PathBuf};

use anyhow::Result;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey};
use lazaretto_anchors::Misconfigured;
use serde_json::{Map, Value, json};

use super::Global;
use crate::db::quarantine::operator;

#[derive(clap::Subcommand)]
pub enum Tenants {
    /// List tenants
    List,
    /// Show what each tenant has used of its quotas
    Usage,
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
        /// The names that stand for one of our roles in its tokens, such as supervisor=team-lead,manager
        #[arg(long, value_name = "ROLE=NAMES", value_parser = role_names)]
        role: Vec<(String, Value)>,
        /// Confine every actor to the folders that this claim lists: none if it is missing, and all for *
        #[arg(long)]
        folders_claim: Option<String>,
        /// Whether every download needs an actor
        #[arg(long)]
        require_actor: Option<bool>,
    },
}

impl Tenants {
    pub(super) async fn run(self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        match self {
            Self::List => {}
            Self::Usage => {
                let columns = ["tenant", "files", "quota_files", "bytes", "quota_bytes"];
                return Ok(global.table(&operator::usage(&db, None).await?, &columns)?);
            }
            Self::Create { name } => operator::create_tenant(&db, &name).await?,
            Self::Set { name, issuer, audience, jwks_url, keys, roles_claim, role, folders_claim, require_actor } => {
                let cleared = |text: String| (!text.is_empty()).then_some(text);
                let text = |given: Option<String>| given.map(|text| json!(cleared(text)));
                let keys = keys.map(|file| cleared(file).map_or(Ok(Value::Null), |file| key_set(&PathBuf::from(file))));
                let changes = [
                    ("issuer", text(issuer)),
                    ("audience", text(audience)),
                    ("jwks_url", text(jwks_url)),
                    ("jwks", keys.transpose()?),
                    ("roles_claim", text(roles_claim)),
                    ("role_names", (!role.is_empty()).then(|| Map::from_iter(role).into())),
                    ("folders_claim", text(folders_claim)),
                    ("require_actor", require_actor.map(Value::from)),
                ];
                let changes: Map<_, _> =
                    changes.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
                operator::set_tenant(&db, &name, json!(changes)).await?;
            }
        }
        let tenants = operator::tenants(&db).await?;
        let columns =
            ["name", "require_actor", "issuer", "audience", "jwks_url", "roles_claim", "role_names", "folders_claim"];
        Ok(global.table(&tenants, &columns)?)
    }
}

fn role_names(text: &str) -> Result<(String, Value), &'static str> {
    let (role, names) = text.split_once('=').ok_or("write it like supervisor=team-lead,manager")?;
    let names: Vec<&str> = names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    Ok((role.to_owned(), if names.is_empty() { Value::Null } else { names.into() }))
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
