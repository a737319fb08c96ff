//! Follows `docs/how-to/install.md`.

use crate::support::{Ran, lazaretto};

/// On older Supabase images, such a grant by a login that is no superuser crashes the server.
#[tokio::test]
async fn no_grant_names_its_role_by_a_keyword() {
    let mut print = lazaretto();
    print.args(["migrate", "--print"]);
    let script = Ran::from(print).await.succeeds().out.to_lowercase();
    assert!(script.contains("grant lazaretto_owner to"));
    for keyword in ["current_user", "current_role", "session_user"] {
        assert!(!script.contains(&format!(" to {keyword}")), "{keyword}");
    }
}

mod s3 {
    use std::collections::BTreeMap;

    use lazaretto_devstack::clamd::Clamd;
    use lazaretto_devstack::{free_port, test_signatures};

    use super::super::provider::Provider;
    use crate::support::manual::{Page, root};
    use crate::support::{Ran, lazaretto, minio, pgbouncer};

    #[tokio::test]
    async fn the_guide_leads_from_an_empty_database_to_an_anchored_verdict() {
        let (provider, folder) = (Provider::new().await, tempfile::tempdir().unwrap());
        let place = |name: &str| folder.path().join(name);
        let in_the_clear = provider.owner_url();
        let tls = format!("sslmode=verify-full&sslrootcert={}", provider.require_tls().await.display());
        let misnamed = in_the_clear.replace("sslmode=disable", &tls);
        for (url, code, why) in [(&in_the_clear, 2, "no encryption"), (&misnamed, 3, "certificate")] {
            let mut migrate = lazaretto();
            migrate.arg("migrate").env("LAZARETTO_DATABASE_URL", url);
            Ran::from(migrate).await.fails(code, why);
        }

        let buckets = [minio::new_bucket("FILES").await, minio::new_locked_bucket("ANCHORS").await];
        let s3: BTreeMap<_, _> = buckets.into_iter().flatten().collect();
        let mut given = BTreeMap::from([
            ("OWNER_URL".to_owned(), misnamed.replace("127.0.0.1", "localhost")),
            ("S3_ENDPOINT".into(), s3["FILES_ENDPOINT"].clone()),
            ("SOURCE".into(), root().display().to_string()),
            ("S3_REGION".into(), "us-east-1".into()),
            ("FILES".into(), s3["FILES"].clone()),
            ("ANCHORS".into(), s3["ANCHORS"].clone()),
            // An address of its own, so that no other test takes the port before the server does.
            ("LISTEN".into(), format!("127.0.0.2:{}", free_port(0).unwrap())),
            ("CLAMD_SOCKET".into(), place("clamd.sock").display().to_string()),
        ]);
        for holder in ["FILES", "EMITTER", "READER"] {
            given.insert(format!("{holder}_KEY"), s3["FILES_ACCESS_KEY_ID"].clone());
            given.insert(format!("{holder}_SECRET"), s3["FILES_SECRET_ACCESS_KEY"].clone());
        }
        let guide = Page::open("docs/how-to/install.md");
        assert!(given.keys().all(|name| guide.code("sh not-run=accounts").contains(&format!("{name}="))));
        let follow = async |headings: &[&str]| {
            let mut shell = guide.steps(headings, folder.path());
            shell.envs(&given);
            Ran::within(300, shell).await.succeeds().out
        };

        follow(&["Write the bucket policies", "Install the schema", "Configure"]).await;

        let clamd =
            Clamd { folder: place("running"), database: place("clamd/signatures"), socket: place("clamd.sock") };
        test_signatures::write(&clamd.database).unwrap();
        let written = std::fs::read_to_string(place("clamd/clamd.conf")).unwrap();
        let _clamd = clamd.start(&written.replace("/var/lib/clamav", clamd.database.to_str().unwrap())).await.unwrap();

        let printed = follow(&["The first verdict", "The first anchor"]).await;
        assert_eq!(std::fs::read_to_string(place("scanned.txt")).unwrap(), "A first file\n");
        assert!(printed.contains("scanned as clean"), "{printed}");
        assert_eq!(provider.admin("select has_database_privilege('public', 'files', 'connect')").await, "f");

        // The same server through PgBouncer, with keys that have only the policy that the guide wrote.
        let read = |name: &str| std::fs::read_to_string(place(name)).unwrap();
        let mut settings: toml::Table = read("server.toml").parse().unwrap();
        let (_pgbouncer, url) = pgbouncer::start(settings["database_url"].as_str().unwrap(), folder.path()).await;
        settings.insert("database_url".into(), url.into());
        settings.retain(|key, _| !(key.starts_with("store_") && key.contains("access_key")));
        std::fs::write(place("pooled.toml"), settings.to_string()).unwrap();
        let mut doctor = lazaretto();
        doctor.args(["doctor", "--config"]).arg(place("pooled.toml")).envs(minio::NO_AWS_ACCOUNT);
        doctor.envs(minio::keys_limited_to(&read("files-policy.json")).await);
        let ran = Ran::from(doctor).await;
        assert_eq!(ran.code, 0, "{ran:?}\n{}", read("pgbouncer.log"));
    }
}
