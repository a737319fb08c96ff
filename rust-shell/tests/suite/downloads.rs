//! Ranges, and the headers of a download.

use reqwest::Method;

use crate::support::api::{Ask, path};
use crate::support::{Backend, MIB, Stack, noise};

crate::on_both_stores!(ranges_give_the_right_bytes);

async fn ranges_give_the_right_bytes(backend: Backend) {
    let stack = Stack::prepare(backend).await.with_limit("12MiB").await.running().await;
    for size in [3 * MIB + 7, 11 * MIB + 7] {
        let bytes = noise(3, size);
        let content = path(&stack.api.scanned(&bytes).await, "/content");
        let ask = |range: String| stack.api.get(&content).header("range", format!("bytes={range}")).ask();
        for (first, last) in [(0, 0), (MIB - 1, MIB), (MIB, 2 * MIB - 1), (MIB + 5, size - 2), (size - 1, size - 1)] {
            let part = ask(format!("{first}-{last}")).await;
            assert_eq!((part.status, part.header("content-range")), (206, &*format!("bytes {first}-{last}/{size}")));
            assert!(part.body == bytes[first..=last], "{first}-{last} of {size}");
        }
        assert!(ask("-9".into()).await.body == bytes[size - 9..]);
        let beyond = ask(format!("{size}-")).await;
        beyond.refused(416, "range_not_satisfiable");
        assert_eq!(beyond.header("content-range"), format!("bytes */{size}"));
    }
}

#[tokio::test]
async fn content_is_an_uncached_sandboxed_attachment() {
    let stack = Stack::start().await;
    let page = stack.api.upload_with("name=a.html&wait=60", "<!DOCTYPE html><html>hello</html>").await;
    let answer = stack.api.get(&path(&page, "/content?disposition=inline")).ask().await;
    assert_eq!(answer.header("content-disposition"), "attachment; filename=\"a.html\"; filename*=UTF-8''a.html");
    assert_eq!((answer.header("cache-control"), answer.header("x-content-type-options")), ("no-store", "nosniff"));
    assert!(answer.header("content-security-policy").starts_with("sandbox"));

    let pdf = stack.api.scanned("%PDF-1.7\n%%EOF\n").await;
    let head = stack.api.request(Method::HEAD, &path(&pdf, "/content?disposition=inline")).ask().await;
    assert_eq!((head.header("content-type"), head.header("content-length")), ("application/pdf", "15"));
    assert!(head.header("content-disposition").starts_with("inline"));
    let policy = head.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("sandbox") && !policy.contains("script"));
    let saved = stack.api.request(Method::HEAD, &path(&pdf, "/content")).ask().await;
    assert!(saved.header("content-security-policy").starts_with("sandbox"));
    stack
        .api
        .get(&path(&pdf, "/content"))
        .header("range", "bytes=99-")
        .ask()
        .await
        .refused(416, "range_not_satisfiable");
    assert_eq!(stack.story(&pdf).await, "uploaded scan_completed");
}
