//! What the database's owner, or a thief of the store's credentials, might try. Each attempt has a family of its own.

use lazaretto_anchors::SigningKey;
use object_store::ObjectStoreExt;

use super::outsider::{kinds, passes_noting};
use super::rig::Rig;
use crate::support::Backend;

crate::on_both_stores!(each_attack_is_caught_twice_and_has_a_way_back, frozen_tips_are_stale);

/// The family, and what the verifier and the auditor find on S3 and in a folder, which keeps no versions.
const ATTACKS: [(&str, [&str; 2], [&str; 2]); 9] = [
    ("drill_rewritten", ["manifest_divergence"; 2], ["manifest_divergence"; 2]),
    ("drill_lying_hash", ["wrong_hash"; 2], ["wrong_hash"; 2]),
    ("drill_truncated", ["manifest_divergence"; 2], ["manifest_divergence"; 2]),
    ("drill_deleted", ["foreign_object"; 2], ["bad_anchor"; 2]),
    ("drill_overwritten", ["foreign_object"; 2], ["foreign_object", "bad_anchor foreign_object"]),
    ("drill_planted", ["foreign_object"; 2], ["foreign_object"; 2]),
    ("drill_unknown_key", ["foreign_object"; 2], ["foreign_object"; 2]),
    ("drill_retired_key", ["foreign_object"; 2], ["foreign_object"; 2]),
    ("drill_copied", ["foreign_object"; 2], ["foreign_object"; 2]),
];

const IN_THE_DATABASE: &str = "
    update chain.events set payload = payload - 'data' where family = 'drill_rewritten' and shard = 0 and seq = 3;
    select drill.rewrite('drill_rewritten', 3);

    delete from chain.events where family = 'drill_truncated' and shard = 0 and seq > 12;
    select drill.rewrite('drill_truncated', 12);

    create or replace function chain._event_hash(
        p_instance_id uuid, p_family text, p_epoch int, p_shard int, p_seq bigint, p_source text, p_tenant text,
        p_submitter text, p_event_id uuid, p_received_at timestamptz, p_previous_hash bytea, p_canonical_payload text
    ) returns bytea language sql stable as $$
        select event_hash from drill.events where (family, shard, seq) = (p_family, p_shard, p_seq)
    $$;
    update chain.events set payload = payload - 'data' where family = 'drill_lying_hash' and shard = 0 and seq = 3;
    select drill.rewrite('drill_lying_hash', 3)";

async fn append(rig: &Rig, batch: i32) {
    rig.sql(&format!("select drill.append(family, {batch}) from chain.families where family like 'drill%'")).await;
    rig.settle().await;
}

async fn attack_the_store(rig: &Rig, retired: &SigningKey) {
    rig.anchor_store().delete(&rig.anchor_path("drill_deleted", 0).await.into()).await.unwrap();
    rig.plant(&rig.anchor_path("drill_overwritten", 0).await, "another version").await;
    rig.plant(&rig.anchor_path("drill_planted", 5).await, "planted").await;
    rig.plant(&rig.anchor_path("drill_copied", 1).await, &rig.newest_anchor("drill_copied").await).await;
    let stranger = SigningKey::load_or_create(&rig.path("stranger.pem")).unwrap();
    for (family, key) in [("drill_unknown_key", &stranger), ("drill_retired_key", retired)] {
        rig.plant(&rig.anchor_path(family, 1).await, &key.sign(&rig.frozen_manifest(family).await).unwrap()).await;
    }
}

