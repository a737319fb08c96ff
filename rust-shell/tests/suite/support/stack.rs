//! One test's own database, store, clamd and server.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use futures::TryStreamExt;
use lazaretto::config::LOGINS;
use lazaretto::dev::actors::{ISSUER, Issuer};
use lazaretto_anchors::Location;
use lazaretto_anchors::SigningKey;
use lazaretto_anchors::settings::Source;
use lazaretto_devstack::clamd::Clamd;
use lazaretto_devstack::postgres::Postgres;
use lazaretto_devstack::{Child, test_signatures};
use nix::sys::signal::Signal;
use object_store::ObjectStore;
use serde_json::{Value, json};
use sqlx::postgres::PgPoolOptions;
use sqlx::{AssertSqlSafe, PgPool, Row};
use tempfile::TempDir;

use super::api::{Api, id};
use super::{Ran, eventually, minio};
use crate::cluster::{CLUSTER, TEMPLATE};

#[derive(Clone, Copy)]
pub enum Backend {
    Folder,
    S3,
}

pub struct Stack {
    pub server: Option<Child>,
    pub clamd_process: Option<Child>,
    pub clamd: Clamd,
    pub api: Api,
    pub issuer: Issuer,
    /// A superuser's.
    pub db: PgPool,
    pub database: String,
    /// The `LAZARETTO_*` variables of every command, without that prefix.
    pub settings: BTreeMap<String, String>,
    folder: TempDir,
}

impl Stack {
    pub async fn start() -> Self {
        Self::prepare(Backend::Folder).await.running().await
    }

    /// Nothing runs yet. Uploads are limited to 1 MiB, which keeps the probes quick.
    pub async fn prepare(backend: Backend) -> Self {
        Self::prepare_on(&CLUSTER, backend).await
    }

