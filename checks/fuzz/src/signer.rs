//! Anchors and transitions, written from `docs/chain-format.md`. It signs anything, so inputs get past the signature.

use std::path::Path;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use lazaretto_proof::signed::thumbprint;
use serde_json::{Value, json};

pub const ANCHOR: &str = "lazaretto.anchor.v1";

pub struct Signer {
    pair: EcdsaKeyPair,
    jwk: Value,
    pub id: String,
}

impl Signer {
    pub fn generate() -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
        let jwk = json!({"kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y)});
        Self { id: thumbprint(&jwk), pair, jwk }
    }

    pub fn sign(&self, kind: &str, payload: impl AsRef<[u8]>) -> String {
        let header = json!({"alg": "ES256", "typ": kind, "kid": self.id, "jwk": self.jwk});
        let signed = [BASE64.encode(header.to_string()), BASE64.encode(payload)].join(".");
        let signature = BASE64.encode(self.pair.sign(&SystemRandom::new(), signed.as_bytes()).unwrap());
        [signed, signature].join(".")
    }
}

/// One of the frozen vectors.
pub fn vector(name: &str) -> &'static str {
    let mut lines = include_str!("../../../docs/chain-format.md").lines();
    lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(" = ")).unwrap()
}

pub fn store(file: &Path, jws: &str) -> std::fs::File {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, jws).unwrap();
    std::fs::File::open(file).unwrap()
}
