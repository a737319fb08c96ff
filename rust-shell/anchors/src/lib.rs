//! The stores that keep anchors outside the database, and the keys that sign them.
//!
//! An auditor needs an S3 client and a reader of settings to reach a store, so both are here. The server uses them for
//! its files and its other settings too.

mod folder;
mod key;
mod keyring;
mod location;
mod probe;
pub mod s3;
pub mod settings;
mod store;
mod trail;

pub use self::key::SigningKey;
pub use self::keyring::{KEYS, Keyring, Transition};
pub use self::location::{BucketLocation, Location, is_plain_key};
pub use self::probe::{PROBES, Permissions};
pub use self::store::{AnchorStore, Cursor, Entry, Put};
pub use self::trail::{Seen, Trail};

/// Bad usage or configuration: exit 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misconfigured(pub String);

/// A service could not be reached: exit 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);
