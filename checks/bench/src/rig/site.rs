//! One installation, set up as the manual says: a new database and store, a server and an emitter.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use lazaretto_anchors::SigningKey;
use lazaretto_devstack::{Child, free_port};
use nix::sys::signal::Signal;
use sqlx::postgres::PgPoolOptions;
use sqlx::{AssertSqlSafe, PgPool};
use tempfile::TempDir;
use tokio::process::Command;

use super::api::Api;
use super::{Cpu, Minio, Rig, process};
use crate::load::until;

const SERVER_ROLES: [&str; 6] = ["api", "scanner", "webhooks", "drainer", "verifier", "archiver"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Folder,
    Minio,
    /// On a folder. Uploads stay pending.
    NoScanner,
    MinioWithoutScanner,
}

pub struct Site<'r> {
    pub rig: &'r Rig,
    pub api: Api,
    /// The owner's.
    pub db: PgPool,
    pub db_url: String,
    /// The server and then the emitter, while they run.
    daemons: Vec<Child>,
    pub minio: Option<Minio>,
    name: String,
    settings: Vec<(&'static str, String)>,
    pub folder: TempDir,
}

impl<'r> Site<'r> {
    pub async fn start(rig: &'r Rig, kind: Kind) -> Result<Self> {
        static SERIAL: AtomicU32 = AtomicU32::new(1);
        let name = format!("bench{}", SERIAL.fetch_add(1, Ordering::Relaxed));
        let folder = tempfile::Builder::new().prefix(&format!("{name}-")).tempdir_in(&rig.folder)?;
        let place = |name: &str| folder.path().join(name).display().to_string();
        ["objects", "anchors"].iter().try_for_each(|name| fs::create_dir(place(name)))?;
        let (db, token) = install(rig, &name).await?;
        let (address, db_url) = (format!("127.0.0.1:{}", free_port(0)?), rig.postgres.url(&name));
        let api =
            Api::new(format!("http://{address}"), token)?.with_console(&db, &folder.path().join("actor.pem")).await?;
        let minio = match kind {
            Kind::Minio | Kind::MinioWithoutScanner => Some(Minio::start(&folder.path().join("minio")).await?),
            _ => None,
        };
        let mut settings = vec![
            ("DATABASE_URL", db_url.clone()),
            ("STORE", place("objects")),
            ("ANCHORS", place("anchors")),
            ("TRUSTED_KEY", SigningKey::load_or_create(Path::new(&place("key.pem")))?.id().to_owned()),
            ("CLAMD_SOCKET", rig.clamd.socket.display().to_string()),
            ("LISTEN", address),
            ("URL", api.url.clone()),
            ("TOKEN", api.token.clone()),
        ];
        settings.extend(minio.iter().flat_map(|minio| minio.settings.clone()));

        let mut site = Self { rig, api, db, db_url, daemons: Vec::new(), minio, name, settings, folder };
        site.serve(kind).await?;
        site.introduce();
        Ok(site)
    }

    /// Starts the server and the emitter. Returns once any scanner is fit and every family has its genesis.
    pub async fn serve(&mut self, kind: Kind) -> Result<()> {
        let (scans, postgres) = (matches!(kind, Kind::Folder | Kind::Minio), &self.rig.postgres);
        let (mut serve, mut emit) = (self.command(&["serve"]), self.command(&["emit"]));
        serve.args(SERVER_ROLES.iter().filter(|role| scans || **role != "scanner").flat_map(|role| ["--role", role]));
        emit.env("LAZARETTO_SIGNING_KEY", self.folder.path().join("key.pem")).env("LAZARETTO_SIGN_PURGES", "true");
        for (role, mut command) in [("serve", serve), ("emit", emit)] {
            let login = postgres.url_as(&format!("{}_as_{role}", self.name), &postgres.password, &self.name);
            let command = command.env("LAZARETTO_DATABASE_URL", login).as_std_mut();
            self.daemons.push(Child::spawn(command, &self.folder.path().join(format!("{role}.log")), Signal::SIGTERM)?);
        }
        let ready = "select (not $1 or exists (select from quarantine.scanner_status where problem is null))
            and (select bool_and(anchor is not null) from chain.status)";
        let is_ready = async || {
            tokio::time::sleep(Duration::from_millis(200)).await;
            self.api.get("/readyz").await.is_ok()
                && sqlx::query_scalar(ready).bind(scans).fetch_one(&self.db).await.unwrap_or(false)
        };
        self.daemons[0].wait_until(Duration::from_secs(300), is_ready).await
    }

    /// A login as an application has it: bound to the family `audit`.
    pub fn logger_url(&self) -> String {
        self.rig.postgres.url_as(&format!("{}_as_logger", self.name), &self.rig.postgres.password, &self.name)
    }

