//! Ties a request's body to its credential, and its answer's body to its share.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use futures::{FutureExt, StreamExt, future, stream};
use hyper::body::{Frame, SizeHint};
use tokio::time::Instant;

use super::{Problem, Shares};

/// Breaks off when the credential ends. No turn at the database is held while the client is waited for.
pub fn while_credential_works(body: Body, shares: Arc<Shares>) -> Body {
    if body.is_end_stream() {
        return body;
    }
    let reading = (body.into_data_stream(), ended(shares.clone()).boxed(), shares);
    let chunks = stream::try_unfold(reading, |(mut chunks, mut ended, shares)| async move {
        let next = async {
            if let Some(next) = chunks.next().now_or_never() {
                return Ok(next);
            }
            let had_turn = shares.end_turn();
            let next = chunks.next().await;
            if had_turn {
                shares.take_turn().await?;
            }
            Ok(next)
        };
        *shares.working_since.lock().expect("never poisoned") = None;
        let next = tokio::select! {
            biased;
            refusal = &mut ended => Err(refusal),
            next = next => next,
        };
        *shares.working_since.lock().expect("never poisoned") = Some(Instant::now());
        match next {
            Ok(next) => Ok(next.transpose()?.map(|chunk| (chunk, (chunks, ended, shares)))),
            Err(cause) => {
                *shares.cut_off.lock().expect("never poisoned") = Some(cause);
                Err(axum::Error::new("the server stopped reading it"))
            }
        }
    });
    Body::from_stream(chunks.fuse())
}

async fn ended(shares: Arc<Shares>) -> Problem {
    match shares.entered.get() {
        Some(entered) => entered.api.credentials.ended(&entered.credential).await,
        None => future::pending().await,
    }
}

/// Keeps `held` until the client has read the last bytes, which outlive the body that gave them.
pub fn holding(body: Body, held: Arc<dyn Send + Sync>) -> Body {
    Body::new(Holding(body, held))
}

struct Holding<T>(T, Arc<dyn Send + Sync>);

impl AsRef<[u8]> for Holding<Bytes> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl HttpBody for Holding<Body> {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.0).poll_frame(cx);
        frame.map_ok(|frame| frame.map_data(|bytes| Bytes::from_owner(Holding(bytes, self.1.clone()))))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}
