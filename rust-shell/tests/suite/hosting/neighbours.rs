//! Two installations in one cluster, each with an owner of its own.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::provider::{DATABASE, Provider};
use crate::migrate::run;

/// How many of the database's schemas, functions, tables and views any role with the prefix `$1` may use in any way.
const REACH: &str = "with ours as (select oid from pg_namespace where nspname in ('chain', 'quarantine'))
    select count(*) from pg_roles as who, lateral (
        select from ours where has_schema_privilege(who.oid, ours.oid, 'usage, create')
        union all
        select from pg_proc
        where pronamespace in (table ours) and has_function_privilege(who.oid, pg_proc.oid, 'execute')
        union all
        select from pg_class
        where relnamespace in (table ours) and relkind in ('r', 'p', 'v')
            and has_table_privilege(who.oid, pg_class.oid, 'select, insert, update, delete, truncate, trigger')
    ) as usable
    where starts_with(rolname, $1)";

async fn attempt(url: &str, statement: &str) -> Result<(), String> {
    let mut connection = PgConnection::connect(url).await.unwrap();
    let done = sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await;
    done.map(drop).map_err(|error| lazaretto::db::sqlstate(&error).unwrap().to_owned())
}

/// Returns its owner's URL.
async fn second_database(provider: &Provider, attributes: &str) -> String {
    provider.admin(&format!("create role second_owner login password 'p' {attributes}")).await;
    provider.admin("create database second owner second_owner").await;
    provider.postgres.url_as("second_owner", "p", "second")
}

#[tokio::test]
async fn neither_installation_has_a_right_in_the_other() {
    let provider = Provider::new().await;
    let (first, second) = (provider.owner_url(), second_database(&provider, "createrole").await);
    run(&first, &["migrate", "--role-prefix", "files_app"]).await.succeeds();
    run(&second, &["migrate", "--role-prefix", "second_app"]).await.succeeds();
    attempt(&first, "create role files_login login in role files_app_api, files_app_operator").await.unwrap();
    attempt(&second, "create role second_login login in role second_app_api, second_app_operator").await.unwrap();

    for database in [DATABASE, "second"] {
        let mut admin = provider.postgres.connect(database).await.unwrap();
        for roles in ["files", "second"] {
            let reach: i64 = sqlx::query_scalar(REACH).bind(roles).fetch_one(&mut admin).await.unwrap();
            assert_eq!(reach > 0, roles == database, "{roles}_* may use {reach} objects in {database}");
        }
    }

    let takeover = "begin; grant files_app_owner to current_user; rollback";
    if provider.admin("show server_version_num").await.starts_with("15") {
        assert_eq!(attempt(&second, takeover).await, Ok(()), "the manual warns of this");
        provider.admin("alter role second_owner nocreaterole").await;
    }
    for statement in [takeover, "alter role files_login password 'mine'", "set role files_app_api"] {
        assert_eq!(attempt(&second, statement).await, Err("42501".into()), "{statement}");
    }
    run(&second, &["migrate"]).await.succeeds();
}

#[tokio::test]
async fn the_roles_of_a_dropped_installation_go_back_only_to_their_owner() {
    let provider = Provider::new().await;
    let (first, second) = (provider.owner_url(), second_database(&provider, "createrole").await);
    run(&first, &["migrate"]).await.succeeds();
    provider.admin("drop database files with (force)").await;
    provider.admin("create database files owner files_owner").await;

    assert_eq!(run(&second, &["migrate", "--json"]).await.json()["role_prefix"], "lazaretto_second");
    assert_eq!(run(&first, &["migrate", "--json"]).await.json()["role_prefix"], "lazaretto");
}

#[tokio::test]
async fn an_owner_is_told_what_it_lacks() {
    let provider = Provider::new().await;
    let second = second_database(&provider, "nocreaterole").await;
    run(&second, &["migrate"]).await.fails(2, "It needs CREATEROLE");
    run(&provider.postgres.url_as("second_owner", "p", DATABASE), &["migrate"]).await.fails(2, "Migrate as its owner");

    // Some providers set this. It gives a new role's rights to its creator, without the right to become it.
    provider.admin("alter role second_owner createrole").await;
    if !provider.admin("show server_version_num").await.starts_with("15") {
        provider.admin("alter role second_owner set createrole_self_grant = 'inherit'").await;
    }
    run(&second, &["migrate"]).await.succeeds();

    // What `pg_restore --no-owner` leaves. The login's name would pass for an owner role's.
    attempt(&provider.owner_url(), "create schema chain").await.unwrap();
    run(&provider.owner_url(), &["migrate"]).await.fails(2, "without --no-owner");
}
