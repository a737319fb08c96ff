//! One real MinIO for the whole run, on loopback with static keys.

use std::process::Command;
use std::sync::LazyLock;

use lazaretto::local::{Child, find_program, free_port};
use nix::sys::signal::Signal;

use super::{Ran, eventually};
use crate::cluster::folder_for_this_run;

const USER: &str = "lazaretto-test";
const PASSWORD: &str = "minio-secret";

static MINIO: LazyLock<(Child, String)> = LazyLock::new(|| {
    let installed = std::env::home_dir().unwrap().join(".local/share/lazaretto/minio/bin");
    let (folder, address) = (folder_for_this_run(), format!("127.0.0.1:{}", free_port(0).unwrap()));
    let mut command = Command::new(find_program("minio", [installed]).unwrap());
    command.args(["server", "--quiet", "--address", &address, "--certs-dir"]).arg(&folder).arg(folder.join("data"));
    command.envs([("MINIO_ROOT_USER", USER), ("MINIO_ROOT_PASSWORD", PASSWORD)]);
    command.envs([("MINIO_BROWSER", "off"), ("MINIO_UPDATE", "off"), ("MINIO_CI_CD", "1")]);
    (Child::spawn(&mut command, &folder.join("minio.log"), Signal::SIGKILL).unwrap(), format!("http://{address}"))
});

/// Makes a bucket, and returns the settings that point the location `key` at it.
pub async fn new_bucket(key: &str) -> Vec<(String, String)> {
    let (endpoint, bucket) = (&MINIO.1, format!("test-{:016x}", rand::random::<u64>()));
    eventually("MinIO makes a bucket", async || {
        let mut curl = Command::new("curl");
        curl.args(["-fsS", "--noproxy", "*", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3"]);
        curl.args(["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "--user", &format!("{USER}:{PASSWORD}")]);
        curl.arg(format!("{endpoint}/{bucket}"));
        Ran::from(curl).await.code == 0
    })
    .await;
    let location = format!("s3://{bucket}/some/prefix");
    let settings =
        [("", &*location), ("_ENDPOINT", endpoint), ("_ACCESS_KEY_ID", USER), ("_SECRET_ACCESS_KEY", PASSWORD)];
    settings.map(|(suffix, value)| (format!("{key}{suffix}"), value.to_owned())).into()
}
