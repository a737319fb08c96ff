//! An outage costs a file nothing. A file that breaks the scan costs only itself.

mod database;

use std::time::Duration;

use futures::future::join_all;
use lazaretto::store::{self, Marking, Store};
use lazaretto_anchors::Location;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::api::{Ask, outcome, path};
use crate::support::scripted::{CRASH, DAWDLE, STALL, Scripted};
use crate::support::{Backend, Stack, eventually, minio};

crate::on_both_stores!(a_worker_on_the_wrong_store_changes_no_file);

const PROBLEM: &str = "select problem from quarantine.scanner_status";

#[tokio::test]
async fn uploads_wait_for_a_stopped_clamd_and_spend_no_attempt() {
    let mut stack = Stack::start().await;
    let earlier = stack.api.scanned("before the outage").await;
    stack.clamd_process = None;

    let file = stack.api.upload_with("wait=1", "during the outage").await;
    stack.until_sql(PROBLEM, "clamd_unreachable").await;
    assert_eq!((outcome(&file), &file["final"]), ("pending".into(), &json!(false)));
    assert_eq!(stack.column(&file, "attempts").await, "0");
    let early = stack.api.content(&file).await;
    early.refused(409, "file_not_ready");
    assert_eq!(early.header("retry-after"), "1");
    assert_eq!(stack.api.content(&earlier).await.status, 200);
    assert_eq!(stack.api.get("/readyz").ask().await.json(200)["scanners"]["problems"], json!(["clamd_unreachable"]));

    stack.start_clamd().await;
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
    assert_eq!(stack.column(&file, "attempts").await, "1");
    assert_eq!(stack.log().matches("scanner is unfit").count(), 1);
}

#[tokio::test]
async fn a_file_that_kills_clamd_spares_its_neighbours() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.policy(json!({"max_attempts": 3})).await;
    let peer = Scripted::before(&mut stack);
    stack.serve(&[]).await;
    let (api, mut neighbours) = (stack.api.clone(), Vec::new());
    let killer = api.upload(CRASH).await;
    for number in 0..6 {
        neighbours.push(api.upload([DAWDLE, &[number]].concat()).await);
    }

    stack.start_clamd().await;
    let mut deaths = 0;
    let restart_after_each_death = async {
        loop {
            peer.crashed.notified().await;
            deaths += 1;
            stack.start_clamd().await;
        }
    };
    let settled = tokio::select! {
        settled = join_all([&killer].into_iter().chain(&neighbours).map(|file| api.settled(file))) => settled,
        () = restart_after_each_death => unreachable!(),
    };
    assert_eq!((outcome(&settled[0]), deaths), ("error attempts_exhausted".into(), 3));
    assert!(settled[1..].iter().all(|file| outcome(file) == "clean"), "{settled:?}");
    assert_eq!(stack.column(&neighbours[0], "attempts").await, "2", "it was being scanned beside the killer");
}

#[tokio::test]
async fn the_claim_of_a_killed_worker_is_taken_over() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.policy(json!({"lease": "3s"})).await;
    stack.set("SCAN_DEADLINE", "3s");
    stack.cli(&["serve", "--listen", "127.0.0.1:0"]).await.fails(2, "shorter than the policy's lease");
    stack.set("SCAN_DEADLINE", "2500ms");
    let peer = Scripted::before(&mut stack);
    let mut stack = stack.running().await;
    let file = stack.api.upload(STALL).await;
    eventually("the scan is under way", async || !peer.received.lock().unwrap().is_empty()).await;
    stack.kill_server();

    stack.set("CLAMD_SOCKET", stack.clamd.socket.clone().display());
    stack.serve(&[]).await;
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
    assert_eq!(stack.column(&file, "attempts").await, "2");
    assert_eq!(stack.story(&file).await, "uploaded scan_completed");
}

