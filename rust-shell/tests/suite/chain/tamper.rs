//! The tamper matrix: every corruption, made by a superuser, behind the tail and ahead of it.

use serde_json::Value;

use super::rig::Rig;

/// The kind that must latch, and the corruption. `$row` is the victim, `$seq` its seq, `$last` the seq of the last
/// row, and `$anchor` that of the newest anchor.
const CORRUPTIONS: &[(&str, &str)] = &[
    ("missing_seq", "delete from chain.events where $row"),
    ("duplicate_seq", "select drill.copy_row($family, $seq, '{}')"),
    ("out_of_order", "update chain.events set seq = 2 * $seq + 1 - seq where $shard and seq in ($seq, $seq + 1)"),
    ("wrong_link", "update chain.events set previous_hash = sha256('') where $row; select drill.rehash($family, $seq)"),
    ("wrong_hash", "update chain.events set payload = jsonb_set(payload, '{data, n}', '0.2') where $row"),
    ("wrong_hash", "update chain.events set tenant = 'other' where $row"),
    // serde_json's own reader would take this for the value that it replaces.
    (
        "wrong_hash",
        "update chain.events set payload = jsonb_set(
            payload, '{data}', jsonb_build_object('$serde_json::private::RawValue', payload ->> 'data')
        ) where $row",
    ),
    ("wrong_formula", "update chain.events set formula_version = 2 where $row"),
    ("wrong_source", "update chain.events set source = 'other' where $row; select drill.rehash($family, $seq)"),
    (
        "wrong_shard",
        "update chain.events set event_id = drill.id_for_shard(1) where $row; select drill.rehash($family, $seq)",
    ),
    ("derived_mismatch", "update chain.events set actor = 'sam' where $row"),
    ("derived_mismatch", "update chain.events set occurred_at = occurred_at - interval '1 year' where $row"),
    (
        "outside_rules",
        "update chain.events set payload = payload || jsonb_build_object('note', 'x') where $row;
        select drill.rehash($family, $seq)",
    ),
    (
        "outside_rules",
        "update chain.events set payload = payload || jsonb_build_object('type', 'x'), event_type = 'x' where $row;
        select drill.rehash($family, $seq)",
    ),
    // The same double as before, and so the same hash.
    (
        "unsafe_number",
        "update chain.events set payload = jsonb_set(payload, '{data, n}', '0.10000000000000001') where $row",
    ),
    ("oversized_row", "update chain.events set payload = to_jsonb(repeat('x', 4200000)) where $row"),
    ("undecodable_row", "update chain.events set received_at = 'infinity' where $row"),
    ("undecodable_row", "update chain.events set tenant = null where $row"),
    ("undecodable_row", "update chain.events set payload = (repeat('[', 500) || repeat(']', 500))::jsonb where $row"),
    ("missing_head", "delete from chain.heads where $shard"),
    ("extra_head", "select drill.copy_head($family, jsonb_build_object('shard', 2))"),
    ("orphan_head", "select drill.copy_head($family, jsonb_build_object('epoch', 2))"),
    ("head_mismatch", "update chain.heads set hash = sha256('') where $shard"),
    ("head_mismatch", "delete from chain.events where $shard and seq = $last"),
    ("rows_beyond_head", "select drill.copy_row($family, $seq, jsonb_build_object('seq', $last + 1))"),
    ("bad_genesis", "update chain.epochs set opened_from = sha256('') where family = $family"),
    ("bad_genesis", "update chain.events set previous_hash = sha256('') where $shard and seq = 1"),
    (
        "bad_epoch_link",
        "insert into chain.epochs (instance_id, epoch, family, shard_count, opened_from)
        select instance_id, 2, family, 2, sha256('') from chain.instances where family = $family",
    ),
    ("foreign_rows", "select drill.copy_row($family, $seq, jsonb_build_object('instance_id', gen_random_uuid()))"),
    ("foreign_rows", "select drill.copy_row($family, $seq, jsonb_build_object('epoch', 2))"),
    ("foreign_rows", "select drill.copy_row($family, $seq, jsonb_build_object('shard', 2))"),
    (
        "archive_boundary",
        "with moved as (delete from chain.events where $row returning *) insert into chain.archived_events table moved",
    ),
    ("archive_boundary", "insert into chain.archived_events select * from chain.events where $row"),
    ("archive_boundary", "update chain.heads set archived_through = $seq where $shard"),
    (
        "manifest_divergence",
        "update chain.events set payload = payload - 'data' where $row; select drill.rewrite($family, $seq)",
    ),
    (
        "manifest_divergence",
        "delete from chain.events where $shard and seq > $seq; select drill.rewrite($family, $seq)",
    ),
    (
        "bad_anchor",
        "update chain.anchors set jws = left(jws, -8) || 'AAAAAAAA' where family = $family and seq = $anchor",
    ),
    (
        "bad_anchor",
        "update chain.anchors set manifest = jsonb_set(manifest, '{tips, 0, seq}', '1')
        where family = $family and seq = $anchor",
    ),
    (
        "rollback",
        "delete from chain.anchors where family = $family and seq = $anchor;
        update chain.instances set anchor_seq = $anchor - 1 where family = $family",
    ),
];

