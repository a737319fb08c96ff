//! A private clamd, from the PATH, that has only the signatures that a test plants.

use std::collections::HashSet;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

const SETTINGS: &str = "Foreground yes
AlertExceedsMax yes
AlertEncrypted yes
HeuristicScanPrecedence no
DisableCache yes
MaxFileSize 400M
MaxScanSize 400M
MaxRecursion 17
MaxFiles 10000
";

pub struct Clamd {
    process: Child,
    folder: TempDir,
}

impl Clamd {
    /// `signatures` is the text of a database of the kind that `extension` names.
    pub fn start(extension: &str, signatures: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (path, settings) = (folder.path().display(), folder.path().join("clamd.conf"));
        fs::write(folder.path().join(format!("planted.{extension}")), signatures).unwrap();
        fs::write(&settings, format!("{SETTINGS}LocalSocket {path}/socket\nDatabaseDirectory {path}\n")).unwrap();
        // Debian puts it where only root looks.
        let programs = std::env::var("PATH").unwrap_or_default() + ":/usr/sbin";
        let process = Command::new("clamd").env("PATH", programs).arg("-c").arg(settings).stdout(Stdio::null()).spawn();
        let mut clamd = Self { process: process.expect("clamd is on the PATH"), folder };
        while UnixStream::connect(clamd.folder.path().join("socket")).is_err() {
            assert!(clamd.process.try_wait().unwrap().is_none(), "clamd has ended");
            std::thread::sleep(Duration::from_millis(20));
        }
        clamd
    }

    /// The names of all signatures that match.
    pub fn scan(&self, bytes: &[u8]) -> HashSet<String> {
        let file = self.folder.path().join("file");
        fs::write(&file, bytes).unwrap();
        let (mut socket, mut reply) = (UnixStream::connect(self.folder.path().join("socket")).unwrap(), String::new());
        socket.write_all(format!("nALLMATCHSCAN {}\n", file.display()).as_bytes()).unwrap();
        socket.read_to_string(&mut reply).unwrap();
        assert!(!reply.is_empty(), "clamd gave no answer");
        let names = reply.lines().filter_map(|line| line.strip_suffix(" FOUND")?.rsplit(": ").next());
        names.map(|name| name.trim_end_matches(".UNOFFICIAL").to_owned()).collect()
    }
}

impl Drop for Clamd {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
