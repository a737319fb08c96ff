//! Signs the manifests that are due and writes them to the anchor store. It confirms nothing.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;

use super::Settings;
use super::anchor::{AnchorStore, Manifest, Put, Signed, SigningKey};

pub struct Emitter {
    pool: PgPool,
    store: AnchorStore,
    key: SigningKey,
    poll_interval: Duration,
}

#[derive(sqlx::FromRow)]
struct Due {
    family: String,
    newest_jws: Option<String>,
    next_manifest: Option<String>,
}

impl Emitter {
    pub async fn start(pool: PgPool, settings: &Settings) -> Result<Self> {
        let store = AnchorStore::new(settings.anchors()?);
        let key = SigningKey::load(settings.signing_key()?)?;
        let register = sqlx::query("select chain.refuse_emitting_verifier(), chain.register_key($1)");
        register.bind(key.jwk()).execute(&pool).await?;
        Ok(Self { pool, store, key, poll_interval: settings.poll_interval })
    }

    pub async fn run(&self, stop: CancellationToken) {
        super::repeat("emitter", self.poll_interval, &stop, || self.emit_all()).await;
    }

    async fn emit_all(&self) -> Result<bool> {
        sqlx::query("select chain.begin_genesis()").execute(&self.pool).await?;
        let mut outcome = Ok(false);
        for due in sqlx::query_as::<_, Due>("select * from chain.anchors_due()").fetch_all(&self.pool).await? {
            if let Err(error) = self.emit(&due).await {
                outcome = Err(error.context(format!("no anchor for {}", due.family)));
            }
        }
        outcome
    }

    async fn emit(&self, due: &Due) -> Result<()> {
        let newest = due.newest_jws.as_deref().map(|jws| Signed::open(jws, self.key.id())).transpose()?;
        let Some(text) = &due.next_manifest else {
            return self.write(&newest.context("nothing is due")?).await;
        };

        // The database is not taken at its word: a signature goes only on top of the store's newest anchor.
        let manifest: Manifest = serde_json::from_str(text)?;
        ensure!(manifest.follows(newest.as_ref()), "the manifest does not follow the newest anchor");
        if let Some(newest) = &newest {
            let stored = self.store.get(&newest.manifest.path()).await?;
            ensure!(stored.is_some_and(|object| object.bytes == newest.jws), "the store lacks the newest anchor");
        }
        ensure!(self.store.get(&manifest.path()).await?.is_none(), "the store already has anchor {}", manifest.seq);

        let signed = Signed::open(&self.key.sign(text)?, self.key.id())?;
        let won: bool = sqlx::query_scalar("select chain.anchor_append($1, $2, $3)")
            .bind(text)
            .bind(&signed.jws)
            .bind(self.key.id())
            .fetch_one(&self.pool)
            .await?;
        if won { self.write(&signed).await } else { Ok(()) }
    }

    async fn write(&self, Signed { manifest, jws, .. }: &Signed) -> Result<()> {
        let put = self.store.create(&manifest.path(), jws).await;
        let (outcome, version) = match &put {
            Ok(Put::Written { version }) => ("written", version.as_deref()),
            Ok(Put::Occupied) => ("occupied", None),
            Err(_) => ("unreachable", None),
        };
        sqlx::query("select chain.anchor_submit($1, $2, $3, $4)")
            .bind(manifest.instance)
            .bind(manifest.seq)
            .bind(outcome)
            .bind(version)
            .execute(&self.pool)
            .await?;
        ensure!(matches!(put?, Put::Written { .. }), "another object is in the place of anchor {}", manifest.seq);
        tracing::debug!(family = manifest.family, seq = manifest.seq, "anchored");
        Ok(())
    }
}
