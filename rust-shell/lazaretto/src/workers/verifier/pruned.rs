//! Checks old anchors that only the store still has, against each other and against the chain.

use std::ops::Range;

use lazaretto_proof::Signed;
use serde_json::json;
use uuid::Uuid;

use super::anchors::{Anchors, Chained, PAGE, Purpose, bad, marks};
use super::halt::Halt;
use crate::db::chain::verification;

impl Anchors<'_> {
    /// Leaves the last of them in `previous`.
    pub(super) async fn check_pruned(
        &mut self,
        seqs: Range<i64>,
        token: Uuid,
        previous: &mut Option<Signed>,
    ) -> Result<(), Halt> {
        for first in seqs.clone().step_by(PAGE as usize) {
            let page = first..seqs.end.min(first.saturating_add(PAGE.into()));
            let stored = self.fetch_all(page.clone().map(|seq| (token, seq, None))).await?;
            let mut anchors = Vec::new();
            for (seq, stored) in page.zip(stored) {
                let jws = stored.jws.ok_or_else(|| bad(seq, "the store does not have it"))?;
                let signed = self.keyring.open(&jws).map_err(|error| bad(seq, error))?;
                let before = anchors.last().or(previous.as_ref());
                if !signed.manifest.belongs_at(&stored.path) || before.is_some() && !signed.manifest.follows(before) {
                    return Err(bad(seq, "it does not follow the anchor before it"));
                }
                if stored.versions.len() > 1 {
                    self.report_foreign(self.filter_foreign(stored.versions).await?).await?;
                }
                anchors.push(signed);
            }

            let wanted = anchors.iter().flat_map(|anchor| marks(&anchor.manifest));
            let wanted = wanted.map(|(epoch, shard, tip)| json!({"epoch": epoch, "shard": shard, "seq": tip.seq}));
            let hashes = verification::hashes(self.source, self.chain.instance_id, wanted.collect());
            let hashes: Vec<Chained> = hashes.await.map_err(Halt::from_read)?;
            let mut hashes = hashes.iter();
            for signed in anchors {
                let Signed { manifest, .. } = &signed;
                let origin = |shard| self.structure.shard(self.chain, manifest.epoch, shard).map(|it| it.origin().hash);
                Self::check_tips(manifest, &mut hashes, origin)?;
                if let Purpose::Confirm { token, trusted } = self.purpose
                    && manifest.seq > trusted
                {
                    // Only an application can prune what is not yet confirmed here.
                    let remote = self.remote.ok_or_else(|| bad(manifest.seq, "its row has gone"))?;
                    remote.confirm(self.db, token, &signed).await?;
                    self.purpose = Purpose::Confirm { token, trusted: manifest.seq };
                }
                *previous = Some(signed);
            }
            self.keep_claim().await?;
        }
        Ok(())
    }
}
