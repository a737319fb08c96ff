//! Receipts and one tenant's export, checked with nothing but the pin.

use lazaretto_anchors::Keyring;
use lazaretto_proof::receipt::Receipt;
use serde_json::{Value, json};

use super::outsider::kinds;
use super::rig::Rig;
use crate::support::api::{Api, Ask, id, path};
use crate::support::{Ran, eicar, lazaretto, python_tool};

impl Rig {
    /// Audits a proof with no database, no store and no setting.
    pub async fn offline(&self, proof: &str, family: &str, more: &[&str]) -> Value {
        std::fs::write(self.path("proof"), proof).unwrap();
        let mut audit = lazaretto();
        audit
            .current_dir(self.path(""))
            .args(["audit", "--json", "proof", "--pin", &format!("{family}.pin")])
            .args(more);
        let ran = Ran::from(audit).await;
        let report: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
        assert_eq!(ran.code == 0, report["passed"] == true);
        report
    }

    pub async fn tenant(&self, name: &str) -> Api {
        self.sql(&format!("select quarantine.create_tenant('{name}')")).await;
        self.client(name, "log,audit").await
    }

    pub async fn tenants_export(&self, family: &str, tenant: &str) -> String {
        self.run(&format!("chain export --family {family} --tenant {tenant}")).await.succeeds().out
    }
}

/// Returns the events' ids.
pub async fn log(api: &Api, actor: &str, count: usize) -> Vec<String> {
    let event = json!({"type": "invoice.approved", "actor": actor, "resource": "invoice/1", "data": {"amount": 12.5}});
    let accepted = api.post("/v1/chain/audit/events").json(&vec![event; count]).ask().await.json(202);
    serde_json::from_value(accepted["event_ids"].clone()).unwrap()
}

pub async fn receipt(api: &Api, event_id: &str) -> String {
    let answer = api.get(&format!("/v1/chain/receipt?family=audit&event_id={event_id}")).ask().await;
    answer.json(200);
    answer.text()
}

#[tokio::test]
async fn another_library_gives_the_same_roots_and_paths() {
    let (rig, _workers) = Rig::running().await;
    let (mut tenants, mut events) = (Vec::new(), Vec::new());
    for name in ["north", "east", "south", "west", "centre"] {
        tenants.push((name, rig.tenant(name).await));
    }
    for counts in [[1, 2, 3, 0, 5], [0, 6, 4, 2, 6]] {
        for ((_, api), count) in tenants.iter().zip(counts).filter(|(_, count)| *count > 0) {
            events.extend(log(api, "alex", count).await.into_iter().map(|id| (api, id)));
        }
        rig.settle().await;
    }

    for (name, _) in &tenants {
        std::fs::write(rig.path(format!("{name}.ndjson")), rig.tenants_export("audit", name).await).unwrap();
    }
    let mut receipts = Vec::new();
    for (api, id) in &events {
        receipts.push(receipt(api, id).await);
    }
    std::fs::write(rig.path("receipts"), receipts.join("\n")).unwrap();
    let mut python = python_tool("python");
    python.args(["-c", include_str!("merkle.py")]).args([rig.path(""), rig.path("receipts")]);
    assert_eq!(Ran::from(python).await.succeeds().out, "29\n");
}

