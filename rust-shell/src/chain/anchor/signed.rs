//! An anchor whose signature has been checked.

use anyhow::{Context, Result, anyhow, ensure};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::Value;

use super::Manifest;
use super::key::thumbprint;
use crate::chain::format::{canonical, sha256};

pub const SIGNATURE_DOMAIN: &str = "lazaretto.anchor.v1";

pub struct Signed {
    pub jws: String,
    /// The manifest, as it was signed.
    pub text: String,
    pub hash: String,
    pub manifest: Manifest,
}

impl Signed {
    /// The key in the header counts only if its thumbprint is the trusted one.
    pub fn open(jws: &str, trusted_key: &str) -> Result<Self> {
        let (signed, signature) = jws.rsplit_once('.').context("it is not a JWS")?;
        let (header, payload) = signed.split_once('.').context("it is not a JWS")?;
        let header: Value = serde_json::from_slice(&BASE64.decode(header)?)?;
        ensure!(header["alg"] == "ES256" && header["typ"] == SIGNATURE_DOMAIN, "it is not an anchor's signature");
        ensure!(header["kid"] == trusted_key && thumbprint(&header["jwk"]) == trusted_key, "its key is not trusted");

        let coordinate = |name| BASE64.decode(header["jwk"][name].as_str().unwrap_or_default());
        let uncompressed_point = [vec![4], coordinate("x")?, coordinate("y")?].concat();
        UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, uncompressed_point)
            .verify(signed.as_bytes(), &BASE64.decode(signature)?)
            .map_err(|_| anyhow!("its signature is wrong"))?;

        let text = String::from_utf8(BASE64.decode(payload)?)?;
        let manifest: Manifest = serde_json::from_str(&text)?;
        ensure!(manifest.is_well_formed() && canonical(&serde_json::from_str(&text)?) == text, "it is not a manifest");
        Ok(Self { jws: jws.to_owned(), hash: sha256(&text), text, manifest })
    }
}
