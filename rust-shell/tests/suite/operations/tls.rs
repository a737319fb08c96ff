//! Whom a connection to the database trusts.

use std::os::unix::fs::{MetadataExt, chown};
use std::process::Command;

use lazaretto_devstack::postgres::Postgres;

use crate::support::{Ran, lazaretto};

#[tokio::test]
async fn sslrootcert_is_the_only_authority() {
    let folder = tempfile::tempdir().unwrap();
    drop(Postgres::start(folder.path(), &["fsync=off"]).await.unwrap());
    let data = folder.path().join("data");
    let mut openssl = Command::new("sh");
    openssl.current_dir(&data).arg("-ec").arg(
        "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
        for name in signer other; do $new -subj /CN=$name -keyout $name.key -out $name.pem; done
        signed='-CA signer.pem -CAkey signer.key -addext basicConstraints=CA:FALSE'
        $new -subj /CN=localhost -keyout server.key -out server.crt $signed -addext subjectAltName=DNS:localhost
        $new -subj /CN=postgres -keyout client.key -out client.pem $signed
        echo 'host postgres all 127.0.0.1/32 scram-sha-256
            hostssl template1 all 127.0.0.1/32 cert' > pg_hba.conf",
    );
    Ran::from(openssl).await.succeeds();
    chown(data.join("server.key"), Some(data.metadata().unwrap().uid()), None).unwrap();
    let postgres = Postgres::start(folder.path(), &["fsync=off", "ssl=on", "ssl_ca_file=signer.pem"]).await.unwrap();

    let connect = async |host: &str, settings: &str| {
        let url = postgres.url("template1").replace("127.0.0.1", host).replace("sslmode=disable", settings);
        let mut command = lazaretto();
        command.args(["tenants", "list"]).current_dir(&data);
        // The system trusts whoever signed the server's certificate, as it trusts every public authority.
        command.env("SSL_CERT_FILE", "signer.pem");
        command.env("LAZARETTO_DATABASE_URL", url + "&sslcert=client.pem&sslkey=client.key");
        Ran::from(command).await
    };
    for mode in ["verify-full", "verify-ca", "require"] {
        connect("localhost", &format!("sslmode={mode}&sslrootcert=other.pem")).await.fails(3, "UnknownIssuer");
        connect("localhost", &format!("sslmode={mode}&sslrootcert=signer.pem")).await.fails(2, "not installed");
    }
    connect("127.0.0.1", "sslmode=verify-full&sslrootcert=signer.pem").await.fails(3, "certificate");
    connect("127.0.0.1", "sslmode=verify-ca&sslrootcert=signer.pem").await.fails(2, "not installed");
    connect("localhost", "sslmode=verify-full").await.fails(2, "not installed");
    connect("localhost", "sslmode=verify-full&sslrootcert=absent.pem").await.fails(2, "cannot read sslrootcert");
}
