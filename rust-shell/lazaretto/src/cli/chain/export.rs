//! `lazaretto chain export`

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lazaretto_anchors::Misconfigured;
use reqwest::Method;
use serde_json::{Value, json};

use super::Family;
use crate::cli::client::{Client, Connection};
use crate::cli::{Global, output};
use crate::db::chain::{export, proofs};
use crate::db::{self, Db};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    family: Family,
    /// Only this tenant's events. Without the auditor's login, it uses an API key of that tenant with the scope audit
    #[arg(long)]
    tenant: Option<String>,
    /// [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Options {
    pub(super) async fn run(self, connection: &Connection, global: &Global) -> Result<()> {
        let Some(file) = &self.output else {
            return self.write(&mut BufWriter::new(std::io::stdout()), connection, global).await.map(drop);
        };
        let draft = output::draft_beside(file)?;
        let events = self.write(&mut BufWriter::new(draft.as_file()), connection, global).await?;
        draft.persist(file)?;
        Ok(global.say(&json!({"events": events}), &format!("Exported {events} events to {}.", file.display()))?)
    }

    /// Returns the number of events.
    async fn write(&self, out: &mut impl Write, connection: &Connection, global: &Global) -> Result<u64> {
        let (config, style) = (global.config()?, ProgressStyle::with_template("{spinner} {human_pos} events")?);
        let progress = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        let Some(tenant) = &self.tenant else {
            return export::write(&db::pool(&config, "auditor").await?, &self.family.name, out, || progress.inc(1))
                .await;
        };

        let mut lines = 0;
        let copy = |bytes: &[u8]| {
            lines += bytes.iter().filter(|byte| **byte == b'\n').count() as u64;
            progress.set_position(lines);
            out.write_all(bytes)
        };
        if config.database("auditor").is_ok() {
            self.read_database(&db::pool(&config, "auditor").await?, tenant, copy).await?;
        } else {
            self.read_api(&connection.client()?, tenant, copy).await?;
        }
        out.flush()?;
        Ok(lines.saturating_sub(2))
    }

    async fn read_database(
        &self,
        db: &Db,
        tenant: &str,
        mut copy: impl FnMut(&[u8]) -> std::io::Result<()>,
    ) -> Result<()> {
        let mut cursor = None;
        loop {
            let page = proofs::export_tenant(db, &self.family.name, tenant, cursor.as_ref()).await?;
            copy(page.lines.as_bytes())?;
            cursor = page.next;
            if cursor.is_none() {
                return Ok(());
            }
        }
    }

    async fn read_api(
        &self,
        client: &Client,
        tenant: &str,
        mut copy: impl FnMut(&[u8]) -> std::io::Result<()>,
    ) -> Result<()> {
        let mut response = client.send(client.request(Method::GET, &self.family.path("export"))).await?;
        let mut start = Vec::new();
        while !start.contains(&b'\n')
            && let Some(chunk) = response.chunk().await?
        {
            start.extend(chunk);
        }
        let header: Value = serde_json::from_slice(start.split(|byte| *byte == b'\n').next().unwrap_or_default())?;
        ensure!(header["tree"]["tenant"] == tenant, Misconfigured(format!("the API key is not one of {tenant}")));
        copy(&start)?;
        while let Some(chunk) = response.chunk().await? {
            copy(&chunk)?;
        }
        Ok(())
    }
}
