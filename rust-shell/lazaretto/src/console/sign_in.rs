//! Trades an actor token for a cookie.

use askama::Template;
use axum::Form;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::session::{self, COOKIE, Session, text};
use super::{Refusal, render, submitted};
use crate::api::extract::Params;
use crate::api::{Api, Problem};

const COOKIE_SECONDS: u32 = 3600;
/// Browsers drop a cookie of over 4096 bytes without a word.
const LONGEST_TOKEN: usize = 4000;

#[derive(Deserialize)]
pub struct Handover {
    token: Option<String>,
    #[serde(default)]
    next: String,
}

#[derive(Default, Template)]
#[template(path = "sign_in.html")]
struct SignInPage {
    session: Option<Session>,
    refusal: Option<Refusal>,
    next: String,
    /// Whom another site wants to sign in, and their token.
    offer: Option<(Session, String)>,
}

pub fn ask(wanted: &Uri, refusal: Option<Refusal>) -> Response {
    let page = SignInPage { refusal, next: wanted.to_string(), ..SignInPage::default() };
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], render(page)).into_response()
}

pub async fn by_link(State(api): State<Api>, headers: HeaderMap, Params(handover): Params<Handover>) -> Response {
    let by_own_hand = matches!(text(&headers, "sec-fetch-site"), None | Some("none" | "same-origin"));
    sign_in(&api, &headers, handover, by_own_hand).await
}

pub async fn by_form(
    State(api): State<Api>,
    headers: HeaderMap,
    form: Result<Form<Handover>, FormRejection>,
) -> Result<Response, Problem> {
    Ok(sign_in(&api, &headers, submitted(form)?, session::is_own_form(&headers)).await)
}

pub async fn sign_out(headers: HeaderMap) -> Result<Response, Problem> {
    session::require_own_form(&headers)?;
    Ok(with_cookie(&headers, "", 0, "/console/sign-in"))
}

/// A handover from another site is confirmed first, or any site could sign a visitor in under a name of its choice.
async fn sign_in(api: &Api, headers: &HeaderMap, Handover { token, next }: Handover, confirmed: bool) -> Response {
    let is_ours =
        next.starts_with("/console/") && !next.contains("..") && next.bytes().all(|byte| byte.is_ascii_graphic());
    let page = SignInPage { next: if is_ours { next } else { "/console".into() }, ..SignInPage::default() };
    let Some(token) = token.as_deref().map(str::trim) else { return render(page) };
    let opened = match token.len() {
        ..=LONGEST_TOKEN => Session::open(api, token).await,
        _ => Err(Problem::invalid_parameter("The actor token is too long for a cookie. Give it fewer claims.")),
    };
    match opened.map_err(Refusal::from) {
        Ok(_) if confirmed => with_cookie(headers, token, COOKIE_SECONDS, &page.next),
        Ok(person) => render(SignInPage { offer: Some((person, token.to_owned())), ..page }),
        Err(refusal) => (refusal.status, render(SignInPage { refusal: Some(refusal), ..page })).into_response(),
    }
}

fn with_cookie(headers: &HeaderMap, token: &str, seconds: u32, next: &str) -> Response {
    let host = text(headers, "host").and_then(|host| host.parse::<Uri>().ok());
    let is_local = matches!(host.as_ref().and_then(Uri::host), Some("localhost" | "127.0.0.1" | "[::1]"));
    let secure = if is_local && text(headers, "x-forwarded-proto") != Some("https") { "" } else { "; Secure" };
    let cookie = format!("{COOKIE}={token}; Path=/console; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}