#[tokio::test]
async fn a_receipt_needs_only_the_pin_and_no_byte_of_it_can_change() {
    let (rig, _workers) = Rig::running().await;
    let (ours, theirs) = (log(&rig.api, "alex", 5).await, log(&rig.tenant("rival-agency").await, "robin", 3).await);
    rig.pin("audit").await;
    rig.pin("access").await;
    rig.run(&format!("chain receipt {} --wait 60 -o receipt", ours[2])).await.succeeds();
    rig.settle().await;
    let text = receipt(&rig.api, &ours[2]).await;

    let report = rig.offline(&text, "audit", &[]).await;
    assert_eq!((kinds(&report), &report["events"][0]["payload"]["actor"]), (String::new(), &json!("alex")));
    assert!(report["relies_on"].to_string().contains("without the anchor store"));
    rig.run("audit receipt --pin audit.pin").await.fails(0, "which has each anchor");
    let indented = format!("{:#}", text.parse::<Value>().unwrap());
    assert_eq!(kinds(&rig.offline(&indented, "audit", &[]).await), "");
    assert_eq!(kinds(&rig.offline(&text, "access", &[]).await), "bad_receipt");
    assert_eq!(kinds(&rig.offline(&text.replace("alex", "alec"), "audit", &[]).await), "bad_receipt");

    let keyring = Keyring::of(&rig.settings["TRUSTED_KEY"]);
    let passes = |bytes: &[u8]| {
        let check = |receipt: Receipt| receipt.check(&keyring.open(&receipt.anchor)?.manifest);
        serde_json::from_slice(bytes).is_ok_and(|receipt| check(receipt).is_ok())
    };
    assert!(passes(text.as_bytes()));
    for (place, flip) in (0..text.len()).flat_map(|place| [(place, 1), (place, 0x20)]) {
        let mut changed = text.clone().into_bytes();
        changed[place] ^= flip;
        assert!(!passes(&changed), "{}", String::from_utf8_lossy(&changed));
    }

    let token = rig.sql("select recovery_token from chain._instance('audit')").await;
    for proof in [text, rig.tenants_export("audit", "default").await] {
        let signed: Value = proof.lines().next().unwrap().parse().unwrap();
        let whole = format!("{proof}{}", keyring.open(signed["anchor"].as_str().unwrap()).unwrap().text);
        for secret in theirs.iter().map(String::as_str).chain(["rival-agency", "robin", &token]) {
            assert!(!whole.contains(secret), "{secret}");
        }
    }
}

#[tokio::test]
async fn an_uploader_gets_a_receipt_for_their_file_and_no_other() {
    let mut rig = Rig::new().await;
    rig.start_clamd().await;
    rig.serve(&["--role", "api,scanner"]).await;
    let mut workers = rig.workers().await;
    workers.emitter.stop();
    let uploader = crate::browsers::ticket(&rig.api, json!({"folder": "case-1"})).await;
    let (letter, infected) = (uploader.scanned("a letter").await, rig.api.scanned(eicar()).await);
    let invited = crate::browsers::ticket(&rig.api_as("supervisor"), json!({"folder": "case-1"})).await;
    let reply = invited.scanned("a reply").await;
    rig.api_as("caseworker").decide(&letter, "/accept").await.json(200);
    uploader.get(&path(&letter, "/receipt")).ask().await.refused(409, "event_not_attested");
    workers.emitter = rig.start("emitter");
    rig.settle().await;
    rig.pin("files").await;

    uploader.get(&path(&infected, "/receipt")).ask().await.refused(404, "file_not_found");
    let text = uploader.get(&path(&letter, "/receipt")).ask().await.text();
    std::fs::write(rig.path("letter"), "a letter").unwrap();
    std::fs::write(rig.path("other"), "a letter!").unwrap();
    let report = rig.offline(&text, "files", &["--file", "letter"]).await;
    let types: Vec<_> = report["file"].as_array().unwrap().iter().map(|event| &event["payload"]["type"]).collect();
    assert_eq!((types, kinds(&report)), (vec![&json!("file.uploaded"), &json!("file.scan_completed")], String::new()));
    assert_eq!(kinds(&rig.offline(&text, "files", &["--file", "other"]).await), "file_unknown");
    let reviewer = rig.column(&letter, "reviewed_by").await;
    assert!([&reviewer, id(&infected), infected["sha256"].as_str().unwrap()].iter().all(|it| !text.contains(it)));

    let text = invited.get(&path(&reply, "/receipt")).ask().await.text();
    assert!(text.contains("file.scan_completed") && !text.contains("dev-supervisor"), "{text}");

    let signed_in = rig.api.with_key(&crate::console::token(&rig, "caseworker", json!({})));
    let saved = signed_in.get(&format!("/console/files/{}/receipt", id(&letter))).ask().await;
    assert_eq!(kinds(&rig.offline(&saved.text(), "files", &["--file", "letter"]).await), "");

    let text = rig.run(&format!("files receipt {}", id(&infected))).await.succeeds().out;
    assert!(text.contains("infected") && !text.contains(&rig.column(&infected, "signature").await));
}

