//! Addresses, secrets and concurrency. Limits and windows are policy, and live in the database.

mod chain;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lazaretto_anchors::settings::{Source, WEB_URL, missing, variables, web_url};
use lazaretto_anchors::{Location, Misconfigured};
use sqlx::postgres::PgConnectOptions;
use url::Url;

pub use self::chain::ChainSettings;

/// Roles that may each have a login of their own, as `<role>_database_url`.
pub const LOGINS: [&str; 9] =
    ["api", "scanner", "webhooks", "drainer", "verifier", "emitter", "archiver", "incident_admin", "auditor"];

const YEAR: u64 = 366 * 24 * 3600;

#[derive(Clone)]
pub struct Config {
    pub env: String,
    pub allow_unscanned: bool,
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    pub cors_origins: Vec<String>,
    pub max_connections: usize,
    /// In bytes.
    pub transfer_memory: u64,
    pub client_timeout: Duration,
    database: Option<PgConnectOptions>,
    logins: BTreeMap<&'static str, PgConnectOptions>,
    pub application: Option<Application>,
    pub database_connections: u32,
    store: Option<Location>,
    pub clamd_socket: PathBuf,
    pub clamd_temporary_folder: PathBuf,
    pub unpacker_folder: PathBuf,
    pub scan_concurrency: usize,
    pub scan_deadline: Duration,
    pub shutdown_grace: Duration,
    pub json_logs: bool,
    pub chain: ChainSettings,
    pub log_level: tracing::Level,
}

/// An application with the chain in its own database, which this process's verifier reads.
#[derive(Clone)]
pub struct Application {
    pub name: String,
    pub database: PgConnectOptions,
}

impl Config {
    pub fn load(file: Option<&Path>) -> Result<Self, Misconfigured> {
        Self::read(Source::new(file, variables())?)
    }

    pub fn read(mut source: Source) -> Result<Self, Misconfigured> {
        let mut logins = BTreeMap::new();
        for role in LOGINS {
            logins.extend(database(&mut source, &format!("{role}_database_url"))?.map(|login| (role, login)));
        }
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        let config = Self {
            env: source.take("env", "a name")?.unwrap_or_else(|| "production".to_owned()),
            allow_unscanned: source.take("allow_unscanned", "true or false")?.unwrap_or(false),
            listen: source
                .take("listen", "an address and port, such as 127.0.0.1:8080")?
                .unwrap_or_else(|| ([127, 0, 0, 1], 8080).into()),
            public_url: source.take_with("public_url", WEB_URL, web_url)?,
            cors_origins: source
                .take_with("cors_origins", "a list of origins, such as https://portal.example.org", origins)?
                .unwrap_or_default(),
            max_connections: count(&mut source, "max_connections", 1024)?,
            transfer_memory: (count(&mut source, "transfer_memory_mib", 96)? as u64) << 20,
            client_timeout: duration(&mut source, "client_timeout", Duration::from_secs(60))?,
            database: database(&mut source, "database_url")?,
            logins,
            application: Application::read(&mut source)?,
            // The API's and the workers' together then fit in PgBouncer's default pool of 20.
            database_connections: count(&mut source, "database_connections", 9)? as u32,
            store: Location::read(&mut source, "store")?,
            clamd_socket: source
                .take_with("clamd_socket", "the path of a Unix socket (clamd's TCP has no authentication)", |text| {
                    (!text.contains(':')).then(|| text.into())
                })?
                .unwrap_or_else(|| "/run/clamav/clamd.ctl".into()),
            clamd_temporary_folder: source.take("clamd_temporary_folder", "a path")?.unwrap_or_else(|| "/tmp".into()),
            unpacker_folder: source.take("unpacker_folder", "a path")?.unwrap_or_else(std::env::temp_dir),
            scan_concurrency: count(&mut source, "scan_concurrency", (cores * 2).min(10))?,
            scan_deadline: duration(&mut source, "scan_deadline", Duration::from_secs(150))?,
            shutdown_grace: duration(&mut source, "shutdown_grace", Duration::from_secs(8))?,
            json_logs: source
                .take_with("log_format", "json or text", |text| {
                    ["json", "text"].contains(&text).then(|| text == "json")
                })?
                .unwrap_or(true),
            log_level: source.take("log_level", "error, warn, info or debug")?.unwrap_or(tracing::Level::INFO),
            chain: ChainSettings::read(&mut source)?,
        };
        source.finish()?;
        Ok(config)
    }

    /// The role's own login if it has one, otherwise the common one.
    pub fn database(&self, role: &str) -> Result<&PgConnectOptions, Misconfigured> {
        self.logins.get(role).or(self.database.as_ref()).ok_or_else(|| missing("database_url"))
    }

    pub fn store(&self) -> Result<&Location, Misconfigured> {
        self.store.as_ref().ok_or_else(|| missing("store"))
    }

    /// Whether this process passes the guard on the policy `scanning = false`.
    pub fn may_skip_scans(&self) -> bool {
        self.env == "development" || self.allow_unscanned
    }
}

impl Application {
    fn read(source: &mut Source) -> Result<Option<Self>, Misconfigured> {
        match (source.take("application", "a name")?, database(source, "application_database_url")?) {
            (Some(name), Some(database)) => Ok(Some(Self { name, database })),
            (Some(_), None) => Err(missing("application_database_url")),
            (None, Some(_)) => Err(missing("application")),
            (None, None) => Ok(None),
        }
    }
}

/// Each as a browser would send it.
fn origins(list: &str) -> Option<Vec<String>> {
    let origin = |text| web_url(text).filter(|url| url.path() == "/").map(|url| url.origin().ascii_serialization());
    list.split(',').filter(|text| !text.is_empty()).map(origin).collect()
}

fn database(source: &mut Source, key: &str) -> Result<Option<PgConnectOptions>, Misconfigured> {
    let parse = |text: &str| text.parse::<PgConnectOptions>().ok().filter(|_| text.starts_with("postgres"));
    // sqlx sends this setting unasked. Nothing of ours needs it, and PgBouncer refuses the connection for it.
    Ok(source.take_with(key, "a postgres:// URL", parse)?.map(|login| login.extra_float_digits(None)))
}

fn count(source: &mut Source, key: &str, default: usize) -> Result<usize, Misconfigured> {
    let parse = |text: &str| text.parse().ok().filter(|count| (1..=1_000_000).contains(count));
    Ok(source.take_with(key, "a whole number above zero, up to a million", parse)?.unwrap_or(default))
}

fn duration(source: &mut Source, key: &str, default: Duration) -> Result<Duration, Misconfigured> {
    // Timers add it to the clock, and PostgreSQL takes nothing finer than a microsecond.
    let is_usable =
        |time: &Duration| !time.is_zero() && time.as_secs() <= YEAR && time.subsec_nanos().is_multiple_of(1000);
    let parse = |text: &str| humantime::parse_duration(text).ok().filter(is_usable);
    Ok(source.take_with(key, "a duration, such as 90s, of up to a year", parse)?.unwrap_or(default))
}
