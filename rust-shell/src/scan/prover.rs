//! Keeps connections to a clamd that has been probed.
//!
//! A new connection might reach a new clamd with other settings. So all sessions are opened together, before the
//! probes, and none is added later: losing one means opening and probing afresh.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::clamd::reply::Version;
use crate::clamd::scratch::{self, Scratch};
use crate::clamd::{Fault, Session, probe};
use crate::config::Config;
use crate::db::scanning::{Limits, Proof, Provenance};

const QUICK_PROBES_EVERY: Duration = Duration::from_secs(30);
const COSTLY_PROBES_EVERY: Duration = Duration::from_secs(6 * 3600);
/// They may have failed for a passing reason, such as a full disk.
const FAILED_COSTLY_PROBES_EVERY: Duration = Duration::from_secs(15);

pub struct Prover {
    socket: PathBuf,
    temporary_folder: PathBuf,
    scratch: Option<Scratch>,
    width: usize,
    deadline: Duration,
    idle: Vec<Session>,
    /// Rises with each reconnection, so that sessions lent before it are not taken back.
    epoch: u64,
    quick: Option<(Instant, probe::Quick)>,
    costly: Option<Costly>,
}

struct Costly {
    at: Instant,
    version: Version,
    bytes: u64,
    failed: Vec<String>,
}

/// A session on loan to a pass.
pub struct Proven {
    pub session: Session,
    proved: Provenance,
    scratch: Scratch,
    epoch: u64,
    outdated: bool,
}

impl Prover {
    pub fn new(config: &Config) -> Self {
        Self {
            socket: config.clamd_socket.clone(),
            temporary_folder: config.clamd_temporary_folder.clone(),
            scratch: None,
            width: config.scan_concurrency,
            deadline: config.scan_deadline.max(Duration::from_secs(60)),
            idle: Vec::new(),
            epoch: 0,
            quick: None,
            costly: None,
        }
    }

    /// Reconnects if need be and runs the probes that are due, or with `afresh` the quick ones in any case.
    pub async fn prove(&mut self, limits: Limits, afresh: bool) -> Result<Proof, Fault> {
        let deadline = self.deadline;
        let proof = tokio::time::timeout(deadline, self.probe(limits, afresh)).await;
        proof.unwrap_or(Err(Fault::TimedOut)).inspect_err(|_| self.disconnect())
    }

    pub fn lend(&mut self) -> Option<Proven> {
        let version = self.costly.as_ref()?.version.clone();
        let proved = Provenance { version, test_signatures: self.quick.as_ref()?.1.test_signatures };
        Some(Proven {
            session: self.idle.pop()?,
            proved,
            scratch: self.scratch.clone()?,
            epoch: self.epoch,
            outdated: false,
        })
    }

    /// False if clamd has to be proved again before the next claim.
    pub fn take_back(&mut self, lent: Proven) -> bool {
        if lent.epoch != self.epoch {
            return true;
        }
        if !lent.session.is_usable() {
            self.disconnect();
            return false;
        }
        self.idle.push(lent.session);
        !lent.outdated
    }

    pub fn disconnect(&mut self) {
        self.idle.clear();
        self.epoch += 1;
        (self.quick, self.costly) = (None, None);
    }

    async fn probe(&mut self, limits: Limits, afresh: bool) -> Result<Proof, Fault> {
        let version = match self.greet().await {
            Ok(version) => version,
            Err(_) => {
                self.disconnect();
                for _ in 0..self.width {
                    self.idle.push(Session::connect(&self.socket).await?);
                }
                self.greet().await?
            }
        };
        let (largest_upload, scratch) = (
            limits.max_upload_bytes,
            Scratch::new(&self.temporary_folder, "clamd_temporary_folder", limits.stream_limit_bytes),
        );
        // Without room the probes would fail too, and each name a wrong fix.
        if let Some(lack) = self.scratch.insert(scratch).lacking_for(self.width) {
            self.costly.take_if(|costly| !costly.failed.is_empty());
            let provenance = Provenance { version, test_signatures: false };
            return Ok(Proof { provenance, probed_bytes: 0, failed_probes: vec![lack] });
        }
        let still_good = |costly: &Costly| {
            let every = if costly.failed.is_empty() { COSTLY_PROBES_EVERY } else { FAILED_COSTLY_PROBES_EVERY };
            costly.version == version && costly.bytes == largest_upload && costly.at.elapsed() < every
        };
        let costly = match self.costly.take().filter(still_good) {
            Some(costly) => costly,
            None => {
                self.quick = None;
                let mut failed = probe::costly(&self.socket, largest_upload, self.width).await?;
                failed.extend(scratch::probe_folder(&self.temporary_folder, &self.socket).await?);
                Costly { at: Instant::now(), version: version.clone(), bytes: largest_upload, failed }
            }
        };
        let quick = match self.quick.take().filter(|(at, _)| !afresh && at.elapsed() < QUICK_PROBES_EVERY) {
            Some(quick) => quick,
            None => (Instant::now(), probe::quick(&self.socket).await?),
        };
        // The probes had connections of their own. They reached our clamd only if it is still there.
        self.greet().await?;

        let proof = Proof {
            provenance: Provenance { version, test_signatures: quick.1.test_signatures },
            probed_bytes: largest_upload,
            failed_probes: [&quick.1.failed[..], &costly.failed].concat(),
        };
        (self.quick, self.costly) = (Some(quick), Some(costly));
        Ok(proof)
    }

    /// Asks every idle session, which also keeps clamd from closing it.
    async fn greet(&mut self) -> Result<Version, Fault> {
        let versions = futures::future::try_join_all(self.idle.iter_mut().map(Session::version)).await?;
        versions.into_iter().next().ok_or(Fault::Closed)
    }
}

impl Proven {
    /// Read before the scan, so that after a reload the older version counts. None unless it is what was probed.
    pub async fn provenance(&mut self) -> Option<Provenance> {
        self.outdated = self.session.version().await.ok()? != self.proved.version;
        (!self.outdated).then(|| self.proved.clone())
    }

    /// An answer counts only if this holds both before and after the scan.
    pub fn has_room(&self) -> bool {
        self.scratch.lacking_for(1).is_none()
    }
}
