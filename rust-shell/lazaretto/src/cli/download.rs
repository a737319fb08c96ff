//! `lazaretto files download`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lazaretto_anchors::Misconfigured;
use reqwest::{Method, Response};
use serde_json::json;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::client::Client;
use super::{Global, output};
use crate::db::quarantine::files::File;

#[derive(clap::Args)]
pub struct Options {
    id: Uuid,
    /// A file or folder to write to, or - for standard output [default: the file's name, never over another file]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
}

/// The file appears only once it is whole and has the right digest.
pub async fn run(options: Options, client: &Client, global: &Global) -> Result<()> {
    let file: File = client.json(client.request(Method::GET, &format!("/v1/files/{}", options.id))).await?;
    let fetch = || client.send(client.request(Method::GET, &format!("/v1/files/{}/content", options.id)));

    let chosen = options.output.unwrap_or_else(|| ".".into());
    if chosen == Path::new("-") {
        return copy(fetch().await?, &file, &mut std::io::stdout()).await;
    }
    if chosen.metadata().is_ok_and(|existing| !existing.is_dir() && !existing.is_file()) {
        return copy(fetch().await?, &file, &mut std::fs::File::create(chosen)?).await;
    }
    let named_by_uploader = chosen.is_dir();
    let target = if named_by_uploader { chosen.join(local_name(&file)) } else { chosen };
    if named_by_uploader && target.exists() {
        return Err(Misconfigured(format!("{} exists already. Choose a path with --output", target.display())).into());
    }

    let unwritable = |error| Misconfigured(format!("cannot write {}: {error}", target.display()));
    let mut partial = output::draft_beside(&target)?;
    copy(fetch().await?, &file, &mut partial).await?;
    let kept = if named_by_uploader { partial.persist_noclobber(&target) } else { partial.persist(&target) };
    kept.map_err(|error| unwritable(error.error))?;
    let saved =
        json!({"id": file.id, "path": target.to_string_lossy(), "size_bytes": file.size_bytes, "sha256": file.sha256});
    Ok(global.say(&saved, &format!("Saved {}", target.display()))?)
}

/// An uploader must not get to choose a path, a hidden file such as `.profile`, or a name that reads as an option.
fn local_name(file: &File) -> String {
    let name = file.name.as_deref().unwrap_or("download").replace('/', "_");
    if name.starts_with(['.', '-']) { format!("_{name}") } else { name }
}

async fn copy(mut response: Response, file: &File, sink: &mut impl Write) -> Result<()> {
    let (progress, mut hasher) = (output::byte_progress(file.size_bytes), Sha256::new());
    while let Some(chunk) = response.chunk().await.context("the download broke off")? {
        hasher.update(&chunk);
        sink.write_all(&chunk)?;
        progress.inc(chunk.len() as u64);
    }
    ensure!(Some(hex::encode(hasher.finalize())) == file.sha256, "the download does not have the file's SHA-256");
    Ok(sink.flush()?)
}
