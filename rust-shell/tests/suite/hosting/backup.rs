//! Follows `docs/how-to/backup.md`, with the database and the store taken back to different moments.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::TryStreamExt;
use lazaretto::config::LOGINS;
use object_store::ObjectStoreExt;
use object_store::path::Path;
use serde_json::{Value, json};

use super::provider::{DATABASE, Provider};
use crate::chain::rig::Rig;
use crate::cluster::{CLUSTER, OWNER, OWNER_PASSWORD};
use crate::support::api::{Ask, id, outcome};
use crate::support::manual::Page;
use crate::support::{Backend, Ran, eicar, minio};
use crate::tus;

crate::on_both_stores!(an_older_store_under_a_newer_database);

/// An installation, and the cluster that it has moved to.
struct Site {
    rig: Rig,
    owner_url: String,
    provider: Option<Provider>,
}

impl Site {
    async fn new(backend: Backend) -> Self {
        let mut rig = Rig::new().await;
        rig.server = None;
        if let Backend::S3 = backend {
            rig.settings.extend(minio::new_bucket("STORE").await);
            rig.sql("update quarantine.store set marked_at = null").await;
        }
        rig.sql(&format!("alter database {} owner to {OWNER}", rig.database)).await;
        let create =
            |role| format!("create role {} login password 'login-secret' in role lazaretto_{role};", rig.login(role));
        let logins: String = LOGINS.into_iter().chain(["operator"]).map(create).collect();
        std::fs::write(rig.path("logins.sql"), logins).unwrap();
        rig.start_clamd().await;
        Self { owner_url: CLUSTER.url_as(OWNER, OWNER_PASSWORD, &rig.database), rig, provider: None }
    }

    async fn follow(&self, heading: &str) -> Ran {
        let ours = self.rig.settings.iter().filter(|(key, _)| *key == "DATABASE_URL" || key.starts_with("STORE"));
        let settings: String = ours.map(|(key, value)| format!("{} = {value:?}\n", key.to_lowercase())).collect();
        std::fs::write(self.rig.path("operator.toml"), settings).unwrap();
        let mut shell = Page::open("docs/how-to/backup.md").steps(&[heading], &self.rig.path(""));
        shell.env("OWNER_URL", &self.owner_url);
        Ran::within(300, shell).await
    }

    fn move_to(&mut self, provider: Provider) {
        let place = |url: &str| url.split_once('@').unwrap().1.to_owned();
        let (old, new) = (place(&self.owner_url), place(&provider.owner_url()));
        self.rig.settings.values_mut().for_each(|value| *value = value.replace(&old, &new));
        self.rig.db = sqlx::PgPool::connect_lazy(&provider.postgres.url(DATABASE)).unwrap();
        (self.owner_url, self.provider) = (provider.owner_url(), Some(provider));
    }

    async fn restore_the_dump_into_a_new_cluster(&mut self) {
        self.move_to(Provider::new().await);
        self.follow("From a dump").await.succeeds();
        assert_eq!(self.rig.run("policy show --json").await.json()["removing"], false, "even if nobody says so");
    }

    async fn serve(&mut self) {
        self.rig.serve(&["--role", "api,scanner"]).await;
    }

    async fn objects(&self) -> BTreeMap<Path, Bytes> {
        let store = self.rig.objects();
        let read = async |key: Path| Ok((key.clone(), store.get(&key).await?.bytes().await?));
        store.list(None).and_then(|object| read(object.location)).try_collect().await.unwrap()
    }

    /// Each finding with its file's id, or else with its object's content.
    async fn report(&self, options: &[&str]) -> Vec<String> {
        let ran = self.rig.cli(&[&["reconcile", "--json", "--older-than", "0s"], options].concat()).await;
        let findings: Vec<Value> = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
        let objects = self.objects().await;
        let describe = |finding: &Value| {
            let object = objects.get(&finding["object_key"].as_str().unwrap().into());
            let content = || object.map_or("(missing)", |bytes| str::from_utf8(bytes).unwrap());
            format!("{} {}", finding["finding"].as_str().unwrap(), finding["file_id"].as_str().unwrap_or_else(content))
        };
        sorted(findings.iter().map(describe))
    }

    async fn half_an_upload(&self, half: &str) -> Value {
        let upload = tus::created(tus::create(&self.rig.api, half.len() * 2).ask().await);
        assert_eq!(tus::patch(&self.rig.api, &upload, 0, half.as_bytes()).ask().await.status, 204);
        upload
    }

    async fn finish(&self, upload: &Value, half: &str) {
        assert_eq!(tus::patch(&self.rig.api, upload, half.len(), half.as_bytes()).ask().await.status, 204);
        assert_eq!(outcome(&self.rig.api.settled(upload).await), "clean");
    }

    async fn until_all_is_anchored(&self) {
        self.rig.until("select not exists (select from chain.staged)").await;
        self.rig.settle().await;
    }

