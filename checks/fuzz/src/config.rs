//! A configuration file is refused without quoting a value, or gives settings that the server can work with.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

use axum::http::HeaderValue;
use lazaretto::config::Config;
use lazaretto_anchors::settings::Source;

use crate::cluster::folder_for_this_run;

const SECRET: &str = "hunter2";

fn summary(config: &Config) -> String {
    let Config { listen, public_url, cors_origins, clamd_socket, scan_deadline, shutdown_grace, chain, .. } = config;
    let numbers = (config.database_connections, config.scan_concurrency, scan_deadline, shutdown_grace, chain.lease);
    format!("{:?}", (listen, public_url, cors_origins, clamd_socket, numbers, config.may_skip_scans()))
}

pub fn file(input: &[u8]) {
    static FILE: LazyLock<PathBuf> = LazyLock::new(|| folder_for_this_run().join("lazaretto.toml"));
    std::fs::write(&*FILE, input).unwrap();
    let table = str::from_utf8(input).ok().and_then(|text| text.parse::<toml::Table>().ok());
    let config = match Source::new(Some(&FILE), std::iter::empty()).and_then(Config::read) {
        Ok(config) => config,
        Err(error) => {
            let is_a_key = table.is_some_and(|table| table.keys().any(|key| key.contains(SECRET)));
            return assert!(is_a_key || !error.to_string().contains(SECRET), "{error}");
        }
    };

    let table = table.unwrap();
    for (key, count) in
        [("database_connections", config.database_connections as usize), ("scan_concurrency", config.scan_concurrency)]
    {
        assert!(table.get(key).and_then(toml::Value::as_integer).is_none_or(|given| given == count as i64), "{key}");
        assert!((1..=u32::MAX as usize).contains(&count), "{key}");
    }
    // Each is added to the clock, and sent to PostgreSQL in microseconds.
    for time in [config.scan_deadline, config.shutdown_grace, config.chain.poll_interval, config.chain.lease] {
        assert!(!time.is_zero() && Instant::now().checked_add(time * 4).is_some(), "{time:?}");
        assert!(sqlx::postgres::types::PgInterval::try_from(time).is_ok(), "{time:?}");
    }
    for origin in &config.cors_origins {
        assert!(HeaderValue::from_str(origin).is_ok() && origin.matches('/').count() == 2, "{origin}");
    }

    let as_variable = |(key, value): (&String, &toml::Value)| {
        Some((format!("LAZARETTO_{}", key.to_uppercase()), value.as_str().filter(|text| !text.is_empty())?.to_owned()))
    };
    let overridden = Source::new(Some(&FILE), table.iter().filter_map(as_variable)).and_then(Config::read).unwrap();
    assert_eq!(summary(&overridden), summary(&config), "a variable means what its key means");
}
