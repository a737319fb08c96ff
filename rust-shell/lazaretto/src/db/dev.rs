//! What `lazaretto dev` does as its private cluster's superuser.

use serde_json::Value;
use sqlx::AssertSqlSafe;

use super::Db;

calls! {
    has_database(name: &str) -> one bool = "select exists (select from pg_database where datname = $1)";
    create_tenant(name: &str) -> maybe () =
        "select quarantine.create_tenant($1) where not exists (select from quarantine.tenants where name = $1)";
    trust_issuer(tenant: &str, settings: Value) -> maybe () =
        "select quarantine.set_tenant(name, $2) from quarantine.tenants where name = $1 and issuer is null";
    /// One of the `kept` secrets that still works for the tenant, or else a new one.
    api_key(tenant: &str, kept: Vec<&str>) -> one String =
        "select coalesce(
            (select secret from unnest($2::text[]) as secret, quarantine.api_keys
             where tenant = $1 and secret_sha256 = sha256(convert_to(secret, 'UTF8')) and revoked_at is null),
            (select secret from quarantine.create_key($1, 'dev', '{upload,read,decide,rescan,delete,log,audit}'))
        )";
    /// Sets a new chain to a pace that suits someone who is watching.
    anchor_often() -> maybe Value =
        r#"select chain.set_policy('{"anchor_interval": "2 seconds"}') where not exists (select from chain.instances)"#;
    /// The workers of the last run are gone, so nothing need wait for their leases.
    end_leases() -> maybe i32 =
        "with claims as (update quarantine.files set due_at = now() where claim_token is not null and due_at > now()),
            checkpoints as (update chain.checkpoints set leased_until = now()),
            scanners as (delete from quarantine.scanners)
        select 1";
    /// None until the scanner has reported.
    scanner_problem() -> maybe Option<String> = "select problem from quarantine.scanner_status";
    is_anchored() -> one bool = "select bool_and(anchor is not null) from chain.status";
}

pub async fn create_database(db: &Db, name: &str) -> sqlx::Result<()> {
    db.fetch(sqlx::query(AssertSqlSafe(format!("create database {name}")))).await.map(drop)
}

pub async fn create_login(db: &Db, role: &str, password: &str) -> sqlx::Result<()> {
    let create = format!(
        "do $$ begin
            create role dev_{role} login password '{password}' in role lazaretto_{role};
        exception when duplicate_object then null; end $$"
    );
    db.fetch(sqlx::query(AssertSqlSafe(create))).await.map(drop)
}
