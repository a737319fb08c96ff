//! Checking a signature, and an anchor whose signature has been checked.

use anyhow::{Context, Result, anyhow, ensure};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED, UnparsedPublicKey};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Manifest;
use crate::format::{canonical, sha256};

pub const ANCHOR: &str = "lazaretto.anchor.v1";

pub struct Signed {
    pub jws: String,
    pub key_id: String,
    /// The manifest, as it was signed.
    pub text: String,
    pub hash: String,
    pub manifest: Manifest,
}

impl Signed {
    /// Says nothing about whether the key is to be trusted: `Keyring::open` does.
    pub fn by_any_key(jws: &str) -> Result<Self> {
        let (key_id, text) = open(jws, ANCHOR)?;
        let manifest: Manifest = serde_json::from_str(&text)?;
        ensure!(manifest.is_well_formed(), "it is not a manifest");
        Ok(Self { jws: jws.to_owned(), key_id, hash: sha256(&text), text, manifest })
    }
}

/// Returns the thumbprint of the key in the header, and the canonical JSON which that key signed.
pub fn open(jws: &str, kind: &str) -> Result<(String, String)> {
    let (header, _) = jws.split_once('.').context("it is not a JWS")?;
    let header: Value = serde_json::from_slice(&BASE64.decode(header)?)?;
    let key_id = thumbprint(&header["jwk"]);
    ensure!(header["alg"] == "ES256" && header["typ"] == kind && header["kid"] == key_id, "its header is not ours");
    let text = verify(jws, &header["jwk"])?;
    ensure!(canonical(&serde_json::from_str(&text)?) == text, "it is not canonical");
    Ok((key_id, text))
}

/// ES256. Returns the payload.
pub fn verify(jws: &str, jwk: &Value) -> Result<String> {
    let (signed, signature) = jws.rsplit_once('.').context("it is not a JWS")?;
    let (_, payload) = signed.split_once('.').context("it is not a JWS")?;
    let coordinate = |name| BASE64.decode(jwk[name].as_str().unwrap_or_default());
    let uncompressed_point = [vec![4], coordinate("x")?, coordinate("y")?].concat();
    UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, uncompressed_point)
        .verify(signed.as_bytes(), &BASE64.decode(signature)?)
        .map_err(|_| anyhow!("its signature is wrong"))?;
    Ok(String::from_utf8(BASE64.decode(payload)?)?)
}

/// RFC 7638, for a JWK that has only its required members.
pub fn thumbprint(jwk: &Value) -> String {
    BASE64.encode(Sha256::digest(canonical(jwk)))
}

pub fn is_key_id(text: &str) -> bool {
    BASE64.decode(text).is_ok_and(|digest| digest.len() == 32)
}
