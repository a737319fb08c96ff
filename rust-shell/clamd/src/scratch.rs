//! The room in a folder for unpacking. When its own runs out, clamd drops what it was unpacking and answers OK.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::statvfs::statvfs;

use super::{Fault, Session, conf};

/// Some formats are unpacked whole before any member is scanned.
const FILES_A_SCAN: u64 = conf::MAX_FILES as u64;

#[derive(Clone)]
pub struct Scratch {
    folder: PathBuf,
    /// The setting that names the folder.
    setting: &'static str,
    bytes_a_scan: u64,
}

impl Scratch {
    pub fn new(folder: &Path, setting: &'static str, stream_limit: u64) -> Self {
        Self { folder: folder.to_owned(), setting, bytes_a_scan: stream_limit + conf::scan_limit(stream_limit) }
    }

    /// A sentence with the fix, unless so many scans could all unpack to clamd's limits.
    pub fn lacking_for(&self, scans: usize) -> Option<String> {
        let (bytes, files, folder) = (self.bytes_a_scan * scans as u64, FILES_A_SCAN * scans as u64, &self.folder);
        let fix = match statvfs(folder) {
            Err(error) => format!("correct `{}` ({error})", self.setting),
            Ok(disk) if disk.blocks_available() * disk.fragment_size() < bytes => {
                format!("keep {} MiB free there, or lower `scan_concurrency`", bytes >> 20)
            }
            // Some file systems count no inodes.
            Ok(disk) if disk.files() > 0 && disk.files_available() < files => format!("keep {files} inodes free there"),
            Ok(_) => return None,
        };
        Some(format!("room to unpack in {}: {fix}", folder.display()))
    }
}

/// A sentence with the fix, unless a stream that clamd is given turns up in `folder`. Room elsewhere proves nothing.
pub async fn probe_folder(folder: &Path, socket: &Path) -> Result<Option<String>, Fault> {
    let seen = spooled_stream(folder, socket, 250).await?;
    let fix = "point `clamd_temporary_folder` at its TemporaryDirectory, and let the scanner list that folder";
    Ok(seen.is_none().then(|| format!("clamd was not seen to write in {}: {fix}", folder.display())))
}

/// Sends clamd a stream, and looks up to `looks` times for the file in `folder` in which clamd keeps it.
pub async fn spooled_stream(folder: &Path, socket: &Path, looks: u32) -> Result<Option<Metadata>, Fault> {
    let mut session = Session::connect(socket).await?;
    let (mut stream, size) = (session.instream().await, rand::random_range(10_000..60_000));
    stream.send(&vec![0; size]).await;
    for _ in 0..looks {
        let mut files = folder.read_dir().into_iter().flatten().flatten().flat_map(|entry| entry.metadata());
        if let Some(file) = files.find(|file| file.len() == size as u64) {
            return stream.finish().await.map(|_| Some(file));
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(None)
}
