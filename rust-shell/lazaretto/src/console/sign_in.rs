//! Trades an actor token, or a sign-in at the tenant's provider, for a session.

use askama::Template;
use axum::extract::rejection::FormRejection;
use axum::extract::{FromRequest, Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde_json::json;

use super::provider::{self, Provider, Secrets};
use super::session::{self, Session, text};
use super::{CONTENT_POLICY, Refusal, cookies, render, submitted, upload};
use crate::api::extract::Params;
use crate::api::{Api, Problem};
use crate::db::quarantine::console::{self, NewSession};

/// How long someone may take at the provider.
const SIGN_IN_SECONDS: i32 = 900;
/// It travels in a cookie.
const LONGEST_NEXT: usize = 2000;

#[derive(Deserialize)]
pub struct Handover {
    token: Option<String>,
    tenant: Option<String>,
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
    /// None, one or two of those that have a provider.
    tenants: Vec<String>,
    tenant: String,
}

impl SignInPage {
    fn leading_to(next: &str, headers: &HeaderMap) -> Self {
        let is_ours = next.starts_with("/console/") && !next.contains("..") && next.len() <= LONGEST_NEXT;
        let next = if is_ours && next.bytes().all(|byte| byte.is_ascii_graphic()) { next } else { "/console" };
        let tenant = cookies::get(headers, cookies::TENANT).unwrap_or_default();
        Self { next: next.into(), tenant: tenant.into(), ..Self::default() }
    }

    async fn show(self, api: &Api, refusal: Option<Refusal>) -> Response {
        let status = refusal.as_ref().map_or(StatusCode::OK, |refusal| refusal.status);
        let tenants = console::sign_in_tenants(&api.db).await.unwrap_or_default();
        // Browsers apply form-action to redirects too, and this form is redirected to the provider.
        let policy = [(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY.replace(" form-action 'self';", ""))];
        (status, policy, render(Self { refusal, tenants, ..self })).into_response()
    }
}

/// A form that was sent after its session had ended. It stays in the browser while the person signs in in another tab,
/// which works for every way of signing in, and stores nothing for someone who is not signed in.
#[derive(Template)]
#[template(path = "unsent.html")]
struct UnsentPage {
    session: Option<Session>,
    action: String,
    fields: Vec<(String, String)>,
}

/// The answer to a request that has no session.
pub async fn ask(api: &Api, request: Request, refusal: Option<Refusal>) -> Response {
    let (wanted, headers) = (request.uri().to_string(), request.headers().clone());
    let mut page = if request.method() != Method::POST {
        SignInPage::leading_to(&wanted, &headers).show(api, refusal).await
    } else if request.uri().path() == upload::PATH {
        SignInPage::leading_to(&upload::form_for(request).await, &headers).show(api, refusal).await
    } else {
        match Form::<Vec<(String, String)>>::from_request(request, &()).await {
            Ok(Form(fields)) if fields.iter().all(|(name, _)| name != "password") => {
                render(UnsentPage { session: None, action: wanted, fields })
            }
            _ => SignInPage::leading_to(&wanted, &headers).show(api, refusal).await,
        }
    };
    *page.status_mut() = StatusCode::UNAUTHORIZED;
    page.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    page
}

/// Where the other tab of an `UnsentPage` ends.
pub async fn signed_in(Extension(session): Extension<Session>) -> Response {
    render(UnsentPage { session: Some(session), action: String::new(), fields: Vec::new() })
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

pub async fn sign_out(State(api): State<Api>, headers: HeaderMap) -> Result<Response, Problem> {
    session::require_own_form(&headers)?;
    session::end(&api, &headers).await?;
    let changes = [
        cookies::set(&headers, cookies::SESSION, "", 0),
        cookies::set(&headers, cookies::SIGNED_OUT, "1", cookies::A_YEAR),
    ];
    Ok((AppendHeaders(changes), Redirect::to("/console/sign-in")).into_response())
}

/// A handover from another site is confirmed first, or any site could sign a visitor in under a name of its choice.
async fn sign_in(api: &Api, headers: &HeaderMap, handover: Handover, confirmed: bool) -> Response {
    let mut page = SignInPage::leading_to(&handover.next, headers);
    page.tenant = handover.tenant.clone().unwrap_or(page.tenant);
    let outcome = match (handover.token.as_deref().map(str::trim), &handover.tenant) {
        (Some(token), _) if confirmed => with_token(api, headers, token, &page.next).await,
        (Some(token), _) => match Session::of_token(api, token).await {
            Ok(person) => return render(SignInPage { offer: Some((person, token.to_owned())), ..page }),
            Err(problem) => Err(problem),
        },
        (None, Some(tenant)) if confirmed => to_provider(api, headers, tenant, &page.next).await,
        (None, _) => return page.show(api, None).await,
    };
    match outcome {
        Ok(redirect) => redirect,
        Err(problem) => page.show(api, Some(problem.into())).await,
    }
}

async fn with_token(api: &Api, headers: &HeaderMap, token: &str, next: &str) -> Result<Response, Problem> {
    let person = Session::of_token(api, token).await?;
    let NewSession { secret, seconds } = console::open_session(&api.db, &person.caller["console"], None).await?;
    session::end(api, headers).await?;
    Ok(([cookies::set(headers, cookies::SESSION, &secret, seconds)], Redirect::to(next)).into_response())
}

/// Each tenant has a path of its own, so that one's provider cannot have a code sent to another's.
fn callback_path(tenant: &str) -> String {
    format!("/console/sign-in/{tenant}")
}

/// One cookie for each sign-in, so that several tabs can be at the provider at once.
fn pending_cookie(state: &str) -> String {
    format!("lazaretto_sign_in_{state}")
}

/// The provider, and the tenant's name as SQL spells it.
async fn provider_of(api: &Api, headers: &HeaderMap, tenant: &str) -> Result<(Provider, String), Problem> {
    let client = console::sign_in_client(&api.db, tenant).await?;
    let (tenant, scheme) = (client.tenant.clone(), if cookies::has_tls(headers) { "https" } else { "http" });
    let (path, host) = (callback_path(&tenant), text(headers, "host").unwrap_or_default());
    let callback = api.public_url(&path).unwrap_or_else(|| format!("{scheme}://{host}{path}"));
    Ok((Provider::discover(client, callback).await?, tenant))
}

async fn to_provider(api: &Api, headers: &HeaderMap, tenant: &str, next: &str) -> Result<Response, Problem> {
    let (provider, tenant) = provider_of(api, headers, tenant).await?;
    let (url, state, secrets) = provider.begin(cookies::get(headers, cookies::SIGNED_OUT).is_some());
    let pending = BASE64_URL_SAFE_NO_PAD.encode(json!([secrets, next]).to_string());
    let cookie =
        cookies::set_under(&callback_path(&tenant), headers, &pending_cookie(&state), &pending, SIGN_IN_SECONDS);
    Ok(([cookie], Redirect::to(url.as_str())).into_response())
}

#[derive(Deserialize)]
pub struct Callback {
    #[serde(default)]
    state: String,
    code: Option<String>,
    error: Option<String>,
}

pub async fn from_provider(
    State(api): State<Api>,
    Path(tenant): Path<String>,
    headers: HeaderMap,
    Params(Callback { state, code, error }): Params<Callback>,
) -> Response {
    let pending = cookies::get(&headers, &pending_cookie(&state)).and_then(|cookie| {
        serde_json::from_slice::<(Secrets, String)>(&BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?).ok()
    });
    let page = SignInPage::leading_to(pending.as_ref().map_or("", |(_, next)| next), &headers);
    let signed_in = async {
        let (secrets, _) = pending.ok_or_else(|| provider::failed("it took too long, or began in another browser"))?;
        let code = code.ok_or_else(|| provider::failed(error.as_deref().unwrap_or("it sent no code")))?;
        let (provider, tenant) = provider_of(&api, &headers, &tenant).await?;
        let claims = provider.finish(&api, code, secrets).await?;
        let NewSession { secret, seconds } = console::open_session(&api.db, &claims, Some(&tenant)).await?;
        session::end(&api, &headers).await?;
        Ok::<_, Problem>([
            cookies::set(&headers, cookies::SESSION, &secret, seconds),
            cookies::set(&headers, cookies::TENANT, &tenant, cookies::A_YEAR),
            cookies::set(&headers, cookies::SIGNED_OUT, "", 0),
            cookies::set_under(&callback_path(&tenant), &headers, &pending_cookie(&state), "", 0),
        ])
    };
    match signed_in.await.map_err(Refusal::from) {
        Ok(changes) => (AppendHeaders(changes), Redirect::to(&page.next)).into_response(),
        Err(refusal) => {
            // Or the provider would offer the same account each time.
            let is_wrong_account = refusal.status == StatusCode::FORBIDDEN;
            let again = is_wrong_account.then(|| [cookies::set(&headers, cookies::SIGNED_OUT, "1", cookies::A_YEAR)]);
            (again, SignInPage { tenant, ..page }.show(&api, Some(refusal)).await).into_response()
        }
    }
}
