//! The chain's part of the configuration.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::config::{Source, duration, missing};
use crate::failure::Misconfigured;

#[derive(Clone)]
pub struct Settings {
    anchors: Option<PathBuf>,
    trusted_key: Option<String>,
    signing_key: Option<PathBuf>,
    /// The longest that an idle worker sleeps.
    pub poll_interval: Duration,
    /// How long a verifier that has died keeps others from its work.
    pub lease: Duration,
}

impl Settings {
    pub fn read(source: &mut Source) -> Result<Self, Misconfigured> {
        Ok(Self {
            anchors: source
                .take_with("anchors", "an absolute folder path", |text| text.starts_with('/').then(|| text.into()))?,
            trusted_key: source.take_with(
                "trusted_key",
                "the key id that `lazaretto chain keygen` prints",
                |text| super::anchor::is_key_id(text).then(|| text.to_owned()),
            )?,
            signing_key: source.take("signing_key", "the path of a key file")?,
            poll_interval: duration(source, "chain_poll_interval", Duration::from_millis(500))?,
            lease: duration(source, "verifier_lease", Duration::from_secs(20))?,
        })
    }

    /// The folder that holds the anchors.
    pub fn anchors(&self) -> Result<&Path, Misconfigured> {
        self.anchors.as_deref().ok_or_else(|| missing("anchors"))
    }

    /// The verifier's trust root: the thumbprint of the key that signs anchors.
    pub fn trusted_key(&self) -> Result<&str, Misconfigured> {
        self.trusted_key.as_deref().ok_or_else(|| missing("trusted_key"))
    }

    /// The emitter's private key file.
    pub fn signing_key(&self) -> Result<&Path, Misconfigured> {
        self.signing_key.as_deref().ok_or_else(|| missing("signing_key"))
    }
}
