//! A superuser gets the emitter to sign trees that leave an event out of its tenant's.

use super::outsider::kinds;
use super::proofs::log;
use super::rig::Rig;

/// Moves the tenant's next event to another tree, for as long as the emitter takes to sign.
async fn sign_wrong_trees(rig: &Rig) {
    log(&rig.api, "alex", 1).await;
    rig.until("select not exists (select from chain.staged)").await;
    let newest = "where chained_at = (select max(chained_at) from chain.events where family = 'audit')";
    rig.tamper(&format!(
        "update chain.events set tenant = 'hidden' {newest};
        select chain.anchors_due();
        update chain.events set tenant = 'default' {newest}"
    ))
    .await;
    let _emitter = rig.start("emitter");
    rig.until("select count(submitted_at) > 0 from chain.anchors where family = 'audit' and manifest #> '{trees, count}' = '2'").await;
}

#[tokio::test]
async fn a_wrong_tenant_root_is_never_confirmed_and_fails_the_audit() {
    let (rig, workers) = Rig::running().await;
    rig.log_and_settle(3).await;
    rig.pin("audit").await;
    drop(workers.emitter);
    sign_wrong_trees(&rig).await;

    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;
    rig.run("chain verify").await.fails(1, "BREACHED");
    assert_eq!(rig.open_kinds("audit").await, "wrong_tree");
    assert_eq!(
        rig.sql("select count(*) from chain.anchors where family = 'audit' and confirmed_at is null").await,
        "1"
    );
    assert_eq!(kinds(&rig.audit("audit", &[]).await), "wrong_tree");
}

#[tokio::test]
async fn marking_it_as_trusted_does_not_get_it_past_the_verifier() {
    let (rig, workers) = Rig::running().await;
    rig.log_and_settle(3).await;
    drop(workers.emitter);
    rig.sql(
        "create function trust() returns trigger language plpgsql security definer as $$ begin
            update chain.checkpoints set trusted_anchor_seq = new.seq, token = gen_random_uuid()
            where instance_id = new.instance_id and loop = 'family';
            return new;
        end $$;
        create trigger trust before update of submitted_at on chain.anchors for each row execute function trust()",
    )
    .await;
    sign_wrong_trees(&rig).await;

    rig.skip_to_next_heartbeat().await;
    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;
    assert_eq!(rig.open_kinds("audit").await, "wrong_tree");
}

#[tokio::test]
async fn the_first_trees_take_in_earlier_epochs_in_several_steps() {
    let rig = Rig::new().await;
    rig.sql("update chain.installation set manifest_version = 1").await;
    let _workers = rig.workers().await;
    let first = log(&rig.api, "alex", 3).await;
    rig.settle().await;
    rig.pin("audit").await;
    rig.run("chain close-epoch --shards 2").await.succeeds();
    for _ in 0..3 {
        log(&rig.api, "alex", 7000).await;
    }
    rig.settle().await;
    rig.run(&format!("chain receipt {}", first[0])).await.fails(1, "enable-proofs");

    rig.run("chain enable-proofs").await.succeeds();
    let receipt = rig.run(&format!("chain receipt {} --wait 80", first[0])).await.succeeds().out;
    assert_eq!(kinds(&rig.offline(&receipt, "audit", &[]).await), "");
    let report = rig.audit("audit", &[]).await;
    assert_eq!((kinds(&report), &report["pin"]["trees"]["default"]["size"]), (String::new(), &21_003.into()));
}
