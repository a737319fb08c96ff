//! `lazaretto files …`

use std::process::ExitCode;

use anyhow::Result;
use nix::sys::termios::{self, LocalFlags, SetArg};
use reqwest::{Method, RequestBuilder, header};
use serde_json::{Value, json};
use uuid::Uuid;

use super::client::{Client, Connection, Waiting};
use super::labels::{Changes, Meta};
use super::{Global, download, output, verdict};
use crate::api::TicketRequest;
use crate::db::quarantine::files::{Deleted, File, Filter, Page, Paging};
use crate::db::quarantine::operator;

#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List files, newest first
    List {
        #[command(flatten)]
        selection: Selection,
        /// Write every match as CSV
        #[arg(long)]
        csv: bool,
    },
    /// Change a file's name, folder or metadata. An empty value removes a key of the metadata
    Change {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        changes: Changes,
    },
    /// Show what the key's tenant has used of its quotas
    Usage,
    /// Show the policy in force for the key's tenant
    Policy,
    /// Show one file
    Show {
        id: Uuid,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Show what has happened to a file
    History {
        id: Uuid,
        #[command(flatten)]
        paging: Paging,
    },
    /// Get a receipt for a file's upload and verdict, which `lazaretto audit` checks
    Receipt {
        id: Uuid,
        #[command(flatten)]
        options: super::chain::ReceiptOptions,
    },
    /// List the parts inside a file
    Contents { id: Uuid },
    /// List who has downloaded a file
    Downloaders { id: Uuid },
    /// Print a short-lived link to a viewable file
    Link {
        id: Uuid,
        /// How long it works, up to 3600 [default: 300]
        #[arg(long, value_name = "SECONDS")]
        expires_in: Option<i32>,
    },
    /// Mint a ticket with which a browser can upload
    Ticket {
        #[command(flatten)]
        wanted: TicketRequest,
        #[command(flatten)]
        meta: Meta,
    },
    /// Save a viewable file
    Download(download::Options),
    /// Accept a document (needs --actor)
    Accept(Target),
    /// Reject a document (needs --actor)
    Reject {
        #[command(flatten)]
        target: Target,
        /// Why, in up to 500 characters
        #[arg(long)]
        reason: Option<String>,
    },
    /// Release a skipped file, as a supervisor (needs --actor)
    Override {
        #[command(flatten)]
        target: Target,
        /// How you know that the file is safe, in 8 to 500 characters
        #[arg(long)]
        reason: String,
    },
    /// Scan an encrypted file with the password on standard input
    Unlock {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        waiting: Waiting,
    },
    /// Refuse a blocked file for good, as a supervisor (needs --actor)
    Refuse {
        #[command(flatten)]
        target: Target,
        /// Why, in up to 500 characters
        #[arg(long)]
        reason: String,
    },
    /// Scan one file again, or with an operator's database login all that match
    Rescan {
        #[arg(required_unless_present = "Matching", conflicts_with = "Matching")]
        id: Option<Uuid>,
        /// Only if the file is still at this revision
        #[arg(long, requires = "id")]
        revision: Option<i32>,
        #[command(flatten)]
        matching: Matching,
    },
    /// Delete a file's bytes and labels, or those of every file that matches a filter
    Delete {
        #[arg(conflicts_with_all = ["Filter", "Meta"])]
        id: Option<Uuid>,
        /// Only if the file is still at this revision
        #[arg(long, requires = "id")]
        revision: Option<i32>,
        #[command(flatten)]
        selection: Selection,
        /// Delete the files that match. Without it they are only counted
        #[arg(long)]
        yes: bool,
    },
}

#[derive(clap::Args)]
struct Selection {
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    meta: Meta,
}

#[derive(clap::Args)]
struct Target {
    id: Uuid,
    /// Only if the file is still at this revision
    #[arg(long)]
    revision: Option<i32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "In bulk")]
