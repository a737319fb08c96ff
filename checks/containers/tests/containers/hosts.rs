//! The images as separate hosts, which share a network and nothing else but each clamd's folders.

use std::collections::BTreeMap;
use std::time::Duration;

use testcontainers::core::wait::ExitWaitStrategy;
use testcontainers::core::{Mount, NetworkAttachment, WaitFor};
use testcontainers::runners::SyncRunner;
use testcontainers::{Container, ContainerRequest, GenericImage, ImageExt};

use crate::client::{Client, MAKE_KEY};
use crate::support::*;

type Request = ContainerRequest<GenericImage>;

struct Site {
    checkout: Checkout,
    hosts: BTreeMap<String, Container<GenericImage>>,
    volumes: Vec<String>,
}

fn generic(name: &str) -> GenericImage {
    GenericImage::new(image(name), "latest".into())
}

fn to_its_end() -> Vec<WaitFor> {
    vec![WaitFor::exit(ExitWaitStrategy::new().with_exit_code(0))]
}

impl Site {
    fn new() -> Self {
        let mut site = Self { checkout: Checkout::new(), hosts: BTreeMap::new(), volumes: Vec::new() };
        docker(&["network", "create", "--internal", &site.checkout.name]).text();
        site.start_database();
        let minio = generic("minio-program").with_entrypoint("sh").with_cmd(["-c", MINIO]);
        let minio = minio.with_env_var("MINIO_ROOT_USER", S3_KEY_ID).with_env_var("MINIO_ROOT_PASSWORD", S3_KEY);
        site.start("minio", minio.with_env_var("MINIO_UPDATE", "off"));
        site.start("mirror", generic("mirror").into());

        for host in ["api-1", "api-2"] {
            site.start(host, site.lazaretto("api", generic("lazaretto")).with_cmd(["serve", "--role", "api"]));
        }
        for role in ["drainer", "verifier"] {
            site.start(role, site.lazaretto(role, generic("lazaretto")).with_cmd(["serve", "--role", role]));
        }
        let emitter = site.lazaretto("emitter", generic("lazaretto")).with_cmd(["emit", "--listen", "0.0.0.0:8080"]);
        let emitter = emitter.with_mount(site.secret("signing_key"));
        site.start("emitter", emitter.with_env_var("LAZARETTO_SIGNING_KEY", "/run/secrets/signing_key"));
        site.start("desk", site.lazaretto("operator", generic("lazaretto").with_entrypoint("sleep")).with_cmd(["1h"]));
        // Each restart of clamd is followed by probes of the largest size, which a debug build is slow to make.
        exec(site.id("desk"), &["lazaretto", "policy", "set", "max_upload_bytes=5MiB", "stream_limit_bytes=5MiB"])
            .text();
        for number in [1, 2] {
            site.start_scanner(number);
        }
        site
    }

    fn start_database(&mut self) {
        let postgres = generic("postgres").with_user("postgres").with_mount(self.secret("postgres_password"));
        let postgres = postgres
            .with_env_var("POSTGRES_PASSWORD_FILE", "/run/secrets/postgres_password")
            .with_mount(self.secret("owner_url"))
            .with_mount(Mount::bind_mount(self.checkout.path("owner.sql"), "/docker-entrypoint-initdb.d/owner.sql"));
        self.start("postgres", postgres);
        eventually("PostgreSQL is up", || exec(self.id("postgres"), &["pg_isready", "--host", "127.0.0.1"]).succeeds());

        let migrate = self.lazaretto("owner", generic("lazaretto")).with_cmd(["migrate"]);
        self.start("migrate", migrate.with_ready_conditions(to_its_end()));
        let logins = generic("postgres").with_entrypoint("/logins.sh").with_ready_conditions(to_its_end());
        let logins = logins.with_mount(Mount::bind_mount(self.checkout.path("logins.sh"), "/logins.sh"));
        self.start("logins", logins.with_mount(Mount::bind_mount(self.checkout.path("secrets"), "/run/secrets")));
        let often = r#"select chain.set_policy('{"anchor_interval": "1 second"}')"#;
        exec(self.id("postgres"), &["psql", "--dbname", "files", "--command", often]).text();
    }

    fn start_scanner(&mut self, number: u8) {
        let [definitions, socket, spool] =
            [("definitions", "/var/lib/clamav"), ("socket", "/run/clamav"), ("spool", "/var/spool/clamav")].map(
                |(name, at)| {
                    let volume = format!("{}-{name}-{number}", self.checkout.name);
                    self.volumes.push(volume.clone());
                    Mount::volume_mount(volume, at)
                },
            );
        let settings = Mount::bind_mount(self.checkout.path("freshclam.conf"), "/etc/clamav/freshclam.conf");
        let freshclam = generic("clamd").with_cmd(FRESHCLAM).with_mount(settings).with_mount(definitions.clone());
        self.start(&format!("freshclam-{number}"), freshclam);
        let clamd = generic("clamd").with_env_var("STREAM_LIMIT_MIB", "5").with_mount(spool.clone());
        self.start(&format!("clamd-{number}"), clamd.with_mount(definitions).with_mount(socket.clone()));
        let scanner = self.lazaretto("scanner", generic("lazaretto")).with_cmd(["serve", "--role", "scanner"]);
        self.start(&format!("scanner-{number}"), scanner.with_mount(socket).with_mount(spool));
    }

