//! One throwaway PostgreSQL for a whole test binary, with a migrated template database.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use lazaretto::local::postgres::Postgres;

pub const TEMPLATE: &str = "migrated";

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

pub async fn with_template(postgres: Postgres) -> Postgres {
    let mut admin = postgres.connect("postgres").await.unwrap();
    sqlx::raw_sql("create database migrated").execute(&mut admin).await.unwrap();
    let mut template = postgres.connect(TEMPLATE).await.unwrap();
    lazaretto::db::migrate::run(&mut template, None).await.unwrap();
    sqlx::Connection::close(template).await.unwrap();
    postgres
}
