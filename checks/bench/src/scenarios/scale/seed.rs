//! Fills an installation in minutes with what would take hours to upload and log.

use std::fmt::Write;

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use lazaretto_proof::format::{Event, Shard, Tip, ZERO_HASH, route, sha256};
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use uuid::Uuid;

use crate::rig::{Kind, Site};

/// Files and events are spread evenly over this many days, up to now.
const DAYS: i64 = 12;
pub const FILES_A_FOLDER: usize = 20;
pub const EVENTS_A_RESOURCE: usize = 5;
pub const EVENTS_AN_ACTOR: usize = 100;

/// How many there are, and how to name each.
#[derive(Clone, Copy)]
pub struct Seeded {
    pub files: usize,
    pub events: usize,
    began: DateTime<Utc>,
}

impl Seeded {
    pub async fn fill(site: &mut Site<'_>, files: usize, events: usize) -> Result<Self> {
        let began = DateTime::from_timestamp_secs(Utc::now().timestamp() - DAYS * 86_400).unwrap_or_default();
        let seeded = Self { files, events, began };
        // The first scrub is of the empty chain, and the next comes after the run.
        site.sql(r#"select chain.set_policy('{"scrub_interval": "1 day"}')"#).await?;
        site.until("bool_and(status = 'healthy') from chain.status").await?;
        site.stop();
        let (mut one, mut other) = tokio::try_join!(loader(site), loader(site))?;
        tokio::try_join!(seeded.write_files(&mut one), seeded.write_events(&mut other))?;
        // Only with both committed can vacuum mark the pages as visible to all.
        site.sql("vacuum analyze quarantine.files, quarantine.rechecks, quarantine.metadata_index").await?;
        site.sql(&format!(
            "select quarantine._stage_file_event(files, quarantine._service('bench'), 'file.downloaded')
             from quarantine.files, generate_series(1, 100) where id = '{}'",
            seeded.file_with_history()
        ))
        .await?;
        site.sql("checkpoint").await?;
        site.serve(Kind::NoScanner).await?;
        site.anchored().await?;
        Ok(seeded)
    }

    pub fn event_time(self, number: usize) -> DateTime<Utc> {
        self.began + TimeDelta::microseconds(DAYS * 86_400_000_000 / self.events as i64 * number as i64)
    }

    pub fn event_id(self, number: usize) -> Uuid {
        Uuid::from_u128((self.event_time(number).timestamp_millis() as u128) << 80 | 7 << 76 | number as u128)
    }

    pub fn file_with_history(self) -> Uuid {
        self.event_id(1)
    }

    /// One in 50 is held. All but the numbers in its labels and its uploader is the same for each.
    async fn write_files(self, db: &mut PgConnection) -> Result<()> {
        let (files, began, first) = (self.files, self.began, self.file_with_history());
        let rebuild = drop_indexes(db, "quarantine.files").await?;
        let insert = format!(
            "insert into quarantine.files (
                id, created_at, tenant, name, folder, uploaded_by, submitter, object_key, size_bytes, sha256, due_at,
                upload_state, scan_status, reason, was_blocked, media_type, block_digests, backend, engine, definitions,
                definitions_at, scanned_at, metadata
            )
            select case n when 0 then '{first}' else quarantine._first_id_at(at) end, at,
                'default', 'letter-' || n || '.pdf', 'case-' || n / {FILES_A_FOLDER},
                'user-' || n / {FILES_A_FOLDER}, 'bench', 'files/seeded/' || n, 200000,
                sha256(n::text::bytea), null, 'complete',
                case when held then 'skipped' else 'clean' end, case when held then 'encrypted' end, held,
                'application/pdf', sha256(''), 'clamd', '1.4.6', '1', at, at,
                jsonb_build_object('case', (n / {FILES_A_FOLDER})::text)
            from generate_series(0, {files} - 1) as n,
                lateral (select '{began}'::timestamptz + interval '{DAYS} days' * n / {files}, n % 50 = 0) as it (at, held);
            insert into quarantine.metadata_index (digest, file_id)
            select quarantine._metadata_digests(tenant, metadata), id from quarantine.files order by 1, 2;
            insert into quarantine.rechecks (file_id, generation, scanned_at, definitions, definitions_at, due_at)
            select id, generation, scanned_at, definitions, definitions_at, now() + interval '1 day'
            from quarantine.files where created_at > now() - interval '7 days'"
        );
        each(db, &[&insert, &rebuild]).await
    }

