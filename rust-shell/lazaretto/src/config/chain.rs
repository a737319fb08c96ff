//! The chain's part of the configuration.

use std::path::{Path, PathBuf};
use std::time::Duration;

use lazaretto_anchors::settings::{Source, missing};
use lazaretto_anchors::{AnchorStore, Location, Misconfigured};
use lazaretto_proof::signed::is_key_id;

use super::duration;

#[derive(Clone)]
pub struct ChainSettings {
    anchors: Option<Location>,
    trusted_key: Option<String>,
    signing_key: Option<PathBuf>,
    /// Whether the emitter signs a purge. It is not policy, so that the database's owner cannot switch it on.
    pub sign_purges: bool,
    /// The same for an erasure.
    pub sign_erasures: bool,
    /// The longest that an idle worker sleeps.
    pub poll_interval: Duration,
    /// How long a verifier that has died keeps others from its work.
    pub lease: Duration,
}

impl ChainSettings {
    pub fn read(source: &mut Source) -> Result<Self, Misconfigured> {
        Ok(Self {
            anchors: Location::read(source, "anchors")?,
            trusted_key: source.take_with(
                "trusted_key",
                "the key id that `lazaretto chain keygen` prints",
                |text| is_key_id(text).then(|| text.to_owned()),
            )?,
            signing_key: source.take("signing_key", "the path of a key file")?,
            sign_purges: source.take("sign_purges", "true or false")?.unwrap_or(false),
            sign_erasures: source.take("sign_erasures", "true or false")?.unwrap_or(false),
            poll_interval: duration(source, "chain_poll_interval", Duration::from_millis(500))?,
            lease: duration(source, "verifier_lease", Duration::from_secs(20))?,
        })
    }

    /// Where the anchors are, without any secret.
    pub fn anchors(&self) -> Result<String, Misconfigured> {
        Ok(self.anchors.as_ref().ok_or_else(|| missing("anchors"))?.to_string())
    }

    pub fn anchors_in_bucket(&self) -> bool {
        matches!(self.anchors, Some(Location::Bucket(_)))
    }

    pub fn anchor_store(&self) -> Result<AnchorStore, Misconfigured> {
        self.anchors.as_ref().map(AnchorStore::new).ok_or_else(|| missing("anchors"))
    }

    /// The root of trust: the thumbprint of the first key that signed anchors.
    pub fn trusted_key(&self) -> Result<&str, Misconfigured> {
        self.trusted_key.as_deref().ok_or_else(|| missing("trusted_key"))
    }

    /// The emitter's private key file.
    pub fn signing_key(&self) -> Result<&Path, Misconfigured> {
        self.signing_key.as_deref().ok_or_else(|| missing("signing_key"))
    }
}