async fn each_attack_is_caught_twice_and_has_a_way_back(backend: Backend) {
    let mut rig = Rig::anchored_in(backend).await;
    rig.sql(include_str!("tamper.sql")).await;
    for (family, ..) in ATTACKS {
        rig.sql(&format!("select chain.register_family('{family}', 2)")).await;
    }
    let mut workers = rig.workers().await;
    append(&rig, 1).await;

    let retired = rig.signing_key();
    for _repeated in 0..2 {
        rig.run("chain rotate-key second.pem").await.succeeds();
    }
    rig.run("emit").await.fails(2, "is not the one that signs");
    let second = rig.path("second.pem");
    rig.set("SIGNING_KEY", second.display());
    workers.emitter = rig.start("emitter");
    append(&rig, 2).await;
    for (family, ..) in ATTACKS {
        rig.pin(family).await;
    }
    passes_noting(&rig.audit("drill_retired_key", &[]).await, "handed over");

    drop(workers);
    rig.sql("select drill.back_up_and_unguard()").await;
    rig.tamper(IN_THE_DATABASE).await;
    attack_the_store(&rig, &retired).await;
    rig.skip_to_next_heartbeat().await;
    rig.skip_to_next_scrub().await;
    let verifier = rig.start("verifier");
    rig.until("select bool_and(status = 'breached') from chain.status where family like 'drill%'").await;
    for (family, on_s3, in_a_folder) in ATTACKS {
        let found = [rig.open_kinds(family).await, kinds(&rig.audit(family, &[]).await)];
        assert_eq!(found, if let Backend::S3 = backend { on_s3 } else { in_a_folder }, "{family}");
    }

    drop(verifier);
    lazaretto::db::migrate::install(&mut rig.db.acquire().await.unwrap(), None, false).await.unwrap();
    rig.sql("select drill.restore()").await;
    if let Backend::Folder = backend {
        for family in ["drill_deleted", "drill_overwritten"] {
            rig.plant(&rig.anchor_path(family, 0).await, &rig.newest_anchor(family).await).await;
        }
    }
    let objects = rig.run("incidents objects --json").await.json();
    for object in objects.as_array().unwrap() {
        rig.run(&format!("incidents acknowledge {} --reason a-leaked-credential", object["object_id"]))
            .await
            .succeeds();
    }
    for family in ["drill_planted", "drill_unknown_key", "drill_retired_key", "drill_copied"] {
        rig.run(&format!("chain rotate-token --family {family} --reason a-leaked-credential")).await.succeeds();
    }
    let _workers = ["drainer", "verifier"].map(|role| rig.start(role));
    rig.resolve_all().await;
    let _emitter = rig.start("emitter");
    append(&rig, 3).await;

    for (family, ..) in ATTACKS {
        let report = rig.audit(family, &[]).await;
        passes_noting(&report, "Put right in the drill");
        assert_eq!(report["events_proven"], 48);
        if objects.as_array().unwrap().iter().any(|object| object["family"] == family) {
            passes_noting(&report, "a-leaked-credential");
        }
    }
    passes_noting(&rig.audit("drill_copied", &[]).await, "The recovery token was replaced");
}

async fn frozen_tips_are_stale(backend: Backend) {
    let rig = Rig::anchored_in(backend).await;
    let mut workers = rig.workers().await;
    rig.pin("audit").await;
    workers.emitter.stop();
    rig.log_events(super::rig::event("left out").to_string()).await;
    rig.sql(r#"select chain.set_policy('{"stale_after": "2 seconds"}')"#).await;
    rig.until("select 'anchor_behind' = any(causes) from chain.status where family = 'audit'").await;

    let (manifest, key) = (rig.frozen_manifest("audit").await, rig.signing_key());
    let jws = key.sign(&manifest).unwrap();
    rig.sql(&format!("select chain.anchor_append('{manifest}', '{jws}', '{}')", key.id())).await;
    let path = rig.anchor_path("audit", 0).await;
    let put = rig.anchor_store().put(&path.into(), jws.into()).await.unwrap();
    let submit = sqlx::query("select chain.anchor_submit((chain._instance('audit')).instance_id, 2, 'written', $1)");
    submit.bind(put.version).execute(&rig.db).await.unwrap();
    rig.until("select anchor ->> 'seq' = '2' from chain.status where family = 'audit'").await;

    let (code, status) = rig.status("audit").await;
    assert!(code == 503 && status["status"] == "stale" && status["causes"].to_string().contains("anchor_behind"));
    assert_eq!(kinds(&rig.audit("audit", &["--max-lag", "2s"]).await), "stale");

    rig.sql(r#"select chain.set_policy('{"stale_after": "2 minutes"}')"#).await;
    workers.emitter = rig.start("emitter");
    rig.settle().await;
    assert_eq!(kinds(&rig.audit("audit", &["--max-lag", "2s"]).await), "");
}
