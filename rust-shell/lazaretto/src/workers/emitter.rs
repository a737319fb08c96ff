//! Signs the manifests that are due and writes them to the anchor store. It confirms nothing.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{TimeDelta, Utc};
use lazaretto_anchors::{AnchorStore, Keyring, Misconfigured, Put, SigningKey, Unreachable};
use lazaretto_proof::{Manifest, Signed};
use sqlx::types::Json;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use crate::config::ChainSettings;
use crate::db::Db;
use crate::db::chain::anchors::{self, Due, Write};
use crate::db::chain::installation;

/// An auditor goes by an anchor's date, so the database cannot have just any date signed.
const LARGEST_SKEW: TimeDelta = TimeDelta::minutes(5);

pub struct Emitter {
    db: Db,
    store: AnchorStore,
    key: SigningKey,
    first_key: String,
    sign_purges: bool,
    sign_erasures: bool,
    poll_interval: Duration,
    probed: OnceCell<()>,
}

impl Emitter {
    pub async fn start(db: Db, settings: &ChainSettings) -> Result<Self> {
        let (store, key) = (settings.anchor_store()?, SigningKey::load(settings.signing_key()?)?);
        let first_key = settings.trusted_key().unwrap_or(key.id()).to_owned();
        let ChainSettings { sign_purges, sign_erasures, poll_interval, .. } = *settings;
        let emitter =
            Self { db, store, key, first_key, sign_purges, sign_erasures, poll_interval, probed: OnceCell::new() };
        installation::refuse_emitting_verifier(&emitter.db).await?;
        anchors::register_key(&emitter.db, emitter.key.jwk()).await?;
        match emitter.probe().await {
            // An outage is waited out, and nothing is signed until the probes have passed.
            Err(error) if !error.is::<Unreachable>() => Err(error),
            _ => Ok(emitter),
        }
    }

    async fn probe(&self) -> Result<()> {
        let probe = async || -> Result<()> {
            let facts = self.store.probe("emitter").await?;
            ensure!(facts.can_write, Misconfigured("the emitter may not write to `anchors`".into()));
            ensure!(
                !facts.ignores_conditions,
                Misconfigured("the store in `anchors` ignores create-if-absent, so anchors could be replaced".into())
            );
            Ok(anchors::report_store(&self.db, "emitter", Json(&facts)).await?)
        };
        self.probed.get_or_try_init(probe).await.copied()
    }

    pub async fn run(&self, stop: CancellationToken) {
        super::repeat("emitter", self.poll_interval, &stop, || self.emit_all()).await;
    }

    async fn emit_all(&self) -> Result<bool> {
        self.probe().await?;
        anchors::begin_genesis(&self.db).await?;
        let mut outcome = Ok(false);
        for due in anchors::due(&self.db, self.sign_purges, self.sign_erasures).await? {
            if due.newest_jws.is_none() && due.next_manifest.is_none() {
                // Its trees need another step.
                outcome = outcome.map(|_| true);
            } else if let Err(error) = self.emit(&due).await {
                outcome = Err(error.context(format!("no anchor for {}", due.family)));
            }
        }
        outcome
    }

    async fn emit(&self, due: &Due) -> Result<()> {
        let keyring = Keyring::load(&self.store, &self.first_key).await?;
        if !keyring.transitions.is_empty() {
            anchors::record_transitions(&self.db, keyring.transitions.iter().map(|it| &*it.jws).collect()).await?;
        }
        let newest = due.newest_jws.as_deref().map(|jws| keyring.open(jws)).transpose();
        let newest = newest.context("the newest anchor is not under `trusted_key`, which must name the first key")?;
        let Some(text) = &due.next_manifest else {
            return self.write(&newest.context("nothing is due")?).await;
        };

        let manifest: Manifest = serde_json::from_str(text)?;
        self.check(&keyring, &manifest, newest.as_ref()).await?;
        let signed =
            keyring.open(&self.key.sign(text)?).context("the store does not name this key as the current one")?;
        if manifest.succeeds.is_some() {
            anchors::register_key(&self.db, self.key.jwk()).await?;
        }
        let won = anchors::append(&self.db, text, &signed.jws, self.key.id()).await?;
        if won { self.write(&signed).await } else { Ok(()) }
    }

    /// The database is not taken at its word: a signature goes only on top of the store's newest anchor.
    async fn check(&self, keyring: &Keyring, manifest: &Manifest, newest: Option<&Signed>) -> Result<()> {
        let Manifest { instance, family, seq, .. } = manifest;
        ensure!(
            manifest.is_well_formed() && manifest.follows(newest),
            "the manifest does not follow the newest anchor"
        );
        let skew = (Utc::now() - manifest.issued_at).abs();
        ensure!(skew <= LARGEST_SKEW, "the database's clock is {} seconds from this one", skew.num_seconds());
        ensure!(self.sign_purges || manifest.kind != "purge_boundary", "`sign_purges` is off");
        ensure!(self.sign_erasures || manifest.kind != "erasure", "`sign_erasures` is off");
        if let Some(newest) = newest {
            let stored = self.store.find(&self.path(&newest.manifest).await?, &newest.jws).await?;
            ensure!(matches!(stored, Some(Put::Written { .. })), "the store lacks the newest anchor");
        }
        let is_free = self.store.versions(&self.path(manifest).await?).await?.is_empty();
        let rival = keyring.anchor_at(&self.store, *instance, family, *seq).await?;
        ensure!(rival.is_none(), "the store already has anchor {seq}");
        ensure!(is_free, "another object is in the place of anchor {seq}. See `lazaretto chain rotate-token`");
        Ok(())
    }

    async fn path(&self, manifest: &Manifest) -> Result<String> {
        let token = anchors::token(&self.db, manifest.instance, manifest.seq).await?;
        manifest.path(token).with_context(|| format!("anchor {} is not for the token that is on record", manifest.seq))
    }

    async fn write(&self, Signed { manifest, jws, .. }: &Signed) -> Result<()> {
        let put = self.store.create(&self.path(manifest).await?, jws).await;
        let (outcome, version) = match &put {
            Ok(Put::Written { version }) => (Write::Written, version.as_deref()),
            Ok(Put::Occupied) => (Write::Occupied, None),
            Err(_) => (Write::Unreachable, None),
        };
        anchors::submit(&self.db, manifest.instance, manifest.seq, outcome, version).await?;
        ensure!(matches!(put?, Put::Written { .. }), "another object is in the place of anchor {}", manifest.seq);
        tracing::debug!(family = manifest.family, seq = manifest.seq, "anchored");
        Ok(())
    }
}
