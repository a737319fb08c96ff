//! Files and events that are all different, and cheap to make.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::json;

pub const SMALL: usize = 4096;
pub const MEDIUM: usize = 200_000;
pub const LARGE: usize = 5_000_000;
pub const HUGE: usize = 100_000_000;

static NOISE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut noise = vec![0; 16 << 20];
    StdRng::seed_from_u64(1).fill_bytes(&mut noise);
    noise
});

/// A serial number, then noise from a place of its own. The fixed start keeps noise from passing for a known format.
pub fn unique(size: usize) -> Bytes {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
    let mut file = Vec::with_capacity(size);
    file.extend_from_slice(format!("bench file {serial:052}\n").as_bytes());
    let mut start = serial as usize * 1_000_003 % NOISE.len();
    while file.len() < size {
        file.extend_from_slice(&NOISE[start..NOISE.len().min(start + size - file.len())]);
        start = 0;
    }
    file.into()
}

/// A typical event of the family `audit`.
pub fn event(number: usize) -> String {
    let (actor, invoice) = (number % 500, number / 5);
    let data = format!(r#"{{"amount":{}.5,"currency":"EUR","order":"PO-{number:09}"}}"#, number % 9000);
    format!(r#"{{"type":"invoice.approved","actor":"user-{actor}","resource":"invoice/{invoice}","data":{data}}}"#)
}

/// An event with an id of the client's, one of fifty shapes of `data`, and about `padding` bytes of nested text.
pub fn varied_event(number: usize, padding: usize) -> String {
    let shape = number % 50;
    let lines = vec![json!({"text": "Ünïcode, and a \"quote\"", "rate": 0.075}); padding / 50];
    let data = json!({format!("field{shape}"): number, format!("flag{}", shape % 7): true, "lines": lines});
    let (id, resource) = (uuid::Uuid::new_v4(), format!("order/{}", rand::random::<u32>()));
    json!({"event_id": id, "type": format!("order.step{shape}"), "actor": "alex", "resource": resource, "data": data})
        .to_string()
}

/// As NDJSON.
pub fn events(numbers: Range<usize>) -> String {
    numbers.map(|number| event(number) + "\n").collect()
}
