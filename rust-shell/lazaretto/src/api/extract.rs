//! The parts of a request that handlers ask for. Each refuses with a problem document.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequestParts, MatchedPath, Path, Query};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::form_urlencoded;
use utoipa::IntoParams;
use uuid::Uuid;

use super::shares::Shares;
use super::{ACTOR_HEADER, Api, Problem};
use crate::db::quarantine::files::Metadata;

/// What a key of the metadata starts with in a query, a form and tus.
pub const META: &str = "meta.";
const LARGEST_JSON_BODY: usize = 64 << 10;
const LONGEST_WAIT: f64 = 60.0;
/// These routes may wait long, and their calls are batched or read one row, so they need no turn (see `shares`).
const WITHOUT_A_TURN: [(Method, &str); 2] = [(Method::POST, "/v1/files"), (Method::GET, "/v1/files/{id}")];

/// The `p_caller` of the SQL functions, which judge the key. The claims in it have been verified. From
/// here on the request counts against this caller's shares.
pub struct Caller(pub Value);

impl FromRequestParts<Api> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let authorization = text_header(&parts.headers, header::AUTHORIZATION.as_str())?.unwrap_or_default();
        let Some(key) = bearer(authorization) else {
            let detail = "Send an API key or an upload ticket as `Authorization: Bearer <key>`.";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, "invalid_key", detail));
        };
        let mut caller = json!({"key": hex::encode(Sha256::digest(key.trim()))});
        if let Some(token) = text_header(&parts.headers, ACTOR_HEADER)? {
            caller["claims"] = api.actors.verify(&api.db, &caller, token).await?;
        }
        let shares = Shares::enter(api, &caller).await?;
        let route = parts.extensions.get().map_or("", MatchedPath::as_str);
        let method = if parts.method == Method::HEAD { Method::GET } else { parts.method.clone() };
        if !WITHOUT_A_TURN.contains(&(method, route)) {
            shares.take_turn().await?;
        }
        Ok(Self(caller))
    }
}

/// The `{id}` in the path.
#[derive(IntoParams)]
#[into_params(names("id"), parameter_in = Path)]
pub struct Id(pub Uuid);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Path(id) = Path::from_request_parts(parts, state)
            .await
            .map_err(|_| Problem::new(StatusCode::BAD_REQUEST, "invalid_id", "The id in the path is not a UUID."))?;
        Ok(Self(id))
    }
}

/// The query string, without the pairs that `Meta` reads. A parameter with no value is left out, but for `folder`: that
/// filter must never fall away.
pub struct Params<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Self::read(&parts.uri, |key, value| !value.is_empty() || key == "folder")
    }
}

impl<T: DeserializeOwned> Params<T> {
    /// From the pairs that `counts`.
    pub fn read(uri: &Uri, counts: impl Fn(&str, &str) -> bool) -> Result<Self, Problem> {
        let given = pairs(uri)?.filter(|(key, value)| !key.starts_with(META) && counts(key, value));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let uri: Uri = format!("/?{query}").parse().map_err(Problem::internal)?;
        let Query(params) = Query::try_from_uri(&uri).map_err(|error| Problem::invalid_parameter(error.body_text()))?;
        Ok(Self(params))
    }
}

/// The `meta.KEY=value` pairs in the query.
pub struct Meta(pub Metadata);

impl<S: Send + Sync> FromRequestParts<S> for Meta {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let mut metadata = Metadata::new();
        for (key, value) in pairs(&parts.uri)? {
            if key.strip_prefix(META).and_then(|key| metadata.insert(key.to_owned(), value.into())).is_some() {
                return Err(Problem::invalid_parameter("A key of the metadata is given twice."));
            }
        }
        Ok(Self(metadata))
    }
}

fn pairs(uri: &Uri) -> Result<form_urlencoded::Parse<'_>, Problem> {
    let query = uri.query().unwrap_or_default();
    match percent_encoding::percent_decode_str(query).decode_utf8() {
        Ok(_) => Ok(form_urlencoded::parse(query.as_bytes())),
        Err(_) => Err(Problem::invalid_parameter("The query is not percent-encoded UTF-8.")),
    }
}

/// The `wait` parameter.
#[derive(Clone, Copy, Default)]
pub struct Wait(pub Duration);

impl<'de> Deserialize<'de> for Wait {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = String::deserialize(deserializer)?.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0);
        let seconds = seconds.ok_or_else(|| serde::de::Error::custom("must be a number of seconds, 0 or more"))?;
        Ok(Self(Duration::from_secs_f64(seconds.min(LONGEST_WAIT))))
    }
}

/// The revision in `If-Match`, if any.
#[derive(IntoParams)]
#[into_params(names("If-Match"), parameter_in = Header)]
pub struct IfMatch(pub Option<i32>);

impl<S: Send + Sync> FromRequestParts<S> for IfMatch {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let tag = text_header(&parts.headers, header::IF_MATCH.as_str())?.filter(|tag| *tag != "*");
        let revision = tag.map(|tag| tag.trim_start_matches("W/").trim_matches('"').parse()).transpose();
        revision.map(Self).map_err(|_| Problem::invalid_parameter("If-Match must be one revision, such as \"2\"."))
    }
}

pub async fn small_json<T: DeserializeOwned>(body: Body, example: &str) -> Result<T, Problem> {
    let invalid = |cause: String| {
        let detail = format!("The body must be JSON of up to 64 KiB, like {example}: {cause}.");
        Problem::new(StatusCode::BAD_REQUEST, "invalid_body", detail)
    };
    let body = axum::body::to_bytes(body, LARGEST_JSON_BODY).await.map_err(|error| invalid(error.to_string()))?;
    serde_json::from_slice(if body.is_empty() { b"{}" } else { &body }).map_err(|error| invalid(error.to_string()))
}

pub fn content_length(headers: &HeaderMap) -> Option<u64> {
    headers.get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

pub fn text_header<'h>(headers: &'h HeaderMap, name: &str) -> Result<Option<&'h str>, Problem> {
    let text = headers.get(name).map(|value| std::str::from_utf8(value.as_bytes())).transpose();
    text.map_err(|_| Problem::invalid_parameter(format!("The header {name} is not UTF-8.")))
}

/// The token in an `Authorization` header.
pub fn bearer(authorization: &str) -> Option<&str> {
    authorization.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token)
}
