//! Checks the declared statements, and the time limit on calls, against a real, migrated database.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgTypeInfo};
use sqlx::{Column, Executor, SqlStr, Statement};
use tokio_util::sync::CancellationToken;

use super::Db;
use super::calls::Accepts;
use crate::cluster::{CLUSTER, TEMPLATE};

pub async fn assert_fits(sql: &'static str, arguments: &[PgTypeInfo], columns: &[(Option<&str>, Accepts)]) {
    assert_eq!(mismatch(sql, arguments, columns).await, None, "{sql}");
}

async fn mismatch(sql: &'static str, arguments: &[PgTypeInfo], columns: &[(Option<&str>, Accepts)]) -> Option<String> {
    let mut connection = CLUSTER.connect(TEMPLATE).await.unwrap();
    let statement = match connection.prepare_with(SqlStr::from_static(sql), arguments).await {
        Ok(statement) => statement,
        Err(error) => return Some(error.to_string()),
    };
    if (1..=arguments.len() + 1).any(|number| sql.contains(&format!("${number}")) == (number > arguments.len())) {
        return Some("the arguments are not those of the statement".into());
    }
    columns.iter().find_map(|(name, accepts)| {
        let name = name.map(|name| name.trim_start_matches("r#"));
        match statement.columns().iter().find(|column| name.is_none_or(|name| column.name() == name)) {
            Some(column) if accepts(column.type_info()) => None,
            column => Some(format!("the column {name:?} is {:?}", column.map(Column::type_info))),
        }
    })
}

#[tokio::test]
async fn each_kind_of_mismatch_is_noticed() {
    use sqlx::{Postgres, Type};
    let (text, int) = (<String as Type<Postgres>>::type_info(), <i32 as Type<Postgres>>::type_info());
    let (is_text, is_bool): (Accepts, Accepts) =
        (<String as Type<Postgres>>::compatible, <bool as Type<Postgres>>::compatible);
    let sql = "select lower($1) as word";
    assert_eq!(mismatch(sql, std::slice::from_ref(&text), &[(Some("word"), is_text)]).await, None);
    for (arguments, column) in [
        (vec![int], (Some("word"), is_text)),
        (vec![], (Some("word"), is_text)),
        (vec![text.clone(), text.clone()], (Some("word"), is_text)),
        (vec![text.clone()], (Some("other"), is_text)),
        (vec![text], (None, is_bool)),
    ] {
        assert!(mismatch(sql, &arguments, &[column]).await.is_some(), "{arguments:?} {:?}", column.0);
    }
}

#[tokio::test]
async fn a_host_that_falls_silent_costs_one_time_limit_and_no_place_in_the_pool() {
    let (listener, silence) = (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), CancellationToken::new());
    let options: PgConnectOptions = CLUSTER.url("postgres").parse().unwrap();
    let options = options.port(listener.local_addr().unwrap().port());
    let mut falls_silent = Some(silence.clone());
    tokio::spawn(async move {
        loop {
            let (mut client, until) = (listener.accept().await.unwrap().0, falls_silent.take().unwrap_or_default());
            let mut server = tokio::net::TcpStream::connect(("127.0.0.1", CLUSTER.port)).await.unwrap();
            tokio::spawn(async move {
                until.run_until_cancelled(tokio::io::copy_bidirectional(&mut client, &mut server)).await;
                std::future::pending::<()>().await
            });
        }
    });
    let pool = PgPoolOptions::new().max_connections(1).test_before_acquire(false).connect_with(options).await.unwrap();
    let db = Db { time_limit: Duration::from_secs(2), ..pool.into() };

    silence.cancel();
    assert!(super::is_outage(&super::health::is_read_only(&db).await.unwrap_err()));
    assert!(!super::health::is_read_only(&Db { time_limit: Duration::from_secs(30), ..db }).await.unwrap());
}
