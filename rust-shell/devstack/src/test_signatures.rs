//! A dated `daily` database that detects EICAR and nothing real.

use std::path::Path;

use anyhow::Result;
use chrono::{DateTime, Utc};
use lazaretto_clamd::probe::TEST_SIGNATURES_MARK;
use lazaretto_clamd::samples::eicar;
use md5::Md5;
use sha2::{Digest, Sha256};

pub fn write(folder: &Path) -> Result<()> {
    write_daily(folder, 1, Utc::now(), &[("Eicar-Test-Signature", &eicar()), ("Lazaretto.Test", TEST_SIGNATURES_MARK)])
}

/// Writes `daily.cud`, ClamAV's unsigned container: a header of 512 bytes, then a tar whose index lists each member.
/// Each of `detected` is a signature's name and the whole file that it matches.
pub fn write_daily(folder: &Path, version: u32, built: DateTime<Utc>, detected: &[(&str, &[u8])]) -> Result<()> {
    let hashes: String = detected
        .iter()
        .map(|(name, file)| format!("{}:{}:{name}\n", hex::encode(Md5::digest(file)), file.len()))
        .collect();
    let (date, count, seconds) = (built.format("%d %b %Y %H-%M +0000"), detected.len(), built.timestamp());
    let header = format!("ClamAV-VDB:{date}:{version}:{count}:90:X:X:lazaretto:{seconds}");
    let index = format!("{header}\ndaily.hdb:{}:{}\n", hashes.len(), hex::encode(Sha256::digest(&hashes)));

    let mut archive = tar::Builder::new(format!("{header:512}").into_bytes());
    for (name, text) in [("daily.info", index), ("daily.hdb", hashes)] {
        let mut entry = tar::Header::new_ustar();
        entry.set_entry_type(tar::EntryType::Regular);
        entry.set_size(text.len() as u64);
        archive.append_data(&mut entry, name, text.as_bytes())?;
    }
    std::fs::create_dir_all(folder)?;
    Ok(std::fs::write(folder.join("daily.cud"), archive.into_inner()?)?)
}
