//! Speaking to clamd, configuring it, and probing whether its answers can be trusted.

pub mod conf;
pub mod probe;
pub mod reply;
pub mod samples;
pub mod scratch;
mod session;

pub use self::session::{Fault, Instream, Session};
