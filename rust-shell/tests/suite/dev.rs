//! `lazaretto dev`. freshclam is always kept away or replaced by a script, so that no test leaves the machine.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::sys::signal::Signal;
use nix::unistd::{Uid, User};

use crate::support::api::outcome;
use crate::support::dev::Dev;
use crate::support::{Ran, eicar, encrypted, eventually, lazaretto, sha256};

/// The live processes that work in this data directory, by their command line or their working directory.
fn processes_in(data_dir: &Path) -> usize {
    let works_there = |process: &fs::DirEntry| {
        let command = fs::read(process.path().join("cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&command).contains(data_dir.to_str().unwrap())
            || fs::read_link(process.path().join("cwd")).is_ok_and(|folder| folder.starts_with(data_dir))
    };
    fs::read_dir("/proc").unwrap().flatten().filter(works_there).count()
}

/// The binary, with a `freshclam` that runs `script`.
fn with_freshclam(folder: &Path, script: &str) -> Command {
    fs::write(folder.join("freshclam"), format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(folder.join("freshclam"), Permissions::from_mode(0o755)).unwrap();
    let mut command = lazaretto();
    command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    command
}

#[tokio::test]
async fn keeps_its_data_and_leaves_no_child_even_when_killed() {
    let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap();
    let data_dir = folder.path().join("a path with spaces, and too long for a socket ".repeat(2)).join("data");
    fs::create_dir_all(data_dir.parent().unwrap()).unwrap();
    let mut first = Dev::start(with_freshclam(folder.path(), "exit 1"), &data_dir, &[]).await;

    assert_eq!(fs::metadata(data_dir.join("dev.env")).unwrap().permissions().mode() & 0o777, 0o600);
    for place in ["OBJECTS", "ANCHORS", "CLAMD_SOCKET"] {
        assert!(Path::new(&first.env[&format!("LAZARETTO_DEV_{place}")]).exists(), "{place}");
    }
    lazaretto::db::connect(&first.env["LAZARETTO_DEV_SUPERUSER_URL"].parse().unwrap()).await.unwrap();
    let file = first.api.scanned(encrypted("kept")).await;
    assert_eq!(file["scan"]["test_signatures"], true);
    assert!(fs::read_to_string(data_dir.with_extension("log")).unwrap().contains("TEST SIGNATURES"));
    first.api.with_key(&first.env["LAZARETTO_DEV_OTHER_TOKEN"]).content(&file).await.refused(404, "file_not_found");
    let mut second = lazaretto();
    second.args(["dev", "--test-signatures", "--listen", "127.0.0.1:0", "--data-dir"]).arg(&data_dir);
    Ran::from(second).await.fails(2, "another `lazaretto dev`");

    assert!(processes_in(&data_dir) >= 3);
    first.process.signal(Signal::SIGKILL);
    eventually("every child has gone", async || processes_in(&data_dir) == 0).await;

    let official = folder.path().join("official");
    let now = chrono::Utc::now();
    lazaretto_devstack::test_signatures::write_daily(&official, 27871, now, &[("Eicar", &eicar())]).unwrap();
    let download = format!(r#"cp '{}/daily.cud' "$(sed -n 's/^DatabaseDirectory //p' "$2")""#, official.display());
    let mut again = Dev::start(with_freshclam(folder.path(), &download), &data_dir, &[]).await;
    let api = again.api.with_key(&first.env["LAZARETTO_TOKEN"]);
    eventually("it is scanned for real", async || api.show(&file).await["scan"]["definitions"] == "27871").await;
    api.acting_as(&first.env["LAZARETTO_DEV_CASEWORKER"])
        .release(&file, "looks fine")
        .await
        .refused(403, "role_required");
    api.acting_as(&first.env["LAZARETTO_DEV_SUPERVISOR"]).release(&file, "looks fine").await.json(200);
    assert_eq!(api.content(&file).await.status, 200);

    again.process.stop();
    assert!(again.process.exit_status().unwrap().success());
    assert_eq!(processes_in(&data_dir), 0);
}

#[tokio::test]
async fn runs_as_an_ordinary_user_with_further_signatures() {
    let folder = tempfile::tempdir().unwrap();
    let (binary, signatures) = (folder.path().join("lazaretto"), folder.path().join("signatures"));
    // Copied by another process: a file that we had open for writing could not be run while other tests fork.
    assert!(Command::new("cp").arg(lazaretto().get_program()).arg(&binary).status().unwrap().success());
    fs::create_dir(&signatures).unwrap();
    fs::write(signatures.join("own.hsb"), format!("{}:14:Own\n", sha256(b"our own threat"))).unwrap();
    let mut command = Command::new(binary);
    if Uid::effective().is_root() {
        let nobody = User::from_name("nobody").unwrap().unwrap();
        std::os::unix::fs::chown(&folder, Some(nobody.uid.as_raw()), None).unwrap();
        command.uid(nobody.uid.as_raw()).gid(nobody.gid.as_raw()).current_dir(&folder);
    }

    let arguments = ["--test-signatures", "--signatures", signatures.to_str().unwrap()];
    let dev = Dev::start(command, &folder.path().join("data"), &arguments).await;
    assert_eq!(outcome(&dev.api.scanned("our own threat").await), "infected malware_detected");
    assert_eq!(dev.api.content(&dev.api.scanned("some text").await).await.text(), "some text");
    let mut policy = lazaretto();
    policy.args(["policy", "show"]).envs(&dev.env);
    Ran::from(policy).await.succeeds();
}
