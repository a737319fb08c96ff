//! The verifier streams.

use std::time::Instant;

use super::rig::Rig;

/// Allocators keep a little more or less from run to run. Holding two bytes for each further event would exceed this.
const NOISE_KIB: u64 = 1700;

async fn grow_to(rig: &Rig, events: i64) {
    let _drainer = rig.start("drainer");
    while rig.get::<i64>("select sum(seq)::bigint from chain.heads where family = 'audit'").await < events {
        rig.sql(
            r#"insert into chain.staged (family, tenant, submitter, event_id, route, payload, payload_bytes)
            select 'audit', 'default', 'test', id, chain._route(id), '{"type": "t", "actor": "a", "resource": "r"}', 44
            from (select chain._new_id() from generate_series(1, 100000)) as ids (id)"#,
        )
        .await;
        rig.until("select not exists (select from chain.staged)").await;
    }
}

/// The peak resident size of a new verifier that walks the whole chain, without the pages of the binary itself, of
/// which the kernel maps a megabyte more or less from run to run.
async fn peak_kib(rig: &Rig, events: i64) -> u64 {
    grow_to(rig, events).await;
    rig.sql("delete from chain.checkpoints where loop = 'tail'").await;
    // glibc otherwise keeps a heap for each thread, and how many get used depends on the machine's load.
    let mut command = rig.worker("verifier");
    command.env("MALLOC_ARENA_MAX", "1");
    // Likewise, each connection that gets used keeps a buffer the size of a batch.
    command.env("LAZARETTO_DATABASE_CONNECTIONS", "3");
    let (verifier, started) = (rig.launch(command), Instant::now());
    for part in 1..=10 {
        let verified = "select sum(verified_through) from chain.shard_status where family = 'audit'";
        rig.until(&format!("select ({verified}) >= {}", events * part / 10)).await;
    }
    assert_eq!(rig.get::<i64>("select count(*) from chain.incidents").await, 0);

    let status = std::fs::read_to_string(format!("/proc/{}/status", verifier.id())).unwrap();
    let kib = |name| -> u64 {
        status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim_end_matches("kB").trim().parse().unwrap()
    };
    let peak = kib("VmHWM:") - kib("RssFile:");
    println!("{events} events verified in {:.1?}, at a peak of {peak} KiB", started.elapsed());
    peak
}

#[tokio::test]
async fn a_million_events_take_no_more_memory_than_a_hundred_thousand() {
    let (rig, _) = Rig::running().await;
    // Only so that the rows are made sooner. The verifier uses none of these.
    rig.sql(
        r#"drop index chain.events_by_time, chain.events_by_type, chain.events_by_actor, chain.events_by_resource;
        select chain.set_policy('{"scrub_interval": "1 day"}')"#,
    )
    .await;

    // Growth with the chain would show in every run, while on a busy machine a single run can peak higher.
    let (fewer, mut more) = (peak_kib(&rig, 100_000).await, Vec::new());
    while more.last().is_none_or(|peak| *peak > fewer + NOISE_KIB) {
        assert!(more.len() < 4, "{fewer} KiB, and then {more:?} KiB");
        more.push(peak_kib(&rig, 1_000_000).await);
    }
    rig.tamper("truncate chain.events").await;
}
