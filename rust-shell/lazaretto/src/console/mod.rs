//! The console: pages without scripts, on the SQL functions of the API. SQL says what each person may see and do.

mod audit;
mod chart;
mod cookies;
mod files;
mod lists;
mod overview;
mod provider;
mod session;
mod sign_in;
mod upload;
mod words;

use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};
use axum::{Form, Router};
use serde_json::Value;

use self::session::Session;
use crate::api::{Api, Problem};

const LARGEST_FORM: usize = 64 << 10;
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; frame-src 'self'; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

pub fn router(api: Api) -> Router {
    let asset = |kind: &'static str, text: &'static str| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    let wrong_method = async || {
        Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "This page cannot be opened in that way.")
    };
    Router::new()
        .route("/console", get(overview::overview))
        .route("/console/", get(Redirect::to("/console")))
        .route("/console/files", get(lists::files))
        .route("/console/queue", get(lists::queue).post(lists::decide_several))
        .route("/console/queue/next", get(lists::next))
        .route("/console/files/{id}", get(files::show).post(files::decide))
        .route("/console/files/{id}/content", get(files::download))
        .route("/console/files/{id}/receipt", get(files::receipt))
        .route(upload::PATH, get(upload::form).post(upload::send).layer(DefaultBodyLimit::disable()))
        .route("/console/events", get(audit::events))
        .route("/console/chain", get(audit::chain).post(audit::verify))
        .route("/console/verifications/{id}", get(audit::verification))
        .route("/console/signed-in", get(sign_in::signed_in))
        .route(
            "/console/{*rest}",
            any(async || Problem::new(StatusCode::NOT_FOUND, "route_not_found", "There is no such page.")),
        )
        .method_not_allowed_fallback(wrong_method)
        .route_layer(middleware::from_fn_with_state(api.clone(), signed_in))
        .route("/console/sign-in", get(sign_in::by_link).post(sign_in::by_form))
        .route("/console/sign-in/{tenant}", get(sign_in::from_provider))
        .route("/console/sign-out", post(sign_in::sign_out))
        .route("/console/style.css", asset("text/css", include_str!("../../templates/style.css")))
        .route("/console/icon.svg", asset("image/svg+xml", include_str!("../../templates/icon.svg")))
        // Again, for the routes that need no session.
        .method_not_allowed_fallback(wrong_method)
        .route_layer(DefaultBodyLimit::max(LARGEST_FORM))
        .route_layer(middleware::map_response(finish))
        .with_state(api)
}

async fn signed_in(State(api): State<Api>, mut request: Request, next: Next) -> Response {
    let session = match Session::of(&api, request.method(), request.headers()).await {
        Ok(Some(session)) => session,
        Ok(None) => return sign_in::ask(&api, request, None).await,
        Err(problem) => {
            return match Refusal::from(problem) {
                refusal if refusal.status == StatusCode::UNAUTHORIZED => {
                    sign_in::ask(&api, request, Some(refusal)).await
                }
                refusal => refusal.page(None),
            };
        }
    };
    request.extensions_mut().insert(session.clone());
    as_page(next.run(request).await, Some(session)).await
}

async fn finish(response: Response) -> Response {
    let mut response = as_page(response, None).await;
    let headers = response.headers_mut();
    // A download brings its own, stricter policies.
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(CONTENT_POLICY));
    headers.entry(header::REFERRER_POLICY).or_insert(HeaderValue::from_static("same-origin"));
    response
}

/// Handlers and extractors refuse with the API's problem documents. People get a page instead.
async fn as_page(response: Response, session: Option<Session>) -> Response {
    if response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind != "application/problem+json") {
        return response;
    }
    let status = response.status();
    let body = axum::body::to_bytes(response.into_body(), LARGEST_FORM).await.unwrap_or_default();
    let problem: Value = serde_json::from_slice(&body).unwrap_or_default();
    Refusal::new(status, problem["code"].as_str().unwrap_or_default(), problem.get("detail")).page(session)
}

struct Refusal {
    status: StatusCode,
    detail: String,
}

#[derive(Template)]
#[template(path = "refusal.html")]
struct RefusalPage {
    session: Option<Session>,
    refusal: Refusal,
}

impl Refusal {
    fn new(status: StatusCode, code: &str, detail: Option<&Value>) -> Self {
        Self { status, detail: words::problem(code).or_else(|| detail?.as_str()).unwrap_or_default().to_owned() }
    }

    fn page(self, session: Option<Session>) -> Response {
        (self.status, render(RefusalPage { session, refusal: self })).into_response()
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        let (code, detail) = (problem.code(), problem.member("detail").cloned());
        Self::new(problem.into_response().status(), code, detail.as_ref())
    }
}

fn render(page: impl Template) -> Response {
    page.render().map(Html).map_err(Problem::internal).into_response()
}

fn submitted<T>(form: Result<Form<T>, FormRejection>) -> Result<T, Problem> {
    form.map(|Form(fields)| fields).map_err(|error| Problem::invalid_parameter(error.body_text()))
}

/// The same query, at another page.
fn next_page(uri: &Uri, cursor: Option<&str>) -> Option<String> {
    let kept =
        url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).filter(|(key, _)| key != "cursor");
    Some(
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).append_pair("cursor", cursor?).finish(),
    )
}

/// A page that waits for something reloads itself, unless its reader has asked it to keep still.
fn may_reload(uri: &Uri) -> bool {
    uri.query().is_none_or(|query| query.split('&').all(|pair| pair != "still"))
}
