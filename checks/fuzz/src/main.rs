//! One libFuzzer binary for all targets, because each would link anew. `run.sh` names one in `FUZZ_TARGET`.
//!
//! A target takes any bytes, and panics if a property does not hold. Its first inputs are in `seeds/<target>/`.

#![no_main]

mod anchors;
mod clamd;
#[path = "../../../rust-shell/tests/cluster/mod.rs"]
mod cluster;
mod config;
mod events;
mod export;
mod form;
mod headers;
mod json;
mod signer;
mod unpack;

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match &*std::env::var("FUZZ_TARGET").unwrap_or_default() {
    "anchor" => anchors::anchor,
    "canonical" => events::canonical_json,
    "clamd" => clamd::line,
    "config" => config::file,
    "download" => headers::download,
    "export" => export::export,
    "form" => form::form,
    "intake" => events::intake,
    "keyring" => anchors::keyring,
    "query" => headers::query,
    "report" => unpack::report,
    "tus" => headers::tus,
    "walk" => unpack::walk,
    _ => panic!("FUZZ_TARGET must name a folder in seeds/"),
});

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
