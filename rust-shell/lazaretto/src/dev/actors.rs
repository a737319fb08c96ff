//! The development stack's own issuer of actor tokens.

use std::path::Path;

use anyhow::Result;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use lazaretto_anchors::SigningKey;
use serde_json::{Value, json};

pub const ISSUER: &str = "lazaretto-dev";
const LIFETIME_SECONDS: u64 = 30 * 24 * 3600;

pub struct Issuer(EncodingKey);

impl Issuer {
    /// Reads the ES256 key in `pem`, making it the first time.
    pub fn open(pem: &Path) -> Result<Self> {
        SigningKey::load_or_create(pem)?;
        Ok(Self(EncodingKey::from_ec_pem(&std::fs::read(pem)?)?))
    }

    pub fn jwks(&self) -> Result<Value> {
        Ok(json!({"keys": [Jwk::from_encoding_key(&self.0, Algorithm::ES256)?]}))
    }

    /// A token for someone with this role, addressed to `tenant`.
    pub fn token(&self, tenant: &str, role: &str) -> Result<String> {
        let expiry = jsonwebtoken::get_current_timestamp() + LIFETIME_SECONDS;
        self.sign(&json!({"iss": ISSUER, "aud": tenant, "sub": format!("dev-{role}"), "roles": [role], "exp": expiry}))
    }

    pub fn sign(&self, claims: &Value) -> Result<String> {
        Ok(jsonwebtoken::encode(&Header::new(Algorithm::ES256), claims, &self.0)?)
    }
}
