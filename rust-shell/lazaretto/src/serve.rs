//! Runs the chosen roles in one process until it is told to stop.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::ValueEnum;
use lazaretto_anchors::Misconfigured;
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::api::{self, Api, Health};
use crate::config::Config;
use crate::db::Db;
use crate::db::{self, quarantine::scanning};
use crate::store::{Marking, Store};
use crate::telemetry;
use crate::workers::scan::{self, Scanner, Wakeups};
use crate::workers::verifier::Verifier;
use crate::workers::{self, archiver, drainer, webhooks};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Role {
    /// The HTTP API
    Api,
    /// The scan worker and its housekeeping
    Scanner,
    /// Delivers webhooks
    Webhooks,
    /// Moves staged events into the audit chain
    Drainer,
    /// Checks the audit chain and confirms its anchors
    Verifier,
    /// Archives and purges old events of the audit chain
    Archiver,
}

impl Role {
    pub fn name(&self) -> String {
        self.to_possible_value().expect("no role is hidden").get_name().to_owned()
    }
}

/// The running roles.
pub struct Server {
    tasks: JoinSet<()>,
    shutdown: CancellationToken,
    grace: Duration,
}

impl Server {
    /// Refuses to start rather than run unsafely. No `roles` means all of them.
    pub async fn start(
        config: &Config,
        roles: &[Role],
        listener: TcpListener,
        shutdown: CancellationToken,
    ) -> Result<Self> {
        let runs = |role| roles.is_empty() || roles.contains(&role);
        let mut server = Self { tasks: JoinSet::new(), shutdown: shutdown.clone(), grace: config.shutdown_grace };
        let (mut pools, mut files) = (Pools::default(), None);
        let wakeups = Arc::new(Wakeups::default());

        let mut api = None;
        if runs(Role::Api) {
            let (db, store) = open_files(config, "api", &mut pools, &mut files).await?;
            api = Some(Api::new(config, db, store, wakeups.clone(), shutdown.clone()));
        }
        if runs(Role::Scanner) {
            let (db, store) = open_files(config, "scanner", &mut pools, &mut files).await?;
            scanning::guard_deadline(&db, config.scan_deadline.as_secs_f64()).await?;
            let (name, unpackers) = (workers::unique_name(), scan::unpackers::Unpackers::new(config));
            let keys = scan::passwords::KeyPair::generate()?;
            let scanner = Arc::new(Scanner { name, config: config.clone(), db, store, unpackers, keys, wakeups });
            server.tasks.spawn(scan::passwords::renew(scanner.clone(), shutdown.clone()));
            server.tasks.spawn(scan::worker::run(scanner.clone(), shutdown.clone()));
            server.tasks.spawn(scan::housekeeping::sweep_daily(scanner.clone(), shutdown.clone()));
            server.tasks.spawn(scan::housekeeping::delete_old_files(scanner.clone(), shutdown.clone()));
            server.tasks.spawn(scan::housekeeping::run(scanner, shutdown.clone()));
        }
        if runs(Role::Webhooks) {
            let db = pools.open(config, "webhooks").await?;
            server.tasks.spawn(telemetry::watch::webhooks(db.clone(), shutdown.clone()));
            server.tasks.spawn(webhooks::run(db, config.chain.poll_interval, shutdown.clone()));
        }
        if runs(Role::Drainer) {
            let db = pools.open(config, "drainer").await?;
            server.tasks.spawn(drainer::run(db, config.chain.poll_interval, shutdown.clone()));
        }
        if runs(Role::Verifier) {
            let db = pools.open(config, "verifier").await?;
            server.tasks.spawn(telemetry::watch::chain(db.clone(), shutdown.clone()));
            server.tasks.spawn(Verifier::start(db, config, shutdown.clone()).await?.run());
        }
        if runs(Role::Archiver) {
            let db = pools.open(config, "archiver").await?;
            server.tasks.spawn(archiver::run(db, config.chain.poll_interval, shutdown.clone()));
        }

        for role in Role::value_variants().iter().filter(|role| runs(**role)) {
            telemetry::announce(&role.name());
        }
        let health = Health { databases: pools.0.into_values().collect(), files, shutdown: shutdown.clone() };
        server.tasks.spawn(telemetry::watch::databases(health.databases.clone(), shutdown.clone()));
        if let Some((db, _)) = &health.files {
            server.tasks.spawn(telemetry::watch::backlog(db.clone(), shutdown.clone()));
        }
        tracing::info!(address = %listener.local_addr()?, version = crate::VERSION, "listening");
        let console = api.clone().map(crate::console::router).unwrap_or_default();
        server.tasks.spawn(api::serve(listener, api::router(config, api, console, health), config.clone(), shutdown));
        Ok(server)
    }

    /// Returns once everything has stopped. A role that dies takes the process with it, to be restarted whole.
    pub async fn wait(mut self) -> Result<()> {
        self.shutdown.run_until_cancelled(self.tasks.join_next()).await;
        let asked = self.shutdown.is_cancelled();
        self.shutdown.cancel();
        let all_ended = async { while self.tasks.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(self.grace + Duration::from_secs(2), all_ended).await;
        if !asked {
            bail!("a part of the server stopped unexpectedly");
        }
        tracing::info!("stopped");
        Ok(())
    }
}

/// Workers with the same login share a pool. The API has its own, so that no crowd of requests holds them up.
#[derive(Default)]
struct Pools(HashMap<(bool, String), Db>);

impl Pools {
    async fn open(&mut self, config: &Config, role: &str) -> Result<Db> {
        let login = config.database(role)?;
        let place = (login.get_host(), login.get_socket(), login.get_port(), login.get_database());
        let key = (role == "api", format!("{} at {place:?}", login.get_username()));
        if !self.0.contains_key(&key) {
            self.0.insert(key.clone(), db::pool(config, role).await?);
        }
        Ok(self.0[&key].clone())
    }
}

/// The database and store for a role that handles files, behind the guard on scanning off.
async fn open_files(
    config: &Config,
    role: &str,
    pools: &mut Pools,
    files: &mut Option<(Db, Store)>,
) -> Result<(Db, Store)> {
    let location = config.store()?;
    let db = pools.open(config, role).await?;
    if scanning::guard_scanning_off(&db, config.may_skip_scans()).await? && files.is_none() {
        tracing::warn!("scanning is off by policy: uploads are served with no malware scan");
    }
    let store = Store::open(location, db.clone(), Marking::OnFirstUse);
    files.get_or_insert_with(|| (db.clone(), store.clone()));
    Ok((db, store))
}

pub async fn listen(address: std::net::SocketAddr) -> Result<TcpListener, Misconfigured> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        // With the usual queue of 128, most of a burst would wait a second for its retry.
        socket.listen(4096)
    };
    bind().map_err(|error| Misconfigured(format!("cannot listen on {address}: {error}")))
}

/// Readies this process to be a server. The token is cancelled by SIGTERM or Ctrl-C.
pub fn become_daemon() -> Result<CancellationToken> {
    // Stored files are people's documents, and some are malware: other users of the machine get neither.
    nix::sys::stat::umask(nix::sys::stat::Mode::S_IRWXO);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let shutdown = CancellationToken::new();
    let trigger = shutdown.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        trigger.cancel();
    });
    Ok(shutdown)
}
