//! What `doctor` says of a host's set-up.

use std::os::unix::fs::{PermissionsExt, chown};
use std::process::Command;

use lazaretto_anchors::SigningKey;
use lazaretto_devstack::{Child, find_program, test_signatures};
use nix::sys::signal::Signal;
use nix::unistd::{Uid, User};

use crate::support::{Backend, Ran, Stack, eventually};

const AS_ROOT: &str = "runs as root";

#[tokio::test]
async fn without_definitions_only_that_is_named() {
    let mut stack = Stack::prepare(Backend::Folder).await;
    std::fs::remove_dir_all(&stack.clamd.database).unwrap();
    lazaretto_clamd::conf::write_signatures(&stack.clamd.database).unwrap();
    stack.start_clamd().await;
    let said = stack.cli(&["doctor"]).await.fails(1, "Run freshclam").out;
    assert_eq!(said.matches("FAILED").count(), 1, "{said}");
}

/// Whoever starts it. Only a run as root has a root to drop, and to be warned of.
#[tokio::test]
async fn the_written_configuration_keeps_clamd_from_running_as_root() {
    let (mut stack, is_root) = (Stack::prepare(Backend::Folder).await, Uid::effective().is_root());
    stack.start_clamd().await;
    assert_eq!(stack.cli(&["doctor"]).await.succeeds().out.contains(AS_ROOT), is_root);

    // Like /run/clamav, which the package gives to its user.
    let folder = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    let user = if is_root { User::from_name("clamav").unwrap().unwrap().uid } else { Uid::effective() };
    chown(&folder, Some(user.as_raw()), None).unwrap();
    let place = |name: &str| folder.path().join(name).display().to_string();
    stack.set("CLAMD_SOCKET", place("clamd.ctl"));
    stack.set("CLAMD_TEMPORARY_FOLDER", place(""));
    stack.cli(&["clamd-config", &place(""), "--database-dir", &place("signatures")]).await.succeeds();
    test_signatures::write(place("signatures").as_ref()).unwrap();

    let mut clamd = Command::new(find_program("clamd", ["/usr/sbin".into()]).unwrap());
    clamd.args(["--foreground", "--config-file", &place("clamd.conf")]);
    let clamd = Child::spawn(&mut clamd, &stack.path("host-clamd.log"), Signal::SIGKILL).unwrap();
    eventually("clamd listens", async || std::fs::exists(place("clamd.ctl")).unwrap()).await;
    assert!(!stack.cli(&["doctor"]).await.succeeds().out.contains(AS_ROOT));
    let status = std::fs::read_to_string(format!("/proc/{}/status", clamd.id())).unwrap();
    assert!(status.contains(&format!("Uid:\t{user}\t{user}\t{user}\t")), "{status}");
}

mod s3 {
    use super::*;
    use crate::support::minio;

    #[tokio::test]
    async fn a_wrong_anchor_store_or_key_fails() {
        let mut stack = Stack::prepare(Backend::Folder).await;
        stack.settings.extend(minio::new_locked_bucket("ANCHORS").await);
        stack.start_clamd().await;
        stack.cli(&["doctor"]).await.succeeds();
        let _emitter = Child::spawn(&mut stack.command(&["emit"]), &stack.path("server.log"), Signal::SIGKILL).unwrap();
        stack.until_sql("select count(*) > 0 from chain.anchors where submitted_at is not null", "t").await;
        stack.cli(&["doctor"]).await.succeeds();

        let other_key = SigningKey::load_or_create(&stack.path("other.pem")).unwrap();
        let elsewhere = format!("{}-of-another", stack.settings["ANCHORS"]);
        for (setting, wrong, code, cause) in [
            ("ANCHORS", "s3://no-such-bucket", 3, "NoSuchBucket"),
            ("ANCHORS_SECRET_ACCESS_KEY", "wrong", 3, "SignatureDoesNotMatch"),
            ("ANCHORS", &elsewhere, 1, "this store has none"),
            ("TRUSTED_KEY", other_key.id(), 1, "Set `trusted_key`"),
            ("SIGNING_KEY", "other.pem", 1, "must now be signed by"),
            ("SIGNING_KEY", "missing.pem", 1, "Check `signing_key`"),
        ] {
            let mut doctor = stack.command(&["doctor"]);
            doctor.env(format!("LAZARETTO_{setting}"), wrong);
            Ran::from(doctor).await.fails(code, cause);
        }

        let mut operators = stack.command(&["doctor"]);
        operators.env_remove("LAZARETTO_VERIFIER_DATABASE_URL").env("LAZARETTO_ANCHORS", &elsewhere);
        Ran::from(operators).await.fails(1, "this store has none");
        stack.settings.remove("STORE");
        let as_emitter = stack.cli(&["doctor"]).await.succeeds().out;
        assert!(as_emitter.contains("takes the emitter's writes") && !as_emitter.contains("clamd"), "{as_emitter}");
    }
}
