//! Events as people send them, and as they should not.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::rig::{Rig, answer};

const GOOD: &str = r#"{"type": "a", "actor": "b", "resource": "c"}"#;

fn with(members: &str) -> String {
    format!(r#"{{"type": "a", "actor": "b", "resource": "c", {members}}}"#)
}

async fn staged(rig: &Rig) -> Value {
    rig.get("select coalesce(jsonb_agg(payload order by id), '[]') from chain.staged where family = 'audit'").await
}

#[tokio::test]
async fn every_usual_spelling_gives_the_same_events() {
    let rig = Rig::new().await;
    let first =
        with(r#""event_id": "0194B7E2-5C10-7A3D-8F66-2B9D41C7E0A5", "occurred_at": "2026-01-31T15:15:00+05:45""#);
    let second = with(r#""data": {"name": "Zoë 😂", "n": 1.50}, "occurred_at": "2026-01-30T23:30:00.5-10:00""#);
    let expected = json!([
        {"type": "a", "actor": "b", "resource": "c", "occurred_at": "2026-01-31T09:30:00.000000Z"},
        {"type": "a", "actor": "b", "resource": "c", "occurred_at": "2026-01-31T09:30:00.500000Z",
            "data": {"name": "Zoë 😂", "n": 1.5}},
    ]);
    for body in [
        format!("{first}\n{second}\n"),
        format!("{first}\n{second}"),
        format!("\u{feff}{first}\r\n{second}\r\n"),
        format!("\n \n{first}\r\n\r\n\t\n{second}\n\n"),
        format!("\u{feff}[\r\n  {first},\r\n  {second}\r\n]\r\n"),
        format!("{}\n{}", first.replace(", ", ",\n  "), second.replace(", ", ",\n  ")),
    ] {
        let (code, accepted) = rig.log_events(body.clone()).await;
        assert_eq!(
            (code, accepted["event_ids"][0].as_str()),
            (202, Some("0194b7e2-5c10-7a3d-8f66-2b9d41c7e0a5")),
            "{body}"
        );
        assert_eq!(staged(&rig).await, expected, "{body}");
        rig.sql("delete from chain.staged").await;
    }
    assert_eq!(rig.log_events(GOOD).await.1["event_ids"].as_array().unwrap().len(), 1);
    assert_eq!(rig.log_events("[]").await, (202, json!({"event_ids": []})));
}

#[tokio::test]
async fn a_bad_event_is_named_by_line_and_path_and_nothing_is_staged() {
    let rig = Rig::new().await;
    for (bad, path) in [
        (r#"{"type": "a", "resource": "c"}"#.to_owned(), "/actor"),
        (with(r#""tenant": "other""#), "/tenant"),
        (with(r#""event_id": "77""#), "/event_id"),
        (with(r#""occurred_at": "2026-01-31 09:30""#), "/occurred_at"),
        (with(r#""data": {"ids": [1, 9007199254740993]}"#), "/data/ids/1"),
        (with(r#""data": {"n": 1e999}"#), "/data/n"),
        (with(r#""data": {"n": 1e-99999}"#), ""),
        (with(r#""data": {"a": [{"k": 1, "\u006b": 2}]}"#), "/data/a/0/k"),
        (with(r#""actor": "again""#), "/actor"),
        (with(r#""data": {"s": "\u0000"}"#), "/data/s"),
        (with(r#""data": {"s": "\ud800"}"#), "/data/s"),
        (with(r#""data": {"s": nope}"#), "/data/s"),
        (r#"{"type": "a", "actor": "b""#.to_owned(), ""),
        ("42".to_owned(), ""),
    ] {
        let (code, problem) = rig.log_events(format!("\u{feff}{GOOD}\r\n\r\n{bad}\r\n{GOOD}\r\n")).await;
        let found = (code, problem["code"].as_str(), problem["line"].as_i64(), problem["path"].as_str());
        assert_eq!(found, (422, Some("invalid_event"), Some(3), Some(path)), "{bad}: {problem}");
    }

    let (_, problem) = rig.log_events(format!("[\n{GOOD},\n\n{{}}\n]")).await;
    assert_eq!((problem["line"].as_i64(), problem["index"].as_i64()), (Some(4), Some(2)), "in an array");
    let (_, problem) = rig.log_events([GOOD.as_bytes(), b"\n{\"type\": \"caf\xe9\"}"].concat()).await;
    assert_eq!(problem["detail"], "Line 2: the text is not UTF-8.");
    assert_eq!(rig.log_events(" \n").await.0, 422, "an empty body is a mistake");
    assert_eq!(staged(&rig).await, json!([]));
}

#[tokio::test]
async fn an_id_is_absorbed_again_and_refused_with_other_content() {
    let (rig, _workers) = Rig::running().await;
    let id = r#""event_id": "0194b7e2-5c10-7a3d-8f66-2b9d41c7e0a5""#;
    for _ in 0..2 {
        assert_eq!(rig.log_events(with(id)).await.0, 202);
        rig.settle().await;
    }
    let (code, problem) = rig.log_events(format!("{GOOD}\n{}", with(&format!(r#"{id}, "data": {{}}"#)))).await;
    assert_eq!((code, problem["code"].as_str(), problem["line"].as_i64()), (409, Some("event_conflict"), Some(2)));
    rig.settle().await;
    assert_eq!(rig.get::<i64>("select count(*) from chain.events where family = 'audit'").await, 1);
}

#[tokio::test]
async fn past_a_limit_the_refusal_is_quick() {
    let rig = Rig::new().await;
    let nested = |depth| with(&format!(r#""data": {{"a": {}{}}}"#, "[".repeat(depth), "]".repeat(depth)));
    for (what, body, expected) in [
        ("too deep", nested(40), 422),
        ("far too deep", nested(1_000_000), 422),
        ("too large", with(&format!(r#""data": {{"a": "{}"}}"#, "x".repeat(70_000))), 413),
        ("far too large", with(&format!(r#""data": {{"a": [{}0]}}"#, "0.1234567,".repeat(200_000))), 413),
        ("too many", format!("{GOOD}\n").repeat(10_001), 413),
        ("too long a body", " ".repeat(9 << 20), 413),
    ] {
        let started = Instant::now();
        assert_eq!(rig.log_events(body).await.0, expected, "{what}");
        assert!(started.elapsed() < Duration::from_secs(3), "{what} took {:?}", started.elapsed());
    }
    assert_eq!(staged(&rig).await, json!([]));
}

#[tokio::test]
async fn who_is_asking_is_settled_before_what_they_sent() {
    let rig = Rig::new().await;
    let (stranger, reader) = (rig.api.with_key("unknown"), rig.client("default", "read,audit").await);
    for (family, client, expected) in [
        ("audit", &stranger, (401, "invalid_key")),
        ("audit", &reader, (403, "scope_missing")),
        ("files", &rig.api, (403, "family_forbidden")),
        ("nothing", &rig.api, (404, "family_not_found")),
    ] {
        for body in [GOOD, "{broken"] {
            let (code, problem) = answer(client.post(&format!("/v1/chain/{family}/events")).body(body)).await;
            assert_eq!((code, problem["code"].as_str().unwrap()), expected);
        }
    }
}
