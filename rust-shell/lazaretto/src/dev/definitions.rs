//! Chooses and lays out the signatures of the development clamd.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lazaretto_anchors::Misconfigured;
use lazaretto_clamd::conf;
use lazaretto_devstack::{clamd, test_signatures};

use super::Options;

pub struct Definitions {
    pub folder: PathBuf,
    pub banner: &'static str,
}

/// clamd reads one folder, so that is laid out afresh, with links to the downloads, which are kept.
pub async fn prepare(options: &Options, clamd_folder: &Path) -> Result<Definitions> {
    let (folder, official) = (clamd_folder.join("signatures"), clamd_folder.join("official"));
    let _ = fs::remove_dir_all(&folder);
    conf::write_signatures(&folder)?;

    if !options.test_signatures {
        println!("Fetching virus definitions with freshclam. The first time takes a few minutes.");
    }
    let banner = if !options.test_signatures && clamd::freshclam(clamd_folder, &official).await? {
        for file in files_in(&official)? {
            fs::hard_link(file.path(), folder.join(file.file_name()))?;
        }
        "clamd has the official definitions."
    } else {
        test_signatures::write(&folder)?;
        "clamd has TEST SIGNATURES only: it detects EICAR, and real malware will pass."
    };

    if let Some(extra) = &options.signatures {
        let unreadable = |error| Misconfigured(format!("cannot read --signatures {}: {error}", extra.display()));
        for file in files_in(extra).map_err(unreadable)? {
            // Copying over a link would write into the download.
            let target = folder.join(file.file_name());
            let _ = fs::remove_file(&target);
            fs::copy(file.path(), target)?;
        }
    }
    Ok(Definitions { folder, banner })
}

fn files_in(folder: &Path) -> std::io::Result<Vec<fs::DirEntry>> {
    fs::read_dir(folder)?.filter(|entry| entry.as_ref().map_or(true, |entry| entry.path().is_file())).collect()
}
