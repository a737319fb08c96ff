//! Size costs no memory.

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::support::api::{Ask, outcome, path};
use crate::support::{Backend, MIB, Stack, noise};

crate::on_both_stores!(a_gibibyte_goes_in_and_out_in_under_100_mib);

async fn a_gibibyte_goes_in_and_out_in_under_100_mib(backend: Backend) {
    let mut stack = Stack::prepare(backend).await.with_limit("1GiB").await;
    stack.policy(serde_json::json!({"lease": "20min"})).await;
    stack.set("SCAN_DEADLINE", "15min");
    // On a busy test machine clamd's own two minutes may not be enough.
    stack.start_clamd_with(&stack.fit_settings().await.replace("MaxScanTime 120000", "MaxScanTime 900000")).await;
    stack.serve(&[]).await;

    let pattern = noise(1, 4096).repeat(MIB / 4096);
    let blocks = (0..1024u32).map(move |number| Bytes::from([&number.to_be_bytes(), &pattern[4..]].concat()));
    let expected = hex::encode(blocks.clone().fold(Sha256::new(), Sha256::chain_update).finalize());
    let body = reqwest::Body::wrap_stream(futures::stream::iter(blocks.map(std::io::Result::Ok)));
    let mut file = stack.api.post("/v1/files").body(body).ask().await.json(201);
    for _ in 0..10 {
        file = stack.api.get(&path(&file, "?wait=60")).ask().await.json(200);
    }
    assert_eq!((outcome(&file), &file["sha256"]), ("clean".into(), &expected.clone().into()));

    let (mut response, mut received) = (stack.api.get(&path(&file, "/content")).send().await.unwrap(), Sha256::new());
    while let Some(chunk) = response.chunk().await.unwrap() {
        received.update(chunk);
    }
    assert_eq!(hex::encode(received.finalize()), expected);

    assert!(stack.peak_mib() < 70);
    stack.api.delete(&file).await;
    crate::support::eventually("the space is free again", async || stack.object_count().await == 0).await;
}
