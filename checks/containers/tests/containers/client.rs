//! The image's own command line, as a client of one API replica.

use std::process::Command;

use serde_json::Value;

use crate::support::{Run, docker, eventually};

pub const MAKE_KEY: [&str; 5] = ["keys", "create", "tests", "--scopes", "upload,read,log,audit"];

pub struct Client {
    /// Where the commands run.
    pub container: String,
    pub host: &'static str,
    pub token: String,
}

impl Client {
    /// Runs a shell script that knows the API and its key.
    pub fn script(&self, script: &str, arguments: &[&str]) -> Command {
        let (url, token) =
            (format!("LAZARETTO_URL=http://{}:8080", self.host), format!("LAZARETTO_TOKEN={}", self.token));
        let mut command = docker(&["exec", "--env", &url, "--env", &token, &self.container, "sh", "-ec", script, "sh"]);
        command.args(arguments);
        command
    }

    pub fn cli(&self, arguments: &[&str]) -> Command {
        self.script(r#"lazaretto --json "$@""#, arguments)
    }

    pub fn try_upload(&self, content: &str) -> Command {
        self.script(r#"printf %s "$1" >/tmp/upload; lazaretto --json upload /tmp/upload"#, &[content])
    }

    pub fn upload(&self, content: &str) -> String {
        self.try_upload(content).json()["id"].as_str().unwrap().to_owned()
    }

    pub fn status(&self, id: &str) -> Value {
        self.cli(&["files", "show", id]).json()["scan_status"].take()
    }

    pub fn verdict(&self, id: &str) -> Value {
        self.cli(&["files", "show", id, "--wait"]).json()["scan_status"].take()
    }

    /// The HTTP status and the body.
    pub fn download(&self, id: &str) -> (u16, String) {
        let curl = r#"curl -sS -m 60 -w '%{http_code}' -H "Authorization: Bearer $LAZARETTO_TOKEN" "$LAZARETTO_URL$1""#;
        let answer = self.script(curl, &[&format!("/v1/files/{id}/content")]).text();
        let (body, status) = answer.split_at(answer.len() - 3);
        (status.parse().unwrap(), body.to_owned())
    }

    /// The file turns out clean, and comes back as it was sent.
    pub fn expect_clean(&self, id: &str, content: &str) {
        assert_eq!(self.verdict(id), "clean");
        assert_eq!(self.download(id), (200, content.to_owned()));
    }

    pub fn expect_infected(&self, id: &str) {
        assert_eq!(self.verdict(id), "infected");
        assert_eq!(self.download(id).0, 409);
    }

    /// Whether the chain proves the file's verdict under a signed anchor.
    pub fn attests(&self, id: &str) -> bool {
        let history = self.cli(&["files", "history", id]).json();
        let verdict = history["items"].as_array().unwrap().iter().find(|event| event["type"] == "file.scan_completed");
        verdict.is_some_and(|event| {
            self.cli(&["chain", "attest", "--family", "files", event["event_id"].as_str().unwrap()]).succeeds()
        })
    }

    pub fn await_attestation(&self, id: &str) {
        eventually("the verdict is anchored", || self.attests(id));
    }

    pub fn assurance(&self) -> Value {
        self.cli(&["chain", "status", "--family", "files"]).json()["assurance"].take()
    }
}
