//! Buckets with versions or locks, stores that lack some of S3, and AWS's own settings.

mod s3 {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use axum::http::Method;
    use object_store::ObjectStoreExt;
    use serde_json::{Value, json};

    use super::super::proxy::{self, Play, asks};
    use crate::support::api::{Ask, outcome};
    use crate::support::{Backend, MIB, Ran, Stack, eventually, minio, noise};
    use crate::tus;

    const POLICY: &str = include_str!("../../../../infra/store-policy.json");
    const QUEUED: &str = "select count(*) from quarantine.pending_deletions where due_at < now() + '1 hour'";

    fn bucket(stack: &Stack) -> &str {
        stack.settings["STORE"].split('/').nth(2).unwrap()
    }

    async fn keep_versions(stack: &Stack) {
        let enabled = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>";
        minio::request("PUT", &format!("{}?versioning=", bucket(stack)), &["--data-binary", enabled]).await;
    }

    /// Of files, with their delete markers.
    async fn versions(stack: &Stack) -> usize {
        let listing = minio::request("GET", &format!("{}?versions=", bucket(stack)), &[]).await;
        listing.matches("<Key>some/prefix/files/").count()
    }

    async fn delete_and_wait(stack: &Stack, file: &Value) {
        assert_eq!(stack.api.delete(file).await.status, 204);
        stack.until_sql(QUEUED, "0").await;
    }

