//! Which actor tokens count, and what their claims confine.

use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use lazaretto::dev::actors::{ISSUER, Issuer};
use serde_json::{Value, json};

use crate::support::api::{Ask, outcome};
use crate::support::{Stack, encrypted, eventually};

fn claims(changes: Value) -> Value {
    let mut claims = json!({"iss": ISSUER, "aud": "default", "sub": "sup-1", "roles": ["supervisor"]});
    claims["exp"] = (get_current_timestamp() + 600).into();
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    claims
}

#[tokio::test]
async fn a_token_that_does_not_count_overrides_nothing() {
    let stack = Stack::start().await;
    stack.trusting_tenant("other").await;
    let file = stack.api.scanned(encrypted("a payslip")).await;
    let signed = |changes| stack.issuer.sign(&claims(changes)).unwrap();
    let part = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let public_key_as_secret = EncodingKey::from_secret(stack.issuer.jwks().unwrap().to_string().as_bytes()).unwrap();

    for (token, cause) in [
        (signed(json!({"exp": get_current_timestamp() - 10})), "expired"),
        (signed(json!({"exp": null})), "exp"),
        (signed(json!({"nbf": get_current_timestamp() + 300})), "not valid yet"),
        (signed(json!({"iss": "elsewhere"})), "another issuer"),
        (signed(json!({"aud": "some-other-service"})), "another audience"),
        (signed(json!({"sub": null})), "names nobody"),
        (stack.issuer.token("other", "supervisor").unwrap(), "another audience"),
        (format!("{}.{}.", part(json!({"alg": "none"})), part(claims(json!({})))), "not a signed JWT"),
        (format!("{}.{}.", part(json!({"alg": "ES256"})), part(claims(json!({})))), "not signed by"),
        (jsonwebtoken::encode(&Header::default(), &claims(json!({})), &public_key_as_secret).unwrap(), "shared secret"),
        (Issuer::open(&stack.path("stranger.pem")).unwrap().sign(&claims(json!({}))).unwrap(), "not signed by"),
    ] {
        let detail = stack.api.acting_as(&token).release(&file, "trust me on this").await.refused(401, "invalid_actor");
        assert!(detail.contains(cause), "{cause}: {detail}");
    }
    assert_eq!(stack.api.show(&file).await, file);
    stack.api.acting_as(&signed(json!({}))).release(&file, "trust me on this").await.json(200);
}

#[tokio::test]
async fn published_keys_rotate_without_a_restart() {
    let stack = Stack::start().await;
    let [old, new] = ["old.pem", "new.pem"].map(|name| Issuer::open(&stack.path(name)).unwrap());
    let published = Arc::new(Mutex::new(old.jwks().unwrap()));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, served) = (format!("http://{}/jwks", listener.local_addr().unwrap()), published.clone());
    let routes = axum::Router::new().fallback(async move || axum::Json(served.lock().unwrap().clone()));
    let provider = tokio::spawn(axum::serve(listener, routes).into_future());
    stack.cli(&["tenants", "set", "default", "--keys", "", "--jwks-url", &url]).await.succeeds();

    let status = async |issuer: &Issuer| {
        stack.api.acting_as(&issuer.sign(&claims(json!({}))).unwrap()).get("/v1/files").ask().await.status
    };
    assert_eq!((status(&old).await, status(&new).await, status(&stack.issuer).await), (200, 401, 401));
    *published.lock().unwrap() = json!({"keys": [{"kty": "unheard-of"}, new.jwks().unwrap()["keys"][0]]});
    eventually("the new key counts", async || status(&new).await == 200).await;
    assert_eq!(status(&old).await, 401);
    provider.abort();
    assert_eq!(status(&new).await, 200, "the last keys outlast their issuer for a while");
}

#[tokio::test]
async fn static_keys_come_as_pem_and_never_private() {
    let stack = Stack::start().await;
    for (algorithm, generate) in [
        (jsonwebtoken::Algorithm::PS256, "-algorithm RSA"),
        (jsonwebtoken::Algorithm::ES384, "-algorithm EC -pkeyopt ec_paramgen_curve:P-384"),
        (jsonwebtoken::Algorithm::EdDSA, "-algorithm ED25519"),
    ] {
        let mut openssl = std::process::Command::new("sh");
        let script =
            format!("openssl genpkey {generate} -out key.pem && openssl pkey -in key.pem -pubout -out public.pem");
        openssl.args(["-c", &script]).current_dir(stack.path(""));
        crate::support::Ran::from(openssl).await.succeeds();
        stack.cli(&["tenants", "set", "default", "--keys", "key.pem"]).await.fails(2, "public key");
        stack.cli(&["tenants", "set", "default", "--keys", "public.pem"]).await.succeeds();

        let pem = std::fs::read(stack.path("key.pem")).unwrap();
        let key = EncodingKey::from_rsa_pem(&pem).or(EncodingKey::from_ec_pem(&pem)).or(EncodingKey::from_ed_pem(&pem));
        let token = jsonwebtoken::encode(&Header::new(algorithm), &claims(json!({})), &key.unwrap()).unwrap();
        stack.api.acting_as(&token).get("/v1/files").ask().await.json(200);
    }
    std::fs::write(stack.path("secret.json"), json!({"kty": "oct", "k": BASE64_STANDARD.encode("x")}).to_string())
        .unwrap();
    stack.cli(&["tenants", "set", "default", "--keys", "secret.json"]).await.fails(2, "public keys");
}

#[tokio::test]
async fn claims_confine_an_actor_and_a_tenant_can_require_one() {
    let stack = Stack::start().await;
    let changes = ["tenants", "set", "default", "--roles-claim", "realm.roles", "--require-actor", "true"];
    stack.cli(&changes).await.succeeds();
    let unasked = stack.api.acting_as(&stack.issuer.sign(&claims(json!({"folders": []}))).unwrap());
    let refusal = unasked.get("/v1/files").ask().await.refused(401, "invalid_actor");
    assert!(refusal.contains("tenants set default --folders-claim folders"), "{refusal}");
    stack
        .cli(&["tenants", "set", "default", "--folders-claim", "folders", "--role", "supervisor=lead"])
        .await
        .succeeds();
    let theirs = stack.api.upload_with("folder=case-1&wait=60", encrypted("theirs")).await;
    let not_theirs = stack.api.upload_with("folder=case-2&wait=60", "not theirs").await;
    stack.api.content(&not_theirs).await.refused(403, "actor_required");

    let token = claims(json!({"folders": ["case-1"], "roles": null, "realm": {"roles": ["lead"]}}));
    let confined = stack.api.acting_as(&stack.issuer.sign(&token).unwrap());
    confined.content(&not_theirs).await.refused(404, "file_not_found");
    let released = confined.release(&theirs, "checked by hand").await.json(200);
    assert_eq!(confined.get("/v1/files").ask().await.json(200)["items"], json!([released]));
    for query in ["", "?folder=case-2"] {
        confined.post(&format!("/v1/files{query}")).body("text").ask().await.refused(403, "folder_forbidden");
    }
    assert_eq!(outcome(&confined.upload_with("folder=case-1&wait=60", "some text").await), "clean");
    assert_eq!((confined.delete(&theirs).await.status, confined.delete(&theirs).await.status), (204, 204));
}
