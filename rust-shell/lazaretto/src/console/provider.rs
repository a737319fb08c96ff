//! A tenant's OpenID Connect provider: discovery, and the code flow with PKCE. Its ID token is verified by the code
//! that verifies actor tokens.

use axum::http::{self, StatusCode};
use oauth2::basic::{
    BasicErrorResponse, BasicRevocationErrorResponse, BasicTokenIntrospectionResponse, BasicTokenType,
};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet, EndpointSet,
    ExtraTokenFields, HttpRequest, HttpResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, RequestTokenError,
    Scope, StandardRevocableToken, StandardTokenResponse, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use crate::api::{Api, Problem, actors};
use crate::db::quarantine::callers::Trust;
use crate::db::quarantine::console::Client;

#[derive(Deserialize)]
struct Discovered {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    jwks_uri: Url,
    userinfo_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct IdToken {
    id_token: String,
}

impl ExtraTokenFields for IdToken {}

type Flow<Endpoint> = oauth2::Client<
    BasicErrorResponse,
    StandardTokenResponse<IdToken, BasicTokenType>,
    BasicTokenIntrospectionResponse,
    StandardRevocableToken,
    BasicRevocationErrorResponse,
    Endpoint,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    Endpoint,
>;

/// What the browser keeps while it is at the provider, so that nobody else can finish its sign-in.
#[derive(Serialize, Deserialize)]
pub struct Secrets {
    nonce: String,
    verifier: PkceCodeVerifier,
}

pub struct Provider {
    client: Client,
    discovered: Discovered,
    flow: Flow<EndpointSet>,
}

impl Provider {
    pub async fn discover(client: Client, callback: String) -> Result<Self, Problem> {
        let address = format!("{}/.well-known/openid-configuration", client.issuer.trim_end_matches('/'));
        let document = actors::fetch(&address).await.map_err(unavailable)?;
        let discovered: Discovered = serde_json::from_value(document).map_err(unavailable)?;
        if discovered.issuer != client.issuer {
            return Err(unavailable(format!("{address} names another issuer, {}", discovered.issuer)));
        }
        let home = Url::parse(&client.issuer).map_err(unavailable)?.origin();
        let endpoints = [&discovered.authorization_endpoint, &discovered.token_endpoint, &discovered.jwks_uri];
        let is_plain = |url: &&Url| url.scheme() != "https" && url.origin() != home;
        if let Some(plain) = endpoints.into_iter().chain(&discovered.userinfo_endpoint).find(is_plain) {
            return Err(unavailable(format!("its endpoint {plain} has no TLS")));
        }

        let methods = discovered.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        let flow = Flow::<EndpointNotSet>::new(ClientId::new(client.client_id.clone()))
            .set_auth_uri(AuthUrl::from_url(discovered.authorization_endpoint.clone()))
            .set_token_uri(TokenUrl::from_url(discovered.token_endpoint.clone()))
            .set_redirect_uri(RedirectUrl::new(callback).map_err(Problem::internal)?)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody });
        let flow = client.client_secret.clone().map(ClientSecret::new).into_iter().fold(flow, Flow::set_client_secret);
        Ok(Self { client, discovered, flow })
    }

    /// Where to send the browser, and the `state` with which it will come back.
    pub fn begin(&self, ask_again: bool) -> (Url, String, Secrets) {
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let nonce = CsrfToken::new_random().into_secret();
        let scopes = self.client.client_scopes.split_whitespace().filter(|scope| *scope != "openid");
        let mut request = self
            .flow
            .authorize_url(CsrfToken::new_random)
            .add_scopes(["openid"].into_iter().chain(scopes).map(|scope| Scope::new(scope.into())))
            .set_pkce_challenge(challenge)
            .add_extra_param("nonce", nonce.clone());
        if ask_again {
            request = request.add_extra_param("prompt", "login");
        }
        let (url, state) = request.url();
        (url, state.into_secret(), Secrets { nonce, verifier })
    }

    /// The verified claims of whoever signed in.
    pub async fn finish(&self, api: &Api, code: String, secrets: Secrets) -> Result<Value, Problem> {
        let exchange = self.flow.exchange_code(AuthorizationCode::new(code)).set_pkce_verifier(secrets.verifier);
        let tokens = exchange.request_async(&send).await.map_err(|error| match error {
            RequestTokenError::ServerResponse(refusal) => failed(refusal.error()),
            RequestTokenError::Request(error) => unavailable(error),
            other => unavailable(other),
        })?;
        let trust = Trust {
            issuer: self.client.issuer.clone(),
            audience: self.client.client_id.clone(),
            jwks_url: Some(self.discovered.jwks_uri.to_string()),
            jwks: None,
        };
        let mut claims = api.actors.verify_against(&trust, &tokens.extra_fields().id_token).await?;
        if claims["nonce"] != secrets.nonce || claims.get("azp").is_some_and(|party| *party != trust.audience) {
            return Err(failed("its ID token is for another sign-in"));
        }
        // Some providers give names and roles only here. Without them, a person has fewer rights and never more.
        match self.user_info(tokens.access_token().secret()).await {
            Ok(more) if more.get("sub") == claims.get("sub") => {
                for (name, value) in more {
                    if claims.get(&name).is_none() {
                        claims[name] = value;
                    }
                }
            }
            Ok(_) => {}
            Err(error) => tracing::warn!(%error, "the provider's userinfo could not be read"),
        }
        Ok(claims)
    }

    async fn user_info(&self, access_token: &str) -> reqwest::Result<Map<String, Value>> {
        let Some(url) = self.discovered.userinfo_endpoint.clone() else { return Ok(Map::new()) };
        actors::http()?.get(url).bearer_auth(access_token).send().await?.error_for_status()?.json().await
    }
}

async fn send(request: HttpRequest) -> reqwest::Result<HttpResponse> {
    let (head, body) = http::Response::from(actors::http()?.execute(request.try_into()?).await?).into_parts();
    let body = reqwest::Response::from(http::Response::new(body)).bytes().await?;
    Ok(HttpResponse::from_parts(head, body.into()))
}

fn unavailable(cause: impl std::fmt::Display) -> Problem {
    Problem::unavailable("issuer_unavailable", "identity provider", cause)
}

pub fn failed(cause: impl std::fmt::Display) -> Problem {
    let detail = format!("Your identity provider did not sign you in ({cause}). Try again.");
    Problem::new(StatusCode::UNAUTHORIZED, "invalid_actor", detail)
}
