use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// MinIO takes each folder for a bucket.
pub const MINIO: &str = "mkdir -p /data/files /data/anchors && exec minio server --quiet /data";
pub const S3_KEY_ID: &str = "lazaretto-test";
pub const S3_KEY: &str = "minio-secret";

/// Only the official databases are signed, so freshclam has to take the mirror's as custom ones.
pub const FRESHCLAM: [&str; 2] = ["run-freshclam.sh", "--update-db=custom"];

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

pub fn eicar() -> String {
    [r"X5O!P%@AP[4\PZX54(P^)7CC)7}$", "EICAR-STANDARD-ANTIVIRUS-TEST-FILE!$H+H*"].concat()
}

pub trait Run {
    fn run(&mut self) -> Output;

    /// Its standard output, if it succeeds.
    fn text(&mut self) -> String;

    fn succeeds(&mut self) -> bool {
        self.run().status.success()
    }

    /// Its standard output, whatever its exit code.
    fn json(&mut self) -> Value {
        let output = self.run();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON in {output:?}"))
    }
}

impl Run for Command {
    fn run(&mut self) -> Output {
        self.output().unwrap_or_else(|error| panic!("{self:?}: {error}"))
    }

    fn text(&mut self) -> String {
        let output = self.run();
        assert!(output.status.success(), "{self:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

pub fn docker(arguments: &[&str]) -> Command {
    let mut command = Command::new("docker");
    command.args(arguments);
    command
}

pub fn exec(container: &str, arguments: &[&str]) -> Command {
    docker(&[&["exec", container], arguments].concat())
}

pub fn inspect(container: &str) -> Value {
    docker(&["inspect", container]).json()[0].take()
}

/// The name of one of our images. Docker would ask a registry for one that is missing.
pub fn image(name: &str) -> String {
    let image = format!("lazaretto-test/{name}");
    assert!(docker(&["image", "inspect", &image]).succeeds(), "{image} is missing. Run checks/containers/images.sh");
    image
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(300), "it never happened that {what}");
        std::thread::sleep(Duration::from_secs(1));
    }
    println!("After {} s, {what}.", started.elapsed().as_secs());
}

pub fn await_health(container: &str) {
    let name = inspect(container)["Name"].take();
    eventually(&format!("{name} is healthy"), || inspect(container)["State"]["Health"]["Status"] == "healthy");
}

/// Has the mirror serve a database that detects the one file with this content.
pub fn publish(mirror: &str, database: &str, version: &str, signature: &str, content: &str) {
    exec(mirror, &["publish.sh", database, version, signature, content]).text();
}

pub fn publish_definitions(mirror: &str) {
    publish(mirror, "daily", "1", "Test.Daily", "What the first daily database detects");
    publish(mirror, "main", "1", "Eicar-Test-Signature", &eicar());
    publish(mirror, "bytecode", "1", "Test.Bytecode", "What the bytecode database detects");
}

/// A copy of `infra/` with secrets of its own, and a name for what is started from it.
pub struct Checkout {
    folder: TempDir,
    pub name: String,
}

impl Checkout {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("lazaretto-test-").tempdir().unwrap();
        let copy = "tar --exclude secrets --exclude compose.override.yaml -c infra | tar -xpC \"$0\"";
        Command::new("sh").args(["-c", copy]).arg(folder.path()).current_dir(root()).text();
        let name = folder.path().file_name().unwrap().to_str().unwrap().to_lowercase();
        let checkout = Self { folder, name };
        checkout.make_secrets();

        let shipped = read("infra/image/freshclam.conf");
        let mirror = ["daily", "main", "bytecode"].map(|name| format!("DatabaseCustomURL http://mirror/{name}.cud\n"));
        let private = shipped.replace("DatabaseMirror database.clamav.net", "PrivateMirror mirror") + &mirror.concat();
        assert!(!private.contains("clamav.net"));
        checkout.write("freshclam.conf", &private);
        checkout
    }

    pub fn make_secrets(&self) {
        Command::new(self.path("make-secrets.sh")).env("LAZARETTO_IMAGE", image("lazaretto")).text();
    }

    /// Within `infra/compose`.
    pub fn path(&self, name: &str) -> String {
        format!("{}/infra/compose/{name}", self.folder.path().display())
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o644)).unwrap();
    }
}

/// Tells what a container last said, when a test has failed.
pub fn show_log(container: &str) {
    let Output { stdout, stderr, .. } = docker(&["logs", "--tail", "30", container]).run();
    println!("== {}\n{}", inspect(container)["Name"], String::from_utf8_lossy(&[stdout, stderr].concat()));
}
