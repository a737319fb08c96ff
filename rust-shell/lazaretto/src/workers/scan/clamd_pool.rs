//! Keeps connections to a clamd that has been probed.
//!
//! A new connection might reach a new clamd with other settings. So all sessions are opened together, before the
//! probes, and none is added later: losing one means opening and probing afresh.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use lazaretto_clamd::reply::Version;
use lazaretto_clamd::scratch::{self, Scratch};
use lazaretto_clamd::{Fault, Session, probe};

use crate::config::Config;
use crate::db::quarantine::scanning::{Limits, ProbeResults, Provenance};

const QUICK_PROBES_EVERY: Duration = Duration::from_secs(30);
const COSTLY_PROBES_EVERY: Duration = Duration::from_secs(6 * 3600);
/// Failed probes are repeated sooner, because the cause may be temporary, such as a full disk.
const FAILED_COSTLY_PROBES_EVERY: Duration = Duration::from_secs(15);

pub struct ClamdPool {
    socket: PathBuf,
    temporary_folder: PathBuf,
    scratch: Option<Scratch>,
    size: usize,
    deadline: Duration,
    idle: Vec<Session>,
    /// Rises with each reconnection, so that sessions lent before it are not taken back.
    reconnections: u64,
    quick: Option<(Instant, probe::Quick)>,
    costly: Option<CostlyProbes>,
}

struct CostlyProbes {
    at: Instant,
    version: Version,
    bytes: u64,
    failed: Vec<String>,
}

/// A session on loan to a pass.
pub struct ProbedSession {
    pub session: Session,
    probed: Provenance,
    scratch: Scratch,
    reconnections: u64,
    outdated: bool,
}

impl ClamdPool {
    pub fn new(config: &Config) -> Self {
        Self {
            socket: config.clamd_socket.clone(),
            temporary_folder: config.clamd_temporary_folder.clone(),
            scratch: None,
            size: config.scan_concurrency,
            deadline: config.scan_deadline.max(Duration::from_secs(60)),
            idle: Vec::new(),
            reconnections: 0,
            quick: None,
            costly: None,
        }
    }

    /// Reconnects if need be and runs the probes that are due, or with `force` the quick ones in any case.
    pub async fn probe(&mut self, limits: Limits, force: bool) -> Result<ProbeResults, Fault> {
        let deadline = self.deadline;
        let probed = tokio::time::timeout(deadline, self.run_probes(limits, force)).await;
        probed.unwrap_or(Err(Fault::TimedOut)).inspect_err(|_| self.disconnect())
    }

    pub fn lend(&mut self) -> Option<ProbedSession> {
        let version = self.costly.as_ref()?.version.clone();
        let probed = Provenance { version, test_signatures: self.quick.as_ref()?.1.test_signatures };
        Some(ProbedSession {
            session: self.idle.pop()?,
            probed,
            scratch: self.scratch.clone()?,
            reconnections: self.reconnections,
            outdated: false,
        })
    }

    /// False if clamd has to be probed again before the next claim.
    pub fn take_back(&mut self, lent: ProbedSession) -> bool {
        if lent.reconnections != self.reconnections {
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
        self.reconnections += 1;
        (self.quick, self.costly) = (None, None);
    }

    async fn run_probes(&mut self, limits: Limits, force: bool) -> Result<ProbeResults, Fault> {
        let version = match self.ask_versions().await {
            Ok(version) => version,
            Err(_) => {
                self.disconnect();
                for _ in 0..self.size {
                    self.idle.push(Session::connect(&self.socket).await?);
                }
                self.ask_versions().await?
            }
        };
        let (largest_upload, scratch) = (
            limits.max_upload_bytes as u64,
            Scratch::new(&self.temporary_folder, "clamd_temporary_folder", limits.stream_limit_bytes as u64),
        );
        // Without room the probes would fail too, and each name a wrong fix.
        if let Some(lack) = self.scratch.insert(scratch).lacking_for(self.size) {
            self.costly.take_if(|costly| !costly.failed.is_empty());
            let provenance = Provenance { version, test_signatures: false };
            return Ok(ProbeResults { provenance, probed_bytes: 0, failed_probes: vec![lack] });
        }
        let still_good = |costly: &CostlyProbes| {
            let every = if costly.failed.is_empty() { COSTLY_PROBES_EVERY } else { FAILED_COSTLY_PROBES_EVERY };
            costly.version == version && costly.bytes == largest_upload && costly.at.elapsed() < every
        };
        let costly = match self.costly.take().filter(still_good) {
            Some(costly) => costly,
            None => {
                self.quick = None;
                let mut failed = probe::costly(&self.socket, largest_upload, self.size).await?;
                failed.extend(scratch::probe_folder(&self.temporary_folder, &self.socket).await?);
                CostlyProbes { at: Instant::now(), version: version.clone(), bytes: largest_upload, failed }
            }
        };
        let quick = match self.quick.take().filter(|(at, _)| !force && at.elapsed() < QUICK_PROBES_EVERY) {
            Some(quick) => quick,
            None => (Instant::now(), probe::quick(&self.socket).await?),
        };
        // The probes had connections of their own. They reached our clamd only if it is still there.
        self.ask_versions().await?;

        let probed = ProbeResults {
            provenance: Provenance { version, test_signatures: quick.1.test_signatures },
            probed_bytes: largest_upload,
            failed_probes: [&quick.1.failed[..], &costly.failed].concat(),
        };
        (self.quick, self.costly) = (Some(quick), Some(costly));
        Ok(probed)
    }

    /// Asks every idle session, which also keeps clamd from closing it.
    async fn ask_versions(&mut self) -> Result<Version, Fault> {
        let versions = futures::future::try_join_all(self.idle.iter_mut().map(Session::version)).await?;
        versions.into_iter().next().ok_or(Fault::Closed)
    }
}

impl ProbedSession {
    /// Read before the scan, so that after a reload the older version counts. None unless it is what was probed.
    pub async fn provenance(&mut self) -> Option<Provenance> {
        self.outdated = self.session.version().await.ok()? != self.probed.version;
        (!self.outdated).then(|| self.probed.clone())
    }

    /// An answer counts only if this holds both before and after the scan.
    pub fn has_space(&self) -> bool {
        self.scratch.lacking_for(1).is_none()
    }
}
