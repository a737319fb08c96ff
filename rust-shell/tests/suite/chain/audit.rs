//! The auditor's command line.

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;

use super::outsider::kinds;
use super::rig::Rig;
use crate::support::{Ran, Stack, encrypted};

#[tokio::test]
async fn an_audit_resumes_from_its_pin_and_never_goes_back() {
    let (rig, _workers) = Rig::running().await;
    for _ in 0..3 {
        rig.log_and_settle(1).await;
    }
    rig.pin("audit").await;
    rig.run("chain export -o older.ndjson").await.succeeds();
    rig.run("chain close-epoch").await.succeeds();
    rig.log_and_settle(1).await;
    rig.run("audit older.ndjson --pin audit.pin").await.fails(0, "newer than the export");
    let pinned = rig.audit("audit", &["--new-pin", "audit.pin"]).await["anchor_seq"].as_i64().unwrap();

    rig.log_and_settle(1).await;
    let resumed = rig.audit("audit", &[]).await;
    assert_eq!(resumed["events_proven"], 5);
    assert_eq!(resumed["anchors_read"], pinned + 1, "a folder would not show an overwrite, so all are read");
    rig.run("audit older.ndjson --pin audit.pin").await.fails(1, "manifest_divergence");

    // Only the pin can tell that a folder has lost its newest anchors along with the database.
    for back in [0, -1] {
        std::fs::remove_file(rig.path("anchors").join(rig.anchor_path("audit", back).await)).unwrap();
    }
    rig.run("audit older.ndjson --pin audit.pin").await.fails(1, &format!("anchor {pinned} is pinned"));
}

mod s3 {
    use super::Rig;

    #[tokio::test]
    async fn a_resumed_audit_reads_only_the_genesis_the_pinned_anchor_and_newer_ones() {
        let rig = Rig::anchored_in(crate::support::Backend::S3).await;
        let _workers = rig.workers().await;
        for _ in 0..3 {
            rig.log_and_settle(1).await;
        }
        rig.pin("audit").await;
        rig.audit("audit", &["--new-pin", "audit.pin"]).await;
        rig.log_and_settle(1).await;
        let resumed = rig.audit("audit", &[]).await;
        assert_eq!([&resumed["anchors_read"], &resumed["events_proven"]], [3, 4]);
    }
}

