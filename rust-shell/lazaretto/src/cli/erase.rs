//! `lazaretto erase`

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Global, output, verdict};
use crate::db::Db;
use crate::db::chain::proofs::{self, Erasure};
use crate::db::quarantine::proofs::erase;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    tenant: String,
    #[command(flatten)]
    subject: Subject,
    /// Only events of this family. May be repeated [default: all]
    #[arg(long = "family", value_name = "FAMILY")]
    families: Vec<String>,
    /// Why. It is kept, so name the request and not the person
    #[arg(long)]
    reason: String,
    /// Erase. Without it, only list what would go and what would stay
    #[arg(long)]
    yes: bool,
    /// Wait until the events are gone, and exit 1 if they are not in time
    #[arg(long)]
    wait: bool,
    /// The most seconds to wait
    #[arg(long, default_value_t = 300, requires = "wait", value_name = "SECONDS")]
    timeout: u32,
}

#[derive(clap::Args, Serialize)]
#[group(required = true, multiple = true)]
struct Subject {
    /// The `sub` of their tokens, which events have as their actor
    #[arg(long, value_name = "SUB")]
    person: Option<String>,
    /// A file to delete with all its events. May be repeated
    #[arg(long = "file", value_name = "ID")]
    files: Vec<Uuid>,
    /// An event. May be repeated
    #[arg(long = "event", value_name = "ID")]
    events: Vec<Uuid>,
}

pub async fn run(options: Options, global: &Global) -> Result<ExitCode> {
    let (db, mut subject) = (global.operator().await?, json!(options.subject));
    subject["families"] = json!(options.families);
    let mut plan = erase(&db, &options.tenant, subject, &options.reason, options.yes).await?;
    let id = plan["erasure_id"].as_str().and_then(|id| id.parse::<Uuid>().ok());

    let (passes, sentence) = match id {
        None if plan["refused_by"] != json!([]) => (false, "This erasure would be refused.".to_owned()),
        None if options.yes => (true, "There is nothing to erase.".to_owned()),
        None => (true, "Nothing was erased: this was a dry run. Add --yes to erase.".to_owned()),
        Some(id) if !options.wait => (true, format!("The erasure {id} has begun. chain.erasure_list follows it.")),
        Some(id) => {
            let Erasure { events_waiting, events_erased, awaits_signature } = wait(&db, id, options.timeout).await?;
            (plan["events_erased"], plan["events_waiting"]) = (events_erased.into(), events_waiting.into());
            let cause = match awaits_signature {
                true => "The emitter signs it only with `sign_erasures`.",
                false => "It needs an archiver, a passing chain and no hold.",
            };
            match events_waiting {
                0 => (true, format!("The erasure {id} is done: {events_erased} events are erased.")),
                _ => (false, format!("{events_waiting} events of the erasure {id} still wait. {cause}")),
            }
        }
    };
    if !global.json {
        describe(&plan, global)?;
    }
    global.say(&plan, &sentence)?;
    Ok(verdict(passes))
}

async fn wait(db: &Db, id: Uuid, seconds: u32) -> Result<Erasure> {
    let deadline = Instant::now() + Duration::from_secs(seconds.into());
    loop {
        let erasure = proofs::erasure(db, id).await?;
        if erasure.events_waiting == 0 || Instant::now() >= deadline {
            return Ok(erasure);
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

fn describe(plan: &Value, global: &Global) -> Result<()> {
    for (key, columns) in [
        ("files", &["outcome", "file_id", "name", "why"][..]),
        ("events", &["outcome", "family", "type", "count", "why"]),
    ] {
        if plan[key] != json!([]) {
            global.table(&plan[key], columns)?;
            output::line("")?;
        }
    }
    for obstacle in plan["refused_by"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        output::line(&format!("Forbidden by {obstacle}."))?;
    }
    Ok(())
}
