//! Old anchors lose their rows, and a full verification still checks each of them.

use super::outsider::kinds;
use super::rig::Rig;
use crate::support::Backend;

crate::on_both_stores!(pruned_anchors_are_checked_in_the_store);

async fn pruned_anchors_are_checked_in_the_store(backend: Backend) {
    let rig = Rig::anchored_in(backend).await;
    let _workers = rig.workers().await;
    let mut paths = Vec::new();
    for round in 0..5 {
        if round == 3 {
            rig.run("chain rotate-token --reason Routine-rotation").await.succeeds();
        }
        rig.log_and_settle(1).await;
        paths.push(rig.anchor_path("audit", 0).await);
    }
    rig.sql("select chain._prune_anchors('infinity')").await;
    assert_eq!(rig.sql("select count(*) from chain.anchors where family = 'audit'").await, "3");
    rig.run("chain verify").await.succeeds();
    rig.log_and_settle(1).await;
    rig.pin("audit").await;
    assert_eq!(kinds(&rig.audit("audit", &[]).await), "");

    rig.plant(&paths[0], "other bytes").await;
    rig.run("chain verify").await.fails(1, "BREACHED");
    let expected = if let Backend::S3 = backend { "foreign_object" } else { "bad_anchor" };
    assert_eq!(rig.open_kinds("audit").await, expected);
}
