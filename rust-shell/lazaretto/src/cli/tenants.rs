//! `lazaretto tenants …`

use std::path::Path;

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
        #[command(flatten)]
        settings: Box<Settings>,
    },
}

#[derive(clap::Args)]
pub struct Settings {
    /// The `iss` of its actor tokens, and the address of its OpenID Connect provider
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
    /// The console's client at the issuer, which turns on signing in with OpenID Connect
    #[arg(long)]
    client_id: Option<String>,
    /// A file with that client's secret, unless it is a public client
    #[arg(long, value_name = "FILE")]
    client_secret_file: Option<String>,
    /// The scopes to ask for beside openid, separated by spaces [default: profile]
    #[arg(long)]
    client_scopes: Option<String>,
    /// Let someone sign in at the provider only if this claim lists the tenant's name
    #[arg(long)]
    tenant_claim: Option<String>,
    /// How long a sign-in at the provider lasts, 1 to 24 [default: 8]
    #[arg(long)]
    session_hours: Option<i32>,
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
            Self::Set { name, settings } => operator::set_tenant(&db, &name, settings.changes()?).await?,
        }
        let tenants = operator::tenants(&db).await?;
        let columns = [
            "name",
            "require_actor",
            "issuer",
            "audience",
            "jwks_url",
            "roles_claim",
            "role_names",
            "folders_claim",
            "client_id",
        ];
        Ok(global.table(&tenants, &columns)?)
    }
}

impl Settings {
    fn changes(self) -> Result<Value, Misconfigured> {
        let cleared = |text: String| (!text.is_empty()).then_some(text);
        let text = |given: Option<String>| given.map(|text| json!(cleared(text)));
        let from_file = |given: Option<String>, parse: fn(&Path) -> Result<Value, Misconfigured>| {
            given.map(|file| cleared(file).map_or(Ok(Value::Null), |file| parse(Path::new(&file)))).transpose()
        };
        let changes = [
            ("issuer", text(self.issuer)),
            ("audience", text(self.audience)),
            ("jwks_url", text(self.jwks_url)),
            ("jwks", from_file(self.keys, key_set)?),
            ("roles_claim", text(self.roles_claim)),
            ("role_names", (!self.role.is_empty()).then(|| Map::from_iter(self.role).into())),
            ("folders_claim", text(self.folders_claim)),
            ("require_actor", self.require_actor.map(Value::from)),
            ("client_id", text(self.client_id)),
            ("client_secret", from_file(self.client_secret_file, secret)?),
            ("client_scopes", self.client_scopes.map(Value::from)),
            ("tenant_claim", text(self.tenant_claim)),
            ("session_hours", self.session_hours.map(Value::from)),
        ];
        Ok(changes.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }
}

fn read(file: &Path) -> Result<Vec<u8>, Misconfigured> {
    std::fs::read(file).map_err(|error| Misconfigured(format!("cannot read {}: {error}", file.display())))
}

fn secret(file: &Path) -> Result<Value, Misconfigured> {
    match str::from_utf8(&read(file)?).map(str::trim) {
        Ok(secret) if !secret.is_empty() => Ok(secret.into()),
        _ => Err(Misconfigured(format!("{} is empty, or is not text", file.display()))),
    }
}

fn role_names(text: &str) -> Result<(String, Value), &'static str> {
    let (role, names) = text.split_once('=').ok_or("write it like supervisor=team-lead,manager")?;
    let names: Vec<&str> = names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    Ok((role.to_owned(), if names.is_empty() { Value::Null } else { names.into() }))
}

fn key_set(file: &Path) -> Result<Value, Misconfigured> {
    let bytes = read(file)?;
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
