//! `lazaretto upload`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use lazaretto_anchors::Misconfigured;
use reqwest::{Body, Method, header};
use tokio_util::io::ReaderStream;

use super::client::{Client, Connection, Waiting};
use super::exit;
use super::{Global, output};
use crate::db::quarantine::files::File;

const AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub struct Options {
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Your own label for where the files belong, such as a case number
    #[arg(long)]
    folder: Option<String>,
    /// The name to record, in place of the file's own
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    meta: super::labels::Meta,
    #[command(flatten)]
    waiting: Waiting,
    #[command(flatten)]
    connection: Connection,
}

/// Tries every file, prints a line for each in the order given, and exits with the worst outcome.
pub async fn run(options: Options, global: &Global) -> Result<ExitCode> {
    let client = options.connection.client()?;
    let sizes = options.paths.iter().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len());
    let progress = output::byte_progress(sizes.sum());

    let mut worst = 0;
    let mut uploads = stream::iter(&options.paths)
        .map(async |path| (path, upload(&client, path, &options, progress.clone()).await))
        .buffered(AT_ONCE);
    while let Some((path, outcome)) = uploads.next().await {
        worst = worst.max(match outcome {
            Ok(file) => {
                let state = file.status();
                let part = file.part.as_ref().map(|part| format!(" The part: {part}")).unwrap_or_default();
                let why =
                    if file.r#final && !file.viewable { format!("  ({}{part})", file.message) } else { String::new() };
                progress.suspend(|| global.say(&file, &format!("{}  {state:8}  {}{why}", file.id, path.display())))?;
                u8::from(!options.waiting.is_satisfied(&file))
            }
            Err(error) => {
                progress.suspend(|| {
                    output::complain(&format!("{}: {}", path.display(), crate::db::describe_causes(&error)))
                });
                exit::code(&error)
            }
        });
    }
    Ok(worst.into())
}

async fn upload(client: &Client, path: &Path, options: &Options, progress: ProgressBar) -> Result<File> {
    let file = tokio::fs::File::open(path).await.map_err(|error| Misconfigured(error.to_string()))?;
    let metadata = file.metadata().await?;
    if metadata.is_dir() {
        return Err(Misconfigured("this is a folder. Name the files in it".into()).into());
    }
    let name = options.name.as_deref().or(path.file_name().and_then(|name| name.to_str()));
    let name = name.ok_or_else(|| Misconfigured("the file's name is not UTF-8. Give one with --name".into()))?;

    let chunks = ReaderStream::with_capacity(file, 256 << 10).inspect_ok(move |chunk| progress.inc(chunk.len() as u64));
    let mut request = client
        .request(Method::POST, "/v1/files")
        .query(&[("name", Some(name)), ("folder", options.folder.as_deref())])
        .query(&options.meta.query())
        .body(Body::wrap_stream(chunks));
    if metadata.is_file() {
        request = request.header(header::CONTENT_LENGTH, metadata.len());
    }
    options.waiting.file(client, request).await
}
