//! Runs `receiver.py`.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

const MISSING: &str = "standardwebhooks is installed: run `infra/setup.sh test`";

pub struct Receiver {
    pub url: String,
    process: Child,
    reports: Lines<BufReader<ChildStdout>>,
}

impl Receiver {
    pub async fn down() -> Self {
        let mut process = Command::from(crate::support::python_tool("python"))
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/suite/webhooks/receiver.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .expect(MISSING);
        let mut reports = BufReader::new(process.stdout.take().unwrap()).lines();
        let port = reports.next_line().await.unwrap().expect(MISSING);
        Self { url: format!("http://127.0.0.1:{port}/hook?key=receivers-own"), process, reports }
    }

    pub async fn come_up(&mut self, secrets: &[&str]) {
        self.process.stdin.as_mut().unwrap().write_all((secrets.join(" ") + "\n").as_bytes()).await.unwrap();
    }

    pub async fn next_report(&mut self) -> Value {
        let line = tokio::time::timeout(Duration::from_secs(90), self.reports.next_line()).await;
        serde_json::from_str(&line.expect("another delivery comes").unwrap().unwrap()).unwrap()
    }
}
