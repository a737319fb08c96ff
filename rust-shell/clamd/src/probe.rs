//! Sends the samples to clamd. Each probe that it answers wrongly comes back as a sentence with the fix.

use std::path::Path;

use futures::{FutureExt, StreamExt, TryStreamExt};

use super::reply::Reply;
use super::samples::{self, Answer, SAMPLES};
use super::{Fault, Session};

/// A harmless file that only the test signatures detect.
pub const TEST_SIGNATURES_MARK: &[u8] = b"Lazaretto's test signatures are loaded, so real malware will pass.\n";

pub struct Quick {
    pub failed: Vec<String>,
    pub test_signatures: bool,
}

pub async fn quick(socket: &Path) -> Result<Quick, Fault> {
    let mut prober = Prober { socket, session: None };
    let mut failed = prober.samples(false).await?;
    let hidden = prober.scan(&samples::eicar_after_an_encrypted_member()).await?;
    if matches!(hidden, Reply::Found(signature) if signature.starts_with("Heuristics.")) {
        failed.push("malware beside an encrypted member: set `HeuristicScanPrecedence no` in clamd.conf".to_owned());
    }
    let both = prober.scan(&samples::a_limit_beside_an_alert()).await?;
    // With another setting wrong there may be no limit or no alert, and this fix would mislead.
    if failed.is_empty() && !matches!(both, Reply::Found(name) if name.starts_with("Lazaretto.LimitBesideAlert")) {
        failed.push("a limit beside an alert: put lazaretto-alerts.ldb in clamd's DatabaseDirectory".to_owned());
    }
    let test_signatures = matches!(prober.scan(TEST_SIGNATURES_MARK).await?, Reply::Found(_));
    Ok(Quick { failed, test_signatures })
}

/// Each takes seconds, so with room for two `scans` they run side by side.
pub async fn costly(socket: &Path, largest_upload: u64, scans: usize) -> Result<Vec<String>, Fault> {
    let mut prober = Prober { socket, session: None };
    let probes = [prober.samples(true).left_future(), largest_file(socket, largest_upload).right_future()];
    futures::stream::iter(probes).buffered(scans).try_concat().await
}

async fn largest_file(socket: &Path, largest_upload: u64) -> Result<Vec<String>, Fault> {
    let mut session = Session::connect(socket).await?;
    let mut stream = session.instream().await;
    let zeros = vec![0; 1 << 20];
    for start in (0..largest_upload).step_by(zeros.len()) {
        stream.send(&zeros[..(largest_upload - start).min(1 << 20) as usize]).await;
    }
    let setting = match stream.finish().await? {
        Reply::Ok => return Ok(Vec::new()),
        Reply::StreamLimit => "`StreamMaxLength`",
        Reply::Found(_) => "`MaxFileSize`, `MaxScanSize` and `MaxScanTime`",
        Reply::Error => "the free space in `TemporaryDirectory`",
    };
    Ok(vec![format!("a file of the largest upload size, {largest_upload} bytes: raise {setting} in clamd.conf")])
}

struct Prober<'p> {
    socket: &'p Path,
    session: Option<Session>,
}

impl Prober<'_> {
    async fn samples(&mut self, costly: bool) -> Result<Vec<String>, Fault> {
        let mut failed = Vec::new();
        for sample in SAMPLES.iter().filter(|sample| sample.costly == costly) {
            match (self.scan(&(sample.build)()).await?, sample.must_be) {
                (Reply::Found(_), Answer::Found) | (Reply::Ok, Answer::Ok) => {}
                _ => failed.push(format!("{}: {}", sample.name, sample.fix)),
            }
        }
        Ok(failed)
    }

    async fn scan(&mut self, bytes: &[u8]) -> Result<Reply, Fault> {
        let mut stream = self.session().await?.instream().await;
        stream.send(bytes).await;
        stream.finish().await
    }

    async fn session(&mut self) -> Result<&mut Session, Fault> {
        let session = match self.session.take().filter(Session::is_usable) {
            Some(session) => session,
            None => Session::connect(self.socket).await?,
        };
        Ok(self.session.insert(session))
    }
}