    async fn until_removals_are_done(&self) {
        self.rig.until("select not exists (select from quarantine.deletions where cause <> 'infected')").await;
    }

    /// Housekeeping expires uploads and then removes what is due, so after two expiries a whole round has run.
    async fn let_housekeeping_run(&self) {
        for _ in 0..2 {
            let upload = tus::created(tus::create(&self.rig.api, 1).ask().await);
            let expire = format!("update quarantine.uploads set expires_at = now() where file_id = '{}'", id(&upload));
            self.rig.sql(&expire).await;
            assert_eq!(outcome(&self.rig.api.settled(&upload).await), "failed upload_expired");
        }
    }
}

fn sorted(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = lines.into_iter().collect();
    lines.sort();
    lines
}

fn about(finding: &str, file: &Value) -> String {
    format!("{finding} {}", id(file))
}

/// `back_up` and `restore` take the database back to a moment after which the store and the anchors went on.
async fn an_older_database<Backup>(
    mut site: Site,
    back_up: impl AsyncFnOnce(&Site) -> Backup,
    restore: impl AsyncFnOnce(&mut Site, Backup),
) {
    site.serve().await;
    let workers = site.rig.workers().await;
    let api = &site.rig.api;
    let (kept, deleted) = (api.scanned("kept").await, api.scanned("deleted later").await);
    let evidence = api.scanned(eicar()).await;
    let (stalled, resumed) = (site.half_an_upload("stalled").await, site.half_an_upload("first ").await);
    site.until_all_is_anchored().await;
    let backup = back_up(&site).await;

    let hold = format!("holds place --reason evidence --file {}", id(&evidence));
    site.rig.run(&hold).await.succeeds();
    api.scanned("uploaded later").await;
    api.delete(&deleted).await;
    site.finish(&resumed, "second").await;
    site.until_removals_are_done().await;
    site.until_all_is_anchored().await;
    drop(workers);
    site.rig.server = None;
    let objects = site.objects().await;

    restore(&mut site, backup).await;
    let a_month_passes = "update quarantine.deletions set due_at = due_at - interval '31 days';
                          update quarantine.uploads set expires_at = expires_at - interval '31 days'";
    site.rig.sql(a_month_passes).await;
    site.follow("Before any server starts").await.fails(1, "removal_waiting_infected");
    let mut expected = vec![
        about("row_without_bytes", &deleted),
        about("part_without_bytes", &resumed),
        about("removal_waiting_infected", &evidence),
        "object_without_row uploaded later".into(),
        "object_without_row first second".into(),
    ];
    assert_eq!(site.report(&[]).await, sorted(expected.clone()));
    assert!(site.rig.run("reconcile").await.err.contains("too young to judge: 2"));
    assert!(site.rig.run("doctor").await.succeeds().out.contains("removing is off"));

    site.serve().await;
    assert!(site.rig.api.get("/metrics").ask().await.text().contains("lazaretto_removing_off 1"));
    site.let_housekeeping_run().await;
    assert!(site.objects().await == objects, "an object was removed or changed");
    expected[1] = about("removal_waiting_failed", &resumed);
    expected.push(about("removal_waiting_failed", &stalled));
    assert_eq!(site.report(&[]).await, sorted(expected));

    site.rig.skip_to_next_heartbeat().await;
    let waiting = ["verifier", "emitter"].map(|role| site.rig.start(role));
    site.rig.until("select status = 'breached' from chain.status where family = 'files'").await;
    assert_eq!(site.rig.open_kinds("files").await, "rollback");
    assert_eq!(site.rig.api.content(&kept).await.text(), "kept");
    drop(waiting);
    let incident = site.rig.sql("select min(incident_id) from chain.incident_list where family = 'files'").await;
    site.rig.run(&format!("chain succeed --incident {incident} --reason restored-from-a-backup")).await.succeeds();
    site.rig.skip_to_next_heartbeat().await;
    let _workers = site.rig.workers().await;

    site.report(&["--adopt", "default"]).await;
    let mut adopted = Vec::new();
    for file in site.rig.api.get("/v1/files?folder=adopted").ask().await.json(200)["items"].as_array().unwrap() {
        adopted.push(site.rig.api.content(&site.rig.api.settled(file).await).await.text());
    }
    assert_eq!(sorted(adopted), ["first second", "uploaded later"]);
    site.rig.run(&hold).await.succeeds();
    site.rig.api.delete(&deleted).await;
    site.follow("Finishing").await.succeeds();
    site.until_removals_are_done().await;

    let left = site.objects().await;
    let gone: Vec<_> = objects.iter().filter(|(key, _)| !left.contains_key(key)).map(|(_, bytes)| bytes).collect();
    assert_eq!(gone, ["stalled"]);
    site.rig.run("reconcile --older-than 0s").await.succeeds();
    site.rig.run("chain verify --family files").await.succeeds();
}