#[tokio::test]
async fn sigterm_finishes_or_hands_back_what_is_in_flight() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("SHUTDOWN_GRACE", "3s");
    let peer = Scripted::before(&mut stack);
    let mut stack = stack.running().await;
    let (stuck, slow) = (stack.api.upload(STALL).await, stack.api.upload(DAWDLE).await);
    let waiter = tokio::spawn(stack.api.get(&path(&stuck, "?wait=60")).send());
    eventually("both scans are under way", async || peer.received.lock().unwrap().len() == 2).await;
    stack.api.get("/healthz").ask().await.json(200);

    let mut server = stack.server.take().unwrap();
    server.signal(Signal::SIGTERM);
    eventually("the server exits", async || server.exit_status().is_some()).await;
    assert!(server.exit_status().unwrap().success());
    assert_eq!(waiter.await.unwrap().unwrap().status(), 200);
    assert_eq!(stack.column(&slow, "scan_status").await, "clean");
    assert_eq!(stack.column(&stuck, "(scan_status, attempts, claim_token, due_at <= now())").await, "(pending,0,,t)");
}

async fn a_worker_on_the_wrong_store_changes_no_file(backend: Backend) {
    let mut stack = Stack::prepare(backend).await;
    stack.start_clamd().await;
    stack.serve(&["--role", "api"]).await;
    let (file, deleted) = (stack.api.upload("in the right store").await, stack.api.upload("to be deleted").await);
    stack.api.delete(&deleted).await;
    let state = "select array_agg(files order by id)::text || (select array_agg(d) from quarantine.deletions d)::text
                 from quarantine.files";
    let (before, right) = (stack.sql(state).await, stack.settings.clone());

    match backend {
        Backend::Folder => stack.set("STORE", stack.path("elsewhere").display()),
        Backend::S3 => stack.settings.extend(minio::new_bucket("STORE").await),
    }
    let (astray, url) = stack.spawn(&[], "astray.log").await;
    stack.until_sql(PROBLEM, "store_unreachable").await;
    let astray_api = crate::support::api::Api::new(&url, &stack.api.key);
    astray_api.post("/v1/files").body("lost?").ask().await.refused(503, "store_unavailable");
    assert_eq!(astray_api.get("/readyz").ask().await.json(503)["store"], false);
    stack.cli(&["doctor"]).await.fails(3, "has no marker");
    stack.cli(&["reconcile"]).await.fails(3, "has no marker");
    drop(astray);
    assert_eq!(stack.sql(state).await, before);

    stack.settings = right;
    let _worker = stack.spawn(&["--role", "scanner"], "worker.log").await;
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
}

#[tokio::test]
async fn an_unmounted_volume_condemns_no_file() {
    let stack = Stack::start().await;
    let file = stack.api.scanned("on the volume").await;
    std::fs::rename(stack.path("objects"), stack.path("unmounted")).unwrap();

    stack.api.content(&file).await.refused(503, "store_unavailable");
    stack.api.post("/v1/files").body("more").ask().await.refused(503, "store_unavailable");
    stack.api.decide(&file, "/rescan").await.json(200);
    stack.until_sql(PROBLEM, "store_unreachable").await;
    assert_eq!(stack.column(&file, "(scan_status, attempts)").await, "(pending,0)");

    std::fs::rename(stack.path("unmounted"), stack.path("objects")).unwrap();
    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
}

#[tokio::test]
async fn a_store_that_hangs_but_shows_its_marker_costs_no_attempt() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.policy(json!({"max_attempts": 1})).await;
    stack.serve(&[]).await;
    let file = stack.api.upload("slow to come").await;
    let object = stack.path("objects").join(stack.object_of(&file).await.as_ref());
    std::fs::remove_file(&object).unwrap();
    nix::unistd::mkfifo(&object, nix::sys::stat::Mode::S_IRWXU).unwrap();

    stack.set("SCAN_DEADLINE", "500ms");
    let mut stack = stack.running().await;
    stack.until_sql("select outages >= 2 or final from quarantine.files", "t").await;
    stack.kill_server();
    assert_eq!(stack.column(&file, "scan_status").await, "pending");
}

