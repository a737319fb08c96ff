//! A client that picks a replica for each request, and expects to be let down.

use std::ops::Range;
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reqwest::RequestBuilder;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::ledger::Ledger;
use super::process::Role;
use super::site::Site;
use crate::support::api::{Answer, Api};

pub struct Client<'s> {
    pub site: &'s Site,
    pub ledger: &'s Ledger,
    /// Chooses the work. How often a request is retried has no say in it.
    pub random: StdRng,
    /// Chooses for each try.
    pub luck: StdRng,
    /// Whose key it sends, as a place in `TENANTS`.
    pub tenant: usize,
    stop: CancellationToken,
}

/// As much of an answer as arrived.
pub struct Heard {
    pub answer: Answer,
    pub whole: bool,
}

/// Gives up on work that the installation should have been able to take long ago.
pub struct Patience(Instant);

impl<'s> Client<'s> {
    pub fn new(site: &'s Site, ledger: &'s Ledger, seed: u64, stop: CancellationToken) -> Self {
        Self { site, ledger, random: StdRng::seed_from_u64(seed), luck: StdRng::seed_from_u64(!seed), tenant: 0, stop }
    }

    /// Rests, and says whether to begin anything more.
    pub async fn goes_on(&mut self, milliseconds: Range<u64>) -> bool {
        tokio::time::sleep(Duration::from_millis(self.random.random_range(milliseconds))).await;
        !self.stop.is_cancelled()
    }

    /// One try. None if it met an outage. A status that is not among `expected` is a violation.
    pub async fn hear(&mut self, expected: &[u16], build: impl FnOnce(&Api) -> RequestBuilder) -> Option<Heard> {
        let replica = *self.site.of_role(Role::Api).choose(&mut self.luck).unwrap();
        let mut api = self.site.rig.api.with_key(&self.site.keys[self.tenant]);
        api.url.clone_from(&replica.url);
        let request = build(&api).timeout(Duration::from_millis(self.luck.random_range(2000..8000)));

        replica.in_flight.update(|count| count + 1);
        let (answer, error) = exchange(request).await;
        replica.in_flight.update(|count| count - 1);
        match &error {
            Some(error) if error.is_timeout() => self.ledger.count("setback: timed out"),
            Some(error) if error.is_connect() => self.ledger.count("setback: connection refused"),
            Some(_) => {
                self.ledger.count("setback: broken off");
                replica.broken_off.update(|count| count + 1);
            }
            None => {}
        }
        let answer = answer?;
        if answer.status == 503 && !answer.header("retry-after").is_empty() {
            self.ledger.count(format!("setback: {}", code(&answer)));
        } else if expected.contains(&answer.status) {
            return Some(Heard { answer, whole: error.is_none() });
        } else {
            self.ledger.violation(format!("{} for {expected:?}: {:.300}", answer.status, answer.text()));
        }
        None
    }

    /// The same, for an answer that counts only if it is whole.
    pub async fn ask(&mut self, expected: &[u16], build: impl FnOnce(&Api) -> RequestBuilder) -> Option<Answer> {
        self.hear(expected, build).await.filter(|heard| heard.whole).map(|heard| heard.answer)
    }

    pub async fn insist(&mut self, expected: &[u16], build: impl Fn(&Api) -> RequestBuilder) -> Answer {
        let patience = Patience::new();
        loop {
            match self.ask(expected, &build).await {
                Some(answer) => return answer,
                None => patience.wait().await,
            }
        }
    }
}

impl Patience {
    pub fn new() -> Self {
        Self(Instant::now() + Duration::from_secs(180))
    }

    pub async fn wait(&self) {
        assert!(Instant::now() < self.0, "a client has been trying for three minutes");
        tokio::time::sleep(Duration::from_millis(150)).await;
    }
}

/// A problem document's.
pub fn code(answer: &Answer) -> String {
    let problem: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
    problem["code"].as_str().unwrap_or("cut short").to_owned()
}

async fn exchange(request: RequestBuilder) -> (Option<Answer>, Option<reqwest::Error>) {
    let mut response = match request.send().await {
        Ok(response) => response,
        Err(error) => return (None, Some(error)),
    };
    let mut body = Vec::new();
    let error = loop {
        match response.chunk().await {
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            ended => break ended.err(),
        }
    };
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    (Some(Answer { status, headers, body: body.into() }), error)
}
