//! Two transactions stage one event id.

use super::rig::{Rig, event};

#[tokio::test]
async fn an_id_that_raced_is_parked_and_its_shard_goes_on() {
    let (rig, _workers) = Rig::running().await;
    let log = "select chain.log('audit', $1::jsonb || jsonb_build_object('event_id', md5('raced')::uuid))";
    let (mut first, mut second) = (rig.db.begin().await.unwrap(), rig.db.begin().await.unwrap());
    sqlx::query(log).bind(event("first")).execute(&mut *first).await.unwrap();
    sqlx::query(log).bind(event("second")).execute(&mut *second).await.unwrap();
    first.commit().await.unwrap();
    second.commit().await.unwrap();
    rig.log_events(vec![event("later").to_string(); 40].join("\n")).await;
    rig.settle().await;

    assert_eq!(rig.get::<String>("select payload ->> 'resource' from chain.parked_events").await, "second");
    assert_eq!(rig.get::<i64>("select count(*) from chain.events where family = 'audit'").await, 41);
    let (code, status) = rig.status("audit").await;
    assert_eq!((code, status["status"].as_str(), status["parked"].as_i64()), (200, Some("verifying"), Some(1)));
}
