//! Anchors on S3: credentials, tiers, rivals and outages.

use super::rig::{Rig, event};

#[tokio::test]
async fn a_store_that_ignores_create_if_absent_is_refused() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut rig = Rig::new().await;
    rig.set("ANCHORS", "s3://careless");
    rig.set("ANCHORS_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()));
    rig.set("ANCHORS_ACCESS_KEY_ID", "any");
    rig.set("ANCHORS_SECRET_ACCESS_KEY", "any");
    let takes_anything = axum::Router::new().fallback(async |_body: String| [("etag", "\"1\"")]);
    tokio::spawn(axum::serve(listener, takes_anything).into_future());

    rig.run("emit").await.fails(2, "ignores create-if-absent");
    assert_eq!(rig.log_events(event("waits").to_string()).await.0, 202);
    assert_eq!(rig.sql("select count(*) from chain.anchors").await, "0");
}

mod s3 {
    use std::time::Duration;

    use futures::StreamExt;
    use lazaretto_anchors::AnchorStore;
    use lazaretto_devstack::Child;
    use object_store::ObjectStoreExt;
    use tokio::net::{TcpListener, TcpStream};
    use tokio::sync::watch;

    use super::{Rig, event};
    use crate::support::{Backend, Ran, minio};

    const EMITTER: &str = include_str!("../../../../infra/anchors/emitter-policy.json");
    const READER: &str = include_str!("../../../../infra/anchors/reader-policy.json");

    async fn limited(rig: &Rig, role: &str, policy: &str) -> std::process::Command {
        let (bucket, prefix) = rig.settings["ANCHORS"]["s3://".len()..].split_once('/').unwrap();
        let keys = minio::keys_limited_to(&policy.replace("BUCKET", bucket).replace("PREFIX", prefix)).await;
        let mut command = rig.worker(role);
        command
            .envs(keys)
            .env_remove("LAZARETTO_ANCHORS_ACCESS_KEY_ID")
            .env_remove("LAZARETTO_ANCHORS_SECRET_ACCESS_KEY");
        command
    }

    #[tokio::test]
    async fn only_the_shipped_policies_reach_the_top_tier() {
        let rig = Rig::anchored_in(Backend::S3).await;
        let with_root_keys = rig.workers().await;
        let lacks = "select string_agg(tier || ' ' || lacks::text, ', ' order by family) from chain.store_assurance
            where family <> 'files'";
        assert!(rig.sql(lacks).await.ends_with("object_store {delete_denied,read_only_verifier}"));
        drop(with_root_keys);

        Ran::from(limited(&rig, "emitter", READER).await).await.fails(2, "may not write");
        let emitter = rig.launch(limited(&rig, "emitter", EMITTER).await);
        let _workers = [emitter, rig.launch(limited(&rig, "verifier", READER).await), rig.start("drainer")];
        // A day's lock is short of the seven years of `access`.
        rig.until_sql(lacks, "object_store {compliance_lock}, write_once {}").await;
        rig.log_and_settle(1).await;
        assert_eq!(rig.status("audit").await.1["assurance"], "write_once");
    }

    #[tokio::test]
    async fn two_emitters_make_one_anchor_for_each_seq() {
        let mut rig = Rig::anchored_in(Backend::S3).await;
        rig.set("CHAIN_POLL_INTERVAL", "20ms");
        let _workers: (Child, _) = (rig.start("emitter"), rig.workers().await);
        while rig.get::<i64>("select anchor_seq from chain._instance('audit')").await < 30 {
            rig.log_events(event("invoice/77").to_string()).await;
            tokio::time::sleep(Duration::from_millis(15)).await;
        }
        rig.settle().await;

        rig.run("chain verify").await.succeeds();
        rig.pin("audit").await;
        let report = rig.audit("audit", &[]).await;
        assert_eq!(report["passed"], true, "a second version would be a finding: {report:#}");
        assert_eq!(
            report["anchors_read"],
            rig.get::<i64>("select count(*) from chain.anchors where family = 'audit'").await
        );
    }

    #[tokio::test]
    async fn a_listing_of_several_pages_has_every_version_under_its_own_name() {
        let rig = Rig::anchored_in(Backend::S3).await;
        let mut paths: Vec<_> = (0..995).map(|number| format!("many/{number:04}")).collect();
        paths.extend(std::iter::repeat_n("many/a b+c é".to_owned(), 10));
        let store = rig.anchor_store();
        let put =
            async |path| _ = store.put(&object_store::path::Path::parse(path).unwrap(), "x".into()).await.unwrap();
        futures::stream::iter(&paths).for_each_concurrent(8, put).await;

        let listed = AnchorStore::new(&rig.anchor_location()).all("many/").await.unwrap();
        let mut listed: Vec<_> = listed.into_iter().map(|entry| entry.path).collect();
        listed.sort();
        assert_eq!(listed, paths);
    }

    /// A way to MinIO that the test can cut.
    async fn relay(rig: &mut Rig) -> watch::Sender<bool> {
        let minio = rig.settings["ANCHORS_ENDPOINT"]["http://".len()..].to_owned();
        let (listener, (switch, is_up)) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), watch::channel(true));
        rig.set("ANCHORS_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()));
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let (mut far, mut is_up) = (TcpStream::connect(&minio).await.unwrap(), is_up.clone());
                tokio::spawn(async move {
                    tokio::select! {
                        biased;
                        _ = is_up.wait_for(|is_up| !is_up) => {}
                        _ = tokio::io::copy_bidirectional(&mut near, &mut far) => {}
                    }
                });
            }
        });
        switch
    }

    #[tokio::test]
    async fn an_outage_piles_nothing_up_raises_no_incident_and_heals() {
        let mut rig = Rig::anchored_in(Backend::S3).await;
        let switch = relay(&mut rig).await;
        let _workers = rig.workers().await;
        switch.send(false).unwrap();
        rig.skip_to_next_heartbeat().await;
        for failures in 1..=2 {
            rig.log_events(event("meanwhile").to_string()).await;
            let failed = async || rig.log().matches("the emitter will try again").count() >= failures;
            crate::support::eventually("the emitter has failed", failed).await;
        }
        rig.until("select causes[1] = 'store_unreachable' from chain.status where family = 'audit'").await;
        assert_eq!(rig.sql("select count(*) from chain.anchors where family = 'audit'").await, "1");

        switch.send(true).unwrap();
        rig.settle().await;
        // The genesis, the anchor for which the trees had grown, and one for all that came later.
        assert_eq!(rig.sql("select count(*) <= 3 from chain.anchors where family = 'audit'").await, "t");
        assert_eq!(rig.sql("select count(*) from chain.incidents").await, "0");
    }
}
