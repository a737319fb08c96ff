//! Where unpacked bytes wait: in memory while they are few, then in a scratch file that has no name.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::blob::Blob;

const IN_MEMORY: usize = 2 << 20;

#[derive(Default)]
pub struct Scratch {
    folder: Option<PathBuf>,
    free: Mutex<Vec<File>>,
    failure: Mutex<Option<io::Error>>,
}

impl Scratch {
    /// Makes files in `folder` as they are needed.
    pub fn in_folder(folder: &Path) -> Arc<Self> {
        Arc::new(Self { folder: Some(folder.to_owned()), ..Self::default() })
    }

    /// Makes all its files now, for a process that is about to lose the right to open any.
    pub fn opened(folder: &Path, files: usize) -> io::Result<Arc<Self>> {
        let free = (0..files).map(|_| tempfile::tempfile_in(folder)).collect::<io::Result<_>>()?;
        Ok(Arc::new(Self { free: Mutex::new(free), ..Self::default() }))
    }

    /// Fails if a scratch file has. A parser cannot tell a full disk from a damaged file, so the walk asks here.
    pub fn check(&self) -> io::Result<()> {
        lock(&self.failure).take().map_or(Ok(()), Err)
    }

    fn remember(&self, error: io::Error) -> io::Error {
        let kind = error.kind();
        lock(&self.failure).get_or_insert(error);
        kind.into()
    }

    fn lend(self: &Arc<Self>) -> io::Result<ScratchFile> {
        let file = match (lock(&self.free).pop(), &self.folder) {
            (Some(file), _) => Ok(file),
            (None, Some(folder)) => tempfile::tempfile_in(folder),
            (None, None) => Err(io::Error::other("every scratch file is in use")),
        };
        Ok(ScratchFile { file: Some(file.map_err(|error| self.remember(error))?), scratch: self.clone() })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Emptied and given back when dropped.
pub struct ScratchFile {
    file: Option<File>,
    scratch: Arc<Scratch>,
}

impl ScratchFile {
    pub fn read_at(&self, bytes: &mut [u8], at: u64) -> io::Result<()> {
        self.with(|file| file.read_exact_at(bytes, at))
    }

    fn with(&self, act: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        act(self.file.as_ref().expect("taken only on drop")).map_err(|error| self.scratch.remember(error))
    }
}

impl Drop for ScratchFile {
    fn drop(&mut self) {
        if self.with(|file| file.set_len(0)).is_ok() {
            lock(&self.scratch.free).extend(self.file.take());
        }
    }
}

/// Collects bytes into a [`Blob`].
pub struct Spool {
    scratch: Arc<Scratch>,
    memory: Vec<u8>,
    file: Option<ScratchFile>,
    in_file: u64,
}

impl Spool {
    pub fn new(scratch: &Arc<Scratch>) -> Self {
        Self { scratch: scratch.clone(), memory: Vec::new(), file: None, in_file: 0 }
    }

    pub fn len(&self) -> u64 {
        self.in_file + self.memory.len() as u64
    }

    pub fn finish(mut self) -> io::Result<Blob> {
        if self.file.is_some() {
            self.spill()?;
        }
        Ok(match self.file {
            Some(file) => Blob::in_file(file, self.in_file),
            None => Blob::in_memory(self.memory.into()),
        })
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(self.scratch.lend()?),
        };
        file.with(|file| file.write_all_at(&self.memory, self.in_file))?;
        self.in_file += self.memory.len() as u64;
        self.memory.clear();
        Ok(())
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.memory.len() == IN_MEMORY {
            self.spill()?;
        }
        let count = bytes.len().min(IN_MEMORY - self.memory.len());
        self.memory.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
