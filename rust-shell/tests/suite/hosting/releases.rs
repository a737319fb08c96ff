//! What a release stored opens in every later one. Each folder in `tests/releases/` is an installation that a release
//! left behind, and is never edited. `freeze_this_release` adds one.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::provider::client;
use super::upgrade::{new_database, upgrades_to_a_fresh_schema};
use crate::chain::rig::{Rig, event};
use crate::cluster::{CLUSTER, OWNER, OWNER_PASSWORD};
use crate::support::api::{Ask, outcome};
use crate::support::{Ran, encrypted, eventually};
use crate::tus;

const FAMILIES: [&str; 2] = ["files", "audit"];

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/releases")
}

async fn copy(from: &Path, to: &Path) {
    let mut copy = Command::new("cp");
    copy.arg("-R").args([from.join("objects"), from.join("anchors")]).arg(to);
    Ran::from(copy).await.succeeds();
}

/// The folder gets no malware sample and no private key.
async fn freeze(folder: &Path) {
    let mut rig = Rig::new().await;
    rig.start_clamd().await;
    rig.serve(&["--role", "api,scanner"]).await;
    let workers = rig.workers().await;

    let (accepted, deleted) = (rig.api.scanned("accepted").await, rig.api.scanned("deleted").await);
    let (held, released) = (rig.api.scanned(encrypted("held")).await, rig.api.scanned(encrypted("released")).await);
    rig.api_as("caseworker").decide(&accepted, "/accept").await.json(200);
    rig.api_as("supervisor").release(&released, "Opened with its password").await.json(200);
    rig.api.delete(&deleted).await;
    let unfinished = tus::created(tus::create(&rig.api, 10).ask().await);
    assert_eq!(tus::patch(&rig.api, &unfinished, 0, b"half ").ask().await.status, 204);
    rig.log_events(event("invoice/1").to_string()).await;
    rig.until("select not exists (select from quarantine.deletions)").await;
    rig.server = None;
    rig.until("select not exists (select from chain.staged)").await;
    rig.settle().await;
    drop(workers);
    rig.serve(&["--role", "api"]).await;

    let mut files = Vec::new();
    for file in [accepted, held, released, unfinished] {
        let file = rig.api.show(&file).await;
        files.push(json!({"outcome": outcome(&file), "file": file}));
    }
    let kept = json!({"key": rig.api.key, "trusted_key": rig.settings["TRUSTED_KEY"], "files": files});
    std::fs::write(folder.join("kept.json"), format!("{kept:#}\n")).unwrap();
    for family in FAMILIES {
        rig.pin(family).await;
        std::fs::copy(rig.path(format!("{family}.pin")), folder.join(format!("{family}.pin"))).unwrap();
    }
    std::fs::write(folder.join("database.dump"), client("pg_dump", &[&CLUSTER.url(&rig.database)]).await).unwrap();
    copy(&rig.path(""), folder).await;
}

/// Upgrades a frozen installation. Also returns what was noted about it.
async fn thaw(folder: &Path) -> (Rig, Value) {
    let database = new_database("template0").await;
    let (url, dump) = (CLUSTER.url_as(OWNER, OWNER_PASSWORD, &database), folder.join("database.dump"));
    client("psql", &["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", dump.to_str().unwrap(), &url]).await;
    upgrades_to_a_fresh_schema(&database).await;

    let kept: Value = serde_json::from_slice(&std::fs::read(folder.join("kept.json")).unwrap()).unwrap();
    let mut rig = Rig::new().await;
    rig.server = None;
    let own = format!("/{}?", rig.database);
    rig.settings.values_mut().for_each(|value| *value = value.replace(&own, &format!("/{database}?")));
    rig.db = sqlx::PgPool::connect(&CLUSTER.url(&database)).await.unwrap();
    rig.api.key = kept["key"].as_str().unwrap().into();
    rig.set("TRUSTED_KEY", kept["trusted_key"].as_str().unwrap());
    copy(folder, &rig.path("")).await;
    rig.sql("update chain.checkpoints set acquired_at = acquired_at - interval '1 year'").await;
    (rig, kept)
}

