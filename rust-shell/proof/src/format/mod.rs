//! The bytes that are hashed, as `docs/chain-format.md` gives them. It is the twin of `functions/chain/format`, on
//! purpose: code inside the database cannot vouch for the database.

mod canonical;
mod parse;
mod safe_numbers;
mod unique_keys;

use chrono::{DateTime, Datelike, Timelike, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

pub use self::canonical::canonical;
use self::canonical::{write_string, write_value};
pub use self::parse::parse;
pub use self::safe_numbers::has_unsafe_number;
pub use self::unique_keys::UniqueKeys;

/// The one version of the event formula, of routing and of genesis.
pub const VERSION: i32 = 1;
pub const ZERO_HASH: &str = "0000000000000000000000000000000000000000000000000000000000000000";
/// The largest integer that no other shares a double with.
const MAX_SAFE: u64 = (1 << 53) - 1;

/// A place in a shard, with the hash that the chain has there, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tip {
    pub seq: i64,
    pub hash: String,
}

/// Everything that says which shard of which chain is meant.
#[derive(Clone, Debug)]
pub struct Shard {
    pub instance: Uuid,
    pub family: String,
    pub epoch: i32,
    pub number: i32,
    pub count: i32,
    pub opened_from: String,
}

pub struct Event<'a> {
    pub seq: i64,
    pub source: &'a str,
    pub tenant: &'a str,
    pub submitter: &'a str,
    pub event_id: Uuid,
    pub received_at: DateTime<Utc>,
    pub previous_hash: &'a str,
    pub payload: &'a Value,
}

impl Shard {
    /// What the first event links to.
    pub fn origin(&self) -> Tip {
        let genesis = json!({
            "domain": "lazaretto.genesis",
            "version": VERSION,
            "instance": self.instance,
            "family": self.family,
            "epoch": self.epoch,
            "shard": self.number,
            "shard_count": self.count,
            "opened_from": self.opened_from,
        });
        Tip { seq: 0, hash: sha256(&canonical(&genesis)) }
    }

    pub fn holds(&self, event_id: Uuid) -> bool {
        i64::from(route(event_id)).checked_rem(self.count.into()) == Some(self.number.into())
    }

    /// The text whose SHA-256 is the event's hash. Its keys are written in canonical order.
    pub fn envelope(&self, event: &Event) -> String {
        let Self { instance, epoch, number, .. } = self;
        let Event { seq, event_id, previous_hash, .. } = event;
        let mut text = Vec::with_capacity(1024);
        text.extend(
            format!(r#"{{"domain":"lazaretto.event","epoch":{epoch},"event_id":"{event_id}","family":"#).bytes(),
        );
        write_string(&mut text, &self.family);
        text.extend(format!(r#","instance":"{instance}","payload":"#).bytes());
        write_value(&mut text, event.payload);
        let received_at = utc(event.received_at);
        text.extend(format!(r#","previous_hash":"{previous_hash}","received_at":"{received_at}""#).bytes());
        text.extend(format!(r#","seq":{seq},"shard":{number},"source":"#).bytes());
        write_string(&mut text, event.source);
        text.extend(br#","submitter":"#);
        write_string(&mut text, event.submitter);
        text.extend(br#","tenant":"#);
        write_string(&mut text, event.tenant);
        text.extend(br#","version":1}"#);
        String::from_utf8(text).expect("JSON is UTF-8")
    }
}

pub fn route(event_id: Uuid) -> u32 {
    let digest = Sha256::new().chain_update("lazaretto.route.v1:").chain_update(event_id).finalize();
    u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
}

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn utc(time: DateTime<Utc>) -> String {
    let time = time.naive_utc();
    format!(
        "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z",
        time.year(),
        time.month(),
        time.day(),
        time.hour(),
        time.minute(),
        time.second(),
        time.nanosecond() / 1000
    )
}
