//! `lazaretto chain …`

mod custody;
mod export;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish};
use lazaretto_anchors::Misconfigured;
use lazaretto_anchors::SigningKey;
use reqwest::{Method, Response, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::client::{Client, Connection};
use super::{Global, output, verdict};

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Log one event, an array or NDJSON, all or nothing, and print the event ids
    Log {
        #[command(flatten)]
        family: Family,
        /// The file of events [default: standard input]
        file: Option<PathBuf>,
    },
    /// Search events, newest first
    Search {
        #[command(flatten)]
        family: Family,
        #[command(flatten)]
        filter: Filter,
        /// Write every match as CSV
        #[arg(long)]
        csv: bool,
    },
    /// Show the status of one family or of all, and exit 1 unless it passes
    Status {
        #[arg(long)]
        family: Option<String>,
    },
    /// Verify a family now, and exit 1 unless it is intact
    Verify {
        #[command(flatten)]
        family: Family,
        #[arg(long, default_value = "full", value_parser = ["tail", "scrub", "full"])]
        r#loop: String,
    },
    /// Prove that an event is verified and anchored
    Attest {
        #[command(flatten)]
        family: Family,
        event_id: Uuid,
        /// The most seconds to wait for its anchor
        #[arg(long, default_value_t = 0, value_name = "SECONDS")]
        wait: u32,
    },
    /// Get a receipt for an event, which `lazaretto audit` checks
    Receipt {
        #[command(flatten)]
        family: Family,
        event_id: Uuid,
        #[command(flatten)]
        options: ReceiptOptions,
    },
    /// Write every event of a family, or those of one tenant, for `lazaretto audit`
    Export(export::Options),
    /// Make the emitter's signing key, unless the file exists, and print its key id
    Keygen { file: PathBuf },
    #[command(flatten)]
    Custody(custody::Command),
}

#[derive(clap::Args)]
struct Family {
    #[arg(long = "family", default_value = "audit", value_name = "FAMILY")]
    name: String,
}

