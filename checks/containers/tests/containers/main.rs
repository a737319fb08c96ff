//! The shipped images, the Compose stack and the alert rules. `make test-containers` builds the images and runs these.

mod alerts;
mod client;
mod compose;
mod hosts;
mod support;
