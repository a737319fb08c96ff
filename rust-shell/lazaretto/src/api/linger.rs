//! Request bodies that stall or trickle, and those that we refuse before their end.

use std::io;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Request, State};
use axum::http::header;
use futures::{StreamExt, stream};
use tokio::time::{Instant, timeout};

/// A client must send this much within each `client_timeout` that we spend waiting for it.
const LEAST_PROGRESS: usize = 16 << 10;
const LINGER: Duration = Duration::from_secs(5);

/// Many clients read the answer only once they have sent everything. Closing on them would turn a clear refusal into
/// a broken pipe, so what is left of a dropped body is read and discarded for a short while.
struct Lingering {
    body: Option<BodyDataStream>,
    /// False while the client waits for `100 Continue`.
    sending: bool,
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if let (Some(mut body), true) = (self.body.take(), self.sending) {
            tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = body.next().await {} }));
        }
    }
}

pub async fn guard_body(State(client_timeout): State<Duration>, request: Request) -> Request {
    if request.body().is_end_stream() {
        return request;
    }
    let sending = !request.headers().contains_key(header::EXPECT);
    request.map(|body| {
        let lingering = Lingering { body: Some(body.into_data_stream()), sending };
        let chunks =
            stream::unfold((lingering, 0, Duration::ZERO), move |(mut lingering, received, waited)| async move {
                lingering.sending = true;
                let asked = Instant::now();
                let next = match timeout(client_timeout.saturating_sub(waited), lingering.body.as_mut()?.next()).await {
                    Ok(next) => next.map(|chunk| chunk.map_err(io::Error::other)),
                    Err(_) => Some(Err(io::ErrorKind::TimedOut.into())),
                };
                if !matches!(next, Some(Ok(_))) {
                    lingering.body = None;
                }
                let chunk = next?;
                let received = received + chunk.as_ref().map_or(0, |chunk| chunk.len());
                let (received, waited) =
                    if received >= LEAST_PROGRESS { (0, Duration::ZERO) } else { (received, waited + asked.elapsed()) };
                Some((chunk, (lingering, received, waited)))
            });
        Body::from_stream(chunks.fuse())
    })
}
