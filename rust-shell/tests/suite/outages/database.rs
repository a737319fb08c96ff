//! A database that is read-only, full, demoted, oddly configured, or behind a pooler.

use futures::future::join_all;
use lazaretto_devstack::Child;
use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::cluster::CLUSTER;
use crate::support::api::{Ask, outcome};
use crate::support::{Backend, Stack, eventually, pgbouncer};
use crate::tus;

async fn api_only() -> Stack {
    let mut stack = Stack::prepare(Backend::Folder).await;
    stack.serve(&["--role", "api"]).await;
    stack
}

/// Runs `statement` whenever a file is registered or a part is added.
async fn on_registering(stack: &Stack, statement: &str) {
    let trap = format!(
        "create or replace function trap() returns trigger language plpgsql security definer
             as $$ begin {statement}; return new; end $$;
         create or replace trigger trap before insert on quarantine.files for each row execute function trap();
         create or replace trigger trap before update on quarantine.parts for each row execute function trap()"
    );
    stack.sql(&trap).await;
}

async fn until_unready(stack: &Stack, problem: &str) {
    eventually("it is not ready", async || {
        let answer = stack.api.get("/readyz").ask().await;
        answer.status == 503 && answer.json(503)["database_problem"] == problem
    })
    .await;
    let reported = async || stack.api.get("/metrics").ask().await.text().contains("lazaretto_database_up 0");
    eventually("the metric says so", reported).await;
    assert!(stack.log().contains("the database cannot be used"));
}

#[tokio::test]
async fn an_upload_that_the_database_refuses_leaves_no_object() {
    let stack = api_only().await;
    let resumable = tus::created(tus::create(&stack.api, 10).ask().await);
    for condition in ["disk_full", "read_only_sql_transaction", "query_canceled", "deadlock_detected"] {
        on_registering(&stack, &format!("raise {condition}")).await;
        let plain = (0..10).map(|_| stack.api.post("/v1/files").body("some text"));
        for answer in join_all(plain.chain([tus::patch(&stack.api, &resumable, 0, b"hello")]).map(Ask::ask)).await {
            answer.refused(503, "database_unavailable");
        }
        assert_eq!(stack.object_count().await, 0, "after {condition}");
    }
}

#[tokio::test]
async fn an_upload_that_is_cut_short_after_its_write_leaves_no_object() {
    let mut stack = Stack::start().await;
    let kept = stack.api.scanned("acknowledged").await;
    on_registering(&stack, "perform pg_terminate_backend(pg_backend_pid()), pg_sleep(60)").await;
    stack.api.post("/v1/files").body("unanswered").ask().await.refused(503, "database_unavailable");

    on_registering(&stack, "perform pg_sleep(600)").await;
    let upload = tokio::spawn(stack.api.post("/v1/files").body("its server is killed").send());
    let registering = "from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    stack.until_sql(&format!("select count(*) {registering}"), "1").await;
    stack.server = None;
    assert!(upload.await.unwrap().is_err());
    stack.sql(&format!("select pg_terminate_backend(pid) {registering}")).await;
    assert_eq!(stack.object_count().await, 3);

    stack.sql("update quarantine.deletions set due_at = now()").await;
    stack.serve(&["--role", "api,scanner"]).await;
    eventually("the objects are gone", async || stack.object_count().await == 1).await;
    assert_eq!(stack.api.content(&kept).await.text(), "acknowledged");
}

/// A session keeps the setting that it began with, as a connection keeps the node that it was made to.
#[tokio::test]
async fn a_read_only_database_is_not_ready_and_its_connections_are_given_up() {
    let stack = api_only().await;
    let (file, login) = (stack.api.upload("before").await, format!("{}_api", stack.database));
    let demote = format!(
        "alter role {login} set default_transaction_read_only = on; commit;
         select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = '{login}'"
    );
    stack.sql(&demote).await;
    until_unready(&stack, "read_only").await;
    stack.api.post("/v1/files").body("during").ask().await.refused(503, "database_unavailable");
    assert_eq!((stack.api.show(&file).await, stack.object_count().await), (file, 1));

    stack.sql(&format!("alter role {login} reset default_transaction_read_only")).await;
    eventually("uploads work", async || stack.api.post("/v1/files").body("after").ask().await.status == 201).await;
    eventually("it is ready", async || stack.api.get("/readyz").ask().await.status == 200).await;
}

