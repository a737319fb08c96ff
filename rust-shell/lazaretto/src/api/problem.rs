//! RFC 9457 problem documents, and the one place where failures become them.

use std::sync::Arc;

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value};

use super::refusals;
use crate::{db, store};

pub struct Problem {
    status: StatusCode,
    code: &'static str,
    members: Map<String, Value>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code, members: Map::new() }.with("detail", detail.into())
    }

    pub fn with(mut self, member: &str, value: impl Into<Value>) -> Self {
        self.members.insert(member.to_owned(), value.into());
        self
    }

    pub fn code(&self) -> &'static str {
        self.code
    }

    pub fn member(&self, name: &str) -> Option<&Value> {
        self.members.get(name)
    }

    /// Says which line of the request's body is at fault.
    pub fn on_line(self, line: usize) -> Self {
        let detail = format!("Line {line}: {}", self.members["detail"].as_str().unwrap_or_default());
        self.with("line", line).with("detail", detail)
    }

    /// A refusal by one of our SQL functions.
    pub fn refused(sqlstate: &str, mut detail: String) -> Self {
        let Some((status, code)) = refusals::find(sqlstate) else { return Self::internal(detail) };
        if let Some(first) = detail.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Self::new(status, code, detail)
    }

    pub fn invalid_parameter(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_parameter", detail)
    }

    pub fn body_incomplete() -> Self {
        Self::new(StatusCode::BAD_REQUEST, "body_incomplete", "The body was cut off or stalled before its end.")
    }

    pub fn overloaded() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", "The server is busy. Try again shortly.")
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal_error",
            "Something went wrong. The server's log says what.",
        )
    }

    pub fn unavailable(code: &'static str, service: &str, cause: impl std::fmt::Display) -> Self {
        tracing::warn!(%cause, "the {service} is unavailable");
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code, format!("The {service} is unavailable. Try again shortly."))
    }
}

impl From<sqlx::Error> for Problem {
    fn from(error: sqlx::Error) -> Self {
        Arc::new(error).into()
    }
}

impl From<Arc<sqlx::Error>> for Problem {
    fn from(error: Arc<sqlx::Error>) -> Self {
        let sqlstate = db::sqlstate(&error).unwrap_or_default();
        if refusals::find(sqlstate).is_some() {
            // A refusal of ours may have further members for the document, as JSON in its detail.
            let more = db::server_error(&error).and_then(|refusal| serde_json::from_str(refusal.detail()?).ok());
            let (mut problem, mut members): (_, Map<_, _>) =
                (Self::refused(sqlstate, db::describe(&error)), more.unwrap_or_default());
            members.append(&mut problem.members);
            Self { members, ..problem }
        } else if matches!(sqlstate, "22021" | "22P05") {
            // PostgreSQL cannot hold this one character, so no function gets to judge the text.
            let detail = "A name, folder or other text holds the control character NUL.";
            Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_text", detail)
        } else if db::is_outage(&error) {
            Self::unavailable("database_unavailable", "database", db::describe(&error))
        } else {
            Self::internal(db::describe(&error))
        }
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        let damaged = |code, state| {
            let detail = format!("The stored copy of this file is {state}, so it is now blocked.");
            Self::new(StatusCode::INTERNAL_SERVER_ERROR, code, detail)
        };
        match error {
            store::Error::Missing => damaged("object_missing", "missing"),
            store::Error::Altered => damaged("identity_mismatch", "not what was scanned"),
            store::Error::Unreachable(cause) => Self::unavailable("store_unavailable", "store", cause),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let (status, code) = (self.status, self.code);
        let document = self
            .with("type", "about:blank")
            .with("title", status.canonical_reason().unwrap_or(code))
            .with("status", status.as_u16())
            .with("code", code);
        let mut response = (status, Json(document.members)).into_response();
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if status == StatusCode::SERVICE_UNAVAILABLE || code == "file_not_ready" {
            headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
