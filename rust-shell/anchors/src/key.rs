//! The emitter's P-256 key, kept as a PKCS #8 PEM file.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use lazaretto_proof::format::canonical;
use lazaretto_proof::signed::{ANCHOR, thumbprint};
use serde_json::{Value, json};

use crate::Misconfigured;

pub struct SigningKey {
    pair: EcdsaKeyPair,
    jwk: Value,
    id: String,
}

impl SigningKey {
    pub fn load(file: &Path) -> Result<Self, Misconfigured> {
        let shown = file.display();
        let text = std::fs::read(file).map_err(|error| Misconfigured(format!("cannot read {shown}: {error}")))?;
        let pair = pem::parse(text)
            .ok()
            .and_then(|block| EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, block.contents()).ok())
            .ok_or_else(|| Misconfigured(format!("{shown} is not a P-256 key in PKCS #8 PEM")))?;

        let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
        let jwk = json!({"kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y)});
        Ok(Self { id: thumbprint(&jwk), pair, jwk })
    }

    /// Never replaces a key: the anchors that it signed could not be continued.
    pub fn load_or_create(file: &Path) -> Result<Self> {
        if !file.exists() {
            let secret = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING)?.to_pkcs8v1()?;
            let folder = std::path::absolute(file)?.with_file_name("");
            // Only its owner can read a temporary file, and it takes its name only once it is whole.
            let mut draft = tempfile::NamedTempFile::new_in(&folder)
                .with_context(|| format!("cannot write in {}", folder.display()))?;
            draft.write_all(pem::encode(&pem::Pem::new("PRIVATE KEY", secret.as_ref())).as_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(file)?;
            std::fs::File::open(folder)?.sync_all()?;
        }
        Ok(Self::load(file)?)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn jwk(&self) -> &Value {
        &self.jwk
    }

    pub fn sign(&self, manifest: &str) -> Result<String> {
        self.sign_as(ANCHOR, manifest)
    }

    /// A compact JWS that carries its own public key.
    pub(super) fn sign_as(&self, kind: &str, text: &str) -> Result<String> {
        let header = canonical(&json!({"alg": "ES256", "typ": kind, "kid": self.id, "jwk": self.jwk}));
        let signed = format!("{}.{}", BASE64.encode(header), BASE64.encode(text));
        let signature = self.pair.sign(&SystemRandom::new(), signed.as_bytes())?;
        Ok(format!("{signed}.{}", BASE64.encode(signature)))
    }
}