    fn without_own_keys(stack: &Stack, arguments: &[&str]) -> std::process::Command {
        let mut command = stack.command(arguments);
        command.env_remove("LAZARETTO_STORE_ACCESS_KEY_ID").env_remove("LAZARETTO_STORE_SECRET_ACCESS_KEY");
        for name in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION"] {
            command.env_remove(name);
        }
        command
    }

    #[tokio::test]
    async fn removal_leaves_no_version_no_marker_and_no_unfinished_upload() {
        let stack = Stack::prepare(Backend::S3).await.running().await;
        let older = stack.api.scanned("from before there were versions").await;
        keep_versions(&stack).await;
        let resumed = tus::created(tus::create(&stack.api, 8).ask().await);
        for offset in [0, 4] {
            assert_eq!(tus::patch(&stack.api, &resumed, offset, b"text").ask().await.status, 204);
        }
        assert_eq!(outcome(&stack.api.settled(&resumed).await), "clean");
        stack.until_sql(QUEUED, "0").await;
        assert_eq!(versions(&stack).await, 2, "the parts are still there");

        let (objects, key) = (stack.objects(), stack.object_of(&resumed).await);
        objects.delete(&key).await.unwrap();
        objects.put(&key, "texttext".into()).await.unwrap();
        let mut unfinished = objects.put_multipart(&key).await.unwrap();
        unfinished.put_part("text".into()).await.unwrap();
        for file in [older, resumed] {
            delete_and_wait(&stack, &file).await;
        }
        assert_eq!(versions(&stack).await, 0);
        assert!(unfinished.complete().await.is_err());
    }

    #[tokio::test]
    async fn reconcile_finds_and_clears_the_versions_behind_delete_markers() {
        let stack = Stack::prepare(Backend::S3).await;
        keep_versions(&stack).await;
        let stack = stack.running().await;
        let (kept, removed) = (stack.api.scanned("kept").await, stack.api.scanned("removed").await);
        delete_and_wait(&stack, &removed).await;
        // What a plain delete leaves, of a file and of a part. The part's versions fill more than a page.
        let objects = stack.objects();
        for (key, writes) in [(stack.object_of(&removed).await, 1), ("files/00/part".into(), 1001)] {
            for _ in 0..writes {
                objects.put(&key, "removed".into()).await.unwrap();
            }
            objects.delete(&key).await.unwrap();
        }

        let report = stack.cli(&["reconcile", "--older-than", "0s", "--adopt", "default", "--json"]).await;
        let findings: Vec<Value> = serde_json::from_str(&report.out).unwrap();
        let findings: Vec<_> = findings.iter().map(|found| json!([found["finding"], found["action"]])).collect();
        assert_eq!((report.code, findings), (1, vec![json!(["versions_of_removed_object", null]); 2]));
        stack.cli(&["reconcile", "--older-than", "0s", "--remove"]).await.succeeds();
        stack.until_sql(QUEUED, "0").await;
        assert_eq!(versions(&stack).await, 1);
        assert_eq!(stack.api.content(&kept).await.text(), "kept");
    }

    #[tokio::test]
    async fn a_locked_bucket_takes_files_and_says_why_they_stay() {
        let mut stack = Stack::prepare(Backend::Folder).await.with_limit("8MiB").await;
        stack.settings.extend(minio::new_locked_bucket("STORE").await);
        proxy::insert(&mut stack, "STORE", |request| {
            let is_summed = ["content-md5", "x-amz-checksum-sha256"].iter().any(|it| request.headers.contains_key(*it));
            if request.method == Method::PUT && !is_summed { Play::Refuse(400, "InvalidRequest") } else { Play::Pass }
        })
        .await;
        let stack = stack.running().await;
        assert_eq!(outcome(&stack.api.scanned(noise(1, 6 * MIB)).await), "clean");
        assert!(stack.cli(&["doctor"]).await.succeeds().out.contains("Object Lock keeps"));

        stack.api.delete(&stack.api.scanned("locked").await).await;
        eventually("the log names the lock", async || stack.log().contains("Object Lock keeps it")).await;
        assert_eq!((stack.sql(QUEUED).await, versions(&stack).await), ("1".into(), 2));
        let metrics = stack.api.get("/metrics").ask().await.text();
        assert!(metrics.contains("\nlazaretto_failed_removals_total ") && !metrics.contains("removals_total 0"));
    }

    #[tokio::test]
    async fn the_shipped_policy_is_enough_and_each_missing_right_is_named() {
        let mut stack = Stack::prepare(Backend::S3).await;
        keep_versions(&stack).await;
        stack.start_clamd().await;
        let mut doctor = without_own_keys(&stack, &["doctor"]);
        let policy = POLICY.replace("BUCKET", bucket(&stack)).replace("PREFIX", "some/prefix");
        doctor.envs(minio::keys_limited_to(&policy).await);
        Ran::from(doctor).await.succeeds();

        // MinIO grants some of these along with others, where AWS does not.
        let direct = stack.settings["STORE_ENDPOINT"].clone();
        for (parameter, right) in [
            ("versions", "s3:ListBucketVersions"),
            ("versionId", "s3:DeleteObjectVersion"),
            ("uploads", "s3:ListBucketMultipartUploads"),
        ] {
            stack.set("STORE_ENDPOINT", &direct);
            let deny = move |request: &_| match asks(request, parameter) {
                true => Play::Refuse(403, "AccessDenied"),
                false => Play::Pass,
            };
            proxy::insert(&mut stack, "STORE", deny).await;
            stack.cli(&["doctor"]).await.fails(3, right);
        }
    }

    /// Garage lists no versions, Google takes no bulk delete and no `x-id`, and B2 no create-if-absent.
    #[tokio::test]
    async fn a_store_with_only_the_plain_calls_is_marked_and_emptied() {
        let mut stack = Stack::prepare(Backend::S3).await;
        proxy::insert(&mut stack, "STORE", |request| {
            let lacks = ["versions", "delete", "x-id"].iter().any(|parameter| asks(request, parameter));
            if lacks || request.headers.contains_key("if-none-match") {
                Play::Refuse(501, "NotImplemented")
            } else {
                Play::Pass
            }
        })
        .await;
        let stack = stack.running().await;
        let (file, hidden) = (stack.api.scanned("some text").await, stack.api.scanned("other text").await);
        delete_and_wait(&stack, &file).await;
        assert_eq!(versions(&stack).await, 1);
        stack.objects().put(&"files/00/stray".into(), "x".into()).await.unwrap();
        stack.cli(&["reconcile", "--older-than", "0s"]).await.fails(1, "files/00/stray");

        // Versions that cannot be listed cannot be removed, at the first try or at a later one.
        keep_versions(&stack).await;
        stack.api.delete(&hidden).await;
        eventually("the log names the cause", async || stack.log().contains("cannot list versions")).await;
        let hasten = "update quarantine.deletions set due_at = now(); select tries >= 3 from quarantine.deletions";
        stack.until_sql(hasten, "t").await;
        assert_eq!(versions(&stack).await, 3, "each try adds a marker");
    }

    #[tokio::test]
    async fn a_download_goes_on_after_each_reset_and_only_with_the_same_bytes() {
        let mut stack = Stack::prepare(Backend::S3).await.with_limit("12MiB").await;
        let unpinned = Arc::new(AtomicUsize::new(0));
        let count = unpinned.clone();
        proxy::insert(&mut stack, "STORE", move |request| {
            let has = |header| request.headers.contains_key(header);
            count.fetch_add((has("range") && !has("if-match")).into(), Ordering::Relaxed);
            Play::BreakAfter(MIB + 17)
        })
        .await;
        let (stack, bytes) = (stack.running().await, noise(2, 12 * MIB));
        let file = stack.api.scanned(&bytes).await;
        assert_eq!((outcome(&file), stack.column(&file, "attempts <= 1").await), ("clean".into(), "t".into()));
        assert!(stack.api.content(&file).await.body == bytes);
        assert_eq!(unpinned.load(Ordering::Relaxed), 0);
    }

    #[tokio::test]
    async fn an_anchor_listing_is_tried_again() {
        let mut stack = Stack::prepare(Backend::Folder).await;
        stack.settings.extend(minio::new_locked_bucket("ANCHORS").await);
        let listings = Arc::new(AtomicUsize::new(0));
        let count = listings.clone();
        proxy::insert(&mut stack, "ANCHORS", move |request| {
            let is_first_try = asks(request, "versions") && count.fetch_add(1, Ordering::Relaxed).is_multiple_of(2);
            if is_first_try { Play::Refuse(503, "SlowDown") } else { Play::Pass }
        })
        .await;
        let pin = stack.cli(&["chain", "trust-root", "--family", "files"]).await;
        assert!(pin.code != 3 && listings.load(Ordering::Relaxed) >= 2, "{pin:?}");
    }

    #[tokio::test]
    async fn the_region_and_the_profile_apply_and_a_stray_endpoint_does_not() {
        let mut stack = Stack::prepare(Backend::S3).await;
        stack.start_clamd().await;
        let direct = stack.settings["STORE_ENDPOINT"].clone();
        proxy::insert(&mut stack, "STORE", |_| Play::Refuse(403, "StrayEndpoint")).await;
        let stray = stack.settings.insert("STORE_ENDPOINT".into(), direct).unwrap();
        proxy::insert(&mut stack, "STORE", |request| {
            let is_ours = request.headers["authorization"].to_str().unwrap().contains("/eu-north-1/");
            if is_ours { Play::Pass } else { Play::Refuse(400, "AuthorizationHeaderMalformed") }
        })
        .await;
        let (id, secret) = (&stack.settings["STORE_ACCESS_KEY_ID"], &stack.settings["STORE_SECRET_ACCESS_KEY"]);

        let mut own_keys = stack.command(&["doctor"]);
        own_keys.env("AWS_REGION", "eu-north-1");
        let mut variables = without_own_keys(&stack, &["doctor"]);
        variables.envs([("AWS_ACCESS_KEY_ID", &**id), ("AWS_SECRET_ACCESS_KEY", secret), ("AWS_REGION", "eu-north-1")]);
        let profile =
            format!("[profile files]\nregion=eu-north-1\naws_access_key_id={id}\naws_secret_access_key={secret}");
        std::fs::write(stack.path("aws-config"), profile).unwrap();
        let mut profiled = without_own_keys(&stack, &["doctor"]);
        profiled.env("AWS_CONFIG_FILE", stack.path("aws-config")).env("AWS_PROFILE", "files");
        for mut doctor in [own_keys, variables, profiled] {
            doctor.env("AWS_ENDPOINT_URL_S3", &stray).env("AWS_METADATA_ENDPOINT", &stray);
            Ran::from(doctor).await.succeeds();
        }
    }
}
