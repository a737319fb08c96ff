//! What is done from outside the database: an auditor's steps, and changes to the store behind everyone's back.

use std::sync::Arc;

use lazaretto_anchors::Location;
use lazaretto_anchors::SigningKey;
use lazaretto_anchors::settings::Source;
use object_store::{ObjectStore, ObjectStoreExt};
use serde_json::Value;

use super::rig::{Rig, event};
use crate::support::Ran;

/// The kinds of a report's findings, each once.
pub fn kinds(report: &Value) -> String {
    let kinds = report["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap());
    kinds.collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn passes_noting(report: &Value, note: &str) {
    assert!(report["passed"] == true && report["notes"].to_string().contains(note), "{report:#}");
}

impl Rig {
    pub async fn run(&self, line: &str) -> Ran {
        self.cli(&line.split(' ').collect::<Vec<_>>()).await
    }

    pub async fn pin(&self, family: &str) {
        let pin = self.run(&format!("chain trust-root --family {family}")).await.succeeds().out;
        std::fs::write(self.path(format!("{family}.pin")), pin).unwrap();
    }

    /// Exports, and audits with no database login at all.
    pub async fn audit(&self, family: &str, more: &[&str]) -> Value {
        self.run(&format!("chain export --family {family} -o {family}.ndjson")).await.succeeds();
        let mut audit =
            self.command(&["audit", "--json", &format!("{family}.ndjson"), "--pin", &format!("{family}.pin")]);
        for key in self.settings.keys().filter(|key| key.contains("DATABASE") || key.ends_with("ING_KEY")) {
            audit.env_remove(format!("LAZARETTO_{key}"));
        }
        audit.args(more);
        let ran = Ran::from(audit).await;
        let report: Value = serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"));
        assert_eq!(ran.code == 0, report["passed"] == true);
        report
    }

    pub async fn log_and_settle(&self, events: usize) {
        assert_eq!(self.log_events(vec![event("invoice/77").to_string(); events].join("\n")).await.0, 202);
        self.settle().await;
    }

    pub async fn open_kinds(&self, family: &str) -> String {
        let open = format!("from chain.incident_list where family = '{family}' and resolved_at is null");
        self.sql(&format!("select string_agg(distinct kind, ' ') {open}")).await
    }

    /// After a repair: a manual run of each breached family, and then the resolution.
    pub async fn resolve_all(&self) {
        self.sql("select chain.verify(family) from chain.status where status = 'breached'").await;
        self.until("select bool_and(ended_at is not null) from chain.jobs").await;
        let resolve = "select chain.incident_resolve(incident_id, 'Put right in the drill', 'The drill''s own copy')
            from chain.incident_list where resolved_at is null";
        sqlx::query(resolve).execute(&self.connect_as("incident_admin").await).await.unwrap();
    }

    pub fn signing_key(&self) -> SigningKey {
        SigningKey::load(self.settings["SIGNING_KEY"].as_ref()).unwrap()
    }

    pub fn anchor_location(&self) -> Location {
        let variables = self.settings.iter().map(|(key, value)| (format!("LAZARETTO_{key}"), value.clone()));
        Location::read(&mut Source::new(None, variables).unwrap(), "anchors").unwrap().unwrap()
    }

    pub fn anchor_store(&self) -> Arc<dyn ObjectStore> {
        crate::support::minio::objects(&self.anchor_location())
    }

    pub async fn plant(&self, path: &str, text: &str) {
        self.anchor_store().put(&path.into(), text.to_owned().into()).await.unwrap();
    }

    /// The path of a family's newest anchor, or of the one that many after it.
    pub async fn anchor_path(&self, family: &str, later: i64) -> String {
        self.sql(&format!(
            "select concat_ws('/', instance_id, family, recovery_token, lpad((anchor_seq + {later})::text, 20, '0'))
            from chain._instance('{family}')"
        ))
        .await
    }

    pub async fn newest_anchor(&self, family: &str) -> String {
        self.sql(&format!("select jws from chain.anchors where family = '{family}' order by seq")).await
    }

    /// A well-formed next manifest, with the tips of the newest anchor.
    pub async fn frozen_manifest(&self, family: &str) -> String {
        self.sql(&format!(
            "select chain.canonical(chain._manifest(instances, manifest -> 'tips', now()))
            from chain.instances join chain.anchors using (instance_id, family)
            where family = '{family}' and seq = anchor_seq"
        ))
        .await
    }
}
