//! A private PostgreSQL cluster on loopback.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::fcntl::{OFlag, open};
use nix::sys::signal::Signal;
use nix::sys::stat::Mode;
use nix::unistd::{Uid, User};
use sqlx::{Connection, PgConnection};

use super::{Child, find_program, free_port, random_secret};

pub struct Postgres {
    pub process: Child,
    pub port: u16,
    pub password: String,
}

impl Postgres {
    /// Starts the cluster in `folder`, creating it the first time. `settings` are `name=value` pairs.
    pub async fn start(folder: &Path, settings: &[&str]) -> Result<Self> {
        let home = Home::prepare(folder)?;
        let password = home.initialise()?;
        let port_file = folder.join("port");
        let last_port = fs::read_to_string(&port_file).ok().and_then(|text| text.parse().ok());

        // After a SIGKILL the previous server may still be on its way out.
        let deadline = Instant::now() + Duration::from_secs(10);
        loop {
            let port = free_port(last_port.unwrap_or(0))?;
            let mut command = home.command("postgres")?;
            command.arg("-D").arg(home.for_server.join("data")).args([
                "-h",
                "127.0.0.1",
                "-k",
                "",
                "-p",
                &port.to_string(),
            ]);
            command.args(settings.iter().flat_map(|setting| ["-c", setting]));
            let process = Child::spawn(&mut command, &folder.join("postgres.log"), Signal::SIGINT)?;
            let mut server = Self { process, port, password: password.clone() };
            let url = server.url("postgres");
            let accepts = async || connect(&url).await.is_ok();
            match server.process.wait_until(Duration::from_secs(120), accepts).await {
                Ok(()) => {
                    fs::write(&port_file, port.to_string())?;
                    return Ok(server);
                }
                Err(error) if Instant::now() > deadline => return Err(error),
                Err(_) => tokio::time::sleep(Duration::from_millis(300)).await,
            }
        }
    }

    /// The superuser's URL.
    pub fn url(&self, database: &str) -> String {
        self.url_as("postgres", &self.password, database)
    }

    pub fn url_as(&self, login: &str, password: &str, database: &str) -> String {
        format!("postgres://{login}:{password}@127.0.0.1:{}/{database}?sslmode=disable", self.port)
    }

    pub async fn connect(&self, database: &str) -> Result<PgConnection> {
        connect(&self.url(database)).await
    }
}

async fn connect(url: &str) -> Result<PgConnection> {
    Ok(tokio::time::timeout(Duration::from_secs(30), PgConnection::connect(url)).await??)
}

/// A program of the PostgreSQL installation that has `initdb`: the one on PATH, or else the newest.
pub fn program(name: &str) -> Result<PathBuf> {
    let installed = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = installed.map(|version| version.path().join("bin")).collect();
    folders.sort();
    Ok(find_program("initdb", folders.into_iter().rev())?.canonicalize()?.with_file_name(name))
}

/// The cluster's folder, and the user who runs in it.
struct Home {
    folder: PathBuf,
    /// The folder's path as the server sees it.
    for_server: PathBuf,
    /// PostgreSQL refuses to run as root, and another user may be unable to walk the path to the folder (under
    /// `/root`, say). So it inherits the open folder instead, and no permission above it has to change.
    other_user: Option<(User, OwnedFd)>,
}

impl Home {
    fn prepare(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
        let folder = folder.canonicalize()?;
        if !Uid::effective().is_root() {
            return Ok(Self { for_server: folder.clone(), folder, other_user: None });
        }
        let user = ["postgres", "nobody"].iter().find_map(|name| User::from_name(name).ok().flatten());
        let user = user.context("PostgreSQL cannot run as root, and there is no user `postgres` or `nobody`")?;
        chown(&folder, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        let inherited = open(&folder, OFlag::O_RDONLY | OFlag::O_DIRECTORY, Mode::empty())?;
        let for_server = format!("/proc/self/fd/{}", inherited.as_raw_fd()).into();
        Ok(Self { folder, for_server, other_user: Some((user, inherited)) })
    }

    fn command(&self, name: &str) -> Result<Command> {
        let mut command = Command::new(program(name)?);
        command.current_dir("/");
        if let Some((user, _)) = &self.other_user {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        Ok(command)
    }

    /// Returns the superuser's password. The cluster gets its final name only once it is whole.
    fn initialise(&self) -> Result<String> {
        let (password_file, unfinished) = (self.folder.join("password"), format!("data-{}", std::process::id()));
        if !self.folder.join("data").exists() {
            fs::write(&password_file, random_secret())?;
            let owner = self.other_user.as_ref().map(|(user, _)| user.uid.as_raw());
            chown(&password_file, owner, None)?;
            let output = self
                .command("initdb")?
                .args(["--username=postgres", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"])
                // So that a search ignores the case of all letters. Other systems may lack this locale.
                .args(cfg!(target_os = "linux").then_some("--lc-ctype=C.UTF-8"))
                .arg("--pwfile")
                .args([self.for_server.join("password"), self.for_server.join(&unfinished)])
                .output()?;
            ensure!(output.status.success(), "initdb failed: {}", String::from_utf8_lossy(&output.stderr));
            fs::rename(self.folder.join(unfinished), self.folder.join("data"))?;
        }
        Ok(fs::read_to_string(password_file)?)
    }
}
