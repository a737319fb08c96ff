//! Failures that decide the exit code. Any other error is a bad answer, and exits 1.

/// Bad usage or configuration: exit 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misconfigured(pub String);

/// A service could not be reached: exit 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);
