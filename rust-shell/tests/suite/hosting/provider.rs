//! A cluster of one test's own, as a provider hands it over: an empty database, and an owner who is no superuser.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::{Path, PathBuf};
use std::process::Command;

use lazaretto_devstack::postgres::{Postgres, program};
use sqlx::{AssertSqlSafe, Row};
use tempfile::TempDir;

use crate::support::{Ran, eventually};

pub const DATABASE: &str = "files";
const SETTINGS: [&str; 2] = ["fsync=off", "wal_keep_size=1GB"];

pub struct Provider {
    pub postgres: Postgres,
    folder: TempDir,
}

/// A copy of a cluster's files, from which it can be recovered to any later moment.
pub struct BaseBackup(TempDir);

/// Runs one of PostgreSQL's own programs, and returns what it printed.
pub async fn client(name: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program(name).unwrap());
    command.args(arguments);
    Ran::from(command).await.succeeds().out
}

impl Provider {
    pub async fn new() -> Self {
        let provider = Self::start(tempfile::tempdir().unwrap(), &[]).await;
        provider.admin("create role files_owner login createrole password 'owner-secret'").await;
        let collation = "template template0 locale_provider icu icu_locale 'en-US'";
        provider.admin(&format!("create database {DATABASE} owner files_owner {collation}")).await;
        provider
    }

    async fn start(folder: TempDir, more: &[&str]) -> Self {
        Self { postgres: Postgres::start(folder.path(), &[&SETTINGS, more].concat()).await.unwrap(), folder }
    }

    pub fn owner_url(&self) -> String {
        self.postgres.url_as("files_owner", "owner-secret", DATABASE)
    }

    /// The first column of the first row, as text.
    pub async fn admin(&self, statement: &str) -> String {
        let mut admin = self.postgres.connect("postgres").await.unwrap();
        let rows = sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut admin).await.unwrap();
        rows.first().map(|row| row.get_unchecked(0)).unwrap_or_default()
    }

    /// From now on it takes only TLS, with a certificate for `localhost`. Returns the authority's file.
    pub async fn require_tls(&self) -> PathBuf {
        let mut openssl = Command::new("sh");
        openssl.current_dir(self.path("data")).arg("-ec").arg(
            "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
            $new -subj /CN=authority -keyout ca.key -out ca.pem
            $new -subj /CN=localhost -keyout server.key -out server.crt -CA ca.pem -CAkey ca.key \
                -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
        );
        Ran::from(openssl).await.succeeds();
        self.give_to_the_server(&self.path("data/server.key"));
        let rules = "host all postgres 127.0.0.1/32 scram-sha-256\nhostssl all all 127.0.0.1/32 scram-sha-256\n";
        fs::write(self.path("data/pg_hba.conf"), rules).unwrap();
        self.admin("alter system set ssl = on").await;
        self.admin("select pg_reload_conf()").await;
        eventually("TLS is on", async || self.admin("show ssl").await == "on").await;
        self.path("data/ca.pem")
    }

    pub async fn base_backup(&self) -> BaseBackup {
        let folder = tempfile::tempdir().unwrap();
        let (url, data) = (self.postgres.url("postgres"), folder.path().join("data"));
        client("pg_basebackup", &["--no-sync", "--checkpoint=fast", "-d", &url, "-D", data.to_str().unwrap()]).await;
        fs::copy(self.path("password"), folder.path().join("password")).unwrap();
        BaseBackup(folder)
    }

    /// A new cluster, from the backup and this one's log up to `time`.
    pub async fn recover(&self, BaseBackup(folder): BaseBackup, time: &str) -> Self {
        self.admin("select pg_switch_wal()").await;
        let data = folder.path().join("data");
        for segment in fs::read_dir(self.path("data/pg_wal")).unwrap().flatten().filter(|file| file.path().is_file()) {
            fs::copy(segment.path(), data.join("pg_wal").join(segment.file_name())).unwrap();
        }
        fs::write(data.join("recovery.signal"), "").unwrap();
        walkdir::WalkDir::new(&data).into_iter().for_each(|entry| self.give_to_the_server(entry.unwrap().path()));
        let target = format!("recovery_target_time={time}");
        let recovered =
            Self::start(folder, &["restore_command=false", &target, "recovery_target_action=promote"]).await;
        eventually("recovery ends", async || recovered.admin("select pg_is_in_recovery()").await == "f").await;
        recovered
    }

    /// When we are root, the server runs as another user.
    fn give_to_the_server(&self, file: &Path) {
        chown(file, Some(self.folder.path().metadata().unwrap().uid()), None).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}
