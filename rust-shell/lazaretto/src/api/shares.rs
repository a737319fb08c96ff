//! What one request holds of its caller's shares: its connection, memory, and a turn at the database.
//!
//! The extractor `Caller` enters the request and takes its turn, so a handler that only calls the database needs
//! nothing from here. One that waits for anything else ends its turn first.

mod bodies;

use std::pin::Pin;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

pub use self::bodies::holding;
use super::budget::{Holders, Reserved};
use super::connections::{Connection, InUse};
use super::{Api, Problem};
use crate::store::PIECE;

/// The longest `wait`, and then the longest call to the database. Waiting for the client's body does not count.
const TIME_TO_ANSWER: Duration = Duration::from_secs(100);
/// The memory that any transfer holds besides its bytes.
pub const OVERHEAD: u64 = 32 << 10;

tokio::task_local! {
    static CURRENT: Arc<Shares>;
}

pub struct Shares {
    connection: Arc<Connection>,
    entered: OnceLock<Entered>,
    turn: Mutex<Option<Reserved>>,
    /// None while the client is being waited for.
    working_since: Mutex<Option<Instant>>,
    /// Why we stopped reading the body.
    cut_off: Mutex<Option<Problem>>,
}

struct Entered {
    api: Api,
    credential: Value,
    holders: Holders,
    _in_use: InUse,
}

impl Shares {
    /// The request that this task handles.
    pub fn current() -> Arc<Self> {
        CURRENT.get()
    }

    /// Counts the request against the credential's holders, until its answer has been sent.
    pub async fn enter(api: &Api, credential: &Value) -> Result<Arc<Self>, Problem> {
        let (shares, holders) = (Self::current(), api.credentials.holders(credential).await?);
        let _in_use = shares.connection.use_for(&holders).await?;
        let _ = shares.entered.set(Entered { api: api.clone(), credential: credential.clone(), holders, _in_use });
        Ok(shares)
    }

    pub async fn take_turn(&self) -> Result<(), Problem> {
        if !self.has_turn() {
            let Entered { api, holders, .. } = self.entered();
            let turn = api.turns.reserve(holders, 1).await?;
            *self.turn.lock().expect("never poisoned") = Some(turn);
        }
        Ok(())
    }

    /// Whether it had one.
    pub fn end_turn(&self) -> bool {
        self.turn.lock().expect("never poisoned").take().is_some()
    }

    /// Makes one call to the database, and leaves the request without a turn.
    pub async fn in_turn<T>(&self, call: impl Future<Output = sqlx::Result<T>>) -> Result<T, Problem> {
        self.take_turn().await?;
        let answer = call.await;
        self.end_turn();
        Ok(answer?)
    }

    pub async fn reserve_incoming(&self, bytes: u64) -> Result<Reserved, Problem> {
        let Entered { api, holders, .. } = self.entered();
        self.end_turn();
        api.incoming.reserve(holders, bytes + OVERHEAD).await
    }

    /// For a body, of that length if it is known, that goes to the store piece by piece.
    pub async fn reserve_for_storing(&self, length: Option<u64>) -> Result<Reserved, Problem> {
        self.reserve_incoming(length.unwrap_or(u64::MAX).min(PIECE as u64)).await
    }

    pub async fn reserve_outgoing(&self, bytes: u64) -> Result<Reserved, Problem> {
        let Entered { api, holders, .. } = self.entered();
        self.end_turn();
        api.outgoing.reserve(holders, bytes + OVERHEAD).await
    }

    fn entered(&self) -> &Entered {
        self.entered.get().expect("a handler knows its caller before it reserves anything")
    }

    fn has_turn(&self) -> bool {
        self.turn.lock().expect("never poisoned").is_some()
    }

    fn deadline(&self) -> Instant {
        self.working_since.lock().expect("never poisoned").unwrap_or_else(Instant::now) + TIME_TO_ANSWER
    }
}

/// The layer that gives each request its `Shares`.
pub async fn track(request: Request, next: Next) -> Response {
    let Some(connection) = request.extensions().get().cloned() else { return next.run(request).await };
    let shares = Arc::new(Shares {
        connection,
        entered: OnceLock::new(),
        turn: Mutex::default(),
        working_since: Mutex::new(Some(Instant::now())),
        cut_off: Mutex::default(),
    });
    let request = request.map(|body| bodies::while_credential_works(body, shares.clone()));
    let mut handling = Handling(Some(Box::pin(CURRENT.scope(shares.clone(), next.run(request)))), shares.clone());
    let response = loop {
        match timeout_at(shares.deadline(), handling.0.as_mut().expect("it is taken only when dropped")).await {
            Ok(response) => break response,
            Err(_) if shares.deadline() <= Instant::now() => break timed_out(),
            Err(_) => {}
        }
    };
    shares.end_turn();

    // The handler saw only that the body broke off.
    let blames_body = response.status() == StatusCode::BAD_REQUEST
        && response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/problem+json");
    let cause = shares.cut_off.lock().expect("never poisoned").take().filter(|_| blames_body);
    cause.map_or(response, Problem::into_response).map(|body| holding(body, shares.clone()))
}

fn timed_out() -> Response {
    Problem::unavailable("timed_out", "database or the store", "a request got no answer in time").into_response()
}

/// A query runs on when its client hangs up, and keeps its connection to the database. So the handler runs on too, and
/// keeps its turn. Otherwise a client that asks and hangs up, again and again, could take the whole pool.
struct Handling(Option<Pin<Box<dyn Future<Output = Response> + Send>>>, Arc<Shares>);

impl Drop for Handling {
    fn drop(&mut self) {
        if let Some(handler) = self.0.take().filter(|_| self.1.has_turn() && !std::thread::panicking()) {
            tokio::spawn(timeout(TIME_TO_ANSWER, handler));
        }
    }
}