    fn secret(&self, name: &str) -> Mount {
        Mount::bind_mount(self.checkout.path(&format!("secrets/{name}")), format!("/run/secrets/{name}"))
    }

    fn lazaretto(&self, login: &str, image: GenericImage) -> Request {
        let mut request = image
            .with_mount(self.secret(&format!("{login}_url")))
            .with_env_var("LAZARETTO_DATABASE_URL_FILE", format!("/run/secrets/{login}_url"))
            .with_env_var("LAZARETTO_TRUSTED_KEY", self.checkout.read("secrets/trusted_key").trim());
        for (key, bucket) in [("LAZARETTO_STORE", "s3://files/prefix"), ("LAZARETTO_ANCHORS", "s3://anchors/prefix")] {
            request = request
                .with_env_var(key, bucket)
                .with_env_var(format!("{key}_ENDPOINT"), "http://minio:9000")
                .with_env_var(format!("{key}_ACCESS_KEY_ID"), S3_KEY_ID)
                .with_env_var(format!("{key}_SECRET_ACCESS_KEY"), S3_KEY);
        }
        request
    }

    fn start(&mut self, host: &str, request: Request) {
        let request = request
            .with_container_name(format!("{}-{host}", self.checkout.name))
            .with_network(NetworkAttachment::new(&self.checkout.name).with_alias(host))
            .with_host_config_modifier(|config| config.publish_all_ports = Some(false));
        self.hosts.insert(host.to_owned(), request.start().unwrap_or_else(|error| panic!("{host}: {error}")));
    }

    fn id(&self, host: &str) -> &str {
        self.hosts[host].id()
    }

    fn kill(&self, host: &str) {
        docker(&["kill", self.id(host)]).text();
    }

    fn restart(&self, host: &str) {
        self.hosts[host].start().unwrap();
    }

    /// Its connections are not closed. They only go silent.
    fn cut_off(&self, host: &str) {
        docker(&["network", "disconnect", &self.checkout.name, self.id(host)]).text();
    }

    fn reconnect(&self, host: &str) {
        docker(&["network", "connect", "--alias", host, &self.checkout.name, self.id(host)]).text();
    }

    /// Has each freshclam ask the mirror now, and not in an hour.
    fn wake_freshclam(&self) {
        docker(&["restart", "-t", "2", self.id("freshclam-1"), self.id("freshclam-2")]).text();
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.hosts.values().for_each(|host| show_log(host.id()));
        }
        self.hosts.clear();
        docker(&["volume", "rm"]).args(&self.volumes).run();
        docker(&["network", "rm", &self.checkout.name]).run();
    }
}

#[test]
fn hosts_fail_and_come_back() {
    let site = Site::new();
    let token = exec(site.id("desk"), &["lazaretto"]).args(MAKE_KEY).text();
    let [one, two] = ["api-1", "api-2"].map(|host| {
        await_health(site.id(host));
        Client { container: site.id("desk").to_owned(), host, token: token.clone() }
    });

    clamd_waits_for_all_of_its_definitions(&site, &one, &two);
    nothing_runs_as_root_and_clamd_has_no_port(&site);
    a_new_signature_reaches_both_scanners(&site, &one);
    uploads_wait_while_every_clamd_is_dead(&site, &one);
    either_scanner_works_while_the_other_is_cut_off(&site, &one);
    the_store_and_the_database_come_back(&site, &one, &two);
    workers_outlive_a_database_host_that_dies_in_silence(&site, &one);
    one_replica_serves_while_the_other_stops(&site, &one, &two);
    anchoring_catches_up(&site, &two);

    two.cli(&["chain", "verify", "--family", "files"]).text();
    assert_eq!(two.cli(&["incidents", "list"]).text(), "[]");
}

fn clamd_waits_for_all_of_its_definitions(site: &Site, one: &Client, two: &Client) {
    let (letter, infected) = (one.upload("A letter"), two.upload(&eicar()));
    publish(site.id("mirror"), "daily", "1", "Test.Daily", "What the first daily database detects");
    site.wake_freshclam();
    eventually("freshclam has fetched daily", || {
        exec(site.id("clamd-1"), &["test", "-f", "/var/lib/clamav/daily.cud"]).succeeds()
    });
    assert!(!exec(site.id("clamd-1"), &["clamdscan", "--ping", "5"]).succeeds());
    assert_eq!(two.status(&letter), "pending");

    publish_definitions(site.id("mirror"));
    site.wake_freshclam();
    for clamd in ["clamd-1", "clamd-2"] {
        eventually("clamd answers", || exec(site.id(clamd), &["clamdscan", "--ping", "1"]).succeeds());
    }
    two.expect_clean(&letter, "A letter");
    one.expect_infected(&infected);
}

