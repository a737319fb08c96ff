//! An upgraded schema equals a fresh one.

use std::path::Path;

use refinery_core::Migration;
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::provider::client;
use crate::cluster::{CLUSTER, OWNER, OWNER_PASSWORD, TEMPLATE};
use crate::migrate::run;
use crate::support::eventually;

/// Each is something that an older release or a DBA could have left, and that `migrate` must undo.
const DRIFT: [&str; 12] = [
    "create function quarantine.left_over() returns int language sql return 1;
     comment on function quarantine.left_over is 'Its file is gone.';
     insert into chain.definitions values ('function', 'quarantine.left_over')",
    "create view quarantine.left_over as select 1; comment on view quarantine.left_over is 'Its file is gone.';
     insert into chain.definitions values ('view', 'quarantine.left_over')",
    "create trigger left_over before truncate on quarantine.holds execute function chain._refuse_change();
     insert into chain.definitions values ('trigger', 'left_over on quarantine.holds')",
    "create or replace function quarantine.record_store_marked() returns void language sql as ''",
    "comment on function quarantine.store_marker is 'An older sentence.'",
    "alter view quarantine.key_list set (security_invoker)",
    "drop view quarantine.needed_objects",
    "alter table chain.events disable trigger events_never_change",
    "drop trigger what_was_found_never_changes on chain.incidents",
    "grant execute on function quarantine.adopt_object to public, lazaretto_api",
    "grant update (scan_status) on quarantine.files to lazaretto_api; grant create on schema chain to lazaretto_api",
    "revoke execute on function quarantine.discard_objects from lazaretto_operator",
];

/// Everything but the rows: definitions, owners, comments and grants.
pub async fn schema_of(database: &str) -> String {
    let dump = client("pg_dump", &["--schema-only", &CLUSTER.url(database)]).await;
    // Those lines hold a random key.
    dump.split_inclusive('\n').filter(|line| !line.starts_with('\\')).map(without_not_null_name).collect()
}

/// PostgreSQL 18 names NOT NULL constraints itself, and differently in a dump from an older version.
fn without_not_null_name(line: &str) -> String {
    match line.split_once(" CONSTRAINT ").and_then(|(column, rest)| Some((column, rest.split_once(' ')?.1))) {
        Some((column, rest)) if rest.starts_with("NOT NULL") => format!("{column} {rest}"),
        _ => line.to_owned(),
    }
}

/// Migrates as the owner, and compares.
pub async fn upgrades_to_a_fresh_schema(database: &str) {
    run(&CLUSTER.url_as(OWNER, OWNER_PASSWORD, database), &["migrate"]).await.succeeds();
    // A connection to the template itself would keep other tests from copying it.
    let (upgraded, fresh) = (schema_of(database).await, schema_of(&new_database(TEMPLATE).await).await);
    let difference = upgraded.lines().zip(fresh.lines()).find(|(upgraded, fresh)| upgraded != fresh);
    assert!(upgraded == fresh, "the first lines that differ, upgraded and fresh: {difference:#?}");
}

pub async fn new_database(template: &str) -> String {
    let name = format!("test_{:016x}", rand::random::<u64>());
    let create = format!("create database {name} owner {OWNER} template {template} strategy file_copy");
    sqlx::raw_sql(AssertSqlSafe(create)).execute(&mut CLUSTER.connect("postgres").await.unwrap()).await.unwrap();
    name
}

async fn as_the_owner_role(database: &str, statements: &str) {
    let mut owner = PgConnection::connect(&CLUSTER.url_as(OWNER, OWNER_PASSWORD, database)).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("set role lazaretto_owner; {statements}"))).execute(&mut owner).await.unwrap();
}

/// What a release that had only the first `count` migrations of each schema would have applied.
fn older_release(count: fn(usize) -> usize) -> String {
    let mut script = String::new();
    for schema in ["chain", "quarantine"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../migrations").join(schema);
        let read = |file: std::path::PathBuf| {
            let text = std::fs::read_to_string(&file).unwrap();
            Migration::unapplied(file.file_stem().unwrap().to_str().unwrap(), &text).unwrap()
        };
        let mut migrations: Vec<Migration> = pgtap_runner::sql_files(&folder).into_iter().map(read).collect();
        migrations.sort();
        script += &format!(
            "reset role; create schema {schema} authorization lazaretto_owner; set role lazaretto_owner;
             create table {schema}.migrations (
                 version int primary key, name varchar(255), applied_on varchar(255), checksum varchar(255)
             );"
        );
        for migration in &migrations[..count(migrations.len())] {
            let (version, name, checksum) = (migration.version(), migration.name(), migration.checksum());
            script += migration.sql().unwrap();
            script += &format!("insert into {schema}.migrations values ({version}, '{name}', '', '{checksum}');");
        }
    }
    script
}

