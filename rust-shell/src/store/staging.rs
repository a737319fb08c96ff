//! A folder store writes `<key>#1` and then renames it. A killed process leaves that file, which listings do not show.

use std::time::Duration;

use super::{Error, Store, unreachable};

/// A write in progress touches its file far more often.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

impl Store {
    pub(super) async fn remove_staged(&self, key: &str) -> Result<(), Error> {
        let Some(folder) = &self.folder else { return Ok(()) };
        match tokio::fs::remove_file(folder.join(format!("{key}#1"))).await {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(unreachable(error)),
            _ => Ok(()),
        }
    }

    /// No upload was ever acknowledged for these bytes, so unlike an object without a row they are nobody's.
    pub async fn sweep_staged(&self) -> Result<(), Error> {
        let Some(files) = self.folder.as_ref().map(|folder| folder.join("files")) else { return Ok(()) };
        let is_abandoned = |entry: &walkdir::DirEntry| {
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            entry.file_name().as_encoded_bytes().ends_with(b"#1") && age().is_some_and(|age| age > ABANDONED_AFTER)
        };
        let sweep = move || {
            let mut abandoned = walkdir::WalkDir::new(files).into_iter().flatten().filter(is_abandoned);
            abandoned.try_for_each(|entry| std::fs::remove_file(entry.path()))
        };
        tokio::task::spawn_blocking(sweep).await.map_err(unreachable)?.map_err(unreachable)
    }
}
