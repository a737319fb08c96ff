//! What the tests share.

pub mod api;
pub mod browser;
pub mod dev;
pub mod glewlwyd;
pub mod manual;
pub mod minio;
pub mod pgbouncer;
pub mod scripted;
mod stack;

use std::io::{Cursor, Write};
use std::process::Command;
use std::time::{Duration, Instant};

pub use lazaretto_clamd::samples::eicar;
use rand::{Rng, SeedableRng};

pub use self::stack::{Backend, Stack};

pub const MIB: usize = 1 << 20;

/// Runs an async function of a `Backend` as two tests. `make test` tells the suites that need MinIO by `s3::`.
#[macro_export]
macro_rules! on_both_stores {
    ($($name:ident),+) => {
        mod folder {
            $(#[tokio::test] async fn $name() { super::$name($crate::support::Backend::Folder).await })+
        }
        mod s3 {
            $(#[tokio::test] async fn $name() { super::$name($crate::support::Backend::S3).await })+
        }
    };
}

pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rand::rngs::SmallRng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

pub fn zipped(content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("member", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(content).unwrap();
    archive.finish().unwrap().into_inner()
}

/// A file that ends as `skipped` with the reason `encrypted`.
pub fn encrypted(content: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("member"), content).unwrap();
    let status = Command::new("zip").args(["-qP", "secret", "locked.zip", "member"]).current_dir(&folder).status();
    assert!(status.expect("the package zip is installed").success());
    std::fs::read(folder.path().join("locked.zip")).unwrap()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) -> impl Future<Output = ()> {
    let (deadline, caller) = (Instant::now() + Duration::from_secs(90), std::panic::Location::caller());
    async move {
        while !holds().await {
            assert!(Instant::now() < deadline, "{caller}: gave up waiting until {what}");
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }
}

/// Something that `infra/setup.sh test` puts in the home folder.
pub fn installed(path: &str) -> std::path::PathBuf {
    let path = std::env::home_dir().unwrap().join(".local/share/lazaretto").join(path);
    assert!(path.exists(), "{} is missing: run `infra/setup.sh test`", path.display());
    path
}

/// A program from the Python environment that `infra/setup.sh test` makes.
pub fn python_tool(name: &str) -> Command {
    let mut command = Command::new(installed(&format!("python/bin/{name}")));
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

/// The binary, with none of the developer's own `LAZARETTO_*` variables.
pub fn lazaretto() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lazaretto"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("LAZARETTO_")) {
        command.env_remove(name);
    }
    command
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub async fn from(command: Command) -> Self {
        Self::within(120, command).await
    }

    pub async fn within(seconds: u64, command: Command) -> Self {
        let mut command = tokio::process::Command::from(command);
        let output = tokio::time::timeout(Duration::from_secs(seconds), command.kill_on_drop(true).output());
        let output = output.await.expect("the command ends").unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.code, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub fn fails(self, code: i32, saying: &str) -> Self {
        assert!(self.code == code && (self.err.contains(saying) || self.out.contains(saying)), "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.succeeds().out).unwrap()
    }
}
