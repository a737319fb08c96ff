//! Anchors in a folder, listed as a bucket would list them.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object_store::local::LocalFileSystem;

use super::store::{Cursor, Entry, Page};

const PAGE: usize = 10_000;

pub struct Folder(pub(super) PathBuf);

impl Folder {
    /// Made for each call, so that a folder that has gone is an outage, and not an empty store.
    pub(super) fn client(&self) -> object_store::Result<LocalFileSystem> {
        Ok(LocalFileSystem::new_with_prefix(&self.0)?.with_fsync(true))
    }

    pub(super) async fn entry(&self, path: &str) -> Result<Vec<Entry>> {
        let path = path.to_owned();
        self.look(move |root| entries(root, vec![path])).await
    }

    pub(super) async fn children(&self, folder: &str) -> Result<Page> {
        let folder = folder.to_owned();
        self.look(move |root| {
            let (files, folders) = names(root, &folder)?;
            Ok(Page { entries: entries(root, files)?, folders, next: None })
        })
        .await
    }

    pub(super) async fn below(&self, folder: &str, after: Option<Cursor>) -> Result<Page> {
        let mut pending = vec![folder.to_owned()];
        self.look(move |root| {
            let mut paths = Vec::new();
            while let Some(folder) = pending.pop() {
                let (files, folders) = names(root, &folder)?;
                paths.extend(files.into_iter().filter(|path| after.as_ref().is_none_or(|after| *path > after.path)));
                pending.extend(folders);
            }
            paths.sort_unstable();
            let next = (paths.len() > PAGE).then(|| Cursor { path: paths[PAGE - 1].clone(), version: None });
            paths.truncate(PAGE);
            Ok(Page { entries: entries(root, paths)?, folders: Vec::new(), next })
        })
        .await
    }

    async fn look<T: Send + 'static>(&self, call: impl FnOnce(&Path) -> Result<T> + Send + 'static) -> Result<T> {
        let root = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let found = call(&root)?;
            root.metadata().with_context(|| format!("there is no folder {}", root.display()))?;
            Ok(found)
        })
        .await?
    }
}

/// The paths of a folder's files and of its folders.
fn names(root: &Path, folder: &str) -> Result<(Vec<String>, Vec<String>)> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for child in unless_absent(root.join(folder).read_dir())?.into_iter().flatten() {
        let child = child?;
        let path = format!("{folder}{}", child.file_name().to_string_lossy());
        // A write goes through `name#1`, which a crash can leave behind.
        let is_draft = path.rsplit_once('#').is_some_and(|(_, number)| number.parse::<u64>().is_ok());
        match unless_absent(child.file_type())? {
            Some(kind) if kind.is_dir() => folders.push(path + "/"),
            Some(_) if !is_draft => files.push(path),
            _ => {}
        }
    }
    Ok((files, folders))
}

fn entries(root: &Path, paths: Vec<String>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for path in paths {
        if let Some(file) = unless_absent(root.join(&path).symlink_metadata())? {
            entries.push(Entry { path, version: None, is_delete_marker: false, stored_at: file.modified()?.into() });
        }
    }
    Ok(entries)
}

fn unless_absent<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}
