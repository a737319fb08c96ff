//! One installation, set up as the manual says: a new database and store, a server and an emitter.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use lazaretto::chain::anchor::SigningKey;
use lazaretto::local::{Child, free_port};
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
pub enum Store {
    Folder,
    Minio,
}

pub struct Site<'r> {
    pub rig: &'r Rig,
    pub api: Api,
    /// The owner's.
    pub db: PgPool,
    pub db_url: String,
    server: Child,
    emitter: Child,
    pub minio: Option<Minio>,
    settings: Vec<(&'static str, String)>,
    pub folder: TempDir,
}

impl<'r> Site<'r> {
    /// Returns once the scanner is fit and every family has its genesis.
    pub async fn start(rig: &'r Rig, store: Store) -> Result<Self> {
        static SERIAL: AtomicU32 = AtomicU32::new(1);
        let name = format!("bench{}", SERIAL.fetch_add(1, Ordering::Relaxed));
        let folder = tempfile::Builder::new().prefix(&format!("{name}-")).tempdir_in(&rig.folder)?;
        let (db, token) = install(rig, &name).await?;

        let place = |name: &str| folder.path().join(name).display().to_string();
        let login = |role: &str| rig.postgres.url_as(&format!("{name}_as_{role}"), &rig.postgres.password, &name);
        let (address, db_url) = (format!("127.0.0.1:{}", free_port(0)?), rig.postgres.url(&name));
        ["objects", "anchors"].iter().try_for_each(|name| fs::create_dir(place(name)))?;
        let mut settings = vec![
            ("STORE", place("objects")),
            ("ANCHORS", place("anchors")),
            ("TRUSTED_KEY", SigningKey::load_or_create(Path::new(&place("key.pem")))?.id().to_owned()),
            ("CLAMD_SOCKET", rig.clamd.socket.display().to_string()),
        ];
        let minio = match store {
            Store::Folder => None,
            Store::Minio => Some(Minio::start(&folder.path().join("minio")).await?),
        };
        settings.extend(minio.iter().flat_map(|minio| minio.settings.clone()));

        let daemon = |role: &str, own: &[(&'static str, String)]| {
            let mut command = command(rig, settings.iter().chain(own));
            command.arg(role).env("LAZARETTO_DATABASE_URL", login(role));
            Child::spawn(command.as_std_mut(), Path::new(&place(&format!("{role}.log"))), Signal::SIGTERM)
        };
        let emitter = daemon("emit", &[("SIGNING_KEY", place("key.pem")), ("SIGN_PURGES", "true".into())])?;
        let mut server = daemon("serve", &[("LISTEN", address.clone())])?;
        let ready = "select exists (select from quarantine.scanner_status where problem is null)
            and (select bool_and(anchor is not null) from chain.status)";
        let is_ready = async || {
            tokio::time::sleep(Duration::from_millis(200)).await;
            sqlx::query_scalar(ready).fetch_one(&db).await.unwrap_or(false)
        };
        server.wait_until(Duration::from_secs(300), is_ready).await?;

        let api = Api::new(format!("http://{address}"), token)?;
        settings.extend([("URL", api.url.clone()), ("TOKEN", api.token.clone()), ("DATABASE_URL", db_url.clone())]);
        let site = Self { rig, api, db, db_url, server, emitter, minio, settings, folder };
        site.introduce();
        Ok(site)
    }

    fn introduce(&self) {
        eprintln!(
            "server pid {}, clamd pid {}, PostgreSQL pid {}{}, logs in {}\n  psql '{}'\n  \
             export LAZARETTO_URL={} LAZARETTO_TOKEN={}",
            self.server.id(),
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
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command(self.rig, &self.settings);
        command.args(arguments).current_dir(&self.folder);
        command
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
        until(condition, async || Ok(sqlx::query_scalar(AssertSqlSafe(&*query)).fetch_one(&self.db).await?)).await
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

    pub fn cpu(&self) -> Cpu {
        let minio: Vec<u32> = self.minio.iter().map(|minio| minio.process.id()).collect();
        let (postgres, clamd) = (self.rig.postgres.process.id(), self.rig.clamd.process.id());
        Cpu::read([&[postgres], &[self.server.id(), self.emitter.id()], &[clamd], &minio])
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
        self.rig.peak_memory.update(|peak| peak.max(process::peak_resident(self.server.id()).unwrap_or(0)));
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
         create role {name}_as_emit login password '{password}' in role {name}_emitter"
    );
    sqlx::raw_sql(AssertSqlSafe(logins)).execute(&db).await?;
    let key = "select secret from quarantine.create_key('default', 'bench', '{upload,read,decide,delete,log,audit}')";
    let token = sqlx::query_scalar(key).fetch_one(&db).await?;
    Ok((db, token))
}
