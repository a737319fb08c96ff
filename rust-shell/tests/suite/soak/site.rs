//! The installation that is soaked: nine processes of the binary, and a PostgreSQL, clamd and store of their own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use lazaretto_devstack::Child;
use lazaretto_devstack::postgres::Postgres;
use serde_json::json;
use tokio::sync::Mutex;

use super::ledger::Ledger;
use super::mount::Mount;
use super::process::{Process, Role, lasting_port};
use super::relay::Relay;
use crate::chain::rig::Rig;
use crate::cluster::{folder_for_this_run, with_template};
use crate::support::minio::Minio;
use crate::support::{Backend, Stack, eventually};

pub const LEASE: Duration = Duration::from_secs(10);
pub const FAMILIES: [&str; 2] = ["files", "audit"];
pub const TENANTS: [&str; 3] = ["default", "tax", "housing"];
const POSTGRES_SETTINGS: [&str; 2] = ["fsync=on", "max_connections=200"];

/// A fault holds the lock of what it strikes. The fields are in the order in which they must stop.
pub struct Site {
    pub processes: Vec<Process>,
    pub clamd: Mutex<Child>,
    pub postgres: Mutex<Postgres>,
    pub store: Mutex<Store>,
    /// Holds the files and the anchors.
    pub disk: Mount,
    /// clamd's temporary folder.
    pub spool: Mount,
    pub spool_turn: Mutex<()>,
    pub rig: Rig,
    /// One for each of `TENANTS`.
    pub keys: Vec<String>,
    pub backend: Backend,
    pub logs: PathBuf,
    clamd_settings: String,
    folder: PathBuf,
}

pub enum Store {
    /// None while it is unmounted.
    Volume(Option<Mount>),
    Bucket {
        relay: Arc<Relay>,
        _minio: Minio,
    },
}

