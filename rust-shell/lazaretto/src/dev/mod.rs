//! `lazaretto dev`: the whole stack under one data directory, on loopback.

pub mod actors;
mod chain;
mod database;
mod definitions;

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use lazaretto_anchors::Misconfigured;
use lazaretto_anchors::settings::{Source, variables};
use lazaretto_devstack::Child;
use lazaretto_devstack::clamd::Clamd;
use lazaretto_devstack::postgres::Postgres;
use tempfile::{NamedTempFile, TempDir};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::actors::Issuer;
use crate::config::Config;
use crate::db::quarantine::scanning;
use crate::serve::{self, Server};
use crate::telemetry;

/// A socket's path has at most 107 bytes on Linux, and 103 on macOS.
const LONGEST_SOCKET_PATH: usize = 103;

#[derive(clap::Args)]
pub struct Options {
    /// Where the database, files and keys are kept between starts
    #[arg(long, default_value = ".lazaretto")]
    data_dir: PathBuf,
    /// A loopback address. Port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// Do not try freshclam: load signatures that detect EICAR and nothing real
    #[arg(long)]
    test_signatures: bool,
    /// A folder of further signature files
    #[arg(long, value_name = "DIR")]
    signatures: Option<PathBuf>,
}

/// The children, which stop in this order when it is dropped.
struct Stack {
    emitter: Child,
    clamd_process: Child,
    postgres: Postgres,
    clamd: Clamd,
    stream_limit: u64,
    folder: PathBuf,
    _short_folder: Option<TempDir>,
}

pub async fn run(options: Options) -> Result<()> {
    if !options.listen.ip().is_loopback() {
        return Err(Misconfigured("dev listens on loopback only. Use `lazaretto serve` for more".into()).into());
    }
    let shutdown = serve::become_daemon()?;
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&options.data_dir)
        .context("cannot make the data directory")?;
    let folder = options.data_dir.canonicalize()?;
    let lock = File::create(folder.join("lock"))?;
    lock.try_lock().map_err(|_| Misconfigured(format!("another `lazaretto dev` is using {}", folder.display())))?;
    let env_file = folder.join("dev.env");
    let _ = fs::remove_file(&env_file);
    let listener = serve::listen(options.listen).await?;

    let Some(started) = shutdown.run_until_cancelled(start(&options, folder, listener, &shutdown)).await else {
        return Ok(());
    };
    let (mut stack, server) = started?;
    let stopped = tokio::select! {
        stopped = server.wait() => stopped,
        failed = stack.supervise() => failed,
    };
    let _ = fs::remove_file(&env_file);
    stopped
}