struct Case {
    family: String,
    kind: &'static str,
    sql: String,
}

fn cases() -> Vec<Case> {
    let sides = [("behind", 3, 8, 2), ("ahead", 11, 16, 3)];
    let case = |number: usize, (side, seq, last, anchor): (&str, i32, i32, i32)| {
        let (family, (kind, sql)) = (format!("drill_{side}_{number}"), CORRUPTIONS[number]);
        let sql = sql
            .replace("$row", "$shard and seq = $seq")
            .replace("$shard", "family = $family and shard = 0")
            .replace("$family", &format!("'{family}'"))
            .replace("$seq", &seq.to_string())
            .replace("$last", &last.to_string())
            .replace("$anchor", &anchor.to_string());
        Case { family, kind, sql }
    };
    (0..CORRUPTIONS.len()).flat_map(|number| sides.map(|side| case(number, side))).collect()
}

#[tokio::test]
async fn each_corruption_latches_its_kind_until_it_is_resolved() {
    let (rig, cases) = (Rig::new().await, cases());
    rig.sql(include_str!("tamper.sql")).await;
    for Case { family, .. } in &cases {
        rig.sql(&format!("select chain.register_family('{family}', 2, p_type_prefixes => '{{invoice.}}')")).await;
    }
    let workers = rig.workers().await;
    rig.sql("select drill.append(family, 1) from chain.families where family like 'drill%'").await;
    rig.settle().await;

    // With the verifier away, half of the families get eight more rows in each shard, and an anchor over them.
    drop(workers.verifier);
    rig.sql("select drill.append(family, 2) from chain.families where family like 'drill_ahead%'").await;
    rig.until(&format!(
        "select count(*) = {} from chain.anchors where family like 'drill%' and seq = 3 and submitted_at is not null",
        CORRUPTIONS.len()
    ))
    .await;
    drop(workers.emitter);
    assert!(
        rig.get::<bool>("select bool_and(verified_through = 8) from chain.shard_status where family like 'drill%'")
            .await
    );

    rig.sql("select drill.back_up_and_unguard()").await;
    for Case { sql, .. } in &cases {
        rig.tamper(sql).await;
    }
    rig.skip_to_next_heartbeat().await;
    rig.skip_to_next_scrub().await;
    let _verifier = rig.start("verifier");
    rig.until("select bool_and(status = 'breached') from chain.status where family like 'drill%'").await;

    for Case { family, kind, sql } in &cases {
        let latched =
            format!("select string_agg(distinct kind, ',') from chain.incident_list where family = '{family}'");
        assert_eq!(rig.get::<String>(&latched).await, *kind, "{sql}");
        let (code, status) = rig.status(family).await;
        assert_eq!((code, &status["incident"]["kind"]), (503, &Value::from(*kind)));
    }
    let (code, status) = rig.status("audit").await;
    assert_eq!((code, status["incident"].is_null()), (200, true), "a breach stays in its family");

    // A manual run finds it again, so nothing can be resolved.
    let resolve_all = "select chain.incident_resolve(incident_id, 'Restored from the backup', 'The drill''s own copy')
        from chain.incident_list where resolved_at is null";
    verify_all(&rig).await;
    assert!(rig.get::<bool>("select bool_and(error_code = 'integrity_failure') from chain.jobs").await);
    let admin = rig.connect_as("incident_admin").await;
    let refusal = sqlx::query(resolve_all).execute(&admin).await.unwrap_err();
    assert_eq!(lazaretto::db::sqlstate(&refusal), Some("LC015"));

    // After the repair it passes, and that alone clears nothing.
    rig.sql("select drill.restore()").await;
    verify_all(&rig).await;
    assert_eq!(rig.get::<i64>("select count(*) from chain.jobs where state = 'ok'").await, cases.len() as i64);
    assert!(rig.get::<bool>("select bool_and(status = 'breached') from chain.status where family like 'drill%'").await);

    sqlx::query(resolve_all).execute(&admin).await.unwrap();
    let _emitter = rig.start("emitter");
    rig.settle().await;
    assert_eq!(rig.read("/v1/chain/status").await.0, 200);
}

async fn verify_all(rig: &Rig) {
    rig.sql("select chain.verify(family) from chain.families where family like 'drill%'").await;
    rig.until("select bool_and(ended_at is not null) from chain.jobs").await;
}
