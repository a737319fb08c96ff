//! Objects in a folder. Every call here blocks.
//!
//! An object is written as a draft, `<key>#<number>`, and then renamed. A killed process leaves its draft behind.

use std::fs::{self, File};
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::io::{Result, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::Listed;

pub(super) struct Draft {
    file: File,
    /// None once it has been renamed.
    path: Option<PathBuf>,
    place: PathBuf,
}

impl Draft {
    pub(super) fn new(place: PathBuf) -> Result<Self> {
        let mut number = 1;
        loop {
            let path = draft_of(&place, number);
            match File::create_new(&path) {
                Err(error) if error.kind() == AlreadyExists => number += 1,
                Err(error) if error.kind() == NotFound => make_folder(folder_of(&place))?,
                file => return Ok(Self { file: file?, path: Some(path), place }),
            }
        }
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes)
    }

    /// Durably. Unless it may `replace`, an object that is there already stays.
    pub(super) fn publish(mut self, replace: bool) -> Result<()> {
        self.file.sync_all()?;
        let path = self.path.as_ref().expect("a draft is published once");
        if replace {
            fs::rename(path, &self.place)?;
            self.path = None;
        } else {
            unless(AlreadyExists, fs::hard_link(path, &self.place))?;
        }
        sync_folder_of(&self.place)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
    }
}

/// Durably, and with its drafts.
pub(super) fn remove(place: &Path) -> Result<()> {
    let mut number = 1;
    // The first draft may have become the object while a second was being written.
    while unless(NotFound, fs::remove_file(draft_of(place, number)))? || number == 1 {
        number += 1;
    }
    unless(NotFound, fs::remove_file(place))?;
    unless(NotFound, sync_folder_of(place)).map(drop)
}

pub(super) fn size(place: &Path) -> Result<u64> {
    place.metadata().and_then(|it| if it.is_dir() { Err(NotFound.into()) } else { Ok(it.len()) })
}

/// The objects under `files/`.
pub(super) fn list(root: PathBuf) -> impl Iterator<Item = Result<Listed>> {
    files(&root).filter(|file| !file.as_ref().is_ok_and(|(path, _)| is_draft(path))).map(move |file| {
        let (path, stored_at) = file?;
        let key = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().into_owned();
        Ok(Listed { key, stored_at, is_hidden: false })
    })
}

pub(super) fn remove_drafts(root: &Path, untouched_since: DateTime<Utc>) -> Result<()> {
    let mut abandoned = files(root).flatten().filter(|(path, time)| is_draft(path) && *time < untouched_since);
    abandoned.try_for_each(|(path, _)| unless(NotFound, fs::remove_file(path)).map(drop))
}

/// Each with the time of its last change. What vanishes meanwhile is left out.
fn files(root: &Path) -> impl Iterator<Item = Result<(PathBuf, DateTime<Utc>)>> + use<> {
    let entries = walkdir::WalkDir::new(root.join("files")).follow_links(true).into_iter();
    let files = entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
    let dated = files.map(|entry| {
        let entry = entry?;
        Result::Ok((entry.path().to_owned(), entry.metadata()?.modified()?.into()))
    });
    dated.filter(|file| !file.as_ref().is_err_and(|error| error.kind() == NotFound))
}

fn draft_of(place: &Path, number: u32) -> PathBuf {
    let mut path = place.as_os_str().to_owned();
    path.push(format!("#{number}"));
    path.into()
}

fn is_draft(path: &Path) -> bool {
    path.to_string_lossy().rsplit_once('#').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// Durably, with the folders above it.
fn make_folder(folder: &Path) -> Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().try_for_each(sync_folder_of)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn sync_folder_of(path: &Path) -> Result<()> {
    File::open(folder_of(path))?.sync_all()
}

/// True on success, and false for an error of that kind.
fn unless(kind: std::io::ErrorKind, result: Result<()>) -> Result<bool> {
    match result {
        Err(error) if error.kind() == kind => Ok(false),
        other => other.map(|()| true),
    }
}