#[tokio::test]
async fn a_claim_that_the_database_holds_up_costs_no_attempt() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.set("SCAN_DEADLINE", "3s");
    let _peer = Scripted::before(&mut stack);
    let stack = stack.running().await;
    let file = stack.api.scanned(DAWDLE).await;

    let requeue = "begin; lock table quarantine.files in access exclusive mode;
        select quarantine.rescan(id) from quarantine.files;
        update quarantine.files set due_at = now() - interval '1 second'";
    let lock = stack.db.begin_with(requeue).await.unwrap();
    let waited = "select coalesce(max(now() - xact_start) > interval '2.6 seconds', false) from pg_stat_activity
        where datname = current_database() and query like 'select * from quarantine.claim(%'";
    stack.until_sql(waited, "t").await;
    lock.commit().await.unwrap();

    assert_eq!(outcome(&stack.api.settled(&file).await), "clean");
    assert_eq!(stack.column(&file, "attempts").await, "1");
}

#[tokio::test]
async fn no_upload_is_acknowledged_beneath_the_mount_point() {
    let stack = Stack::start().await;
    stack.api.upload("marks the store").await;
    let (objects, away) = (stack.path("objects"), stack.path("unmounted"));
    let body = futures::stream::once(async move {
        tokio::time::sleep(Duration::from_millis(500)).await;
        std::fs::rename(objects, away).map(|()| "sent once the volume is gone")
    });
    stack.api.post("/v1/files").body(reqwest::Body::wrap_stream(body)).ask().await.refused(503, "store_unavailable");
    assert_eq!(stack.object_count().await, 0);
}

#[tokio::test]
async fn an_object_is_not_missing_if_its_volume_is_back_by_the_time_of_the_marker() {
    let stack = Stack::start().await;
    let key = stack.object_of(&stack.api.scanned("on the volume").await).await;
    let store = Store::open(&Location::Folder(stack.path("objects")), stack.db.clone().into(), Marking::Never);
    // A first check asks the database for the marker, and so can be held up.
    let lock = stack.db.begin_with("begin; lock table quarantine.store").await.unwrap();
    std::fs::rename(stack.path("objects"), stack.path("unmounted")).unwrap();

    let (size, ()) = tokio::join!(store.size(key.as_ref()), async {
        let held_up = "select count(*) from pg_stat_activity
            where datname = current_database() and wait_event_type = 'Lock' and query like '%store_marker%'";
        stack.until_sql(held_up, "1").await;
        std::fs::rename(stack.path("unmounted"), stack.path("objects")).unwrap();
        lock.rollback().await.unwrap();
    });
    assert!(matches!(size, Err(store::Error::Unreachable(_))), "{size:?}");
}

#[tokio::test]
async fn the_server_outlasts_its_database() {
    let stack = Stack::start().await;
    let allow = async |allowed: bool| {
        let mut admin = crate::cluster::CLUSTER.connect("postgres").await.unwrap();
        let name = &stack.database;
        let statements = format!(
            "alter database {name} connection limit {}; commit;
             select pg_terminate_backend(pid, 5000) from pg_stat_activity
             where usename like '{name}%' and not {allowed}",
            if allowed { -1 } else { 0 }
        );
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements)).execute(&mut admin).await.unwrap();
    };
    allow(false).await;
    let (refused, ready) = tokio::join!(stack.api.post("/v1/files").body("text").ask(), stack.api.get("/readyz").ask());
    refused.refused(503, "database_unavailable");
    assert_eq!(ready.json(503)["database"], false);
    stack.api.get("/healthz").ask().await.json(200);
    allow(true).await;
    assert_eq!(outcome(&stack.api.scanned("after the outage").await), "clean");
}

#[tokio::test]
async fn an_outage_during_the_start_is_no_misconfiguration() {
    let stack = Stack::prepare(Backend::Folder).await;
    stack
        .sql(
            "do $$ begin execute regexp_replace(
                pg_get_functiondef('chain.require_binary'::regproc),
                '\\mbegin\\M',
                'begin raise sqlstate ''57P02'' using message = ''the server is going down'';'
            ); end $$",
        )
        .await;
    stack.cli(&["serve", "--listen", "127.0.0.1:0"]).await.fails(3, "the server is going down");
}
