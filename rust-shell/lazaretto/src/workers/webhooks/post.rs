//! One signed request to an endpoint.

use std::sync::LazyLock;

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, Response};
use serde_json::Value;

use super::{Claim, signature};

const LONGEST_ANSWER_TO_READ: u64 = 64 << 10;

/// Made at first use, because loading the system's certificates is slow. Plain HTTP works on a system that has none.
static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    let builder = || {
        Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .user_agent(format!("lazaretto/{}", crate::VERSION))
    };
    builder().build().or_else(|_| builder().tls_certs_only([]).build()).expect("a client without certificates builds")
});

/// A code and never the library's text, which quotes the URL.
pub struct Failure {
    pub code: String,
    pub retry_after_seconds: Option<u32>,
}

impl Failure {
    fn unanswered(code: &str) -> Self {
        Self { code: code.to_owned(), retry_after_seconds: None }
    }
}

pub async fn post(claim: &Claim, event: &Value) -> Result<(), Failure> {
    let (id, body) = (event["id"].as_str().unwrap_or_default(), event.to_string());
    let timestamp = chrono::Utc::now().timestamp();
    let signatures = signature::header(&claim.secrets, id, timestamp, &body).ok_or(Failure::unanswered("broken"))?;
    let request = CLIENT
        .post(&claim.url)
        .timeout(super::timeout(claim))
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", signatures)
        .body(body);
    let answer = request.send().await.map_err(|error| match error {
        _ if error.is_timeout() => Failure::unanswered("timeout"),
        _ if error.is_connect() => Failure::unanswered("unreachable"),
        _ => Failure::unanswered("broken"),
    })?;

    if !answer.status().is_success() {
        let code = format!("http_{}", answer.status().as_u16());
        return Err(Failure { code, retry_after_seconds: retry_after_seconds(&answer) });
    }
    // A connection is used again only once its answer has been read.
    if answer.content_length().is_some_and(|length| length <= LONGEST_ANSWER_TO_READ) {
        let _ = answer.bytes().await;
    }
    Ok(())
}

fn retry_after_seconds(answer: &Response) -> Option<u32> {
    let text = answer.headers().get(RETRY_AFTER)?.to_str().ok()?;
    text.parse().ok().or_else(|| {
        let time = chrono::DateTime::parse_from_rfc2822(text).ok()?;
        (time.timestamp() - chrono::Utc::now().timestamp()).try_into().ok()
    })
}
