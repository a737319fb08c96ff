//! The command line's output and exit codes.

use serde_json::Value;

use crate::support::api::{Ask, id, outcome};
use crate::support::{Backend, Ran, Stack, eicar, encrypted, lazaretto};

#[tokio::test]
async fn upload_list_show_and_download() {
    let mut stack = Stack::start().await;
    for (name, bytes) in [(".résumé 1.txt", b"some text".to_vec()), ("bad.com", eicar()), ("empty", vec![])] {
        std::fs::write(stack.path(name), bytes).unwrap();
    }
    let file = stack.cli(&["upload", "--wait", ".résumé 1.txt", "--folder", "case-1", "--json"]).await.json();
    assert_eq!((outcome(&file), &file["name"]), ("clean".into(), &".résumé 1.txt".into()));
    let held = stack.cli(&["upload", "bad.com", "--wait", "--json"]).await.fails(1, "infected");
    let held: Value = serde_json::from_str(&held.out).unwrap();
    let mixed = stack.cli(&["upload", "missing", "empty", "bad.com"]).await;
    mixed.fails(2, "missing: No such file").fails(2, "empty_file").fails(2, "  bad.com");

    let listed = stack.cli(&["files", "list", "--folder", "case-1"]).await.succeeds().out;
    assert!(listed.lines().count() == 2 && listed.contains(id(&file)), "{listed}");
    assert_eq!(stack.cli(&["files", "show", id(&file), "--json"]).await.json(), file);

    assert_eq!(stack.cli(&["files", "download", id(&file), "-o", "-"]).await.succeeds().out, "some text");
    stack.cli(&["files", "download", id(&file)]).await.succeeds();
    assert_eq!(std::fs::read(stack.path("_.résumé 1.txt")).unwrap(), b"some text");
    stack.cli(&["files", "download", id(&file)]).await.fails(2, "exists already");
    stack.cli(&["files", "download", id(&held), "-o", "out"]).await.fails(1, "file_blocked");
    assert!(!stack.path("out").exists());

    stack.api.post("/v1/files?size=1&folder=short").body("longer").ask().await.refused(422, "size_mismatch");
    let listed = stack.cli(&["files", "list", "--folder", "short"]).await.succeeds().out;
    assert!(listed.contains("failed") && !listed.contains("pending"), "{listed}");

    stack.cli(&["files", "list", "--token", "wrong"]).await.fails(2, "invalid_key");
    stack.server = None;
    stack.cli(&["files", "list"]).await.fails(3, "cannot reach");
}

#[tokio::test]
async fn decisions_and_users_text_in_a_terminal() {
    let stack = Stack::start().await;
    let file = stack.api.scanned(encrypted("a payslip")).await;
    let token = stack.issuer.token("default", "supervisor").unwrap();
    let decide =
        async |arguments: &[&str]| stack.cli(&[&["files"], arguments, &[id(&file), "--actor", &token]].concat()).await;

    decide(&["accept"]).await.fails(1, "file_blocked");
    let shown = decide(&["override", "--reason", "clear \u{1b}[2J the screen"]).await.succeeds().out;
    assert!(shown.contains(r"clear \u{1b}[2J") && !shown.contains('\u{1b}'), "{shown}");
    decide(&["reject", "--revision", "1"]).await.fails(1, "revision_mismatch");
    assert_eq!(decide(&["reject", "--reason", "Too old", "--json"]).await.json()["review_reason"], "Too old");
    assert_eq!(decide(&["accept", "--json"]).await.json()["review_status"], "accepted");
    decide(&["delete"]).await.succeeds();
    assert!(stack.api.show(&file).await["override"]["reason"].is_null());
}

#[tokio::test]
async fn an_operators_mistakes_change_nothing_and_name_the_rule() {
    let stack = Stack::prepare(Backend::Folder).await;
    let before = stack.cli(&["policy", "show", "--json"]).await.json();
    for (arguments, cause) in [
        (&["policy", "set", "max_upload_bytes=1GiB"][..], "at most stream_limit_bytes"),
        (&["policy", "set", "max_attempts=3", "lese=1s"], "no setting lese"),
        (&["policy", "set", "lease=soon"], "soon"),
        (&["policy", "set", "keep_infected=30"], "clear unit"),
        (&["policy", "set", "keep_error=3M"], "clear unit"),
        (&["policy", "set", "recheck_after=1 day, 7"], "clear unit"),
        (&["policy", "set", "hold_traits=viruses"], "can list macros"),
        (&["holds", "place", "--folder", "", "--reason", "a lawsuit"], "a folder must have"),
        (&["files", "rescan", "--scan-status", "clean", "--tenant", "nobody"], "no tenant"),
        (&["policy", "set", "denied_types=exe"], "like image/png"),
        (&["tenants", "create", "Not A Slug"], "up to 63 of a-z"),
        (&["tenants", "set", "default", "--jwks-url", "http://example.org/keys"], "must start with https://"),
        (&["tenants", "set", "default", "--issuer", ""], "need an issuer"),
        (&["keys", "create", "app", "--scopes", "everything"], "one or more of the scopes"),
        (&["keys", "create", "app", "--tenant", "nobody"], "no such tenant"),
    ] {
        stack.cli(arguments).await.fails(2, cause);
    }
    assert_eq!(stack.cli(&["policy", "show", "--json"]).await.json(), before);
}

#[tokio::test]
async fn config_check_names_the_key_and_never_a_secret() {
    let folder = tempfile::tempdir().unwrap();
    let check = async |file: &str, variables: &[(&str, &str)]| {
        std::fs::write(folder.path().join("settings.toml"), file).unwrap();
        let mut command = lazaretto();
        command.args(["config", "check", "--config", "settings.toml"]).current_dir(&folder).envs(variables.to_vec());
        let ran = Ran::from(command).await;
        assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
        ran
    };
    let good = "database_url = 'postgres://app:hunter2@127.0.0.1/files'\nstore = '/srv/files'\nscan_concurrency = 3\n\
        anchors = '/srv/anchors'\ntrusted_key = 'OJ2Bev4I5Z0IKZoCukJ0fG69fGgOCvDcXjyyYBcnBkY'\n";
    let shown = check(good, &[("LAZARETTO_SCAN_CONCURRENCY", "17")]).await.succeeds().out;
    assert!(shown.contains("app@127.0.0.1") && shown.contains("17") && shown.contains("archiver"), "{shown}");
    check(&format!("\u{feff}{}", good.replace('\n', "\r\n")), &[]).await.succeeds();

    check("store = '/srv/files'", &[]).await.fails(2, "`database_url` (LAZARETTO_DATABASE_URL) is not set");
    check(good, &[("LAZARETTO_DATABASE_URL", "mysql://app:hunter2@db")]).await.fails(2, "`database_url`");
    check(good, &[("LAZARETTO_CLAMD_SOCKET", "127.0.0.1:3310")]).await.fails(2, "Unix socket");
    check(good, &[("LAZARETTO_STORE_SECRET_ACCESS_KEY", "hunter2")]).await.fails(2, "`store_access_key_id`");
    check(&format!("{good}databse_url = 'hunter2'"), &[]).await.fails(2, "`databse_url`");
    check(&format!("{good}store_secret_access_key = hunter2"), &[]).await.fails(2, "line 6");
}
