//! A family's events as NDJSON, for an auditor: a header, the rows in the order of their positions, and a count.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use chrono::{DateTime, Utc};
use futures::TryStreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use sqlx::PgPool;
use uuid::Uuid;

use super::anchor::Boundary;
use super::verifier::rows::{Row, Rules};

pub const FORMAT: &str = "lazaretto.export.v1";

/// The payload passes through as the database's own text, so that no parser rounds a number.
const EVENTS: &str = "select row_to_json(event)::text from (
    select instance_id as instance, epoch, shard, seq, formula_version, source, tenant, submitter, event_id,
        received_at, encode(previous_hash, 'hex') as previous_hash, encode(event_hash, 'hex') as event_hash,
        event_type, actor, resource, occurred_at, payload
    from chain.event_log where family = $1
) as event order by instance, epoch, shard, seq";

/// What the database says of itself. None of it is signed.
#[derive(Deserialize)]
pub struct Header {
    pub format: String,
    pub family: String,
    pub exported_at: DateTime<Utc>,
    pub(super) rules: Rules,
    pub anchor_seqs: BTreeMap<Uuid, i64>,
    pub purged: Vec<Purged>,
    pub incidents: Vec<Incident>,
    pub acknowledged: Vec<Acknowledged>,
}

#[derive(Deserialize)]
pub struct Purged {
    pub instance: Uuid,
    #[serde(flatten)]
    pub boundary: Boundary,
}

#[derive(Deserialize)]
pub struct Incident {
    pub incident_id: i64,
    pub kind: String,
    pub detected_at: DateTime<Utc>,
    pub resolved_by: Option<String>,
    pub resolution_reason: Option<String>,
}

#[derive(Deserialize)]
pub struct Acknowledged {
    pub path: String,
    pub version: Option<String>,
    pub acknowledged_by: String,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub instance: Uuid,
    pub epoch: i32,
    pub shard: i32,
    pub seq: i64,
    formula_version: i32,
    source: String,
    pub tenant: String,
    submitter: String,
    event_id: Uuid,
    pub received_at: DateTime<Utc>,
    previous_hash: String,
    event_hash: String,
    event_type: Option<String>,
    actor: Option<String>,
    resource: Option<String>,
    occurred_at: DateTime<Utc>,
    pub payload: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct End {
    pub events: u64,
}

/// Reads one snapshot, and calls `progress` for each event. Returns how many there were.
pub async fn write(pool: &PgPool, family: &str, out: &mut impl Write, progress: impl Fn()) -> Result<u64> {
    let mut snapshot = pool.begin_with("begin isolation level repeatable read read only").await?;
    let header = sqlx::query_scalar::<_, String>("select chain.export_header($1)::text").bind(family);
    writeln!(out, "{}", header.fetch_one(&mut *snapshot).await?)?;

    let (mut lines, mut events) = (sqlx::query_scalar::<_, String>(EVENTS).bind(family).fetch(&mut *snapshot), 0);
    while let Some(line) = lines.try_next().await? {
        writeln!(out, "{line}")?;
        events += 1;
        progress();
    }
    writeln!(out, r#"{{"events":{events}}}"#)?;
    out.flush()?;
    Ok(events)
}

impl Event {
    /// Which table a row was in is no part of history, so an export does not say.
    pub(super) fn row(&self) -> Row<'_> {
        Row {
            seq: self.seq,
            archived: false,
            archived_through: Some(0),
            formula_version: self.formula_version,
            source: &self.source,
            tenant: &self.tenant,
            submitter: &self.submitter,
            event_id: self.event_id,
            received_at: self.received_at,
            previous_hash: &self.previous_hash,
            event_hash: &self.event_hash,
            event_type: self.event_type.as_deref(),
            actor: self.actor.as_deref(),
            resource: self.resource.as_deref(),
            occurred_at: self.occurred_at,
            payload: Some(self.payload.get()),
            oversized: false,
        }
    }
}
