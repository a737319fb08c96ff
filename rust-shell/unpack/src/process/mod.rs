//! The unpacker as a process of its own, and the client that talks to it over its standard input and output.

mod client;
mod frames;
mod sandbox;
mod server;

pub use client::Unpacker;
pub use frames::ReportParser;
pub use sandbox::confine;
pub use server::serve;

/// The unpacker gave no complete report. That says nothing about the file, and the process must be replaced.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the unpacker could not be started or reached: {0}")]
    Io(#[from] std::io::Error),
    #[error("the unpacker ended unexpectedly ({0})")]
    Ended(String),
    #[error("the unpacker failed: {0}")]
    Failed(String),
    #[error("the unpacker did not answer in time")]
    TimedOut,
    #[error("the unpacker's report is not valid: {0}")]
    BadReport(&'static str),
    #[error("the unpacker was left in the middle of a file")]
    Abandoned,
}
