//! A MinIO on loopback, with one bucket and static keys.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use lazaretto_devstack::{Child, find_program, free_port, random_secret};
use nix::sys::signal::Signal;
use object_store::ObjectStoreExt;
use object_store::aws::{AmazonS3, AmazonS3Builder};

const BUCKET: &str = "bench";
const USER: &str = "bench";

pub struct Minio {
    pub process: Child,
    /// The leanest client: it does not even hash what it sends.
    pub bucket: AmazonS3,
    /// What points a server's store at it.
    pub settings: [(&'static str, String); 4],
}

impl Minio {
    pub async fn start(folder: &Path) -> Result<Self> {
        let (address, password) = (format!("127.0.0.1:{}", free_port(0)?), random_secret());
        let endpoint = format!("http://{address}");
        std::fs::create_dir_all(folder.join("data").join(BUCKET))?;
        let mut command = Command::new(find_program("minio", [])?);
        command.args(["server", "--quiet", "--address", &address, "--certs-dir"]).arg(folder).arg(folder.join("data"));
        command.envs([("MINIO_ROOT_USER", USER), ("MINIO_ROOT_PASSWORD", &password)]);
        command.envs([("MINIO_BROWSER", "off"), ("MINIO_UPDATE", "off"), ("MINIO_CI_CD", "1")]);
        let mut process = Child::spawn(&mut command, &folder.join("minio.log"), Signal::SIGKILL)?;

        let bucket = AmazonS3Builder::new()
            .with_endpoint(&endpoint)
            .with_allow_http(true)
            .with_bucket_name(BUCKET)
            .with_access_key_id(USER)
            .with_secret_access_key(&password)
            .with_unsigned_payload(true)
            .build()?;
        let takes_objects = async || bucket.put(&"ready".into(), "yes".into()).await.is_ok();
        process.wait_until(Duration::from_secs(60), takes_objects).await?;
        let settings = [
            ("STORE", format!("s3://{BUCKET}/ours")),
            ("STORE_ENDPOINT", endpoint),
            ("STORE_ACCESS_KEY_ID", USER.into()),
            ("STORE_SECRET_ACCESS_KEY", password),
        ];
        Ok(Self { process, bucket, settings })
    }
}
