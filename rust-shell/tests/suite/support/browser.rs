//! Headless Chromium, driven over WebDriver. It can reach nothing but loopback.

use std::process::Command;
use std::time::Duration;

use lazaretto_devstack::Child;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::api::{Api, Ask};
use crate::support::eventually;

const FLAGS: [&str; 7] = [
    "--headless",
    // The sandbox does not start as root or in most containers.
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    // With a pipe, Chromium ends when its driver does.
    "--remote-debugging-pipe",
];

pub struct Browser {
    driver: Child,
    session: Api,
    site: String,
    folder: TempDir,
}

impl Browser {
    pub async fn open(site: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("driver.log");
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").env("TMPDIR", folder.path()).env("HOME", folder.path());
        let mut driver = Child::spawn(&mut command, &log, Signal::SIGKILL).expect("chromium-driver is installed");
        let port = || {
            Some(
                std::fs::read_to_string(&log)
                    .ok()?
                    .split_once("successfully on port ")?
                    .1
                    .split_once('.')?
                    .0
                    .to_owned(),
            )
        };
        driver.wait_until(Duration::from_secs(60), async || port().is_some()).await.unwrap();

        let session = Api::new(&format!("http://127.0.0.1:{}/session", port().unwrap()), "none");
        let mut browser = Self { driver, session, site: site.to_owned(), folder };
        let options =
            json!({"args": FLAGS, "prefs": {"download.default_directory": browser.folder.path().join("downloads")}});
        let wanted = json!({"goog:chromeOptions": options, "timeouts": {"implicit": 30_000}});
        let started = browser.command("", json!({"capabilities": {"alwaysMatch": wanted}})).await;
        browser.session.url += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    async fn command(&self, path: &str, body: Value) -> Value {
        self.session.post(path).json(&body).ask().await.json(200)["value"].take()
    }

    async fn on(&self, selector: &str, action: &str, body: Value) {
        let found = self.command("/element", json!({"using": "css selector", "value": selector})).await;
        let element = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.command(&format!("/element/{element}/{action}"), body).await;
    }

    pub async fn go(&self, url: &str) {
        self.command("/url", json!({"url": url})).await;
    }

    pub async fn visit(&self, path: &str) {
        self.go(&format!("{}{path}", self.site)).await;
    }

    pub async fn sign_in(&self, token: &str) {
        self.visit(&format!("/console/sign-in?token={token}")).await;
        self.shows("h1", "Overview").await;
    }

    /// As if someone else had signed in from another tab.
    pub async fn set_cookie(&self, token: &str) {
        let cookie = json!({"name": "lazaretto_console", "value": token, "path": "/console", "httpOnly": true});
        self.command("/cookie", json!({"cookie": cookie})).await;
    }

    pub async fn click(&self, selector: &str) {
        self.on(selector, "click", json!({})).await;
    }

    pub async fn type_into(&self, selector: &str, text: &str) {
        self.on(selector, "value", json!({"text": text})).await;
    }

    pub async fn choose_file(&self, name: &str, bytes: &[u8]) {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        self.type_into("[type=file]", path.to_str().unwrap()).await;
    }

    pub async fn resize(&self, width: u32) {
        let params = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.command("/goog/cdp/execute", json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": params})).await;
    }

    /// Null while the page is being replaced.
    pub async fn evaluate(&self, expression: &str) -> Value {
        let script = json!({"script": format!("return {expression}"), "args": []});
        let answer = self.session.post("/execute/sync").json(&script).ask().await;
        if answer.status == 200 { answer.json(200)["value"].take() } else { Value::Null }
    }

    async fn look(&self, selector: &str) -> Option<Vec<String>> {
        let texts = format!("[...document.querySelectorAll({})].map(found => found.innerText.trim())", json!(selector));
        serde_json::from_value(self.evaluate(&texts).await).ok()
    }

    /// What a reader sees in each element that matches.
    pub async fn texts(&self, selector: &str) -> Vec<String> {
        self.look(selector).await.expect("the page keeps still")
    }

    /// Waits until an element that matches shows the text.
    pub async fn shows(&self, selector: &str, text: &str) {
        let holds = async || self.look(selector).await.is_some_and(|all| all.iter().any(|one| one.contains(text)));
        eventually(&format!("`{selector}` shows `{text}`"), holds).await;
    }

    pub async fn status(&self) -> Value {
        self.evaluate("performance.getEntriesByType('navigation')[0].responseStatus").await
    }

    pub async fn downloaded(&self, name: &str) -> Vec<u8> {
        let path = self.folder.path().join("downloads").join(name);
        eventually("the download ends", async || path.metadata().is_ok_and(|file| file.len() > 0)).await;
        std::fs::read(path).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // The driver leads a process group, which Chromium's processes are in.
        let _ = killpg(Pid::from_raw(self.driver.id() as i32), Signal::SIGKILL);
    }
}
