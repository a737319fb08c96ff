//! Files that appear whole or not at all.

use std::path::{Path, absolute};

use tempfile::NamedTempFile;

use crate::failure::Misconfigured;

/// A file that can take the place of `path` by a rename.
pub fn beside(path: &Path) -> Result<NamedTempFile, Misconfigured> {
    let draft = absolute(path).and_then(|path| NamedTempFile::new_in(path.with_file_name("")));
    draft.map_err(|error| Misconfigured(format!("cannot write {}: {}", path.display(), error.kind())))
}