    /// What the names of rows say of the store.
    pub fn store(&self) -> &'static str {
        if self.minio.is_some() { "MinIO" } else { "folder" }
    }

    pub fn stop(&mut self) {
        let processes = self.daemons.first().map(Child::id).into_iter().chain(self.unpackers());
        let resident = processes.filter_map(process::peak_resident).sum();
        self.rig.peak_memory.update(|peak| peak.max(resident));
        self.daemons.clear();
    }

    fn unpackers(&self) -> Vec<u32> {
        self.daemons.first().map(|server| process::children(server.id())).unwrap_or_default()
    }

    /// The processor time that clamd and the unpackers have used, in seconds.
    pub fn scanning_time(&self) -> f64 {
        Cpu::read([&[], &self.unpackers(), &[self.rig.clamd.process.id()], &[]]).of_servers()
    }

    fn introduce(&self) {
        eprintln!(
            "server pid {}, clamd pid {}, PostgreSQL pid {}{}, logs in {}\n  psql '{}'\n  \
             export LAZARETTO_URL={} LAZARETTO_TOKEN={}",
            self.daemons[0].id(),
            self.rig.clamd.process.id(),
            self.rig.postgres.process.id(),
            self.minio.as_ref().map(|minio| format!(", MinIO pid {}", minio.process.id())).unwrap_or_default(),
            self.folder.path().display(),
            self.db_url,
            self.api.url,
            self.api.token,
        );
    }

    /// The command line, as the owner and with a key of every scope.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command(self.rig, &self.settings);
        command.args(arguments).current_dir(&self.folder);
        command
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        super::output(&mut self.command(arguments)).await
    }

    pub async fn psql(&self, script: &str) -> Result<String> {
        let mut psql = Command::new(lazaretto_devstack::postgres::program("psql")?);
        super::output(psql.args([&self.db_url, "-XAtq", "-c", script]).current_dir(&self.folder)).await
    }

    pub async fn sql(&self, statements: &str) -> Result<()> {
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&self.db).await?;
        Ok(())
    }

    pub async fn count(&self, query: &str) -> Result<usize> {
        let count: i64 = sqlx::query_scalar(AssertSqlSafe(query)).fetch_one(&self.db).await?;
        Ok(count as usize)
    }

    pub async fn until(&self, condition: &str) -> Result<()> {
        let query = format!("select {condition}");
        let holds = async || {
            let holds: Option<bool> = sqlx::query_scalar(AssertSqlSafe(&*query)).fetch_one(&self.db).await?;
            Ok(holds == Some(true))
        };
        until(condition, holds).await
    }

    /// Waits until no file waits for a verdict and no event for the chain.
    pub async fn drained(&self) -> Result<()> {
        self.until("pending = 0 from quarantine.backlog").await?;
        self.until("not exists (select from chain.staged)").await
    }

    /// Fails unless the folder has exactly `count` files, all clean, with their upload and verdict in the chain.
    pub async fn expect_clean_and_chained(&self, folder: &str, count: usize) -> Result<()> {
        let check = "
            select count(*), count(distinct sha256) filter (where final and scan_status = 'clean' and (
                select array_agg(event_type::text) from chain.events where resource = 'file/' || files.id
            ) @> '{file.uploaded, file.scan_completed}')
            from quarantine.files where tenant = 'default' and folder = $1";
        let (all, good): (i64, i64) = sqlx::query_as(check).bind(folder).fetch_one(&self.db).await?;
        ensure!(
            [all, good] == [count as i64; 2],
            "{count} files were sent, {all} arrived, {good} are clean and chained"
        );
        Ok(())
    }

    /// Waits until all that was logged is verified and under a trusted anchor.
    pub async fn anchored(&self) -> Result<()> {
        self.sql(r#"select chain.set_policy('{"anchor_interval": "1 second", "boundary_interval": "1 second"}')"#)
            .await?;
        self.until("not exists (select from chain.staged)").await?;
        self.until("bool_and(verified_through = head_seq and anchored_through = head_seq) from chain.shard_status")
            .await
    }

    pub fn cpu(&self) -> Cpu {
        let daemons: Vec<u32> = self.daemons.iter().map(Child::id).collect();
        let minio: Vec<u32> = self.minio.iter().map(|minio| minio.process.id()).collect();
        let (postgres, clamd) = (self.rig.postgres.process.id(), self.rig.clamd.process.id());
        Cpu::read([&[postgres], &daemons, &[clamd], &minio])
    }

    /// Waits a while for the servers to go quiet, so that one side's verification and vacuum do not slow the other.
    pub async fn rest(&self) {
        for _ in 0..50 {
            let before = self.cpu();
            tokio::time::sleep(Duration::from_millis(300)).await;
            if self.cpu().since(before).of_servers() < 0.035 {
                return;
            }
        }
    }
}

impl Drop for Site<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}

fn command<'s>(rig: &Rig, settings: impl IntoIterator<Item = &'s (&'static str, String)>) -> Command {
    let mut command = super::lazaretto(&rig.binary);
    command.envs(settings.into_iter().map(|(name, value)| (format!("LAZARETTO_{name}"), value)));
    command
}

/// Returns the owner's pool and an API key.
async fn install(rig: &Rig, name: &str) -> Result<(PgPool, String)> {
    let mut cluster = rig.postgres.connect("postgres").await?;
    sqlx::raw_sql(AssertSqlSafe(format!("create database {name}"))).execute(&mut cluster).await?;
    let url = rig.postgres.url(name);
    super::output(command(rig, &[("DATABASE_URL", url.clone())]).args(["migrate", "--role-prefix", name])).await?;

    let db = PgPoolOptions::new().test_before_acquire(false).connect(&url).await?;
    let (password, roles) = (&rig.postgres.password, SERVER_ROLES.map(|role| format!("{name}_{role}")).join(", "));
    let logins = format!(
        "create role {name}_as_serve login password '{password}' in role {roles};
         create role {name}_as_emit login password '{password}' in role {name}_emitter;
         create role {name}_as_logger login password '{password}' in role {name}_logger;
         select chain.bind_logger('{name}_as_logger', 'audit')"
    );
    sqlx::raw_sql(AssertSqlSafe(logins)).execute(&db).await?;
    let key = "select secret
        from quarantine.create_key('default', 'bench', '{upload,read,decide,rescan,delete,log,audit}')";
    let token = sqlx::query_scalar(key).fetch_one(&db).await?;
    Ok((db, token))
}
