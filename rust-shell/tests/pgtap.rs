//! The files under `pgtap/`, each as a test of its own.

mod cluster;

use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use cluster::{CLUSTER, TEMPLATE};
use pgtap_runner::Server;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../pgtap");

static SERVER: LazyLock<Arc<Server>> = LazyLock::new(|| {
    let server = Server {
        psql: lazaretto_devstack::postgres::program("psql").unwrap(),
        template: TEMPLATE.to_owned(),
        url: Box::new(|database| CLUSTER.url(database)),
    };
    server.psql(TEMPLATE, "--command", "create extension pgtap".as_ref()).unwrap();
    for fixture in pgtap_runner::sql_files(&Path::new(ROOT).join("fixtures")) {
        server.psql(TEMPLATE, "--file", fixture.as_ref()).unwrap_or_else(|error| panic!("{error}"));
    }
    Arc::new(server)
});

fn main() -> ExitCode {
    pgtap_runner::main(Path::new(ROOT), &["catalog", "chain", "quarantine"], || SERVER.clone())
}