#[tokio::test]
async fn a_damaged_export_is_told_from_a_damaged_chain() {
    let (rig, _workers) = Rig::running().await;
    rig.log_and_settle(3).await;
    rig.pin("audit").await;
    rig.pin("access").await;
    let export = rig.run("chain export").await.succeeds().out;
    let audit = async |text: String| {
        std::fs::write(rig.path("edited"), text).unwrap();
        rig.run("audit edited --pin audit.pin").await
    };

    audit(format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"))).await.fails(0, "3 proven");
    rig.run("audit edited --pin access.pin").await.fails(2, "the pin of access");
    rig.run("audit edited --pin edited").await.fails(2, "is not a pin");
    audit(export[..export.len() - 40].to_owned()).await.fails(2, "cut short");
    audit("id,name\n".into()).await.fails(2, "not the output");
    audit(export.replacen("alex", "sam", 2)).await.fails(1, "wrong_hash");
    for (honest, forged) in
        [(r#""payload":{"#, r#""payload":{"actor": "forged", "#), (r#""seq":"#, r#""approved": true, "seq":"#)]
    {
        let (header, events) = export.split_once('\n').unwrap();
        audit(format!("{header}\n{}", events.replacen(honest, forged, 1))).await.fails(1, "undecodable_row");
    }
    let mut header: serde_json::Value = serde_json::from_str(export.lines().next().unwrap()).unwrap();
    (header["exported_at"], header["anchor_seqs"]) = ("2020-01-01T00:00:00Z".into(), serde_json::json!({}));
    audit(format!("{header}\n{{\"events\":0}}")).await.fails(1, "dated before the chain began");
    std::fs::write(rig.path("wide"), b"\xff\xfe{\0").unwrap();
    rig.run("audit wide --pin audit.pin").await.fails(2, "must be UTF-8");
    assert_eq!(kinds(&rig.audit("audit", &[]).await), "");
}

#[tokio::test]
async fn an_event_dated_by_a_clock_that_ran_ahead_is_a_note_and_no_finding() {
    let (rig, _workers) = Rig::running().await;
    rig.sql(
        "create function run_ahead() returns trigger language plpgsql
             as $$ begin new.received_at := new.received_at + interval '1 hour'; return new; end $$;
         create trigger run_ahead before insert on chain.staged for each row execute function run_ahead()",
    )
    .await;
    rig.log_and_settle(1).await;
    rig.sql("drop trigger run_ahead on chain.staged").await;
    rig.log_and_settle(1).await;
    rig.pin("audit").await;
    let report = rig.audit("audit", &[]).await;
    assert_eq!((kinds(&report), &report["events_proven"]), (String::new(), &2.into()));
    assert!(report["notes"].to_string().contains("clock once ran ahead"), "{report}");
}

#[tokio::test]
async fn a_file_that_passed_with_scanning_off_gets_a_warning() {
    let (mut rig, _workers) = Rig::running().await;
    rig.policy(serde_json::json!({"scanning": false})).await;
    rig.set("ALLOW_UNSCANNED", true);
    rig.serve(&["--role", "api,scanner"]).await;
    std::fs::write(rig.path("letter.txt"), "a letter").unwrap();
    rig.run("upload --wait letter.txt").await.succeeds();
    rig.until("select not exists (select from chain.staged)").await;
    rig.settle().await;
    rig.pin("files").await;
    rig.run("chain export --family files -o export").await.succeeds();
    let told = rig.run("audit export --pin files.pin --file letter.txt").await;
    told.fails(0, "PASSED UNSCANNED while scanning was off").fails(0, "NO SCAN of the file is proven");
}

#[tokio::test]
async fn a_new_key_does_not_disown_anchors_that_the_database_has_lost() {
    let (rig, workers) = Rig::running().await;
    rig.log_and_settle(1).await;
    rig.pin("audit").await;
    rig.run("chain export -o honest.ndjson").await.succeeds();
    drop(workers);

    rig.tamper("update chain.instances set anchor_seq = 1 where family = 'audit'").await;
    rig.run("chain rotate-key second.pem").await.succeeds();
    rig.run("audit honest.ndjson --pin audit.pin").await.fails(0, "1 proven");
}

#[tokio::test]
async fn a_file_in_hand_is_traced_to_its_scan_and_its_release() {
    let stack = Stack::start().await;
    stack.sql(r#"select chain.set_policy('{"anchor_interval": "0"}')"#).await;
    let _emitter = Child::spawn(&mut stack.command(&["emit"]), &stack.path("emitter.log"), Signal::SIGKILL).unwrap();
    std::fs::write(stack.path("locked.zip"), encrypted("a letter")).unwrap();
    std::fs::write(stack.path("other.txt"), "never uploaded").unwrap();
    stack.cli(&["upload", "--wait", "locked.zip"]).await;
    let id = stack.sql("select id from quarantine.files").await;
    let mut release = stack.command(&["files", "override", &id, "--reason", "Opened on an isolated machine"]);
    release.env("LAZARETTO_ACTOR", stack.issuer.token("default", "supervisor").unwrap());
    Ran::from(release).await.succeeds();
    let event = stack.events(&serde_json::json!({"id": id})).await.pop().unwrap();
    let unanchored =
        "select (select count(*) from chain.staged) + sum(head_seq - anchored_through) from chain.shard_status";
    stack.until_sql(unanchored, "0").await;

    let pin = stack.cli(&["chain", "trust-root", "--family", "files"]).await.succeeds().out;
    std::fs::write(stack.path("pin"), pin).unwrap();
    stack.cli(&["chain", "export", "--family", "files", "-o", "export"]).await.succeeds();
    let told = stack.cli(&["audit", "export", "--pin", "pin", "--file", "locked.zip"]).await.succeeds().out;
    let definitions = stack.sql("select definitions from quarantine.files").await;
    let released = format!("released without a full scan by {}", event["actor"].as_str().unwrap());
    for part in ["scanned as skipped (encrypted)", &format!("definitions {definitions} of"), &released] {
        assert!(told.contains(part), "{told}");
    }
    stack.cli(&["audit", "export", "--pin", "pin", "--file", "other.txt"]).await.fails(1, "file_unknown");

    stack.cli(&["reconcile"]).await.succeeds();
    stack.sql("update quarantine.files set sha256 = sha256('other bytes')").await;
    stack.cli(&["reconcile"]).await.fails(1, "row_disagrees_with_chain");
}