fn nothing_runs_as_root_and_clamd_has_no_port(site: &Site) {
    for host in ["api-1", "scanner-1", "emitter", "clamd-1", "freshclam-1"] {
        assert_ne!(exec(site.id(host), &["stat", "--format", "%u", "/proc/1"]).text(), "0", "{host}");
    }
    // Docker's own name server has a socket in each container, and that one is root's.
    let ports = |host| {
        let listening = r#"awk -v me="$(id -u)" '$4 == "0A" && $8 == me' /proc/net/tcp*"#;
        exec(site.id(host), &["sh", "-c", listening]).text().lines().count()
    };
    assert_eq!((ports("api-1"), ports("clamd-1")), (1, 0));
}

fn a_new_signature_reaches_both_scanners(site: &Site, client: &Client) {
    let novel = "Malware that is new today";
    client.expect_clean(&client.upload(novel), novel);
    publish(site.id("mirror"), "daily", "2", "Test.Novel", novel);
    site.wake_freshclam();
    for clamd in ["clamd-1", "clamd-2"] {
        eventually("clamd has the second daily", || {
            exec(site.id(clamd), &["clamdscan", "--version"]).text().contains("/2/")
        });
    }
    client.expect_infected(&client.upload(novel));
}

fn uploads_wait_while_every_clamd_is_dead(site: &Site, client: &Client) {
    ["clamd-1", "clamd-2"].into_iter().for_each(|host| site.kill(host));
    let id = client.upload("Sent with no clamd");
    assert_eq!(client.cli(&["files", "show", &id, "--wait", "--timeout", "3"]).json()["scan_status"], "pending");
    assert_ne!(client.download(&id).0, 200);
    ["clamd-1", "clamd-2"].into_iter().for_each(|host| site.restart(host));
    client.expect_clean(&id, "Sent with no clamd");
}

fn either_scanner_works_while_the_other_is_cut_off(site: &Site, client: &Client) {
    for host in ["scanner-1", "scanner-2"] {
        site.cut_off(host);
        client.expect_clean(&client.upload("Sent with one scanner"), "Sent with one scanner");
        site.reconnect(host);
    }
}

fn the_store_and_the_database_come_back(site: &Site, one: &Client, two: &Client) {
    let before = one.upload("Sent before the outages");
    one.expect_clean(&before, "Sent before the outages");
    for host in ["minio", "postgres"] {
        site.kill(host);
        assert_eq!(one.try_upload("Sent in an outage").run().status.code(), Some(3), "{host}");
        assert_eq!(two.download(&before).0, 503, "{host}");
        site.restart(host);
        eventually(&format!("both replicas have {host} again"), || {
            [one, two].iter().all(|api| api.download(&before).0 == 200)
        });
        two.expect_clean(&before, "Sent before the outages");
        two.expect_clean(&one.upload("Sent after an outage"), "Sent after an outage");
    }
}

fn workers_outlive_a_database_host_that_dies_in_silence(site: &Site, client: &Client) {
    let psql = ["psql", "-At", "--dbname", "files", "--command"];
    let block = "lock quarantine.files, chain.families; select pg_sleep(600)";
    let waiting = "select count(distinct client_addr) from pg_stat_activity
        where wait_event_type = 'Lock' and usename in ('files_scanner', 'files_emitter')";
    eventually("both scanners and the emitter wait for an answer", || {
        // Again each time, because it may lose a deadlock.
        docker(&["exec", "--detach", site.id("postgres")]).args(psql).arg(block).text();
        exec(site.id("postgres"), &psql).arg(waiting).text() == "3"
    });
    // Long enough for the last of their calls to have been acknowledged.
    std::thread::sleep(Duration::from_secs(2));
    site.cut_off("postgres");
    site.kill("postgres");
    site.reconnect("postgres");
    site.restart("postgres");

    eventually("uploads are taken again", || client.try_upload("Sent to see").succeeds());
    let id = client.upload("Sent after the silence");
    client.expect_clean(&id, "Sent after the silence");
    client.await_attestation(&id);
}

fn one_replica_serves_while_the_other_stops(site: &Site, one: &Client, two: &Client) {
    let id = one.upload("The last through the first replica");
    site.hosts["api-1"].stop_with_timeout(Some(60)).unwrap();
    assert_eq!(site.hosts["api-1"].exit_code().unwrap(), Some(0));
    two.expect_clean(&id, "The last through the first replica");
}

fn anchoring_catches_up(site: &Site, client: &Client) {
    let before = client.upload("Sent with an emitter");
    client.await_attestation(&before);
    site.cut_off("emitter");
    let id = client.upload("Sent with no emitter");
    client.expect_clean(&id, "Sent with no emitter");
    std::thread::sleep(Duration::from_secs(5));
    assert!(!client.attests(&id));
    site.reconnect("emitter");
    client.await_attestation(&id);
}
