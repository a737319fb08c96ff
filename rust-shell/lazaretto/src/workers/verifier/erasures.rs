//! Checks an erasure before its events go, and afterwards that each stub has an anchor in the store.

use lazaretto_anchors::Keyring;
use lazaretto_proof::Manifest;
use lazaretto_proof::erasure::{Record, Stubs};
use lazaretto_proof::format::{Shard, Tip};

use super::anchors::{Anchors, bad};
use super::halt::Halt;
use super::walk::Walk;
use crate::db::chain::verification::{self, SignedRecord, StoredEvent};

impl Walk<'_> {
    /// The database only says where to look. A signature that the store lacks allows nothing.
    pub(super) async fn allowed_stubs(self, shard: &Shard, rows: &[StoredEvent]) -> Result<Stubs, Halt> {
        let seqs: Vec<_> = rows.iter().filter(|row| row.claims_to_be_a_stub()).flat_map(StoredEvent::seq).collect();
        let mut stubs = Stubs::default();
        if seqs.is_empty() {
            return Ok(stubs);
        }
        let records = verification::erasures(self.db, shard.instance, shard.epoch, shard.number, seqs).await;
        for SignedRecord { anchor_seq, record } in records.map_err(Halt::from_read)? {
            if let Some(record) =
                self.signed_digest(anchor_seq).await?.and_then(|digest| Record::open(&record, &digest))
            {
                stubs.allow(&record);
            }
        }
        Ok(stubs)
    }

    async fn signed_digest(self, seq: i64) -> Result<Option<String>, Halt> {
        let (store, instance) = (&self.trust.store, self.chain.instance_id);
        if let Some(known) = self.trust.erasures.lock().await.get(&(instance, seq)) {
            return Ok(Some(known.clone()));
        }
        let keyring = Keyring::load(store, &self.trust.first_key).await?;
        let anchor = keyring.anchor_at(store, instance, &self.chain.family, seq).await?;
        let digest = anchor.and_then(|anchor| anchor.manifest.erasure_sha256);
        self.trust.erasures.lock().await.extend(digest.clone().map(|digest| ((instance, seq), digest)));
        Ok(digest)
    }
}

impl Anchors<'_> {
    /// An erasure would take the evidence of any damage with it, so its rows are hashed a last time.
    pub(super) async fn check_erasure(&self, manifest: &Manifest, digest: &str) -> Result<(), Halt> {
        let text = verification::erasure(self.source, digest).await.map_err(Halt::from_read)?;
        let record = text.and_then(|text| Record::open(&text, digest));
        let record = record.ok_or_else(|| bad(manifest.seq, "the record that it signs has gone"))?;
        for stub in record.stubs {
            let shard = self.structure.shard(self.chain, stub.epoch, stub.shard).filter(|_| stub.seq > 0);
            let shard = shard.ok_or_else(|| bad(manifest.seq, "it erases an event that does not exist"))?;
            let before = Tip { seq: stub.seq - 1, hash: stub.previous_hash };
            let step = self.walk().step(&shard, &before, &Tip { seq: stub.seq, hash: stub.event_hash }).await?;
            for row in step.rows.iter().flat_map(StoredEvent::read) {
                if row.is_stub() && self.remote.is_none() {
                    return Err(bad(manifest.seq, format!("seq {} was erased before it was confirmed", stub.seq)));
                } else if [row.tenant, row.tree(&shard.family)] != [record.tenant.as_str(); 2] {
                    return Err(bad(manifest.seq, format!("seq {} is another tenant's", stub.seq)));
                }
            }
        }
        Ok(())
    }
}