#[tokio::test]
async fn a_tenants_export_fails_if_an_event_is_dropped_added_or_changed() {
    let (rig, _workers) = Rig::running().await;
    let other = rig.tenant("other").await;
    log(&other, "robin", 1).await;
    log(&rig.api, "alex", 3).await;
    rig.settle().await;
    rig.pin("audit").await;
    let older = rig.tenants_export("audit", "default").await;
    log(&rig.api, "alex", 1100).await;
    rig.settle().await;

    rig.audit("audit", &["--new-pin", "audit.pin"]).await;
    let report = rig.offline(&older, "audit", &[]).await;
    assert!(report["anchors_newer"].as_i64() > Some(0), "an old export passes, but is called old: {report}");

    let mut with_key = lazaretto();
    with_key.env("LAZARETTO_URL", &rig.api.url).env("LAZARETTO_TOKEN", &rig.api.key);
    with_key.args(["chain", "export", "--tenant", "default"]);
    let export = Ran::from(with_key).await.succeeds().out;
    assert_eq!(rig.offline(&export, "audit", &["--new-pin", "audit.pin"]).await["events_proven"], 1103);
    rig.client("default", "read,log").await.get("/v1/chain/audit/export").ask().await.refused(403, "scope_missing");

    let foreign = other.get("/v1/chain/audit/export").ask().await.text();
    let lines: Vec<String> = export.lines().map(String::from).collect();
    let gap = |gone: &str| {
        let event: Value = lines[1].parse().unwrap();
        let kept = ["epoch", "shard", "seq", "event_hash"].map(|key| (key, event[key].clone()));
        Value::from_iter(kept.into_iter().chain([("gone", gone.into())])).to_string()
    };
    for (range, replacement, cause) in [
        (1..2, vec![], "its anchor signs 1103"),
        (1103..1104, vec![], "its anchor signs 1103"),
        (1104..1104, vec![lines[1].clone()], "its anchor signs 1103"),
        (1103..1104, vec![lines[1].clone()], "do not give the root"),
        (1..3, vec![lines[2].clone(), lines[1].clone()], "do not give the root"),
        (1103..1104, vec![lines[1103].replace("alex", "alec")], "the hash that it claims"),
        (1..1, vec![foreign.lines().nth(1).unwrap().into()], "another tenant's"),
        (1..2, vec![gap("purged")], "no anchor allows the purge"),
        (1..2, vec![gap("erased")], "no anchor allows the erasure"),
    ] {
        let mut edited = lines.clone();
        edited.splice(range, replacement);
        let report = rig.offline(&edited.join("\n"), "audit", &[]).await;
        assert!(report["findings"].to_string().contains(cause), "{cause}: {report}");
    }
    assert!(rig.offline(&older, "audit", &[]).await["findings"].to_string().contains("the last audit saw"));
}

#[tokio::test]
async fn proofs_outlast_a_purge_a_new_epoch_and_a_new_key() {
    let mut rig = Rig::new().await;
    rig.set("SIGN_PURGES", true);
    let workers = rig.workers().await;
    log(&rig.api, "alex", 6).await;
    rig.settle().await;
    rig.pin("audit").await;
    rig.run("chain retention --archive-after 0 --purge-after 0").await.succeeds();
    rig.sql(r#"select chain.set_policy('{"boundary_interval": "0"}')"#).await;
    let archiver = rig.start("archiver");
    rig.until("select not exists (select from chain.event_log where family = 'audit')").await;
    drop(archiver);

    let kept = log(&rig.api, "alex", 2).await;
    rig.settle().await;
    rig.run("chain close-epoch --shards 3").await.succeeds();
    log(&rig.api, "alex", 2).await;
    rig.settle().await;
    rig.run("chain rotate-key second.pem").await.succeeds();
    drop(workers.emitter);
    let second = rig.path("second.pem");
    rig.set("SIGNING_KEY", second.display());
    let _emitter = rig.start("emitter");
    log(&rig.api, "alex", 1).await;
    rig.settle().await;

    assert_eq!(kinds(&rig.offline(&receipt(&rig.api, &kept[0]).await, "audit", &[]).await), "");
    let tenants = rig.offline(&rig.tenants_export("audit", "default").await, "audit", &[]).await;
    for report in [tenants, rig.audit("audit", &[]).await] {
        assert_eq!(json!([report["findings"], report["events_proven"], report["events_purged"]]), json!([[], 5, 6]));
    }
}
