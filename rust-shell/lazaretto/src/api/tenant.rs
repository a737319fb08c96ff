//! What a key may know of its own tenant: its usage and its policy.

use axum::Json;
use axum::extract::State;
use serde_json::Value;

use super::extract::Caller;
use super::schemas::Usage;
use super::{Api, Problem};
use crate::db::quarantine::operator;

/// Show the tenant's usage and quotas
#[utoipa::path(
    get, path = "/v1/usage", tag = "tenant",
    responses((status = 200, description = "What counts against the quotas", body = Usage)),
)]
pub async fn usage(State(api): State<Api>, Caller(caller): Caller) -> Result<Json<Value>, Problem> {
    Ok(Json(operator::usage(&api.db, Some(&caller)).await?[0].take()))
}

/// Show the policy in force for the tenant
#[utoipa::path(
    get, path = "/v1/policy", tag = "tenant",
    responses((status = 200, description = "The settings, and in `sources` where each comes from", body = Object)),
)]
pub async fn policy(State(api): State<Api>, Caller(caller): Caller) -> Result<Json<Value>, Problem> {
    Ok(Json(operator::tenant_policy(&api.db, None, Some(&caller)).await?))
}
