//! Verifies an actor token's signature, times, issuer and audience. What its claims allow is for SQL to say.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde_json::{Value, json};

use super::Problem;
use crate::db::Db;
use crate::db::quarantine::callers::{self, Trust};

const CLOCK_SKEW_SECONDS: u64 = 5;
/// How soon a key that the issuer has withdrawn stops working.
const REFRESH_AFTER: Duration = Duration::from_secs(300);
/// How long the last keys serve while the issuer is down.
const KEEP_FOR: Duration = Duration::from_secs(3600);
/// A token with an unknown key asks the issuer again, but no more often than this.
const ASK_AT_MOST_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Verifier {
    by_url: Mutex<HashMap<String, Arc<Published>>>,
}

#[derive(Default)]
struct Published {
    keys: Mutex<Option<(Instant, Arc<[Jwk]>)>>,
    asked_at: tokio::sync::Mutex<Option<Instant>>,
}

impl Verifier {
    /// The caller for a token that comes without an API key. Until they are verified, its claims only say whose keys
    /// to try.
    pub async fn console_caller(&self, db: &Db, token: &str) -> Result<Value, Problem> {
        let claimed = jsonwebtoken::dangerous::insecure_decode_claims::<Value>(token);
        let claimed = claimed.map_err(|_| invalid("is not a signed JWT"))?;
        Ok(json!({"console": self.verify(db, &json!({"console": claimed}), token).await?}))
    }

    /// The token's claims.
    pub async fn verify(&self, db: &Db, caller: &Value, token: &str) -> Result<Value, Problem> {
        self.verify_against(&callers::actor_trust(db, caller).await?, token).await
    }

    pub async fn verify_against(&self, trust: &Trust, token: &str) -> Result<Value, Problem> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| invalid("is not a signed JWT"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(invalid("is signed with a shared secret, and only public keys count"));
        }
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&trust.issuer]);
        validation.set_audience(&[&trust.audience]);
        (validation.leeway, validation.validate_nbf) = (CLOCK_SKEW_SECONDS, true);

        // None if no key signed the token.
        let check = |keys: &[Jwk]| {
            let named =
                |key: &&Jwk| header.kid.is_none() || key.common.key_id.is_none() || key.common.key_id == header.kid;
            keys.iter().filter(named).find_map(|key| decode_with(token, &DecodingKey::from_jwk(key).ok()?, &validation))
        };
        let mut verdict = trust.jwks.as_ref().and_then(|set| check(&signing_keys(set)));
        if let (None, Some(url)) = (&verdict, &trust.jwks_url) {
            let published = self.by_url.lock().expect("never poisoned").entry(url.clone()).or_default().clone();
            verdict = published.younger_than(REFRESH_AFTER).and_then(|keys| check(&keys));
            if verdict.is_none() {
                verdict = check(&published.refresh(url).await?);
            }
        }
        verdict.unwrap_or_else(|| Err(invalid("is not signed by a key of this tenant's issuer")))
    }
}

impl Published {
    fn younger_than(&self, age: Duration) -> Option<Arc<[Jwk]>> {
        self.keys.lock().expect("never poisoned").clone().filter(|(at, _)| at.elapsed() < age).map(|(_, keys)| keys)
    }

    async fn refresh(&self, url: &str) -> Result<Arc<[Jwk]>, Problem> {
        let mut asked_at = self.asked_at.lock().await;
        if asked_at.is_none_or(|at| at.elapsed() >= ASK_AT_MOST_EVERY) {
            match fetch(url).await {
                Ok(set) => {
                    *self.keys.lock().expect("never poisoned") = Some((Instant::now(), signing_keys(&set).into()))
                }
                Err(error) => tracing::warn!(error = %error.without_url(), "an issuer's keys could not be fetched"),
            }
            *asked_at = Some(Instant::now());
        }
        self.younger_than(KEEP_FOR).ok_or_else(|| Problem::unavailable("issuer_unavailable", "token issuer", "no keys"))
    }
}

/// The client for every request to an issuer.
pub fn http() -> reqwest::Result<&'static reqwest::Client> {
    static CLIENT: OnceLock<reqwest::Client> = OnceLock::new();
    if let Some(client) = CLIENT.get() {
        return Ok(client);
    }
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(Duration::from_secs(5));
    let client = client.pool_max_idle_per_host(0).build()?;
    Ok(CLIENT.get_or_init(|| client))
}

pub async fn fetch(url: &str) -> reqwest::Result<Value> {
    http()?.get(url).send().await?.error_for_status()?.json().await
}

/// A set may also hold keys of kinds that we do not know, and keys for encryption.
fn signing_keys(set: &Value) -> Vec<Jwk> {
    let keys = set["keys"].as_array().into_iter().flatten();
    keys.filter_map(|key| serde_json::from_value::<Jwk>(key.clone()).ok())
        .filter(|key| matches!(key.common.public_key_use, None | Some(PublicKeyUse::Signature)))
        .collect()
}

fn decode_with(token: &str, key: &DecodingKey, validation: &Validation) -> Option<Result<Value, Problem>> {
    let fault = match jsonwebtoken::decode(token, key, validation).map_err(|error| error.into_kind()) {
        Ok(token) => return Some(Ok(token.claims)),
        Err(ErrorKind::ExpiredSignature) => "has expired",
        Err(ErrorKind::ImmatureSignature) => "is not valid yet",
        Err(ErrorKind::InvalidIssuer) => "is from another issuer",
        Err(ErrorKind::InvalidAudience) => "is for another audience",
        Err(ErrorKind::MissingRequiredClaim(_) | ErrorKind::InvalidClaimFormat(_)) => {
            "needs the claims exp, iss and aud"
        }
        Err(_) => return None,
    };
    Some(Err(invalid(fault)))
}

fn invalid(fault: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "invalid_actor", format!("The actor token {fault}."))
}
