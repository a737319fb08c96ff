//! `lazaretto import`: existing files enter as pending, behind live uploads.

mod source;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use lazaretto_anchors::Location;
use lazaretto_anchors::Misconfigured;
use serde::Serialize;
use serde_json::json;
use uuid::Uuid;

use self::source::{Entry, Source};
use super::{Global, output, verdict};
use crate::db;
use crate::db::Db;
use crate::db::quarantine::files::Metadata;
use crate::db::quarantine::uploads;
use crate::store::{self, Marking, Store};

const BATCH: usize = 100;
/// One batch is copied while the database takes the other.
const BATCHES_AT_ONCE: usize = 2;
const COPIES_AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub struct Options {
    /// A folder, or s3://bucket/prefix. Running it again takes only what is new or has changed
    source: String,
    /// Where to write one JSON line for each file, with its old path and its new id or the error
    #[arg(long, default_value = "import-map.ndjson", value_name = "FILE")]
    map: PathBuf,
    /// One folder label for all the files [default: each file's folder within the source]
    #[arg(long)]
    folder: Option<String>,
    #[command(flatten)]
    meta: super::labels::Meta,
    #[arg(long, default_value = "default")]
    tenant: String,
}

/// A file on its way in, as the SQL functions take it.
#[derive(Serialize)]
struct Item {
    #[serde(skip)]
    path: String,
    identity: String,
    name: String,
    folder: Option<String>,
    metadata: Metadata,
    size: u64,
    object_key: Option<String>,
    stored_sha256: Option<String>,
}

enum Outcome {
    Imported(Uuid),
    AlreadyImported(Uuid),
    LeftOut(String),
}

#[derive(Default, Serialize)]
struct Tally {
    imported: u64,
    already_imported: u64,
    failed: u64,
}

struct Import {
    options: Options,
    source: Source,
    db: Db,
    store: Store,
}

/// The map and the counts.
struct Results {
    map: BufWriter<tempfile::NamedTempFile>,
    tally: Tally,
    progress: ProgressBar,
}

/// Exits 1 if any file was left out.
pub async fn run(options: Options, global: &Global) -> Result<ExitCode> {
    let config = global.config()?;
    let source = Source::open(&options.source, config.store()?)?;
    let map_folder = options.map.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    if source.contains(&Location::Folder(map_folder.into())) || source.contains(config.store()?) {
        return Err(Misconfigured("the map (--map) and the store must both lie outside the source".into()).into());
    }
    let map = BufWriter::new(output::draft_beside(&options.map)?);
    let db = db::pool(&config, "operator").await?;
    let store = Store::open(config.store()?, db.clone(), Marking::OnFirstUse);

    let style = ProgressStyle::with_template("{spinner} {human_pos} files, {per_sec}").expect("a valid template");
    let mut results = Results { map, tally: Tally::default(), progress: ProgressBar::no_length().with_style(style) };
    let import = Import { options, source, db, store };
    let batches = import.source.entries().chunks(BATCH).map(|entries| import.batch(entries));
    let mut batches = batches.buffered(BATCHES_AT_ONCE);
    while let Some(outcomes) = batches.try_next().await? {
        outcomes.into_iter().try_for_each(|(path, outcome)| results.record(&path, outcome))?;
    }

    let Results { map, tally, progress } = results;
    progress.finish_and_clear();
    map.into_inner()?.persist(&import.options.map)?;
    let (Tally { imported, already_imported, failed }, map) = (&tally, import.options.map.display());
    global.say(
        &tally,
        &format!("Imported {imported}, had {already_imported} already, left out {failed}. The map is {map}."),
    )?;
    Ok(verdict(tally.failed == 0))
}

impl Import {
    /// What became of each path.
    async fn batch(&self, entries: Vec<Result<Entry>>) -> Result<Vec<(String, Outcome)>> {
        let (mut items, mut outcomes) = (Vec::new(), Vec::new());
        for entry in entries {
            let Entry { path, state } = entry?;
            match state {
                Ok((size, changed)) => items.push(self.item(path, size, changed)),
                Err(cause) => outcomes.push((path, Outcome::LeftOut(cause))),
            }
        }
        let begun = uploads::begin_imports(&self.db, &self.options.tenant, json!(items)).await?;

        let mut wanted = Vec::new();
        for (item, begun) in items.into_iter().zip(begun) {
            match (begun.file_id, begun.object_key, begun.refusal) {
                (Some(id), ..) => outcomes.push((item.path, Outcome::AlreadyImported(id))),
                (_, Some(key), _) => wanted.push((item, key)),
                (.., refusal) => outcomes.push((item.path, Outcome::LeftOut(refusal.unwrap_or_default()))),
            }
        }

        let mut copied = Vec::new();
        let copies = stream::iter(wanted).map(async |(item, key)| (self.copy(&item, key).await, item));
        for (copy, item) in copies.buffered(COPIES_AT_ONCE).collect::<Vec<_>>().await {
            match copy {
                Ok(stored) => {
                    copied.push(Item { object_key: Some(stored.key), stored_sha256: Some(stored.sha256), ..item })
                }
                Err(error) if error.is::<store::Error>() => return Err(error),
                Err(error) => outcomes.push((item.path, Outcome::LeftOut(crate::db::describe_causes(&error)))),
            }
        }
        let ids = uploads::finish_imports(&self.db, &self.options.tenant, json!(copied)).await?;
        outcomes.extend(copied.into_iter().zip(ids).map(|(item, id)| (item.path, Outcome::Imported(id))));
        Ok(outcomes)
    }

    fn item(&self, path: String, size: u64, changed: u128) -> Item {
        let (folder, name) = path.rsplit_once('/').map_or((None, &*path), |(folder, name)| (Some(folder), name));
        Item {
            identity: format!("{size} {changed} {}/{path}", self.source.address()),
            name: name.to_owned(),
            folder: self.options.folder.as_deref().or(folder).map(str::to_owned),
            metadata: self.options.meta.pairs(),
            size,
            object_key: None,
            stored_sha256: None,
            path,
        }
    }

    async fn copy(&self, item: &Item, key: String) -> Result<uploads::Stored> {
        let (mut chunks, mut writer) = (self.source.read(&item.path).await?, self.store.writer(key).await?);
        let copied = async {
            while writer.size() <= item.size
                && let Some(chunk) = chunks.try_next().await?
            {
                writer.write(chunk).await?;
            }
            ensure!(writer.size() == item.size, "it changed while it was read");
            Ok(())
        };
        if let Err(error) = copied.await {
            writer.abandon().await;
            return Err(error);
        }
        Ok(writer.finish().await?)
    }
}

impl Results {
    fn record(&mut self, path: &str, outcome: Outcome) -> std::io::Result<()> {
        let (count, line) = match outcome {
            Outcome::Imported(id) => (&mut self.tally.imported, json!({"path": path, "id": id})),
            Outcome::AlreadyImported(id) => (&mut self.tally.already_imported, json!({"path": path, "id": id})),
            Outcome::LeftOut(cause) => {
                self.progress.suspend(|| output::complain(&format!("{path:?}: {cause}")));
                (&mut self.tally.failed, json!({"path": path, "error": cause}))
            }
        };
        *count += 1;
        self.progress.inc(1);
        writeln!(self.map, "{line}")
    }
}
