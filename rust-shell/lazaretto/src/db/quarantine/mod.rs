//! Calls to the schema `quarantine`. A `caller` is the JSON that names a key, a ticket or a person.

pub mod callers;
pub mod console;
pub mod events;
pub mod files;
pub mod operator;
pub mod proofs;
pub mod scanning;
pub mod store;
pub mod uploads;
pub mod webhooks;
