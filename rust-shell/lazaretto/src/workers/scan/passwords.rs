//! Carries a password from the API to one scanner, through the database.
//!
//! It is sealed to an X25519 key that the scanner makes when it starts and never writes down. So what the database, its
//! log and its backups keep cannot be read by anyone else, and by nobody once that process has ended.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::agreement::{PrivateKey, UnparsedPublicKey, X25519, agree};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::hkdf::{HKDF_SHA256, Salt};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::Scanner;
use crate::db;

/// In bytes. Every password is padded to this, so that its length does not show.
pub const LONGEST: usize = u8::MAX as usize;
const PUBLIC_KEY_BYTES: usize = 32;
const RENEW_EVERY: Duration = Duration::from_secs(2);

pub struct KeyPair {
    private: PrivateKey,
    public: Vec<u8>,
}

impl KeyPair {
    pub fn generate() -> Result<Self, Unspecified> {
        let private = PrivateKey::generate(&X25519)?;
        Ok(Self { public: private.compute_public_key()?.as_ref().to_vec(), private })
    }

    pub fn public_key(&self) -> String {
        hex::encode(&self.public)
    }

    pub fn open(&self, sealed: &[u8], file: Uuid) -> Option<String> {
        let (sender, padded) = sealed.split_at_checked(PUBLIC_KEY_BYTES)?;
        let mut padded = padded.to_vec();
        let key = self.shared_key(sender, [sender, &self.public]).ok()?;
        let (&length, rest) = key.open_in_place(nonce(), Aad::from(file), &mut padded).ok()?.split_first()?;
        String::from_utf8(rest.get(..length.into())?.to_vec()).ok()
    }

    fn shared_key(&self, other: &[u8], sender_and_receiver: [&[u8]; 2]) -> Result<LessSafeKey, Unspecified> {
        agree(&self.private, UnparsedPublicKey::new(&X25519, other), Unspecified, |secret| {
            let secret = Salt::new(HKDF_SHA256, b"lazaretto unlock").extract(secret);
            Ok(LessSafeKey::new(UnboundKey::from(secret.expand(&sender_and_receiver, &AES_256_GCM)?)))
        })
    }
}

/// The result opens only with the scanner's private key, and only for this file.
pub fn seal(password: &str, public_key: &str, file: Uuid) -> Result<Vec<u8>, Unspecified> {
    let (sender, receiver) = (KeyPair::generate()?, hex::decode(public_key).map_err(|_| Unspecified)?);
    let mut padded = [&[u8::try_from(password.len()).map_err(|_| Unspecified)?], password.as_bytes()].concat();
    padded.resize(1 + LONGEST, 0);
    let key = sender.shared_key(&receiver, [&sender.public, &receiver])?;
    key.seal_in_place_append_tag(nonce(), Aad::from(file), &mut padded)?;
    Ok([sender.public, padded].concat())
}

/// Each key seals one password, so the nonce need not vary.
fn nonce() -> Nonce {
    Nonce::assume_unique_for_key([0; 12])
}

/// Keeps telling SQL that this scanner, and so its key, is still there.
pub async fn renew(scanner: Arc<Scanner>, shutdown: CancellationToken) {
    while shutdown.run_until_cancelled(tokio::time::sleep(RENEW_EVERY)).await.is_some() {
        if let Err(error) = db::quarantine::scanning::renew_unlocks(&scanner.db, &scanner.name).await {
            tracing::debug!(error = db::describe(&error), "unlocks were not renewed");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_password_opens_only_with_its_key_and_for_its_file() {
        let (keys, file) = (KeyPair::generate().unwrap(), Uuid::new_v4());
        let sealed = seal("sésame", &keys.public_key(), file).unwrap();
        assert_eq!(keys.open(&sealed, file).as_deref(), Some("sésame"));
        assert_eq!(keys.open(&sealed, Uuid::new_v4()), None);
        assert_eq!(KeyPair::generate().unwrap().open(&sealed, file), None);
        assert_eq!(seal(&"x".repeat(LONGEST), &keys.public_key(), file).unwrap().len(), sealed.len());
    }
}
