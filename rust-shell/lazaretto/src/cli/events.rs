//! `lazaretto events`, which prints the feed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use lazaretto_anchors::{Misconfigured, Unreachable};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::client::Connection;
use super::{Global, output};

const PAUSE_AFTER_OUTAGE: Duration = Duration::from_secs(2);
const LONGEST_WAIT: u64 = 30;

#[derive(clap::Args)]
pub struct Options {
    /// Begin after this cursor, or at start or now
    #[arg(long, default_value = "start", value_name = "CURSOR")]
    after: String,
    /// All of the tenant's events in this family, in place of those about files. The key needs the scope audit
    #[arg(long)]
    family: Option<String>,
    /// Keep the cursor in this file. Once it exists, it counts in place of --after
    #[arg(long, value_name = "FILE")]
    cursor_file: Option<PathBuf>,
    /// Keep waiting for new events, also through outages
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Page {
    items: Vec<Value>,
    next: String,
    more: bool,
}

pub(super) async fn run(options: Options, global: &Global) -> Result<()> {
    let client = options.connection.client()?;
    let mut cursor = options.cursor_file.as_deref().map(load).transpose()?.flatten().unwrap_or(options.after);
    // The first request never waits, so that `now` is pinned and saved at once.
    let mut wait = 0;
    loop {
        let request = client.request(Method::GET, &format!("/v1/events?limit=1000&wait={wait}"));
        let request = request
            .query(&[("after", Some(&cursor)), ("family", options.family.as_ref())])
            .timeout(Duration::from_secs(LONGEST_WAIT * 2));
        let page: Page = match client.json(request).await {
            Err(error) if options.follow && (error.is::<Unreachable>() || error.is::<reqwest::Error>()) => {
                output::complain(&format!("{error}. Trying again"));
                tokio::time::sleep(PAUSE_AFTER_OUTAGE).await;
                continue;
            }
            page => page?,
        };
        for event in &page.items {
            global.say(event, &describe(event))?;
        }
        cursor = page.next;
        if let Some(file) = &options.cursor_file {
            output::save_line(file, &cursor).with_context(|| format!("cannot write {}", file.display()))?;
        }
        if options.follow {
            wait = LONGEST_WAIT;
        } else if !page.more {
            eprintln!("Go on with --after {cursor}");
            return Ok(());
        }
    }
}

fn describe(event: &Value) -> String {
    let text = |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or("-");
    let [time, file, kind, status, actor] = [
        "/timestamp",
        if event.get("file_id").is_some() { "/file_id" } else { "/resource" },
        "/type",
        "/data/scan_status",
        "/actor",
    ]
    .map(text);
    format!("{time}  {file}  {kind:<23}  {status:<8}  {actor}")
}

fn load(file: &Path) -> Result<Option<String>, Misconfigured> {
    match std::fs::read_to_string(file) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').trim().to_owned()).filter(|text| !text.is_empty())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Misconfigured(format!("cannot read {}: {error}", file.display()))),
    }
}