struct Matching {
    /// clean, infected, skipped or error
    #[arg(long, visible_alias = "status")]
    scan_status: Option<String>,
    /// The signature that blocked them
    #[arg(long)]
    signature: Option<String>,
    /// Scanned at or after this date or time (UTC unless it has an offset)
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<chrono::DateTime<chrono::Utc>>,
    /// Scanned before this date or time
    #[arg(long, value_name = "TIME", value_parser = time)]
    before: Option<chrono::DateTime<chrono::Utc>>,
    /// Only this tenant's files
    #[arg(long)]
    tenant: Option<String>,
}

pub async fn run(Options { command, connection }: Options, global: &Global) -> Result<ExitCode> {
    let decide = async |target: Target, action: &str, body: Option<Value>| -> Result<()> {
        let client = connection.client()?;
        let request = target.request(&client, Method::POST, action);
        let file: File = client.json(body.into_iter().fold(request, |request, body| request.json(&body))).await?;
        Ok(global.record(&file)?)
    };
    match command {
        Command::List { selection, csv } => list(&connection.client()?, &selection, csv, global).await?,
        Command::Change { target, changes } => {
            let client = connection.client()?;
            global.record(&changes.send(&client, target.request(&client, Method::PATCH, "")).await?)?;
        }
        Command::Usage => global.record(&connection.client()?.get("/v1/usage").await?)?,
        Command::Policy => super::policy::print_with_sources(&connection.client()?.get("/v1/policy").await?, global)?,
        Command::Show { id, waiting } => {
            let client = connection.client()?;
            let file = waiting.file(&client, client.request(Method::GET, &format!("/v1/files/{id}"))).await?;
            global.record(&file)?;
            return Ok(verdict(waiting.is_satisfied(&file)));
        }
        Command::History { id, paging } => {
            let client = connection.client()?;
            let history =
                client.json(client.request(Method::GET, &format!("/v1/files/{id}/history")).query(&paging)).await?;
            super::chain::print_events(&history, global)?;
        }
        Command::Receipt { id, options } => {
            options.fetch(&connection.client()?, &format!("/v1/files/{id}/receipt"), &[]).await?
        }
        Command::Contents { id } => {
            let parts = connection.client()?.all_pages(&format!("/v1/files/{id}/contents")).await?;
            global.table(&parts, &["status", "reason", "traits", "size_bytes", "media_type", "path"])?;
        }
        Command::Downloaders { id } => {
            let people = connection.client()?.all_pages(&format!("/v1/files/{id}/downloaders")).await?;
            global.table(&people, &["actor", "downloads", "first_at", "last_at"])?;
        }
        Command::Link { id, expires_in } => {
            let client = connection.client()?;
            let request = client.request(Method::POST, &format!("/v1/files/{id}/links"));
            let link: Value = client.json(request.json(&json!({"expires_in": expires_in}))).await?;
            global.say(&link, link["url"].as_str().unwrap_or_default())?;
        }
        Command::Ticket { mut wanted, meta } => {
            wanted.metadata = Some(json!(meta.pairs()));
            let client = connection.client()?;
            let request = client.request(Method::POST, "/v1/upload-tickets").json(&wanted);
            global.record(&client.json::<Value>(request).await?)?;
        }
        Command::Download(options) => download::run(options, &connection.client()?, global).await?,
        Command::Accept(target) => decide(target, "/accept", None).await?,
        Command::Reject { target, reason } => decide(target, "/reject", Some(json!({"reason": reason}))).await?,
        Command::Override { target, reason } => {
            decide(target, "/scan-override", Some(json!({"reason": reason}))).await?
        }
        Command::Unlock { target, waiting } => {
            let client = connection.client()?;
            let request = target.request(&client, Method::POST, "/unlock").json(&json!({"password": read_password()?}));
            let file = waiting.file(&client, request).await?;
            global.record(&file)?;
            return Ok(verdict(waiting.is_satisfied(&file)));
        }
        Command::Refuse { target, reason } => decide(target, "/refuse", Some(json!({"reason": reason}))).await?,
        Command::Rescan { id: Some(id), revision, .. } => decide(Target { id, revision }, "/rescan", None).await?,
        Command::Rescan { matching, .. } => matching.rescan(global).await?,
        Command::Delete { id: None, selection, yes, .. } => {
            delete_matching(&connection.client()?, selection, yes, global).await?
        }
        Command::Delete { id: Some(id), revision, .. } => {
            let (client, target) = (connection.client()?, Target { id, revision });
            client.send(target.request(&client, Method::DELETE, "")).await?;
            global.say(&json!({"id": target.id, "deleted": true}), &format!("Deleted {}", target.id))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// One line of the standard input. A terminal does not show it.
fn read_password() -> Result<String> {
    let (input, mut line) = (std::io::stdin(), String::new());
    let terminal = termios::tcgetattr(&input).ok();
    if let Some(mut silent) = terminal.clone() {
        silent.local_flags = (silent.local_flags - LocalFlags::ECHO) | LocalFlags::ECHONL;
        termios::tcsetattr(&input, SetArg::TCSANOW, &silent)?;
        eprint!("Password: ");
    }
    let read = input.read_line(&mut line);
    terminal.iter().try_for_each(|terminal| termios::tcsetattr(&input, SetArg::TCSANOW, terminal))?;
    read?;
    Ok(line.trim_end_matches(['\r', '\n']).to_owned())
}

async fn delete_matching(client: &Client, mut selection: Selection, yes: bool, global: &Global) -> Result<()> {
    let mut total = Deleted { dry_run: !yes, ..Deleted::default() };
    loop {
        let page: Deleted = client.json(selection.request(client, Method::DELETE).query(&[("dry_run", !yes)])).await?;
        total.files += page.files;
        total.bytes += page.bytes;
        total.on_hold += page.on_hold;
        selection.filter.cursor = page.next;
        if page.next.is_none() || selection.filter.limit.is_some() {
            break;
        }
    }
    let Deleted { files, bytes, on_hold, .. } = total;
    let (what, advice) = if yes { ("deleted", "") } else { ("that would be deleted", " Add --yes to delete them.") };
    Ok(global
        .say(&total, &format!("Files {what}: {files}, of {bytes} bytes. Kept by a legal hold: {on_hold}.{advice}"))?)
}

async fn list(client: &Client, selection: &Selection, csv: bool, global: &Global) -> Result<()> {
    let request = selection.request(client, Method::GET);
    if csv {
        return client.print_csv(request).await;
    }
    let page: Page = client.json(request).await?;
    if global.json {
        return Ok(output::json(&page)?);
    }
    let columns = ["id", "status", "reason", "review_status", "size_bytes", "folder", "name"];
    let mut rows = serde_json::to_value(&page.items)?;
    for (index, file) in page.items.iter().enumerate() {
        rows[index]["status"] = file.status().into();
    }
    global.table(&rows, &columns)?;
    if let Some(next) = page.next {
        output::more(next);
    }
    Ok(())
}

impl Selection {
    fn request(&self, client: &Client, method: Method) -> RequestBuilder {
        client.request(method, "/v1/files").query(&self.filter).query(&self.meta.query())
    }
}

impl Target {
    fn request(&self, client: &Client, method: Method, action: &str) -> RequestBuilder {
        let request = client.request(method, &format!("/v1/files/{}{action}", self.id));
        self.revision.into_iter().fold(request, |request, at| request.header(header::IF_MATCH, format!("\"{at}\"")))
    }
}

impl Matching {
    async fn rescan(&self, global: &Global) -> Result<()> {
        let db = global.operator().await?;
        let (mut requeued, mut after) = (0, None);
        loop {
            let [status, signature, tenant] = [&self.scan_status, &self.signature, &self.tenant].map(Option::as_deref);
            let batch =
                operator::rescan_matching(&db, status, signature, self.from, self.before, tenant, after).await?;
            let Some(last) = batch.last() else { break };
            (requeued, after) = (requeued + batch.len(), Some(*last));
        }
        Ok(global.say(&json!({"requeued": requeued}), &format!("Files requeued: {requeued}"))?)
    }
}

fn time(text: &str) -> Result<chrono::DateTime<chrono::Utc>, &'static str> {
    let forms = [text.to_owned(), format!("{text}Z"), format!("{text}T00:00:00Z")];
    forms.iter().find_map(|form| form.parse().ok()).ok_or("write it like 2027-01-31 or 2027-01-31T14:00:00+01:00")
}
