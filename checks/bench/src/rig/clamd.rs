//! A clamd that is configured as shipped, and has real work to do.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lazaretto_clamd::reply::Reply;
use lazaretto_clamd::{Session, samples};
use lazaretto_devstack::{self as local, Child, test_signatures};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const BODY_PATTERNS: usize = 60_000;
const HASHES: usize = 300_000;

pub struct Clamd {
    pub process: Child,
    pub socket: PathBuf,
}

impl Clamd {
    pub async fn start(binary: &Path, folder: PathBuf) -> Result<Self> {
        let (database, socket) = (folder.join("signatures"), folder.join("clamd.sock"));
        let mut configure = super::lazaretto(binary);
        configure.arg("clamd-config").arg(&folder).arg("--database-dir").arg(&database);
        super::output(configure.env("LAZARETTO_CLAMD_SOCKET", &socket)).await?;
        let settings = fs::read_to_string(folder.join("clamd.conf"))?;
        write_signatures(&database)?;
        let process = local::clamd::Clamd { folder, database, socket: socket.clone() }.start(&settings).await?;
        Ok(Self { process, socket })
    }

    pub async fn sessions(&self, count: usize) -> Result<Vec<Session>> {
        Ok(futures::future::try_join_all((0..count).map(|_| Session::connect(&self.socket))).await?)
    }
}

/// One bare INSTREAM of a file that must be clean.
pub async fn scan(session: &mut Session, file: &[u8]) -> Result<()> {
    ensure!(ask(session, file).await? == Reply::Ok, "clamd did not find a file clean");
    Ok(())
}

pub async fn ask(session: &mut Session, file: &[u8]) -> Result<Reply> {
    let mut stream = session.instream().await;
    for chunk in file.chunks(1 << 20) {
        stream.send(chunk).await;
    }
    Ok(stream.finish().await?)
}

fn write_signatures(folder: &Path) -> Result<()> {
    let mut random = StdRng::seed_from_u64(2);
    let (mut patterns, mut hashes) = (String::new(), String::new());
    for number in 0..BODY_PATTERNS {
        let pattern: [u8; 32] = random.random();
        writeln!(patterns, "Bench.Body{number}:0:*:{}", hex::encode(&pattern[..random.random_range(16..=32)]))?;
    }
    for number in 0..HASHES {
        let (digest, size): ([u8; 16], u32) = (random.random(), random.random_range(1_000..10_000_000));
        writeln!(hashes, "{}:{size}:Bench.Hash{number}", hex::encode(digest))?;
    }
    fs::write(folder.join("bench.ndb"), patterns)?;
    fs::write(folder.join("bench.hdb"), hashes)?;
    // Without the mark of test signatures, verdicts are recorded as they are in production.
    test_signatures::write_daily(folder, 1, chrono::Utc::now(), &[("Eicar-Test-Signature", &samples::eicar())])
}
