//! Real MinIO on loopback with static keys. One serves the whole run.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use lazaretto_anchors::Location;
use lazaretto_devstack::{Child, find_program, free_port};
use nix::sys::signal::Signal;
use object_store::ObjectStore;
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;

use super::{Ran, eventually};
use crate::cluster::folder_for_this_run;

const USER: &str = "lazaretto-test";
const PASSWORD: &str = "minio-secret";

/// Keeps a process from the developer's own AWS profile, and from the instance metadata service.
pub const NO_AWS_ACCOUNT: [(&str, &str); 3] = [
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("AWS_CONFIG_FILE", "/dev/null"),
    ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
];

static MINIO: LazyLock<Minio> = LazyLock::new(|| Minio::start(&folder_for_this_run().join("data")));

pub struct Minio {
    _process: Child,
    pub address: String,
}

/// Makes a bucket, and returns the settings that point the location `key` at it.
pub async fn new_bucket(key: &str) -> Vec<(String, String)> {
    MINIO.new_bucket(key).await
}

/// The same, with Object Lock in compliance mode for a day.
pub async fn new_locked_bucket(key: &str) -> Vec<(String, String)> {
    MINIO.new_locked_bucket(key).await
}

/// One request as the root user, which must succeed. Returns the answer's body.
pub async fn request(method: &str, path: &str, arguments: &[&str]) -> String {
    MINIO.call("s3", method, path, arguments).await.succeeds().out
}

/// A folder or a bucket, through a client other than ours.
pub fn objects(location: &Location) -> Arc<dyn ObjectStore> {
    let bucket = match location {
        Location::Bucket(bucket) => bucket,
        Location::Folder(folder) => {
            let root = object_store::path::Path::from_absolute_path(folder).unwrap();
            return Arc::new(PrefixStore::new(LocalFileSystem::new(), root));
        }
    };
    let ((id, secret), endpoint) = (bucket.keys.as_ref().unwrap(), bucket.endpoint.as_ref().unwrap());
    let client = AmazonS3Builder::new()
        .with_access_key_id(id)
        .with_secret_access_key(secret)
        .with_endpoint(endpoint.as_str().trim_end_matches('/'))
        .with_allow_http(true)
        .with_bucket_name(&bucket.name);
    Arc::new(PrefixStore::new(client.build().unwrap(), bucket.prefix.as_str()))
}

/// The `AWS_*` variables of static keys that may do only what the policy allows.
pub async fn keys_limited_to(policy: &str) -> [(&'static str, String); 3] {
    let form = [("Action", "AssumeRole"), ("Version", "2011-06-15"), ("Policy", policy)];
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
    let answer = MINIO.call("sts", "POST", "", &["--data-binary", &form]).await.succeeds().out;
    let field = |name: &str| answer.split(&format!("{name}>")).nth(1).unwrap().trim_end_matches("</").to_owned();
    [
        ("AWS_ACCESS_KEY_ID", field("AccessKeyId")),
        ("AWS_SECRET_ACCESS_KEY", field("SecretAccessKey")),
        ("AWS_SESSION_TOKEN", field("SessionToken")),
    ]
}

impl Minio {
    pub fn start(data: &Path) -> Self {
        let installed = std::env::home_dir().unwrap().join(".local/share/lazaretto/minio/bin");
        let (folder, address) = (folder_for_this_run(), format!("127.0.0.1:{}", free_port(0).unwrap()));
        let mut command = Command::new(find_program("minio", [installed]).unwrap());
        command.args(["server", "--quiet", "--address", &address, "--certs-dir"]).arg(&folder).arg(data);
        command.envs([("MINIO_ROOT_USER", USER), ("MINIO_ROOT_PASSWORD", PASSWORD)]);
        command.envs([("MINIO_BROWSER", "off"), ("MINIO_UPDATE", "off"), ("MINIO_CI_CD", "1")]);
        Self { _process: Child::spawn(&mut command, &folder.join("minio.log"), Signal::SIGKILL).unwrap(), address }
    }

    pub async fn new_bucket(&self, key: &str) -> Vec<(String, String)> {
        self.settings(key, &self.make_bucket(&[]).await)
    }

    pub async fn new_locked_bucket(&self, key: &str) -> Vec<(String, String)> {
        let bucket = self.make_bucket(&["-H", "x-amz-bucket-object-lock-enabled: true"]).await;
        let lock = "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention>\
            <Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule></ObjectLockConfiguration>";
        self.call("s3", "PUT", &format!("{bucket}?object-lock="), &["--data-binary", lock]).await.succeeds();
        self.settings(key, &bucket)
    }

    /// Sends one signed request as the root user.
    async fn call(&self, service: &str, method: &str, path: &str, arguments: &[&str]) -> Ran {
        let mut curl = Command::new("curl");
        curl.args(["-fsS", "--noproxy", "*", "-X", method, "--aws-sigv4", &format!("aws:amz:us-east-1:{service}")]);
        if service == "s3" {
            curl.args(["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]);
        }
        curl.args(["--user", &format!("{USER}:{PASSWORD}")]).args(arguments);
        curl.arg(format!("http://{}/{path}", self.address));
        Ran::from(curl).await
    }

    async fn make_bucket(&self, arguments: &[&str]) -> String {
        let bucket = format!("test-{:016x}", rand::random::<u64>());
        eventually("MinIO makes a bucket", async || self.call("s3", "PUT", &bucket, arguments).await.code == 0).await;
        bucket
    }

    fn settings(&self, key: &str, bucket: &str) -> Vec<(String, String)> {
        let endpoint = &format!("http://{}", self.address);
        let location = format!("s3://{bucket}/some/prefix");
        let settings =
            [("", &*location), ("_ENDPOINT", endpoint), ("_ACCESS_KEY_ID", USER), ("_SECRET_ACCESS_KEY", PASSWORD)];
        settings.map(|(suffix, value)| (format!("{key}{suffix}"), value.to_owned())).into()
    }
}