impl Site {
    pub async fn start(backend: Backend) -> Self {
        let folder = folder_for_this_run();
        let (disk, spool) = (Mount::tmpfs(&folder.join("disk")), Mount::tmpfs(&folder.join("clamd/spool")));
        std::fs::create_dir(folder.join("postgres")).unwrap();
        std::fs::write(folder.join("postgres/port"), lasting_port().to_string()).unwrap();
        let postgres = with_template(start_postgres(&folder).await).await;

        let mut rig = Rig(Stack::prepare_on(&postgres, Backend::Folder).await.with_limit("12MiB").await);
        let store = open_store(backend, &disk, &folder, &mut rig).await;
        shorten_waits(&mut rig).await;
        let keys =
            vec![rig.api.key.clone(), rig.trusting_tenant(TENANTS[1]).await, rig.trusting_tenant(TENANTS[2]).await];
        // Never reached, but the tenant's uploads must keep count of it.
        rig.sql(r#"select quarantine.set_policy('{"quota_bytes": "100GiB"}', 'tax')"#).await;
        let logger = rig.login("operator");
        rig.sql(&format!("grant lazaretto_logger to {logger}; select chain.bind_logger('{logger}', 'audit')")).await;
        rig.clamd.folder = folder.join("clamd");
        rig.set("CLAMD_TEMPORARY_FOLDER", spool.path.display());
        let clamd_settings = rig.fit_settings().await;
        let clamd = rig.clamd.start(&clamd_settings).await.unwrap();

        let name = std::thread::current().name().unwrap().replace("::", "-");
        let logs = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = std::fs::remove_dir_all(&logs);
        std::fs::create_dir_all(&logs).unwrap();
        let processes = start_processes(&rig, &logs);
        eventually("every process is up", async || processes.iter().all(Process::is_up)).await;
        rig.api.url.clone_from(&processes[0].url);
        rig.until_sql("select count(*) from quarantine.scanner_status where problem is null", "3").await;
        rig.settle().await;
        for family in FAMILIES {
            rig.pin(family).await;
        }

        let (clamd, postgres, store, spool_turn) = (clamd.into(), postgres.into(), store.into(), Mutex::new(()));
        Self {
            processes,
            clamd,
            postgres,
            store,
            disk,
            spool,
            spool_turn,
            rig,
            keys,
            backend,
            logs,
            clamd_settings,
            folder,
        }
    }

    pub async fn supervising(&self, ledger: &Ledger, work: impl Future<Output = ()>) {
        let supervise = async {
            loop {
                tokio::time::sleep(Duration::from_millis(400)).await;
                for process in &self.processes {
                    if let Some(status) = process.revive() {
                        ledger.violation(format!("the process of {} ended with {status}", process.log.display()));
                    }
                }
            }
        };
        tokio::select! {
            () = work => {}
            () = supervise => {}
        }
    }

    pub fn of_role(&self, role: Role) -> Vec<&Process> {
        self.processes.iter().filter(|process| process.role == role).collect()
    }

    pub async fn start_clamd(&self) -> Child {
        self.rig.clamd.start(&self.clamd_settings).await.unwrap()
    }

    pub async fn start_postgres(&self) -> Postgres {
        start_postgres(&self.folder).await
    }

    pub fn mount_volume(&self) -> Mount {
        self.disk.show_at(&self.folder.join("volume"))
    }

    /// None while the database is down.
    pub async fn ask<T>(&self, query: &str) -> Option<T>
    where
        T: for<'r> sqlx::Decode<'r, sqlx::Postgres> + sqlx::Type<sqlx::Postgres> + Send + Unpin + 'static,
    {
        // In a task of its own, so that a slow login is not given up and begun again without end.
        let (db, text) = (self.rig.db.clone(), sqlx::AssertSqlSafe(query.to_owned()));
        let answer = tokio::spawn(async move { sqlx::query_scalar(text).fetch_one(&db).await });
        match tokio::time::timeout(Duration::from_secs(1), answer).await.ok()?.unwrap() {
            Err(error) if !lazaretto::db::is_outage(&error) => panic!("{query}: {error}"),
            answer => answer.ok(),
        }
    }

    pub fn crash_recoveries(&self) -> usize {
        let log = std::fs::read_to_string(self.folder.join("postgres/postgres.log")).unwrap();
        log.matches("automatic recovery in progress").count()
    }
}

async fn start_postgres(folder: &Path) -> Postgres {
    Postgres::start(&folder.join("postgres"), &POSTGRES_SETTINGS).await.unwrap()
}

async fn open_store(backend: Backend, disk: &Mount, folder: &Path, stack: &mut Stack) -> Store {
    if let Backend::Folder = backend {
        let volume = disk.show_at(&folder.join("volume"));
        std::fs::create_dir(volume.path.join("anchors")).unwrap();
        stack.set("STORE", volume.path.join("objects").display());
        stack.set("ANCHORS", volume.path.join("anchors").display());
        return Store::Volume(Some(volume));
    }
    let minio = Minio::start(&disk.path.join("minio"));
    let relay = Relay::to(minio.address.clone()).await;
    stack.settings.extend(minio.new_bucket("STORE").await);
    stack.settings.extend(minio.new_locked_bucket("ANCHORS").await);
    for key in ["STORE_ENDPOINT", "ANCHORS_ENDPOINT"] {
        stack.set(key, format!("http://{}", relay.address));
    }
    Store::Bucket { relay, _minio: minio }
}

/// Only times differ from the defaults. A file still has five attempts.
async fn shorten_waits(stack: &mut Stack) {
    stack.policy(json!({"lease": format!("{}s", LEASE.as_secs()), "retry_base": "200ms", "retry_cap": "2s"})).await;
    stack.sql(r#"select chain.set_policy('{"anchor_interval": "1s", "scrub_interval": "5s"}')"#).await;
    stack.set("SCAN_DEADLINE", format!("{}s", LEASE.as_secs() - 1));
    stack.set("SCAN_CONCURRENCY", 2);
    stack.set("DATABASE_CONNECTIONS", 4);
    stack.set("VERIFIER_LEASE", "3s");
}

fn start_processes(stack: &Stack, logs: &Path) -> Vec<Process> {
    let mut processes = Vec::new();
    for (role, name, count, line) in [
        (Role::Api, "api", 2, "serve --role api"),
        (Role::Scanner, "scanner", 3, "serve --role scanner"),
        (Role::Chain, "chain", 2, "serve --role drainer --role verifier --role archiver"),
        (Role::Emitter, "emitter", 2, "emit"),
    ] {
        let command = || stack.command(&line.split(' ').collect::<Vec<_>>());
        let log = |number| logs.join(format!("{name}-{number}.log"));
        processes.extend((1..=count).map(|number| Process::start(role, command(), log(number))));
    }
    processes
}