    /// A true chain in the family `audit`, hashed here. The verifier is told that it has seen it already.
    async fn write_events(self, db: &mut PgConnection) -> Result<()> {
        let epoch = "select instance_id, shard_count from chain.epochs where family = 'audit'";
        let (instance, count) = sqlx::query_as(epoch).fetch_one(&mut *db).await?;
        let shard =
            |number| Shard { instance, family: "audit".into(), epoch: 1, number, count, opened_from: ZERO_HASH.into() };
        let mut shards: Vec<(Shard, Tip)> = (0..count).map(|number| (shard(number), shard(number).origin())).collect();

        // Rows that are copied into a new, unlogged table are written once and need no vacuum.
        let rebuild = drop_indexes(db, "chain.events").await?;
        let prepare = "create temporary table earlier as table chain.events; truncate chain.events;
            alter table chain.events set unlogged";
        each(db, &["begin", prepare, "truncate chain.events"]).await?;
        let columns = "copy chain.events (
            instance_id, family, epoch, shard, seq, formula_version, source, tenant, submitter, event_id, received_at,
            occurred_at, event_type, actor, resource, previous_hash, event_hash, payload
        ) from stdin (freeze)";
        let (mut copy, mut rows) = (db.copy_in_raw(columns).await?, String::new());
        for number in 0..self.events {
            let (shard, tip) = &mut shards[route(self.event_id(number)) as usize % count as usize];
            self.write_event(number, shard, tip, &mut rows)?;
            if rows.len() > 1 << 17 || number + 1 == self.events {
                copy.send(rows.as_bytes()).await?;
                rows.clear();
            }
        }
        copy.finish().await?;

        for (Shard { number, .. }, Tip { seq, hash }) in shards {
            let place = format!("instance_id = '{instance}' and shard = {number}");
            let advance = format!(
                r"update chain.heads set seq = {seq}, hash = '\x{hash}' where {place};
                  update chain.checkpoints set cursor_seq = {seq}, cursor_hash = '\x{hash}', target_seq = {seq},
                      target_hash = '\x{hash}' where {place} and loop = 'tail'"
            );
            each(db, &[&advance]).await?;
        }
        each(db, &["insert into chain.events table earlier", "commit", &rebuild, "analyze chain.events"]).await
    }

    fn write_event(self, number: usize, shard: &Shard, tip: &mut Tip, rows: &mut String) -> std::fmt::Result {
        let kind = ["invoice.created", "invoice.approved", "invoice.paid"][number % 3];
        let actor = format!("user-{}", number % self.events.div_ceil(EVENTS_AN_ACTOR));
        let resource = format!("invoice/{}", number / EVENTS_A_RESOURCE);
        let payload = json!({"type": kind, "actor": actor, "resource": resource, "data": {"amount": number % 9000}});
        let (seq, event_id, received_at) = (tip.seq + 1, self.event_id(number), self.event_time(number));
        let (source, tenant, submitter, previous_hash) = ("lazaretto", "default", "bench", &*tip.hash);
        let event = Event { seq, source, tenant, submitter, event_id, received_at, previous_hash, payload: &payload };
        let (hash, time) = (sha256(&shard.envelope(&event)), received_at.to_rfc3339_opts(SecondsFormat::Micros, true));
        writeln!(
            rows,
            "{}\taudit\t1\t{}\t{seq}\t1\t{source}\t{tenant}\t{submitter}\t{event_id}\t{time}\t{time}\t{kind}\t{actor}\t\
             {resource}\t\\\\x{previous_hash}\t\\\\x{hash}\t{payload}",
            shard.instance, shard.number
        )?;
        *tip = Tip { seq, hash };
        Ok(())
    }
}

/// A session that the guards on history let through, with memory to sort in.
async fn loader(site: &Site<'_>) -> Result<PgConnection> {
    let mut db = PgConnection::connect(&site.db_url).await?;
    each(&mut db, &["set session_replication_role = replica; set maintenance_work_mem = '1GB'; set jit = off"]).await?;
    Ok(db)
}

/// Drops all that no foreign key needs, and returns the statements that bring them back.
async fn drop_indexes(db: &mut PgConnection, table: &str) -> Result<String> {
    let statements = "
        select
            string_agg(case when conname is null then 'drop index ' || indexrelid::regclass
                else format('alter table %s drop constraint %I', $1, conname) end, ';'),
            string_agg(case when conname is null then pg_get_indexdef(indexrelid)
                else format('alter table %s add constraint %I %s', $1, conname, pg_get_constraintdef(own.oid)) end, ';')
        from pg_index left join pg_constraint as own on conindid = indexrelid and conrelid = indrelid
        where indrelid = $1::regclass and indexrelid not in (select conindid from pg_constraint where contype = 'f')";
    let (drop, rebuild): (String, String) = sqlx::query_as(statements).bind(table).fetch_one(&mut *db).await?;
    each(db, &[&drop]).await?;
    Ok(rebuild)
}

async fn each(db: &mut PgConnection, statements: &[&str]) -> Result<()> {
    for statement in statements {
        sqlx::raw_sql(AssertSqlSafe(*statement)).execute(&mut *db).await?;
    }
    Ok(())
}
