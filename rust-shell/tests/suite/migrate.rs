//! `lazaretto migrate`.

use sqlx::AssertSqlSafe;

use crate::cluster::CLUSTER;
use crate::support::{Backend, Ran, Stack, lazaretto};

pub async fn run(url: &str, arguments: &[&str]) -> Ran {
    let mut command = lazaretto();
    command.args(arguments).env("LAZARETTO_DATABASE_URL", url);
    Ran::from(command).await
}

#[tokio::test]
async fn an_owner_who_is_no_superuser_installs_beside_another_installation() {
    let mut admin = CLUSTER.connect("postgres").await.unwrap();
    for statement in ["create role neighbour login createrole password 'p'", "create database second owner neighbour"] {
        sqlx::raw_sql(statement).execute(&mut admin).await.unwrap();
    }
    let url = CLUSTER.url_as("neighbour", "p", "second");
    run(&url, &["policy", "show"]).await.fails(2, "Run `lazaretto migrate`");
    run(&url, &["migrate", "--role-prefix", "lazaretto"]).await.fails(2, "another database");

    let (one, other) = tokio::join!(run(&url, &["migrate", "--json"]), run(&url, &["migrate", "--json"]));
    let (one, other) = (one.json(), other.json());
    assert_eq!(one["role_prefix"], "lazaretto_second");
    assert!((one["applied"] == serde_json::json!([])) != (other["applied"] == serde_json::json!([])), "{one} {other}");
    run(&url, &["keys", "create", "first"]).await.succeeds();

    let first = Stack::prepare(Backend::Folder).await;
    run(&CLUSTER.url_as("neighbour", "p", &first.database), &["keys", "list"])
        .await
        .fails(2, "lacks this installation's");
    let ours_there = CLUSTER.url_as(&format!("{}_operator", first.database), "login-secret", "second");
    run(&ours_there, &["keys", "list"]).await.fails(2, "lacks this installation's");
}

#[tokio::test]
async fn a_binary_refuses_an_older_schema_and_does_not_migrate_a_newer_one() {
    let stack = Stack::prepare(Backend::Folder).await;
    let url = CLUSTER.url(&stack.database);
    stack.sql("update chain.installation set migrated_by = '0.0.1'").await;
    stack.cli(&["serve", "--listen", "127.0.0.1:0"]).await.fails(2, "Run `lazaretto migrate`");
    stack.sql("update chain.installation set migrated_by = '99.0.0'").await;
    run(&url, &["migrate"]).await.fails(2, "a newer lazaretto");
}

#[tokio::test]
async fn what_print_writes_is_the_whole_schema() {
    let script = run("", &["migrate", "--print", "--role-prefix", "printed"]).await.succeeds().out;
    sqlx::raw_sql("create database printed").execute(&mut CLUSTER.connect("postgres").await.unwrap()).await.unwrap();
    let mut connection = CLUSTER.connect("printed").await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(script)).execute(&mut connection).await.unwrap();
    let granted = "select has_function_privilege('printed_scanner', 'quarantine.settle(jsonb)', 'execute')";
    assert!(sqlx::query_scalar::<_, bool>(granted).fetch_one(&mut connection).await.unwrap());
}
