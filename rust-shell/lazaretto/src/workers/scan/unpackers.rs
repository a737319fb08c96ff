//! A scanner's unpackers: confined child processes, each of which serves one pass at a time.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, bail};
use lazaretto_clamd::conf;
use lazaretto_clamd::scratch::Scratch;
use lazaretto_unpack::{Fault, Limits, Unpacker};

use crate::config::Config;

/// With this argument and a scratch folder, our binary is an unpacker.
pub const ARGUMENT: &str = "unpacker";

pub struct Unpackers {
    folder: PathBuf,
    slots: usize,
    time: Duration,
    stream_limit: AtomicU64,
    idle: Mutex<Vec<Unpacker>>,
}

impl Unpackers {
    pub fn new(config: &Config) -> Self {
        Self {
            folder: config.unpacker_folder.clone(),
            slots: config.scan_concurrency,
            // A walk must report that it ran out of time before the pass does.
            time: config.scan_deadline.mul_f32(0.8),
            stream_limit: AtomicU64::new(0),
            idle: Mutex::default(),
        }
    }

    /// Sizes the walks for the policy's stream limit. If an unpacker can work, says what confines it.
    pub async fn check(&self, stream_limit: u64) -> Result<Vec<String>> {
        self.stream_limit.store(stream_limit, Relaxed);
        if let Some(lack) = Scratch::new(&self.folder, "unpacker_folder", stream_limit).lacking_for(self.slots) {
            bail!(lack);
        }
        let unpacker = self.lend().await?;
        let confinement = unpacker.confinement().to_vec();
        self.idle.lock().expect("no holder panics").push(unpacker);
        Ok(confinement)
    }

    /// The same as clamd's, so that it takes any part that a walk hands back.
    pub fn limits(&self) -> Limits {
        let bytes = conf::scan_limit(self.stream_limit.load(Relaxed));
        Limits { parts: conf::MAX_FILES, depth: conf::MAX_RECURSION, bytes, time: self.time }
    }

    pub async fn lend(&self) -> Result<Unpacker, Fault> {
        let idle = || self.idle.lock().expect("no holder panics").pop();
        while let Some(mut unpacker) = idle() {
            if unpacker.is_usable() {
                return Ok(unpacker);
            }
        }
        // This path still leads to our own version after an upgrade has replaced the file.
        let ourselves = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(ourselves);
        command.arg0("lazaretto").arg(ARGUMENT).arg(&self.folder);
        Unpacker::start(command).await
    }

    pub async fn take_back(&self, mut unpacker: Unpacker) {
        if unpacker.forget().await.is_ok() {
            self.idle.lock().expect("no holder panics").push(unpacker);
        }
    }
}
