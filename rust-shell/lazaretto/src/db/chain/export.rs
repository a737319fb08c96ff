//! Writes a family's events in the format of `lazaretto_proof::export`.

use std::io::Write;

use futures::TryStreamExt;

use crate::db::Db;

const HEADER: &str = "select chain.export_header($1)::text";
const PURGED: &str = "select * from chain.export_purged($1)";
/// The payload passes through as the database's own text, so that no parser rounds a number.
const EVENTS: &str = "select case when formula_version = 0 and payload = '{}' then json_build_object(
    'gone', 'erased', 'instance', instance, 'epoch', epoch, 'shard', shard, 'seq', seq, 'tenant', tenant,
    'previous_hash', previous_hash, 'event_hash', event_hash
) else row_to_json(event) end::text from (
    select instance_id as instance, epoch, shard, seq, formula_version, source, tenant, submitter, event_id,
        received_at, encode(previous_hash, 'hex') as previous_hash, encode(event_hash, 'hex') as event_hash,
        event_type, actor, resource, occurred_at, payload
    from chain.event_log where family = $1
) as event order by instance, epoch, shard, seq";

/// Reads one snapshot, and calls `progress` for each event. Returns how many there were.
pub async fn write(db: &Db, family: &str, out: &mut impl Write, progress: impl Fn()) -> anyhow::Result<u64> {
    let mut snapshot = db.pool.begin_with("begin isolation level repeatable read read only").await?;
    writeln!(out, "{}", sqlx::query_scalar::<_, String>(HEADER).bind(family).fetch_one(&mut *snapshot).await?)?;

    let mut events = 0;
    for query in [PURGED, EVENTS] {
        let mut lines = sqlx::query_scalar::<_, String>(query).bind(family).fetch(&mut *snapshot);
        while let Some(line) = tokio::time::timeout(db.time_limit, lines.try_next()).await?? {
            writeln!(out, "{line}")?;
            events += 1;
            progress();
        }
    }
    writeln!(out, r#"{{"events":{events}}}"#)?;
    out.flush()?;
    Ok(events)
}

#[cfg(test)]
#[tokio::test]
async fn statements_fit_the_schema() {
    let (text, columns) = (<String as sqlx::Type<sqlx::Postgres>>::type_info, <String as crate::db::Row>::columns());
    for sql in [HEADER, PURGED, EVENTS] {
        crate::db::tests::assert_fits(sql, &[text()], &columns).await;
    }
}
