//! The multipart form, into a real store.

use std::sync::LazyLock;

use axum::body::Body;
use axum::http::{Request, header};
use bytes::Bytes;
use lazaretto::db::quarantine::uploads::Declared;
use lazaretto::store::{Marking, Store};
use lazaretto_anchors::Location;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::RUNTIME;
use crate::cluster::{CLUSTER, TEMPLATE, folder_for_this_run};

static STORE: LazyLock<Store> = LazyLock::new(|| {
    let db = sqlx::PgPool::connect_lazy(&CLUSTER.url(TEMPLATE)).unwrap();
    Store::open(&Location::Folder(folder_for_this_run()), db.into(), Marking::OnFirstUse)
});

#[derive(Debug, PartialEq)]
struct Received {
    labels: Value,
    size: usize,
    sha256: String,
}

async fn receive(body: &[u8], chunk_size: usize) -> Option<Received> {
    let chunks: Vec<_> = body.chunks(chunk_size).map(Bytes::copy_from_slice).map(std::io::Result::Ok).collect();
    let request = Request::builder().header(header::CONTENT_TYPE, "multipart/form-data; boundary=edge");
    let request = request.body(Body::from_stream(futures::stream::iter(chunks))).unwrap();
    let (mut labels, mut writer) = (Declared::default(), STORE.writer("files/upload".into()).await.unwrap());
    if let Err(problem) = lazaretto::api::form::copy(request, &mut labels, &mut writer, 1 << 20).await {
        assert!(["invalid_form", "too_many_files", "file_part_missing"].contains(&problem.code()));
        writer.abandon().await;
        return None;
    }
    let stored = writer.finish().await.unwrap();
    STORE.remove(&stored.key).await.unwrap();
    Some(Received { labels: json!(labels), size: stored.size as usize, sha256: stored.sha256 })
}

/// The first byte says how the network cuts the rest up. That is a form if it starts like one, and otherwise a file's
/// name and content.
pub fn form(input: &[u8]) {
    let Some((cut, rest)) = input.split_first() else { return };
    let check = async {
        let chunk_size = usize::from(*cut) + 1;
        if rest.starts_with(b"-") { any_body(rest, chunk_size).await } else { round_trip(rest, chunk_size).await }
    };
    RUNTIME.block_on(check);
}

async fn any_body(body: &[u8], chunk_size: usize) {
    let whole = receive(body, body.len()).await;
    assert_eq!(receive(body, chunk_size).await, whole, "the network's cuts make no difference");
    if let Some(Received { size, sha256, .. }) = whole {
        let ends = (size..body.len()).filter(|end| body[*end..].starts_with(b"\r\n--edge"));
        let mut parts = ends.map(|end| &body[end - size..end]);
        assert!(parts.any(|part| hex::encode(Sha256::digest(part)) == sha256), "the file is a part of the body");
    }
}

/// As the HTML standard has a browser write it.
async fn round_trip(input: &[u8], chunk_size: usize) {
    let (name, content) = input.split_at(input.iter().position(|byte| *byte == b'|').unwrap_or(0));
    let name = String::from_utf8_lossy(name);
    let has_boundary = content.windows(8).any(|window| window == b"\r\n--edge");
    // SQL refuses control characters and backslashes, and the standard leaves these three escapes ambiguous.
    let is_unfit = name.contains(|letter: char| letter.is_control() || letter == '\\')
        || ["%22", "%0D", "%0A"].iter().any(|escape| name.contains(escape));
    if name.is_empty() || has_boundary || is_unfit {
        return;
    }
    let part = "--edge\r\nContent-Disposition: form-data; name=";
    let head = format!("{part}\"file\"; filename=\"{}\"\r\n\r\n", name.replace('"', "%22"));
    let tail = format!("\r\n{part}\"folder\"\r\n\r\n{name}\r\n--edge--\r\n");
    let expected = Received {
        labels: json!(Declared {
            name: lazaretto::api::headers::own_name(&name),
            folder: Some(name.into()),
            ..Declared::default()
        }),
        size: content.len(),
        sha256: hex::encode(Sha256::digest(content)),
    };
    assert_eq!(receive(&[head.as_bytes(), content, tail.as_bytes()].concat(), chunk_size).await, Some(expected));
}
