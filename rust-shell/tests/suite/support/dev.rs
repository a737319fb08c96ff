//! A running `lazaretto dev`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;

use super::api::Api;

pub struct Dev {
    pub process: Child,
    pub env: BTreeMap<String, String>,
    pub api: Api,
}

impl Dev {
    /// `lazaretto` is the binary's command, with no arguments yet. Its output goes to `<data_dir>.log`.
    pub async fn start(mut lazaretto: Command, data_dir: &Path, arguments: &[&str]) -> Self {
        let env_file = data_dir.join("dev.env");
        let _ = std::fs::remove_file(&env_file);
        lazaretto.args(["dev", "--listen", "127.0.0.1:0", "--data-dir"]).arg(data_dir).args(arguments);
        let mut process = Child::spawn(&mut lazaretto, &data_dir.with_extension("log"), Signal::SIGTERM).unwrap();
        process.wait_until(Duration::from_secs(180), async || env_file.exists()).await.unwrap();

        let text = std::fs::read_to_string(env_file).unwrap();
        let pairs = text.lines().map(|line| line.split_once('=').unwrap());
        let env: BTreeMap<_, _> = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { process, api: Api::new(&env["LAZARETTO_URL"], &env["LAZARETTO_TOKEN"]), env }
    }
}