#[derive(clap::Args)]
pub struct ReceiptOptions {
    /// The most seconds to wait for its anchor
    #[arg(long, default_value_t = 0, value_name = "SECONDS")]
    wait: u32,
    /// [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args, Serialize)]
struct Filter {
    /// The event's actor. `--actor` with a name does the same
    #[arg(long)]
    #[serde(rename = "actor")]
    by: Option<String>,
    #[arg(long)]
    resource: Option<String>,
    #[arg(long)]
    r#type: Option<String>,
    /// At or after this time, such as 2026-01-31T09:30:00Z
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Before this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// The `next` of the page before
    #[arg(long)]
    cursor: Option<String>,
    #[arg(long)]
    limit: Option<u32>,
}

pub async fn run(Options { command, mut connection }: Options, global: &Global) -> Result<ExitCode> {
    match command {
        Command::Log { family, file } => log(&connection.client()?, &family, file.as_deref(), global).await?,
        Command::Search { family, mut filter, csv } => {
            filter.by = filter.by.or_else(|| connection.take_actor_name());
            let client = connection.client()?;
            let search = client.request(Method::GET, &family.events()).query(&filter);
            if csv { client.print_csv(search).await? } else { print_events(&client.json(search).await?, global)? }
        }
        Command::Status { family } => return status(&connection.client()?, family, global).await,
        Command::Verify { family, r#loop } => return verify(&connection.client()?, &family, &r#loop, global).await,
        Command::Attest { family, event_id, wait } => {
            attest(&connection.client()?, &family, event_id, wait, global).await?
        }
        Command::Receipt { family, event_id, options } => {
            let query = [("family", family.name), ("event_id", event_id.to_string())];
            options.fetch(&connection.client()?, "/v1/chain/receipt", &query).await?
        }
        Command::Export(options) => options.run(&connection, global).await?,
        Command::Custody(command) => command.run(global).await?,
        Command::Keygen { file } => {
            let key = SigningKey::load_or_create(&file)?;
            global.say(&json!({"key_id": key.id(), "jwk": key.jwk()}), key.id())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Family {
    fn events(&self) -> String {
        self.path("events")
    }

    fn path(&self, last: &str) -> String {
        let name = percent_encoding::utf8_percent_encode(&self.name, percent_encoding::NON_ALPHANUMERIC);
        format!("/v1/chain/{name}/{last}")
    }
}

/// A page of a search, or a file's history.
pub(super) fn print_events(page: &Value, global: &Global) -> Result<()> {
    if global.json {
        return Ok(output::json(page)?);
    }
    global.table(&page["items"], &["occurred_at", "type", "actor", "resource", "event_id", "anchored"])?;
    if let Some(next) = page["next"].as_str() {
        output::more(next);
    }
    Ok(())
}

async fn log(client: &Client, family: &Family, file: Option<&Path>, global: &Global) -> Result<()> {
    let mut events = Vec::new();
    match file.filter(|file| *file != Path::new("-")) {
        Some(file) => {
            events = std::fs::read(file).map_err(|error| Misconfigured(format!("{}: {error}", file.display())))?
        }
        None => _ = std::io::stdin().read_to_end(&mut events)?,
    }
    let accepted: Value = client.json(client.request(Method::POST, &family.events()).body(events)).await?;
    if global.json {
        return Ok(output::json(&accepted)?);
    }
    Ok(accepted["event_ids"].as_array().into_iter().flatten().filter_map(Value::as_str).try_for_each(output::line)?)
}

async fn status(client: &Client, family: Option<String>, global: &Global) -> Result<ExitCode> {
    let response =
        client.exchange(client.request(Method::GET, "/v1/chain/status").query(&[("family", family)])).await?;
    // A status that does not pass is a 503 too, and unlike an outage it is an answer.
    let is_status = response.headers().get("content-type").is_some_and(|kind| kind == "application/json");
    let status: Value = if is_status { response } else { client.accept(response).await? }.json().await?;
    if global.json {
        output::json(&status)?;
    } else {
        let mut families = status.get("families").cloned().unwrap_or_else(|| json!([status]));
        for family in families.as_array_mut().into_iter().flatten() {
            family["anchored_at"] = family["anchor"]["issued_at"].take();
            family["incident"] = family["incident"]["kind"].take();
        }
        let columns =
            ["family", "status", "causes", "backlog", "parked", "lag", "anchored_at", "assurance", "incident"];
        global.table(&families, &columns)?;
    }
    Ok(verdict(status["passing"] == true))
}

async fn verify(client: &Client, family: &Family, r#loop: &str, global: &Global) -> Result<ExitCode> {
    let request =
        client.request(Method::POST, "/v1/chain/verify").json(&json!({"family": family.name, "loop": r#loop}));
    let queued: Value = client.json(request).await?;
    let progress = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let job = loop {
        tokio::time::sleep(POLL).await;
        let job: Value = client.json(client.request(Method::GET, queued["poll_url"].as_str().unwrap_or("/"))).await?;
        if !job["ended_at"].is_null() {
            break job;
        }
        progress.set_length(job["events_total"].as_u64().unwrap_or(0));
        progress.set_position(job["events_checked"].as_u64().unwrap_or(0));
    };
    drop(progress);

    let sentence = match job["error_code"].as_str() {
        None => {
            format!("{} passed its {} verification ({} rows checked).", family.name, r#loop, job["events_checked"])
        }
        Some("integrity_failure") => format!("{} is BREACHED. See `lazaretto incidents list`.", family.name),
        Some(code) => format!("{} could not be verified: {code}.", family.name),
    };
    global.say(&job, &sentence)?;
    Ok(verdict(job["state"] == "ok"))
}

async fn attest(client: &Client, family: &Family, event_id: Uuid, wait: u32, global: &Global) -> Result<()> {
    let query = [("family", family.name.clone()), ("event_id", event_id.to_string())];
    let mut proof: Value = once_anchored(client, "/v1/chain/attest", &query, wait).await?.json().await?;
    if !global.json {
        proof["anchor"]["jws"].take();
    }
    Ok(global.record(&proof)?)
}

impl ReceiptOptions {
    pub(super) async fn fetch(&self, client: &Client, path: &str, query: &[(&str, String)]) -> Result<()> {
        let receipt = once_anchored(client, path, query, self.wait).await?.text().await?;
        match &self.output {
            Some(file) => lazaretto_audit::output::save_line(file, &receipt),
            None => Ok(writeln!(std::io::stdout(), "{receipt}")?),
        }
    }
}

async fn once_anchored(client: &Client, path: &str, query: &[(&str, String)], seconds: u32) -> Result<Response> {
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    loop {
        let response = client.exchange(client.request(Method::GET, path).query(query)).await?;
        if response.status() != StatusCode::CONFLICT || Instant::now() >= deadline {
            return client.accept(response).await;
        }
        tokio::time::sleep(POLL).await;
    }
}
