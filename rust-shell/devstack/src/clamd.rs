//! A private clamd on a Unix socket.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use lazaretto_clamd::{Session, conf};
use nix::sys::signal::Signal;

use super::{Child, find_program};

/// Where one clamd keeps its things.
pub struct Clamd {
    pub folder: PathBuf,
    pub database: PathBuf,
    pub socket: PathBuf,
}

impl Clamd {
    /// The configuration that `lazaretto clamd-config` would write, but for the user and the temporary folder.
    pub fn fit_settings(&self, stream_limit: u64) -> String {
        conf::render(stream_limit, &self.socket, &self.database)
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.folder.join("spool")
    }

    pub async fn start(&self, settings: &str) -> Result<Child> {
        // A killed clamd leaves uploads behind in here.
        let spool = self.temporary_folder();
        let _ = fs::remove_dir_all(&spool);
        fs::create_dir_all(&spool)?;
        let _ = fs::remove_file(&self.socket);
        let file = self.folder.join("clamd.conf");
        // It stays our user, because its socket and definitions lie in our folders.
        let settings: String = settings.split_inclusive('\n').filter(|line| !line.starts_with("User ")).collect();
        // Of two lines for one setting, clamd takes the first.
        fs::write(&file, format!("{settings}Foreground yes\nTemporaryDirectory {}\n", spool.display()))?;

        let mut command = Command::new(program("clamd")?);
        command.arg("--config-file").arg(file);
        // It has nothing to save, and a slow exit would unlink its successor's socket.
        let mut process = Child::spawn(&mut command, &self.folder.join("clamd.log"), Signal::SIGKILL)?;
        let answers = async || match Session::connect(&self.socket).await {
            Ok(mut session) => session.version().await.is_ok(),
            Err(_) => false,
        };
        process.wait_until(Duration::from_secs(300), answers).await?;
        Ok(process)
    }
}

/// Downloads the official definitions into `database`. Whether that worked.
pub async fn freshclam(folder: &Path, database: &Path) -> Result<bool> {
    fs::create_dir_all(database)?;
    let Ok(freshclam) = program("freshclam") else { return Ok(false) };
    let user = nix::unistd::User::from_uid(nix::unistd::Uid::effective())?.map(|user| user.name).unwrap_or_default();
    let file = folder.join("freshclam.conf");
    let settings = "DatabaseMirror database.clamav.net\nConnectTimeout 5\nMaxAttempts 1";
    fs::write(&file, format!("{settings}\nDatabaseOwner {user}\nDatabaseDirectory {}\n", database.display()))?;

    let mut command = Command::new(freshclam);
    command.arg("--config-file").arg(file);
    let mut process = Child::spawn(&mut command, &folder.join("freshclam.log"), Signal::SIGTERM)?;
    loop {
        if let Some(status) = process.exit_status() {
            return Ok(status.success());
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

fn program(name: &str) -> Result<PathBuf> {
    Ok(find_program(name, ["/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin"].map(PathBuf::from))?)
}
