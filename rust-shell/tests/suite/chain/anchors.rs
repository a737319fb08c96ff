//! The emitter, the verifier and the folder between them.

use std::path::PathBuf;

use lazaretto_anchors::SigningKey;

use super::rig::{Rig, event};
use crate::support::eventually;

async fn anchor_file(rig: &Rig, family: &str, seq: i64) -> PathBuf {
    let folder = format!(
        "select concat_ws('/', instance_id, family, recovery_token) from chain.instances where family = '{family}'"
    );
    rig.path("anchors").join(rig.get::<String>(&folder).await).join(format!("{seq:020}"))
}

#[tokio::test]
async fn no_epoch_is_active_without_a_confirmed_genesis() {
    let rig = Rig::new().await;
    let _writers = (rig.start("drainer"), rig.start("emitter"));
    assert_eq!(rig.log_events(event("early").to_string()).await.0, 202);
    rig.until("select count(submitted_at) = 3 from chain.anchors").await;

    let (code, status) = rig.status("audit").await;
    assert_eq!((code, status["status"].as_str(), status["backlog"].as_i64()), (503, Some("unknown"), Some(1)));
    let signed: String = rig.get("select jws from chain.anchors where family = 'audit'").await;
    assert_eq!(std::fs::read_to_string(anchor_file(&rig, "audit", 1).await).unwrap(), signed);

    let _verifier = rig.start("verifier");
    rig.settle().await;
    let (code, status) = rig.status("audit").await;
    assert_eq!(
        (code, status["assurance"].as_str(), status["anchor"]["seq"].as_i64()),
        (200, Some("file_system"), Some(2))
    );
}

#[tokio::test]
async fn a_genesis_by_another_key_is_never_confirmed() {
    let rig = Rig::new().await;
    let stranger = SigningKey::load_or_create(&rig.path("other.pem")).unwrap();
    let mut verifier = rig.worker("verifier");
    verifier.env("LAZARETTO_TRUSTED_KEY", stranger.id());
    let _workers = (rig.launch(verifier), rig.start("emitter"));

    rig.until("select count(*) = 3 from chain.incident_list where kind = 'bad_genesis'").await;
    assert!(rig.get::<bool>("select bool_and(state = 'installing') from chain.epochs").await);
}

#[tokio::test]
async fn a_lost_or_planted_object_is_a_breach() {
    let (rig, _workers) = Rig::running().await;
    std::fs::remove_file(anchor_file(&rig, "audit", 1).await).unwrap();
    std::fs::write(anchor_file(&rig, "access", 2).await, "planted").unwrap();
    rig.skip_to_next_heartbeat().await;

    rig.until("select count(*) = 2 from chain.incidents").await;
    assert_eq!(rig.status("audit").await.1["incident"]["kind"], "bad_genesis");
    assert_eq!(rig.status("access").await.1["incident"]["kind"], "foreign_object");
    assert!(rig.log().contains("the audit chain is breached"));
}

#[tokio::test]
async fn a_store_outage_is_an_error_that_heals() {
    let (rig, _workers) = Rig::running().await;
    let away = rig.path("away");
    std::fs::rename(rig.path("anchors"), &away).unwrap();
    rig.log_events(event("meanwhile").to_string()).await;
    rig.skip_to_next_heartbeat().await;

    eventually("it is an error", async || rig.status("audit").await.1["causes"][0] == "store_unreachable").await;
    assert_eq!(rig.status("audit").await.0, 503);
    std::fs::rename(away, rig.path("anchors")).unwrap();
    rig.settle().await;
    assert_eq!(rig.get::<i64>("select count(*) from chain.incidents").await, 0);
}

#[tokio::test]
async fn a_login_with_both_roles_is_refused_at_start() {
    let rig = Rig::new().await;
    rig.sql(&format!(
        "grant lazaretto_emitter to {}; grant lazaretto_verifier to {}",
        rig.login("verifier"),
        rig.login("emitter")
    ))
    .await;
    for arguments in [&["emit"][..], &["serve", "--role", "verifier"]] {
        rig.cli(arguments).await.fails(2, "could both emit anchors and confirm them");
    }
}

#[tokio::test]
async fn a_manifest_with_a_false_date_is_not_signed() {
    let rig = Rig::new().await;
    let due = rig.sql("select pg_get_functiondef('chain.anchors_due'::regproc)").await;
    rig.sql(&due.replace("v_target.tips, clock_timestamp()", "v_target.tips, now() + interval '1 day'")).await;
    let _emitter = rig.start("emitter");
    eventually("it refuses", async || rig.log().contains("seconds from this one")).await;
    assert_eq!(rig.sql("select count(*) from chain.anchors").await, "0");
}