    pub async fn prepare_on(cluster: &Postgres, backend: Backend) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let database = format!("test_{:016x}", rand::random::<u64>());
        let mut setup = vec![format!("create database {database} template {TEMPLATE} strategy file_copy")];
        let mut settings = BTreeMap::new();
        for role in LOGINS.into_iter().chain(["operator"]) {
            let login = format!("{database}_{role}");
            setup.push(format!("create role {login} login password 'login-secret' in role lazaretto_{role}"));
            let key = if role == "operator" { "DATABASE_URL".into() } else { format!("{role}_DATABASE_URL") };
            settings.insert(key.to_uppercase(), cluster.url_as(&login, "login-secret", &database));
        }
        let mut admin = cluster.connect("postgres").await.unwrap();
        for statement in setup {
            sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut admin).await.unwrap();
        }

        let place = |name: &str| folder.path().join(name);
        let clamd = Clamd { folder: place("clamd"), database: place("signatures"), socket: place("clamd.sock") };
        lazaretto_clamd::conf::write_signatures(&clamd.database).unwrap();
        test_signatures::write(&clamd.database).unwrap();
        settings.insert("CLAMD_SOCKET".into(), clamd.socket.display().to_string());
        settings.insert("CLAMD_TEMPORARY_FOLDER".into(), clamd.temporary_folder().display().to_string());
        std::fs::create_dir(place("anchors")).unwrap();
        let key = SigningKey::load_or_create(&place("anchor-key.pem")).unwrap();
        settings.insert("ANCHORS".into(), place("anchors").display().to_string());
        settings.insert("SIGNING_KEY".into(), place("anchor-key.pem").display().to_string());
        settings.insert("TRUSTED_KEY".into(), key.id().into());
        settings.insert("SCAN_CONCURRENCY".into(), "4".into());
        match backend {
            Backend::Folder => _ = settings.insert("STORE".into(), place("objects").display().to_string()),
            Backend::S3 => settings.extend(minio::new_bucket("STORE").await),
        }

        let mut stack = Self {
            server: None,
            clamd_process: None,
            clamd,
            api: Api::new("", ""),
            issuer: Issuer::open(&place("actor-key.pem")).unwrap(),
            db: PgPoolOptions::new().max_connections(4).connect_lazy(&cluster.url(&database)).unwrap(),
            database,
            settings,
            folder,
        };
        stack.policy(json!({"max_upload_bytes": "1MiB", "stream_limit_bytes": "1MiB", "retry_base": "20ms"})).await;
        stack.api.key = stack.trusting_tenant("default").await;
        stack
    }

    pub async fn with_limit(self, size: &str) -> Self {
        self.policy(json!({"max_upload_bytes": size, "stream_limit_bytes": size})).await;
        self
    }

    pub async fn running(mut self) -> Self {
        self.start_clamd().await;
        self.serve(&[]).await;
        self
    }

    pub async fn fit_settings(&self) -> String {
        self.clamd
            .fit_settings(lazaretto::db::quarantine::scanning::stream_limit(&self.db.clone().into()).await.unwrap())
    }

    pub async fn start_clamd(&mut self) {
        self.start_clamd_with(&self.fit_settings().await).await;
    }

    pub async fn start_clamd_with(&mut self, settings: &str) {
        self.clamd_process = None;
        self.clamd_process = Some(self.clamd.start(settings).await.unwrap());
    }

    /// Stops the server if it runs, and starts one.
    pub async fn serve(&mut self, arguments: &[&str]) {
        self.server = None;
        let (server, url) = self.spawn(arguments, "server.log").await;
        (self.server, self.api.url) = (Some(server), url);
    }

    /// One more `lazaretto serve`, and its URL.
    pub async fn spawn(&self, arguments: &[&str], log: &str) -> (Child, String) {
        let log = self.path(log);
        std::fs::write(&log, "").unwrap();
        let mut command = self.command(&["serve", "--listen", "127.0.0.1:0"]);
        let mut server = Child::spawn(command.args(arguments), &log, Signal::SIGTERM).unwrap();
        let address = || {
            let text = std::fs::read_to_string(&log).unwrap();
            text.lines()
                .find_map(|line| Some(serde_json::from_str::<Value>(line).ok()?["address"].as_str()?.to_owned()))
        };
        server.wait_until(std::time::Duration::from_secs(60), async || address().is_some()).await.unwrap();
        (server, format!("http://{}", address().unwrap()))
    }

    pub fn kill_server(&mut self) {
        self.server.take().unwrap().signal(Signal::SIGKILL);
    }

    /// The most that the server has had resident, less its code, which in a debug build is twice the size.
    pub fn peak_mib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.as_ref().unwrap().id())).unwrap();
        let mib = |name| {
            let size = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
            size.trim().trim_end_matches(" kB").parse::<u64>().unwrap() >> 10
        };
        println!("peak resident size: {} MiB, of which code: {} MiB", mib("VmHWM:"), mib("RssFile:"));
        mib("VmHWM:") - mib("RssFile:")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("server.log")).unwrap()
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.settings.insert(key.to_owned(), value.to_string());
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = super::lazaretto();
        command.args(arguments).current_dir(&self.folder).env("LAZARETTO_TOKEN", &self.api.key);
        command.envs(self.settings.iter().map(|(key, value)| (format!("LAZARETTO_{key}"), value)));
        command.envs(minio::NO_AWS_ACCOUNT);
        if !self.api.url.is_empty() {
            command.env("LAZARETTO_URL", &self.api.url);
        }
        command
    }

    pub async fn cli(&self, arguments: &[&str]) -> Ran {
        Ran::from(self.command(arguments)).await
    }

    /// The first column of the last row, as psql would print it. Empty if there is none.
    pub async fn sql(&self, statements: &str) -> String {
        let rows = sqlx::raw_sql(AssertSqlSafe(statements)).fetch_all(&self.db).await.unwrap();
        rows.last().and_then(|row| row.try_get_unchecked::<Option<String>, _>(0).unwrap()).unwrap_or_default()
    }

    pub async fn until_sql(&self, query: &str, expected: &str) {
        eventually(&format!("`{query}` gives {expected}"), async || self.sql(query).await == expected).await;
    }

    pub async fn column(&self, file: &Value, column: &str) -> String {
        self.sql(&format!("select {column} from quarantine.files where id = '{}'", id(file))).await
    }

    pub async fn policy(&self, changes: Value) {
        self.sql(&format!("select quarantine.set_policy('{changes}')")).await;
    }

    /// Makes the tenant, if it is new, trust our issuer, and returns a key with every scope.
    pub async fn trusting_tenant(&self, name: &str) -> String {
        let trust = json!({"issuer": ISSUER, "audience": name, "jwks": self.issuer.jwks().unwrap()});
        self.sql(&format!(
            "select quarantine.create_tenant('{name}') where '{name}' <> 'default';
             select quarantine.set_tenant('{name}', '{trust}');
             select secret
             from quarantine.create_key('{name}', 'test', '{{upload,read,decide,rescan,delete,log,audit}}')"
        ))
        .await
    }

    /// The API, acting for the default tenant's person of that role.
    pub fn api_as(&self, role: &str) -> Api {
        self.api.acting_as(&self.issuer.token("default", role).unwrap())
    }

    /// The payloads of the file's events, oldest first.
    pub async fn events(&self, file: &Value) -> Vec<Value> {
        let query =
            "select event -> 'payload' from quarantine.files, chain._history('files', tenant, 'file/' || id) as event
            where id = $1::uuid order by event ->> 'received_at'";
        sqlx::query_scalar(query).bind(id(file)).fetch_all(&self.db).await.unwrap()
    }

    /// Their types, without `file.` and joined by spaces.
    pub async fn story(&self, file: &Value) -> String {
        let events = self.events(file).await;
        events.iter().map(|event| &event["type"].as_str().unwrap()["file.".len()..]).collect::<Vec<_>>().join(" ")
    }

    /// The store, behind the server's back.
    pub fn objects(&self) -> Arc<dyn ObjectStore> {
        let variables = self.settings.iter().map(|(key, value)| (format!("LAZARETTO_{key}"), value.clone()));
        let location = Location::read(&mut Source::new(None, variables).unwrap(), "store").unwrap().unwrap();
        minio::objects(&location)
    }

    pub async fn object_of(&self, file: &Value) -> object_store::path::Path {
        self.column(file, "object_key").await.into()
    }

    /// In a folder, unfinished writes count too.
    pub async fn object_count(&self) -> usize {
        if self.settings["STORE"].starts_with('/') {
            let entries = walkdir::WalkDir::new(self.path("objects/files")).into_iter().flatten();
            return entries.filter(|entry| entry.path().is_file()).count();
        }
        self.objects().list(Some(&"files".into())).try_collect::<Vec<_>>().await.unwrap().len()
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = std::fs::read_to_string(self.path("server.log")).unwrap_or_default();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!("The end of the server's log:\n{}", lines[lines.len().saturating_sub(15)..].join("\n"));
        }
    }
}
