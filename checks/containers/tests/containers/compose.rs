//! The Compose stack, brought up as docs/how-to/containers.md says.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};

use crate::alerts;
use crate::client::{Client, MAKE_KEY};
use crate::support::*;

const ROLES: [&str; 7] = ["api", "archiver", "drainer", "emitter", "scanner", "verifier", "webhooks"];

struct Stack {
    checkout: Checkout,
    variables: Vec<(&'static str, String)>,
}

impl Stack {
    /// `files` are added to the shipped one, and so is a mirror, which is all that freshclam can reach.
    fn new(files: &[&str]) -> Self {
        let checkout = Checkout::new();
        let mirror = json!({
            "services": {
                "mirror": {"image": image("mirror"), "networks": ["updates"]},
                "freshclam": {"command": FRESHCLAM, "volumes": ["./freshclam.conf:/etc/clamav/freshclam.conf:ro"]},
                "prometheus": {"dns": "127.0.0.1"},
            },
            "networks": {"updates": {"internal": true}},
        });
        checkout.write("mirror.yaml", &mirror.to_string());
        let variables = vec![
            ("COMPOSE_FILE", [&["compose.yaml", "mirror.yaml"], files].concat().join(":")),
            ("COMPOSE_PROJECT_NAME", checkout.name.clone()),
            ("LAZARETTO_IMAGE", image("lazaretto")),
            ("CLAMD_IMAGE", image("clamd")),
            ("POSTGRES_IMAGE", image("postgres")),
            ("PROMETHEUS_IMAGE", image("prometheus")),
            ("API_ADDRESS", "127.0.0.1:".into()),
            ("PROMETHEUS_ADDRESS", "127.0.0.1:".into()),
            ("COMPOSE_HTTP_TIMEOUT", "300".into()),
        ];
        Self { checkout, variables }
    }

    fn compose(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("docker-compose");
        command.args(arguments).current_dir(self.checkout.path("")).envs(self.variables.clone());
        command
    }

    fn up(&self) {
        self.compose(&["up", "--detach", "mirror"]).text();
        publish_definitions(&self.container("mirror"));
        self.compose(&["up", "--detach", "--no-build"]).text();
        for service in ROLES.iter().chain(&["clamd", "freshclam"]) {
            await_health(&self.container(service));
        }
    }

    fn containers(&self) -> BTreeMap<String, String> {
        let ours = format!("label=com.docker.compose.project={}", self.checkout.name);
        let format = r#"{{.Label "com.docker.compose.service"}} {{.ID}}"#;
        let list = docker(&["ps", "--all", "--filter", &ours, "--format", format]).text();
        list.lines().filter_map(|line| line.split_once(' ')).map(|(service, id)| (service.into(), id.into())).collect()
    }

    fn container(&self, service: &str) -> String {
        self.containers()[service].clone()
    }

    fn operator(&self, arguments: &[&str]) -> String {
        self.compose(&["run", "--rm", "-T", "operator"]).args(arguments).text()
    }

    fn client(&self, token: &str) -> Client {
        Client { container: self.container("api"), host: "api", token: token.to_owned() }
    }

    fn sql(&self, statements: &str) -> String {
        exec(&self.container("postgres"), &["psql", "-qAt", "--dbname", "files", "--command", statements]).text()
    }

    /// Asks a published port from outside.
    fn curl(&self, service: &str, port: &str, path: &str) -> Command {
        let address = docker(&["port", &self.container(service), port]).text();
        let mut command = Command::new("curl");
        command.args(["-sS", "--noproxy", "*", "-m", "120", &format!("http://{address}{path}")]);
        command
    }

    /// Whether Prometheus has any series for the query.
    fn has(&self, query: &str) -> bool {
        let answer = self
            .curl("prometheus", "9090", "/api/v1/query")
            .args(["--data-urlencode", &format!("query={query}")])
            .run();
        serde_json::from_slice::<Value>(&answer.stdout).is_ok_and(|answer| answer["data"]["result"][0].is_object())
    }

    fn await_alert(&self, alert: &str) {
        eventually(&format!("{alert} is raised"), || self.has(&format!("ALERTS{{alertname='{alert}'}}")));
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.containers().values().for_each(|container| show_log(container));
        }
        self.compose(&["--profile", "monitoring", "down", "--volumes", "--remove-orphans", "--timeout", "0"]).run();
    }
}

