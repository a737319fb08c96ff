//! `LAZARETTO_<KEY>_FILE`.

use crate::support::{Ran, lazaretto};

const URL: &str = "postgres://from_file:hunter2@127.0.0.1/files";

/// Runs `config check` beside a file `secret` with that content.
async fn check(secret: &str, variables: &[(&str, &str)]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let settings = "database_url = 'postgres://from_toml@127.0.0.1/files'\nstore = '/srv/files'\n\
        anchors = '/srv/anchors'\ntrusted_key = 'OJ2Bev4I5Z0IKZoCukJ0fG69fGgOCvDcXjyyYBcnBkY'";
    std::fs::write(folder.path().join("settings.toml"), settings).unwrap();
    std::fs::write(folder.path().join("secret"), secret).unwrap();
    let mut command = lazaretto();
    command.args(["config", "check", "--config", "settings.toml"]).current_dir(&folder).envs(variables.to_vec());
    let ran = Ran::from(command).await;
    assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
    ran
}

#[tokio::test]
async fn a_file_gives_the_value_without_its_line_ending() {
    for ending in ["", "\n", "\r\n"] {
        let shown = check(&format!("{URL}{ending}"), &[("LAZARETTO_DATABASE_URL_FILE", "secret")]).await.succeeds().out;
        assert!(shown.contains("from_file@127.0.0.1") && !shown.contains("from_toml"), "{shown}");
        let number = check(&format!("17{ending}"), &[("LAZARETTO_SCAN_CONCURRENCY_FILE", "secret")]).await;
        assert!(number.succeeds().out.contains("17"));
    }
}

#[tokio::test]
async fn a_mistake_is_refused_and_shows_no_secret() {
    let both = [("LAZARETTO_DATABASE_URL_FILE", "secret"), ("LAZARETTO_DATABASE_URL", URL)];
    check(URL, &both).await.fails(2, "are both set");
    check("", &[("LAZARETTO_DATABASE_URL_FILE", URL)]).await.fails(2, "the file in LAZARETTO_DATABASE_URL_FILE");
    check("\n", &[("LAZARETTO_STORE_ACCESS_KEY_ID_FILE", "secret")]).await.fails(2, "must hold one line");
    check("BEGIN\nhunter2\nEND\n", &[("LAZARETTO_SIGNING_KEY_FILE", "secret")]).await.fails(2, "must hold one line");
}