#[tokio::test]
async fn an_older_dump_in_a_new_cluster() {
    let back_up = async |site: &Site| _ = site.follow("Backing up").await.succeeds();
    let restore = async |site: &mut Site, ()| site.restore_the_dump_into_a_new_cluster().await;
    an_older_database(Site::new(Backend::Folder).await, back_up, restore).await;
}

#[tokio::test]
async fn an_earlier_point_in_time() {
    let mut site = Site::new(Backend::Folder).await;
    site.follow("Backing up").await.succeeds();
    site.restore_the_dump_into_a_new_cluster().await;
    site.follow("Finishing").await.succeeds();
    let base = site.provider.as_ref().unwrap().base_backup().await;

    let note_the_time = async |site: &Site| site.rig.sql("select clock_timestamp()").await;
    let recover = async |site: &mut Site, time: String| {
        let recovered = site.provider.as_ref().unwrap().recover(base, &time).await;
        site.move_to(recovered);
        site.rig.sql("select quarantine.claim_deletions()").await;
        assert_eq!(site.rig.run("policy show --json").await.json()["removing"], false, "even if nobody says so");
    };
    an_older_database(site, note_the_time, recover).await;
}

#[tokio::test]
async fn a_dump_that_lost_nothing_goes_on_with_the_same_chain() {
    let mut site = Site::new(Backend::Folder).await;
    site.serve().await;
    let workers = site.rig.workers().await;
    let file = site.rig.api.scanned("moved").await;
    site.until_all_is_anchored().await;
    site.rig.pin("files").await;
    drop(workers);
    site.rig.server = None;

    site.follow("Backing up").await.succeeds();
    site.restore_the_dump_into_a_new_cluster().await;
    assert!(site.follow("Before any server starts").await.succeeds().out.contains("agree"));
    site.serve().await;
    let _workers = site.rig.workers().await;
    assert_eq!(site.rig.api.content(&file).await.text(), "moved");
    site.rig.run("chain verify --family files").await.succeeds();
    assert_eq!(site.rig.audit("files", &[]).await["passed"], true);
    assert_eq!(site.rig.sql("select count(*) from chain.incidents").await, "0");

    // The same steps in another new cluster give every table the same oid, and that too is known for a restore.
    site.follow("Finishing").await.succeeds();
    site.follow("Backing up").await.succeeds();
    site.restore_the_dump_into_a_new_cluster().await;
}

async fn an_older_store_under_a_newer_database(backend: Backend) {
    let mut site = Site::new(backend).await;
    site.serve().await;
    let api = &site.rig.api;
    let (kept, deleted) = (api.scanned("kept").await, api.scanned("deleted later").await);
    let resumed = site.half_an_upload("first ").await;
    let older = site.objects().await;

    let later = api.scanned("uploaded later").await;
    api.delete(&deleted).await;
    site.until_removals_are_done().await;
    // The store is lost between the assembly of an upload and the removal of its parts.
    site.rig.policy(json!({"removing": false})).await;
    site.finish(&resumed, "second").await;
    site.rig.server = None;
    site.rig.policy(json!({"removing": true})).await;

    let (newer, store) = (site.objects().await, site.rig.objects());
    for key in newer.keys() {
        store.delete(key).await.unwrap();
    }
    for (key, bytes) in &older {
        store.put(key, bytes.clone().into()).await.unwrap();
    }

    site.follow("Before any server starts").await.fails(1, "row_without_bytes");
    let expected = [
        about("object_of_removed_file", &deleted),
        "removal_waiting_assembled (missing)".into(),
        "removal_waiting_assembled first ".into(),
        about("row_without_bytes", &later),
        about("row_without_bytes", &resumed),
    ];
    assert_eq!(site.report(&[]).await, sorted(expected));

    site.serve().await;
    assert_eq!(site.rig.api.content(&kept).await.text(), "kept");
    assert_ne!(site.rig.api.content(&deleted).await.status, 200);
    assert_ne!(site.rig.api.content(&later).await.status, 200);
    assert_eq!(outcome(&site.rig.api.show(&later).await), "error object_missing");
    site.let_housekeeping_run().await;
    assert!(site.objects().await == older, "an object was removed or changed");

    for file in [&later, &resumed] {
        let key = site.rig.object_of(file).await;
        store.put(&key, newer[&key].clone().into()).await.unwrap();
    }
    site.rig.api.decide(&later, "/rescan").await;
    assert_eq!(site.rig.api.content(&site.rig.api.settled(&later).await).await.text(), "uploaded later");
    site.report(&["--remove"]).await;
    site.follow("Finishing").await.succeeds();
    site.until_removals_are_done().await;
    site.rig.run("reconcile --older-than 0s").await.succeeds();
    assert_eq!(site.rig.object_count().await, 3);
}
