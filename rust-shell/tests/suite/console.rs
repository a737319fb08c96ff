//! The console: its pages in headless Chromium, and its guards over plain HTTP.

mod guards;
mod pages;
mod queue;
mod sign_in;
mod tenant;

use lazaretto_devstack::Child;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::Stack;

/// A token of the default tenant's person of that role, with some claims changed.
pub fn token(stack: &Stack, role: &str, changes: Value) -> String {
    let mut claims = json!({
        "iss": lazaretto::dev::actors::ISSUER, "aud": "default", "sub": role, "roles": [role],
        "exp": jsonwebtoken::get_current_timestamp() + 600,
    });
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    stack.issuer.sign(&claims).unwrap()
}

fn page_of(file: &Value) -> String {
    format!("/console/files/{}", crate::support::api::id(file))
}

async fn start_emitter(stack: &Stack) -> Child {
    stack.sql(r#"select chain.set_policy('{"anchor_interval": "0"}')"#).await;
    Child::spawn(&mut stack.command(&["emit"]), &stack.path("emitter.log"), Signal::SIGKILL).unwrap()
}