#[test]
fn from_nothing_to_an_anchored_verdict_and_its_alerts() {
    let mut stack = Stack::new(&[]);
    stack.variables.push(("COMPOSE_PROFILES", "monitoring".into()));
    stack.up();
    let token = stack.operator(&MAKE_KEY);
    let client = stack.client(&token);

    let mut upload = stack.curl("api", "8080", "/v1/files?wait=30");
    upload.args(["-H", &format!("Authorization: Bearer {token}"), "-F", "file=A letter;filename=letter.txt"]);
    let letter = upload.json()["id"].as_str().unwrap().to_owned();
    client.expect_clean(&letter, "A letter");
    let infected = client.upload(&eicar());
    client.expect_infected(&infected);
    client.await_attestation(&infected);
    assert_eq!(client.assurance(), "file_system");
    for service in ["scanner", "emitter"] {
        exec(&stack.container(service), &["lazaretto", "doctor"]).text();
    }

    each_service_is_confined(&stack);
    each_service_has_its_own_login(&stack);
    it_comes_back_whole_with_a_new_password(&stack);

    let client = stack.client(&token);
    client.expect_clean(&letter, "A letter");
    client.await_attestation(&letter);
    the_alerts_see_real_faults(&stack, &client);
}

fn each_service_is_confined(stack: &Stack) {
    let mut containers = stack.containers();
    containers.remove("mirror");
    let containers: BTreeMap<_, _> = containers.into_iter().map(|(service, id)| (service, inspect(&id))).collect();
    let those = |holds: &dyn Fn(&Value) -> bool| -> Vec<&str> {
        containers.iter().filter(|(_, container)| holds(container)).map(|(service, _)| service.as_str()).collect()
    };
    let mounting = |source: &str, writable: bool| {
        those(&|container| {
            let mut mounts = container["Mounts"].as_array().unwrap().iter();
            mounts.any(|mount| mount["Source"].as_str().unwrap().contains(source) && (!writable || mount["RW"] == true))
        })
    };
    assert_eq!(mounting("signing_key", false), ["emitter"]);
    assert_eq!(mounting("_clamd-socket/", false), ["clamd", "scanner"]);
    assert_eq!(mounting("_clamd-spool/", false), ["clamd", "scanner"]);
    assert_eq!(mounting("_files/", false), ["api", "scanner"]);
    assert_eq!(mounting("owner_url", false), ["logins", "migrate", "postgres"]);
    assert_eq!(mounting("_anchors/", true), ["emitter"]);
    assert_eq!(mounting("_definitions/", true), ["freshclam"]);
    let publishes = |container: &Value| container["NetworkSettings"]["Ports"].to_string().contains("HostPort");
    assert_eq!(those(&publishes), ["api", "prometheus"]);
    assert_eq!(those(&|container| container["HostConfig"]["NetworkMode"] == "none"), ["clamd"]);

    for (service, container) in &containers {
        assert_eq!(container["HostConfig"]["ReadonlyRootfs"], true, "{service}");
        assert!(!container["Config"].to_string().contains("postgres://"), "{service} shows a login");
        if container["State"]["Running"] == true {
            let status = exec(container["Id"].as_str().unwrap(), &["cat", "/proc/1/status"]).text();
            let confined = status.contains("CapBnd:\t0000000000000000") && status.contains("NoNewPrivs:\t1");
            assert!(confined && !status.contains("Uid:\t0\t"), "{service}: {status}");
        }
    }
}

fn each_service_has_its_own_login(stack: &Stack) {
    let connected = "select distinct usename || ' ' || application_name from pg_stat_activity
        where application_name like 'lazaretto %' order by 1";
    assert_eq!(stack.sql(connected), ROLES.map(|role| format!("files_{role} lazaretto {role}")).join("\n"));
    assert_eq!(stack.sql("select rolname from pg_roles where rolsuper"), "postgres");
    assert_eq!(stack.sql("select datdba::regrole from pg_database where datname = 'files'"), "files_owner");
}

fn it_comes_back_whole_with_a_new_password(stack: &Stack) {
    let secrets =
        || ["api_url", "signing_key", "trusted_key"].map(|name| stack.checkout.read(&format!("secrets/{name}")));
    stack.compose(&["stop"]).text();
    for service in ROLES.iter().chain(&["clamd", "postgres"]) {
        assert_eq!(inspect(&stack.container(service))["State"]["ExitCode"], 0, "{service} did not stop by itself");
    }
    stack.compose(&["down"]).text();
    // After a restart, Prometheus would take the old containers for alive for five more minutes.
    docker(&["volume", "rm", &format!("{}_prometheus", stack.checkout.name)]).text();

    let before = secrets();
    for name in ["api_url", "trusted_key"] {
        std::fs::remove_file(stack.checkout.path(&format!("secrets/{name}"))).unwrap();
    }
    stack.checkout.make_secrets();
    let after = secrets();
    assert!(before[0] != after[0] && before[1..] == after[1..]);
    stack.up();
}

