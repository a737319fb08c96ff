//! Speaking to clamd, configuring it, and proving that it is fit.

pub mod conf;
pub mod probe;
pub mod reply;
pub mod samples;
pub mod scratch;
mod session;

pub use self::session::{Fault, Instream, Session};