/// PgBouncer with the shipped settings, and one login for every role, as the manual has it.
async fn behind_pgbouncer(stack: &mut Stack) -> (Child, String) {
    let database = stack.database.clone();
    let roles =
        ["api", "scanner", "webhooks", "drainer", "verifier", "archiver"].map(|role| format!("lazaretto_{role}"));
    stack.sql(&format!("create role {database} login password 'login-secret' in role {}", roles.join(","))).await;
    let direct = CLUSTER.url_as(&database, "login-secret", &database);
    let (pgbouncer, url) = pgbouncer::start(&direct, &stack.path("")).await;
    stack.settings.retain(|key, _| !key.ends_with("DATABASE_URL"));
    stack.set("DATABASE_URL", &url);
    (pgbouncer, url)
}

#[tokio::test]
async fn the_defaults_fit_pgbouncers_pool_and_a_pool_that_is_used_up_is_reported() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    let (_pgbouncer, url) = behind_pgbouncer(&mut stack).await;
    let stack = stack.running().await;
    let scanned = join_all((0..100).map(|number| stack.api.scanned(format!("file {number}")))).await;
    assert!(scanned.iter().all(|file| outcome(file) == "clean"));
    stack.api.get("/readyz").ask().await.json(200);

    // Other clients queue for a server, and get them all once ours are lost.
    let options = url.parse::<sqlx::postgres::PgConnectOptions>().unwrap().extra_float_digits(None);
    let hold = async || {
        let mut connection = PgConnection::connect_with(&options).await?;
        sqlx::raw_sql("select pg_sleep(600)").execute(&mut connection).await
    };
    let login = &stack.database;
    let used_up = async {
        let ours = format!("from pg_stat_activity where usename = '{login}' and application_name ^@ 'lazaretto'");
        let sleeping =
            format!("select count(*) from pg_stat_activity where usename = '{login}' and query ~ 'pg_sleep'");
        stack.until_sql(&format!("select pg_terminate_backend(pid) {ours}; {sleeping}"), "20").await;
        until_unready(&stack, "no_connection").await;
        stack.api.get("/v1/files").ask().await.refused(503, "database_unavailable");
    };
    tokio::select! {
        () = used_up => {}
        _ = join_all((0..40).map(|_| hold())) => panic!("the other clients were let go"),
    }
    stack.sql(&format!("select pg_terminate_backend(pid) from pg_stat_activity where usename = '{login}'")).await;
}

#[tokio::test]
async fn sessions_are_read_committed_and_bounded_whatever_the_defaults() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    let _pgbouncer = behind_pgbouncer(&mut stack).await;
    stack.sql(&format!("alter database {} set default_transaction_isolation = serializable", stack.database)).await;
    let note = "create table seen (settings text);
        create function note() returns trigger language plpgsql security definer as $$ begin
            insert into public.seen
            values (current_setting('transaction_isolation') || ' ' || current_setting('statement_timeout'));
            return new;
        end $$;
        create trigger note before insert or update on quarantine.files for each row execute function note()";
    stack.sql(note).await;
    let stack = stack.running().await;
    assert_eq!(outcome(&stack.api.scanned("some text").await), "clean");
    let seen = stack.sql("select json_agg(distinct settings)::jsonb from seen").await;
    assert_eq!(seen.parse::<serde_json::Value>().unwrap(), json!(["read committed 2min", "read committed 30s"]));
}

mod soak {
    use lazaretto_devstack::postgres::Postgres;

    use super::*;
    use crate::soak::mount::Mount;

    #[tokio::test]
    #[ignore = "run by `make soak`"]
    async fn a_database_whose_disk_is_full_is_not_ready_and_leaves_no_object() {
        let folder = tempfile::tempdir().unwrap();
        let disk = Mount::tmpfs(folder.path());
        let cluster = Postgres::start(&disk.path, &["fsync=off", "autovacuum=off"]).await.unwrap();
        let cluster = crate::cluster::with_template(cluster).await;
        let mut stack = Stack::prepare_on(&cluster, Backend::Folder).await;
        stack.serve(&["--role", "api"]).await;
        stack.api.upload("before").await;
        // A full log would stop the server, so it is given a whole segment first.
        stack.sql("select pg_switch_wal()").await;
        stack.api.upload("in the new segment").await;

        disk.fill(0);
        until_unready(&stack, "full").await;
        let answers = join_all((0..100).map(|_| stack.api.post("/v1/files").body("some text").ask())).await;
        let stored = answers.iter().filter(|answer| answer.status == 201).count();
        assert!(stored < 100);
        assert_eq!(stack.object_count().await, 2 + stored);

        disk.make_room();
        stack.api.get("/readyz").ask().await.json(200);
    }
}
