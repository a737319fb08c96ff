//! Anchors in a folder, listed as a bucket would list them.

use std::fs::{self, File};
use std::io::ErrorKind::{AlreadyExists, NotADirectory, NotFound};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::store::{Cursor, Entry, Page};

const PAGE: usize = 10_000;

pub struct Folder(pub(super) PathBuf);

impl Folder {
    /// None for what is gone, is not a file, or has more than `largest` bytes.
    pub(super) async fn read(&self, path: String, largest: u64) -> Result<Option<Vec<u8>>> {
        self.look(move |root| {
            let path = root.join(path);
            match unless_absent(path.metadata())? {
                Some(file) if file.is_file() && file.len() <= largest => Ok(unless_absent(fs::read(path))?),
                _ => Ok(None),
            }
        })
        .await
    }

    /// Durably, and whole or not at all. False if the path is taken and may not be replaced.
    ///
    /// It never makes the root. Beneath the mount point of a volume that is away, that would be a store without the
    /// earlier anchors, which is a breach.
    pub(super) async fn write(&self, path: String, text: String, replace: bool) -> Result<bool> {
        self.look(move |root| {
            let mut folder = root.to_owned();
            for name in Path::new(&path).parent().into_iter().flatten() {
                unless_taken(fs::create_dir(folder.join(name)))?;
                File::open(&folder)?.sync_all()?;
                folder.push(name);
            }
            let (draft, path) = (root.join(format!("{path}#{}", rand::random::<u64>())), root.join(path));
            let placed = File::create_new(&draft).and_then(|mut file| {
                file.write_all(text.as_bytes())?;
                file.sync_all()?;
                unless_taken(if replace { fs::rename(&draft, path) } else { fs::hard_link(&draft, path) })
            });
            unless_absent(fs::remove_file(draft))?;
            File::open(folder)?.sync_all()?;
            Ok(placed?)
        })
        .await
    }

    pub(super) async fn remove(&self, path: String) -> Result<()> {
        self.look(move |root| Ok(fs::remove_file(root.join(path))?)).await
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

    /// A folder that is away at either end of the call is an outage, and not an empty store.
    async fn look<T: Send + 'static>(&self, call: impl FnOnce(&Path) -> Result<T> + Send + 'static) -> Result<T> {
        let root = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let is_there = || root.metadata().with_context(|| format!("there is no folder {}", root.display()));
            is_there()?;
            let found = call(&root);
            is_there().and(found)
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
        // A write goes through `name#<number>`, which a crash can leave behind.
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
            let stored_at = file.modified()?.into();
            entries.push(Entry { path, version: None, is_delete_marker: false, is_latest: true, stored_at });
        }
    }
    Ok(entries)
}

fn unless_taken(result: std::io::Result<()>) -> std::io::Result<bool> {
    match result {
        Err(error) if error.kind() == AlreadyExists => Ok(false),
        other => other.map(|()| true),
    }
}

fn unless_absent<T>(result: std::io::Result<T>) -> std::io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_volume_that_comes_or_goes_mid_call_never_looks_empty() {
        let place = tempfile::tempdir().unwrap();
        let (root, away) = (place.path().join("anchors"), place.path().join("away"));
        fs::create_dir(&root).unwrap();
        let folder = Folder(root.clone());
        assert!(folder.write("family/first".into(), "text".into(), false).await.unwrap());

        for round in 0..400 {
            let (from, to) = if round % 2 == 0 { (root.clone(), away.clone()) } else { (away.clone(), root.clone()) };
            let moving = std::thread::spawn(move || {
                std::thread::sleep(Duration::from_micros(round * 5));
                fs::rename(from, to).unwrap();
            });
            while !moving.is_finished() {
                let (read, listed, _) = tokio::join!(
                    folder.read("family/first".into(), 4),
                    folder.entry("family/first"),
                    folder.write(format!("{round}/next"), "text".into(), true)
                );
                assert!(!matches!(read, Ok(None)) && !listed.is_ok_and(|entries| entries.is_empty()));
            }
            moving.join().unwrap();
            assert_eq!(root.exists(), round % 2 == 1, "a write made the folder anew");
        }
    }
}
