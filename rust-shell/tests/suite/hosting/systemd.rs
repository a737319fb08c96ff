//! The units in `infra/systemd`. They are checked and not started, which would take root and a running systemd.

use std::process::Command;

use crate::support::manual::adapted;
use crate::support::{Ran, lazaretto};

#[tokio::test]
async fn systemd_accepts_the_units_and_lazaretto_their_commands() {
    let (folder, binary) = (tempfile::tempdir().unwrap(), lazaretto().get_program().display().to_string());
    for (unit, settings) in [("lazaretto.service", "server.toml"), ("lazaretto-emitter.service", "emitter.toml")] {
        let ours = folder.path().display().to_string();
        let changes = [("/usr/local/bin/lazaretto", &*binary), ("/etc/lazaretto", &ours)];
        let text = adapted(&format!("infra/systemd/{unit}"), &changes);
        std::fs::write(folder.path().join(unit), &text).unwrap();

        let mut verify = Command::new("systemd-analyze");
        verify.arg("verify").arg(folder.path().join(unit));
        // A mistyped setting is only a warning, which names the unit.
        let warnings = Ran::from(verify).await.succeeds().err;
        assert!(!warnings.contains(unit), "{warnings}");

        // It gets as far as the settings, which are not there.
        let arguments = text.lines().find_map(|line| line.strip_prefix(&format!("ExecStart={binary} "))).unwrap();
        let mut start = lazaretto();
        start.args(arguments.split(' '));
        let refusal = Ran::from(start).await.fails(2, settings).err;
        assert!(!refusal.contains("Usage:"), "{refusal}");
    }
}