async fn opens(folder: &Path) {
    let (mut rig, kept) = thaw(folder).await;
    rig.serve(&["--role", "api,verifier"]).await;

    for family in FAMILIES {
        // The frozen verifier has long been silent, and a request is refused until the new one has been seen.
        let verify = format!("chain verify --family {family}");
        eventually("a verifier serves", async || !rig.run(&verify).await.err.contains("no_verifier")).await;
        rig.run(&verify).await.succeeds();
        std::fs::copy(folder.join(format!("{family}.pin")), rig.path(format!("{family}.pin"))).unwrap();
        let report = rig.audit(family, &[]).await;
        assert!(report["passed"] == true && report["events_proven"].as_u64() > Some(0), "{report}");
    }
    rig.run("reconcile --older-than 0s").await.succeeds();
    let operators_events = rig.read("/v1/chain/files/events").await.1.to_string();
    assert!(operators_events.contains("file.accepted") && !operators_events.contains(r#""type":"chain."#));
    for then in kept["files"].as_array().unwrap() {
        let (file, now) = (&then["file"], rig.api.show(&then["file"]).await);
        assert_eq!(outcome(&now), then["outcome"]);
        for field in ["name", "size_bytes", "sha256", "viewable", "review_status", "revision"] {
            assert_eq!(now.get(field).expect(field), &file[field], "{field}");
        }
        let content = rig.api.content(file).await;
        let served = (content.status == 200).then(|| crate::support::sha256(&content.body));
        assert_eq!(served.as_deref(), file["sha256"].as_str().filter(|_| file["viewable"] == true));
    }

    let to_judge_again = "select to_judge_again from quarantine.backlog";
    assert_eq!(rig.sql(to_judge_again).await, if folder.ends_with("0.1.0") { "1" } else { "0" });
    rig.start_clamd().await;
    rig.serve(&[]).await;
    rig.until_sql(to_judge_again, "0").await;
    assert_eq!(rig.api.show(&kept["files"][0]["file"]).await["review_status"], "accepted");
}

#[tokio::test]
async fn what_this_build_and_every_release_stored_opens() {
    let this_build = tempfile::tempdir().unwrap();
    freeze(this_build.path()).await;
    opens(this_build.path()).await;
    for release in std::fs::read_dir(releases()).unwrap().map(|entry| entry.unwrap().path()) {
        if release.is_dir() {
            println!("{}", release.display());
            opens(&release).await;
        }
    }
}

/// A frozen installation has no private key, so the same manifests are signed again with this test's.
async fn sign_again(rig: &mut Rig) {
    let key = rig.signing_key();
    let anchors = "select concat_ws('/', instance_id, family, recovery_token, lpad(seq::text, 20, '0')),
        chain.canonical(manifest), jws from chain.anchors";
    for (path, text, old) in sqlx::query_as::<_, (String, String, String)>(anchors).fetch_all(&rig.db).await.unwrap() {
        let jws = key.sign(&text).unwrap();
        std::fs::write(rig.path("anchors").join(path), &jws).unwrap();
        rig.tamper(&format!("update chain.anchors set jws = '{jws}', key_id = '{}' where jws = '{old}'", key.id()))
            .await;
    }
    rig.tamper(&format!("update chain.signing_keys set key_id = '{}', jwk = '{}'", key.id(), key.jwk())).await;
    rig.set("TRUSTED_KEY", key.id());
}

#[tokio::test]
async fn the_events_of_0_1_0_get_receipts_and_can_be_erased() {
    let (mut rig, kept) = thaw(&releases().join("0.1.0")).await;
    sign_again(&mut rig).await;
    rig.set("SIGN_ERASURES", true);
    rig.serve(&["--role", "api,archiver"]).await;
    let _workers = rig.workers().await;
    rig.log_and_settle(1).await;
    assert_eq!(rig.sql("select max((manifest ->> 'version')::int) from chain.anchors").await, "1");
    for family in FAMILIES {
        rig.pin(family).await;
        assert_eq!(rig.audit(family, &["--new-pin", &format!("{family}.pin")]).await["passed"], true);
    }
    std::fs::rename(rig.path("files.ndjson"), rig.path("old.ndjson")).unwrap();

    rig.run("chain enable-proofs").await.succeeds();
    let file = crate::support::api::id(&kept["files"][0]["file"]);
    let receipt = rig.run(&format!("files receipt {file} --wait 60")).await.succeeds().out;
    assert_eq!(rig.offline(&receipt, "files", &[]).await["events_proven"], 2);
    rig.run("audit old.ndjson --pin files.pin").await.fails(0, "PASSED");
    let export = rig.tenants_export("files", "default").await;
    assert!(rig.offline(&export, "files", &[]).await["passed"] == true && !export.contains(r#""chain."#));

    let erase = format!("erase --tenant default --person alex --file {file} --reason Request-17 --yes --wait");
    rig.run(&erase).await.succeeds();
    for family in FAMILIES {
        rig.run(&format!("chain verify --family {family}")).await.succeeds();
        let report = rig.audit(family, &[]).await;
        assert!(report["passed"] == true && report["events_erased"].as_u64() > Some(0), "{report}");
    }
    assert_eq!(rig.sql("select count(*) from chain.incidents").await, "0");
}

#[tokio::test]
#[ignore = "run once for each release, on the oldest PostgreSQL that it supports"]
async fn freeze_this_release() {
    let folder = releases().join(lazaretto::VERSION);
    std::fs::create_dir(&folder).expect("this version is not frozen yet");
    freeze(&folder).await;
}