fn the_alerts_see_real_faults(stack: &Stack, client: &Client) {
    stack.operator(&["webhooks", "add", "--allow-http", "http://api:8080/nowhere"]);
    let id = client.upload("An invoice");
    client.expect_clean(&id, "An invoice");
    for metric in alerts::metrics() {
        eventually(&format!("Prometheus has {metric}"), || stack.has(&metric));
    }
    eventually("only the webhook has an alert", || {
        stack.has("ALERTS") && !stack.has("ALERTS{alertname!='LazarettoWebhooksStuck'}")
    });

    stack.sql("set session_replication_role = replica; update chain.events set actor = 'other' where family = 'files'");
    assert!(!client.cli(&["chain", "verify", "--family", "files"]).succeeds());
    stack.compose(&["stop", "clamd", "emitter"]).text();
    for alert in ["LazarettoChainBreached", "LazarettoScannerUnfit", "LazarettoRoleMissing"] {
        stack.await_alert(alert);
    }
    assert!(stack.operator(&["incidents", "list"]).contains("files"));

    docker(&["pause", &stack.container("postgres")]).text();
    stack.await_alert("LazarettoDatabaseUnreachable");
    docker(&["unpause", &stack.container("postgres")]).text();
}

#[test]
fn the_database_outlives_down_and_an_upgrade_on_every_image() {
    for name in ["postgres-before-18", "postgres"] {
        let mut stack = Stack::new(&[]);
        stack.variables.push(("POSTGRES_IMAGE", image(name)));
        let start = |stack: &Stack| {
            stack.compose(&["up", "--detach", "postgres"]).text();
            await_health(&stack.container("postgres"));
        };
        let shipped = stack.checkout.read("compose.yaml");
        stack.checkout.write("compose.yaml", &shipped.replace("    entrypoint: [sh, /postgres.sh]\n", ""));
        start(&stack);
        stack.sql("create table kept as select 'from before' as note");

        stack.checkout.write("compose.yaml", &shipped);
        start(&stack);
        stack.compose(&["down"]).text();
        start(&stack);
        assert_eq!(stack.sql("table kept"), "from before", "{name}");

        let newer = stack.compose(&["run", "--rm", "-T", "-e", "PG_MAJOR=19", "postgres", "true"]).run();
        assert!(String::from_utf8_lossy(&newer.stderr).contains("needs a dump"), "{newer:?}");
    }
}

#[test]
fn buckets_take_the_place_of_volumes() {
    let mut stack = Stack::new(&["buckets.yaml", "minio.yaml"]);
    let minio = json!({
        "services": {"minio": {
            "image": image("minio-program"),
            "entrypoint": ["sh", "-c", MINIO],
            "environment": {"MINIO_ROOT_USER": S3_KEY_ID, "MINIO_ROOT_PASSWORD": S3_KEY, "MINIO_UPDATE": "off"},
            "networks": ["outside"],
        }},
        "networks": {"outside": {"internal": true}},
    });
    stack.checkout.write("minio.yaml", &minio.to_string());
    for holder in ["store", "anchor_reader", "anchor_writer"] {
        stack.checkout.write(&format!("secrets/{holder}_key_id"), S3_KEY_ID);
        stack.checkout.write(&format!("secrets/{holder}_key"), S3_KEY);
    }
    stack.variables.extend([
        ("LAZARETTO_STORE", "s3://files/prefix".into()),
        ("LAZARETTO_ANCHORS", "s3://anchors/prefix".into()),
        ("S3_ENDPOINT", "http://minio:9000".into()),
    ]);
    stack.up();

    let client = stack.client(&stack.operator(&MAKE_KEY));
    let id = client.upload("A letter");
    client.expect_clean(&id, "A letter");
    client.await_attestation(&id);
    assert_eq!(client.assurance(), "object_store");
    assert_eq!(exec(&client.container, &["ls", "-A", "/var/lib/lazaretto/files"]).text(), "");
    stack.operator(&["reconcile"]);
}
