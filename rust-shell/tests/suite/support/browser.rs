//! Headless Chromium, driven over WebDriver. It can reach nothing but loopback.

use std::process::Command;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use lazaretto_devstack::Child;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::api::{Api, Ask};
use crate::support::{eventually, installed};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
/// What is in a frame is the uploader's.
const RUN_AXE: &str = "axe.run({iframes: false, preload: false}).then(found => found.violations.map(
    rule => `${rule.id}: ${rule.nodes.map(node => node.target)}`))";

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
        // A page that reloads itself would cancel a slow sign-in.
        self.go("about:blank").await;
        self.visit(&format!("/console/sign-in?token={token}")).await;
        self.shows("h1", "Overview").await;
    }

    /// The session's secret.
    pub async fn cookie(&self) -> String {
        let cookie = self.session.get("/cookie/lazaretto_console").ask().await.json(200);
        cookie["value"]["value"].as_str().unwrap().to_owned()
    }

    pub async fn open_tab(&self) {
        self.command("/window/new", json!({"type": "tab"})).await;
    }

    /// Does something in a tab that has just been opened, closes it, and comes back.
    pub async fn in_other_tab(&self, work: impl AsyncFnOnce()) {
        let tabs = async || self.session.get("/window/handles").ask().await.json(200)["value"].take();
        let first = self.session.get("/window").ask().await.json(200)["value"].take();
        eventually("there is another tab", async || tabs().await[1].is_string()).await;
        let other = tabs().await.as_array().unwrap().iter().find(|tab| **tab != first).cloned();
        self.command("/window", json!({"handle": other})).await;
        work().await;
        self.session.request(reqwest::Method::DELETE, "/window").ask().await.json(200);
        self.command("/window", json!({"handle": first})).await;
    }

    pub async fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.command("/actions", json!({"actions": [keyboard]})).await;
    }

    /// Presses Tab until an element that matches has the focus, and then these keys.
    pub async fn tab_to(&self, selector: &str, keys: &str) {
        let has_focus = format!("document.activeElement.matches({})", json!(selector));
        for _ in 0..60 {
            if self.evaluate(&has_focus).await == true {
                return self.press(keys).await;
            }
            self.press(TAB).await;
        }
        panic!("the keyboard does not reach `{selector}`");
    }

    /// Whether pages may run scripts. The test's own still run.
    pub async fn allow_scripts(&self, allowed: bool) {
        self.devtools("Emulation.setScriptExecutionDisabled", json!({"value": !allowed})).await;
    }

    /// Requires that axe finds nothing and that nothing sticks out, at a desktop's width and at a phone's. It leaves
    /// scripts allowed. With SCREENSHOTS set to a folder, it saves the page there under `name`.
    pub async fn inspect(&self, name: &str) {
        let mut pythons = std::fs::read_dir(installed("python/lib")).unwrap();
        let axe = pythons.next().unwrap().unwrap().path().join("site-packages/axe_playwright_python/axe.min.js");
        self.allow_scripts(true).await;
        self.command("/execute/sync", json!({"script": std::fs::read_to_string(axe).unwrap(), "args": []})).await;
        for width in [360, 1280] {
            self.resize(width).await;
            assert_eq!(self.evaluate(RUN_AXE).await, json!([]), "{name} at {width}");
            assert_eq!(self.evaluate("document.documentElement.scrollWidth <= innerWidth").await, true, "{name}");
            if let Ok(folder) = std::env::var("SCREENSHOTS") {
                let height = self.evaluate("Math.min(document.documentElement.scrollHeight, 1500)").await;
                self.set_size(width, height.as_u64().unwrap()).await;
                // The PDF viewer draws in its own time, and gives no sign.
                tokio::time::sleep(Duration::from_secs(1)).await;
                let picture = self.devtools("Page.captureScreenshot", json!({})).await;
                let picture = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
                std::fs::write(format!("{folder}/{name}-{width}.png"), picture).unwrap();
            }
        }
    }

    async fn devtools(&self, command: &str, params: Value) -> Value {
        self.command("/goog/cdp/execute", json!({"cmd": command, "params": params})).await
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
        self.set_size(width, 800).await;
    }

    async fn set_size(&self, width: u32, height: u64) {
        let params = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", params).await;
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