async fn start(
    options: &Options,
    folder: PathBuf,
    listener: TcpListener,
    shutdown: &CancellationToken,
) -> Result<(Stack, Server)> {
    let (objects, anchors, clamd_folder) = (folder.join("objects"), folder.join("anchors"), folder.join("clamd"));
    for path in [&objects, &anchors, &clamd_folder] {
        fs::create_dir_all(path)?;
    }
    let (definitions, postgres) = (definitions::prepare(options, &clamd_folder).await?, start_postgres(&folder).await?);
    let issuer = Issuer::open(&folder.join("actor-key.pem"))?;
    let admin = database::install(&postgres, &issuer).await?;
    let [token, other_token] = database::api_keys(&admin, &folder.join("api-keys")).await?;

    let too_long = clamd_folder.join("clamd.sock").as_os_str().len() > LONGEST_SOCKET_PATH;
    let short_folder =
        too_long.then(|| tempfile::Builder::new().prefix("lazaretto-").tempdir_in("/tmp")).transpose()?;
    let socket = short_folder.as_ref().map_or(clamd_folder.as_path(), TempDir::path).join("clamd.sock");
    let clamd = Clamd { folder: clamd_folder, database: definitions.folder, socket };
    let stream_limit = scanning::stream_limit(&admin).await?;
    let clamd_process = clamd.start(&clamd.fit_settings(stream_limit)).await?;

    let config_file = folder.join("lazaretto.toml");
    let mut settings = database::login_settings(&postgres);
    settings.insert("store".into(), objects.display().to_string().into());
    settings.insert("clamd_socket".into(), clamd.socket.display().to_string().into());
    settings.insert("clamd_temporary_folder".into(), clamd.temporary_folder().display().to_string().into());
    settings.insert("anchors".into(), anchors.display().to_string().into());
    settings.insert("trusted_key".into(), chain::prepare(&admin, &folder).await?.into());
    settings.insert("log_format".into(), "text".into());
    write_secret(&config_file, &settings.to_string())?;
    let config = read_config(&config_file)?;
    telemetry::start(&config);

    let url = format!("http://{}", listener.local_addr()?);
    let emitter = chain::start_emitter(&folder)?;
    let server = Server::start(&config, &[], listener, shutdown.clone()).await?;
    let problem = database::first_report(&admin).await?;

    chain::await_genesis(&admin).await?;

    let variables = [
        ("URL", url.clone()),
        ("TOKEN", token),
        ("CONFIG", config_file.display().to_string()),
        ("DEV_OTHER_TOKEN", other_token),
        ("DEV_SUPERVISOR", issuer.token("default", "supervisor")?),
        ("DEV_CASEWORKER", issuer.token("default", "caseworker")?),
        ("DEV_SUPERUSER_URL", postgres.url(database::NAME)),
        ("DEV_OBJECTS", objects.display().to_string()),
        ("DEV_ANCHORS", anchors.display().to_string()),
        ("DEV_CLAMD_SOCKET", clamd.socket.display().to_string()),
    ];
    let env_file = folder.join("dev.env");
    write_secret(&env_file, &variables.map(|(name, value)| format!("LAZARETTO_{name}={value}\n")).concat())?;

    println!("Lazaretto is ready at {url}\n{}", definitions.banner);
    if let Some(problem) = problem {
        println!("The scanner is unfit ({problem}), so uploads will wait. `lazaretto doctor` says why.");
    }
    for role in ["supervisor", "caseworker"] {
        println!("The console, as a {role}:\n  {url}/console/sign-in?token={}", issuer.token("default", role)?);
    }
    println!("In another terminal:\n  set -a; . {}; set +a\n  lazaretto upload --wait FILE", env_file.display());
    Ok((Stack { emitter, clamd_process, postgres, clamd, stream_limit, folder, _short_folder: short_folder }, server))
}

impl Stack {
    /// Restarts a server that has died, and clamd when policy changes its size limit. Returns only on failure.
    async fn supervise(&mut self) -> Result<()> {
        let db = database::superuser(&self.postgres, database::NAME)?;
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if self.postgres.process.exit_status().is_some() {
                tracing::warn!("PostgreSQL has stopped, and is started again");
                self.postgres = start_postgres(&self.folder).await?;
            }
            if self.emitter.exit_status().is_some() {
                tracing::warn!("the emitter has stopped, and is started again");
                self.emitter = chain::start_emitter(&self.folder)?;
            }
            let wanted = scanning::stream_limit(&db).await.unwrap_or(self.stream_limit);
            if wanted != self.stream_limit || self.clamd_process.exit_status().is_some() {
                tracing::warn!("clamd has stopped or needs a new size limit, and is started again");
                self.clamd_process.stop();
                self.clamd_process = self.clamd.start(&self.clamd.fit_settings(wanted)).await?;
                self.stream_limit = wanted;
            }
        }
    }
}

async fn start_postgres(folder: &Path) -> Result<Postgres> {
    Postgres::start(&folder.join("postgres"), &[]).await
}

/// Variables may tune the stack, but none may point it at another installation's database, store or clamd.
fn read_config(file: &Path) -> Result<Config, Misconfigured> {
    let tunes = |name: &str| {
        ["LOG_", "SCAN_", "SHUTDOWN_", "CORS_"].iter().any(|part| name.starts_with(&format!("LAZARETTO_{part}")))
    };
    let variables = variables().filter(|(name, _)| tunes(name));
    Config::read(Source::new(Some(file), variables.chain([("LAZARETTO_ENV".into(), "development".into())]))?)
}

/// Appears whole or not at all, with mode 0600.
fn write_secret(path: &Path, text: &str) -> Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().context("a file has a folder")?)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
