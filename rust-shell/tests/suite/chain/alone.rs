//! The chain alone, in an application's own database.

use lazaretto::config::LOGINS;
use sqlx::{AssertSqlSafe, PgPool};

use super::rig::Rig;
use crate::cluster::CLUSTER;

impl Rig {
    /// With the chain alone in its database, and one event staged.
    pub async fn alone() -> Self {
        let mut rig = Self::new().await;
        let name = format!("{}_app", rig.database);
        rig.sql(&format!("create database {name}")).await;
        rig.set("DATABASE_URL", CLUSTER.url(&name));
        rig.run(&format!("migrate --chain-only --role-prefix {name}")).await.succeeds();
        rig.run("migrate").await.succeeds();
        let central = std::mem::replace(&mut rig.db, PgPool::connect(&CLUSTER.url(&name)).await.unwrap());
        assert_eq!(rig.sql("select to_regnamespace('quarantine') is null").await, "t");

        for role in LOGINS {
            let login = format!("{name}_as_{role}");
            let create = format!("create role {login} login password 'login-secret' in role {name}_{role}");
            sqlx::raw_sql(AssertSqlSafe(create)).execute(&central).await.unwrap();
            rig.set(&format!("{}_DATABASE_URL", role.to_uppercase()), CLUSTER.url_as(&login, "login-secret", &name));
        }
        rig.sql(
            r#"select chain.set_policy('{"anchor_interval": "0"}');
        select chain.log('audit', '{"type": "return.read", "actor": "alex", "resource": "restricted"}')"#,
        )
        .await;
        rig
    }
}

#[tokio::test]
async fn an_application_logs_in_its_own_database_and_is_anchored_and_audited_from_outside() {
    let mut rig = Rig::alone().await;
    let _workers = rig.workers().await;
    rig.pin("audit").await;
    assert_eq!(rig.audit("audit", &[]).await["events_proven"], 1);

    rig.tamper("update chain.events set submitter = 'sam' where family = 'audit'").await;
    rig.skip_to_next_scrub().await;
    rig.until("select status = 'breached' from chain.status where family = 'audit'").await;

    let whole = CLUSTER.url(&rig.database);
    rig.set("DATABASE_URL", whole);
    rig.run("migrate --chain-only").await.fails(2, "cannot hold the chain alone");
}
