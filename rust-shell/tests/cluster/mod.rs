//! One throwaway PostgreSQL for a whole test binary, with a migrated template database.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use lazaretto_devstack::postgres::Postgres;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

pub const TEMPLATE: &str = "migrated";
/// The login that installs the template. As on a managed service, it has CREATEROLE and is no superuser.
pub const OWNER: &str = "installer";
pub const OWNER_PASSWORD: &str = "owner-secret";

pub static CLUSTER: LazyLock<Postgres> = LazyLock::new(|| {
    // A thread of its own, because the first test to get here may already be inside a runtime.
    std::thread::spawn(start).join().expect("the test cluster starts")
});

/// Statics are never dropped, so the folder is removed by a process that waits for our end of its pipe to close.
pub fn folder_for_this_run() -> PathBuf {
    let folder = tempfile::Builder::new().prefix("lazaretto-test-").tempdir().unwrap().keep();
    let janitor = Command::new("sh")
        .args(["-c", r#"read _; sleep 3; rm -rf "$0""#])
        .arg(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    std::mem::forget(janitor);
    folder
}

#[tokio::main(flavor = "current_thread")]
async fn start() -> Postgres {
    let settings = ["fsync=off", "max_connections=300", "timezone=Pacific/Chatham"];
    with_template(Postgres::start(&folder_for_this_run(), &settings).await.unwrap()).await
}

/// `TEST_POSTGRES_MAJOR` names the version that must be running, and `TEST_ICU_LOCALE` a collation other than C.
pub async fn with_template(postgres: Postgres) -> Postgres {
    let mut admin = postgres.connect("postgres").await.unwrap();
    if let Ok(wanted) = std::env::var("TEST_POSTGRES_MAJOR") {
        let major = admin.server_version_num().unwrap() / 10000;
        assert_eq!(major.to_string(), wanted, "the `initdb` on PATH is of another PostgreSQL");
    }

    let collation = std::env::var("TEST_ICU_LOCALE").map(|name| format!("locale_provider icu icu_locale '{name}'"));
    for statement in [
        format!("create role {OWNER} login createrole password '{OWNER_PASSWORD}'"),
        format!("create database {TEMPLATE} owner {OWNER} template template0 {}", collation.unwrap_or_default()),
    ] {
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut admin).await.unwrap();
    }
    let mut template = PgConnection::connect(&postgres.url_as(OWNER, OWNER_PASSWORD, TEMPLATE)).await.unwrap();
    lazaretto::db::migrate::install(&mut template, None, false).await.unwrap();
    template.close().await.unwrap();
    postgres
}
