//! Whatever happens to an object in the store, no wrong byte is served.

use object_store::ObjectStoreExt;
use serde_json::Value;

use crate::support::api::{Ask, outcome, path};
use crate::support::{Backend, MIB, Stack, eicar, noise};

crate::on_both_stores!(damage_before_the_scan, damage_after_the_scan, damage_deep_in_a_large_file);

/// What the object becomes, if anything, and the reason that the file then gets.
fn damages(bytes: &[u8]) -> [(Option<Vec<u8>>, &'static str); 7] {
    let mut flipped = bytes.to_vec();
    *flipped.last_mut().unwrap() ^= 1;
    [
        (Some(flipped), "identity_mismatch"),
        (Some(bytes[..bytes.len() - 1].to_vec()), "identity_mismatch"),
        (Some(vec![]), "identity_mismatch"),
        (Some([bytes, b"!"].concat()), "identity_mismatch"),
        (Some(noise(99, bytes.len())), "identity_mismatch"),
        (Some(eicar()), "identity_mismatch"),
        (None, "object_missing"),
    ]
}

async fn replace(stack: &Stack, file: &Value, bytes: Option<Vec<u8>>) {
    let key = stack.object_of(file).await;
    match bytes {
        Some(bytes) => _ = stack.objects().put(&key, bytes.into()).await.unwrap(),
        None => stack.objects().delete(&key).await.unwrap(),
    }
}

async fn damage_before_the_scan(backend: Backend) {
    let mut stack = Stack::prepare(backend).await;
    stack.serve(&[]).await;
    let (bytes, mut files) = (noise(1, MIB), Vec::new());
    for (damaged, reason) in damages(&bytes) {
        let file = stack.api.upload(&bytes).await;
        replace(&stack, &file, damaged).await;
        files.push((file, reason));
    }
    stack.start_clamd().await;
    for (file, reason) in &files {
        assert_eq!(outcome(&stack.api.settled(file).await), format!("error {reason}"));
        stack.api.content(file).await.refused(409, "file_blocked");
    }

    let (restored, _) = &files[0];
    replace(&stack, restored, Some(bytes.clone())).await;
    stack.api.decide(restored, "/rescan").await.json(200);
    assert_eq!(outcome(&stack.api.settled(restored).await), "clean");
    assert!(stack.api.content(restored).await.body == bytes);
}

async fn damage_after_the_scan(backend: Backend) {
    let stack = Stack::prepare(backend).await.with_limit("2MiB").await.running().await;
    let bytes = noise(2, MIB + 100);
    for (damaged, reason) in damages(&bytes) {
        let file = stack.api.scanned(&bytes).await;
        stack.api_as("caseworker").decide(&file, "/accept").await.json(200);
        replace(&stack, &file, damaged).await;

        stack.api.get(&path(&file, "/content")).header("range", "bytes=0-9").ask().await.refused(500, reason);
        let file = stack.api.show(&file).await;
        assert_eq!((outcome(&file), &file["review_status"]), (format!("error {reason}"), &"unreviewed".into()));
        assert!(stack.story(&file).await.ends_with("damaged acceptance_revoked"));
        stack.api.content(&file).await.refused(409, "file_blocked");
    }
    assert!(stack.log().contains(r#""level":"ERROR","message":"a download was stopped""#));
}

async fn damage_deep_in_a_large_file(backend: Backend) {
    let stack = Stack::prepare(backend).await.with_limit("12MiB").await.running().await;
    let bytes = noise(3, 11 * MIB);
    let mut altered = bytes.clone();
    altered[7 * MIB + 1] ^= 1;

    let file = stack.api.scanned(&bytes).await;
    replace(&stack, &file, Some(altered)).await;
    let mut response = stack.api.get(&path(&file, "/content")).send().await.unwrap();
    let mut received = Vec::new();
    while let Ok(chunk) = response.chunk().await {
        received.extend(chunk.expect("the connection breaks rather than ends"));
    }
    assert!(received.len() <= 7 * MIB && bytes.starts_with(&received));
    assert_eq!(outcome(&stack.api.show(&file).await), "error identity_mismatch");

    let file = stack.api.scanned(&bytes).await;
    replace(&stack, &file, Some(bytes[..MIB].to_vec())).await;
    stack.api.get(&path(&file, "/content")).header("range", "bytes=-9").ask().await.refused(500, "identity_mismatch");
}
