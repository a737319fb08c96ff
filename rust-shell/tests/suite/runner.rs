//! The pgTAP runner fails what it should.

use crate::cluster::{CLUSTER, TEMPLATE};

#[test]
fn a_wrong_plan_a_failed_assertion_and_an_sql_error_each_fail() {
    let server = pgtap_runner::Server {
        psql: lazaretto_devstack::postgres::program("psql").unwrap(),
        template: TEMPLATE.to_owned(),
        url: Box::new(|database| CLUSTER.url(database)),
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let run = |body: &str| {
        let script = format!("create extension pgtap; create table isolated (); {body} select * from finish();");
        std::fs::write(&file, script).unwrap();
        server.run("runner_test", file.path())
    };
    assert_eq!(run("select plan(1); select pass();"), Ok(()));
    assert!(run("select plan(2); select pass();").unwrap_err().contains("planned [2], ran 1"));
    assert!(run("select plan(1); select is(1, 2);").unwrap_err().contains("want: 2"));
    assert!(run("select plan(1); select pass(); select 1 / 0;").unwrap_err().contains("division by zero"));
}