#[tokio::test]
async fn from_fewer_migrations_and_keeps_its_rows() {
    for count in [|_| 1, |all| all / 2, |all| all - 1] as [fn(usize) -> usize; 3] {
        let database = new_database("template0").await;
        let rows = "insert into quarantine.tenants (name) values ('older')";
        as_the_owner_role(&database, &[&older_release(count), rows].join(";\n")).await;
        upgrades_to_a_fresh_schema(&database).await;
        let tenants = run(&CLUSTER.url(&database), &["tenants", "list"]).await.succeeds().out;
        assert!(tenants.contains("older"), "{tenants}");
    }
}

#[tokio::test]
async fn from_stale_and_changed_functions_views_triggers_and_grants() {
    let database = &new_database(TEMPLATE).await;
    let mut before = schema_of(database).await;
    for drift in DRIFT {
        as_the_owner_role(database, drift).await;
        let after = schema_of(database).await;
        assert!(after != before, "the comparison is blind to: {drift}");
        before = after;
    }
    upgrades_to_a_fresh_schema(database).await;
}

#[tokio::test]
async fn is_refused_while_it_would_drop_what_a_dba_made() {
    let database = &new_database(TEMPLATE).await;
    let (url, mut dba) = (CLUSTER.url_as(OWNER, OWNER_PASSWORD, database), CLUSTER.connect(database).await.unwrap());
    as_the_owner_role(database, DRIFT[1]).await;
    for (theirs, named, undo) in [
        ("create view public.report as table quarantine.left_over", "view public.report", "drop view public.report"),
        (
            "set role lazaretto_owner; create view chain.mine as select 1; comment on view chain.mine is 'Mine.'",
            "view chain.mine",
            "drop view chain.mine; reset role",
        ),
        ("create function chain.log(int) returns int return 1", "chain.log(integer)", "drop function chain.log(int)"),
        ("create function chain.mine() returns int return 1", "function chain.mine()", "drop function chain.mine"),
        (
            "create trigger mine before truncate on quarantine.holds execute function chain._refuse_change()",
            "trigger mine on quarantine.holds",
            "drop trigger mine on quarantine.holds",
        ),
    ] {
        sqlx::raw_sql(theirs).execute(&mut dba).await.unwrap();
        let before = schema_of(database).await;
        run(&url, &["migrate"]).await.fails(2, named);
        assert!(schema_of(database).await == before, "{theirs}");
        sqlx::raw_sql(undo).execute(&mut dba).await.unwrap();
    }
    upgrades_to_a_fresh_schema(database).await;
}

#[tokio::test]
async fn under_traffic_that_deadlocks_with_it() {
    let database = &new_database(TEMPLATE).await;
    let session = async |statements: &'static str| {
        let mut connection = CLUSTER.connect(database).await.unwrap();
        sqlx::raw_sql(statements).execute(&mut connection).await.unwrap();
        connection
    };
    // The gate stops the migration once it has the views. It then closes the circle itself, and so is the one to lose.
    let mut gate = session("begin; lock table chain.events in row exclusive mode").await;
    let mut traffic = session("set deadlock_timeout = '1h'; begin; lock quarantine.files in row exclusive mode").await;
    let until_blocked = async |sessions: i64| {
        let mut watcher = session("").await;
        let waiting = "select count(*) from pg_stat_activity where datname = $1 and wait_event = 'relation'";
        eventually("sessions block", async || {
            sqlx::query_scalar::<_, i64>(waiting).bind(database).fetch_one(&mut watcher).await.unwrap() == sessions
        })
        .await
    };
    let reads_a_view = async {
        until_blocked(1).await;
        sqlx::raw_sql("select from quarantine.backlog; commit").execute(&mut traffic).await.unwrap();
    };
    let opens_the_gate = async {
        until_blocked(2).await;
        sqlx::raw_sql("commit").execute(&mut gate).await.unwrap();
    };
    tokio::join!(upgrades_to_a_fresh_schema(database), reads_a_view, opens_the_gate);
}
