//! A child process that cannot outlive us.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

pub struct Child {
    name: String,
    process: std::process::Child,
    /// Waits on a pipe from us, which closes however we die, and then stops the process.
    watchdog: std::process::Child,
    stop_signal: Signal,
    log: PathBuf,
}

impl Child {
    /// Appends the command's output to `log`.
    pub fn spawn(command: &mut Command, log: &Path, stop_signal: Signal) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        let output = File::options().create(true).append(true).open(log)?;
        // In groups of their own, neither sees the terminal's Ctrl-C before we have stopped in order.
        let process = command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output)
            .spawn()
            .with_context(|| format!("cannot start {name}"))?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", r#"read _; kill -s "$1" "$2""#, "watchdog", stop_signal.as_str().trim_start_matches("SIG")])
            .arg(process.id().to_string())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { name, process, watchdog, stop_signal, log: log.to_owned() })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    pub fn signal(&mut self, signal: Signal) {
        if self.exit_status().is_none() {
            let _ = kill(Pid::from_raw(self.process.id() as i32), signal);
        }
    }

    /// Polls `ready`. Fails with the end of the log if the process exits first or takes too long.
    pub async fn wait_until(&mut self, limit: Duration, mut ready: impl AsyncFnMut() -> bool) -> Result<()> {
        let deadline = Instant::now() + limit;
        while !ready().await {
            if self.exit_status().is_some() || Instant::now() > deadline {
                let log = std::fs::read_to_string(&self.log).unwrap_or_default();
                let lines: Vec<&str> = log.lines().collect();
                let tail = lines[lines.len().saturating_sub(8)..].join("\n");
                bail!("{} did not start. The end of {}:\n{tail}", self.name, self.log.display());
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    }

    pub fn stop(&mut self) {
        self.signal(self.stop_signal);
        let deadline = Instant::now() + Duration::from_secs(20);
        while self.exit_status().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        for child in [&mut self.watchdog, &mut self.process] {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.stop();
    }
}
