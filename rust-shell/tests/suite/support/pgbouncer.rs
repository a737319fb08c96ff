//! Real PgBouncer, with the shipped configuration.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use lazaretto_devstack::{Child, find_program, free_port};
use nix::sys::signal::Signal;
use url::Url;

use super::manual::adapted;

/// Stands in front of the database of `direct`, for its login, and returns the URL to use instead. It speaks TLS to
/// PostgreSQL if `direct` has an `sslrootcert`.
pub async fn start(direct: &str, folder: &Path) -> (Child, String) {
    let (direct, port) = (Url::parse(direct).unwrap(), free_port(0).unwrap());
    let (login, password, database) = (direct.username(), direct.password().unwrap(), &direct.path()[1..]);
    let place = |name: &str| folder.join(name).display().to_string();
    std::fs::write(place("userlist.txt"), format!("\"{login}\" \"{password}\"\n")).unwrap();

    // A copy, which PgBouncer's user can read.
    let authority = direct.query_pairs().find(|(name, _)| name == "sslrootcert").map(|(_, file)| {
        std::fs::write(place("db-ca.pem"), std::fs::read(&*file).unwrap()).unwrap();
        place("db-ca.pem")
    });
    let server = format!("{database} = host={} port={}", direct.host_str().unwrap(), direct.port().unwrap());
    let changes = [
        ("files = host=db.example.net port=5432", &*server),
        ("6432", &port.to_string()),
        ("/etc/pgbouncer/userlist.txt", &place("userlist.txt")),
        match &authority {
            Some(file) => ("/etc/lazaretto/db-ca.pem", file),
            None => ("verify-full\nserver_tls_ca_file = /etc/lazaretto/db-ca.pem", "disable"),
        },
    ];
    std::fs::write(place("pgbouncer.ini"), adapted("infra/pgbouncer/pgbouncer.ini", &changes)).unwrap();

    let mut command = Command::new(find_program("pgbouncer", ["/usr/sbin".into()]).unwrap());
    if nix::unistd::Uid::effective().is_root() {
        command.args(["-u", "nobody"]);
    }
    let log = folder.join("pgbouncer.log");
    let mut pgbouncer = Child::spawn(command.arg(place("pgbouncer.ini")), &log, Signal::SIGKILL).unwrap();
    let listens = async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok();
    pgbouncer.wait_until(Duration::from_secs(60), listens).await.unwrap();
    (pgbouncer, format!("postgres://{login}:{password}@127.0.0.1:{port}/{database}?sslmode=disable"))
}
