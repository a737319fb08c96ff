//! How a failure is worded, and which exit code it gets.

use crate::{db, store};

/// Bad usage or configuration: exit 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misconfigured(pub String);

/// A service could not be reached: exit 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);

/// Anything that is neither is a bad answer, and exits 1.
pub fn exit_code(error: &anyhow::Error) -> u8 {
    match error.downcast_ref::<sqlx::Error>() {
        Some(error) if db::is_outage(error) => 3,
        Some(error)
            if matches!(
                db::sqlstate(error),
                Some("42501" | "LC007" | "LC017" | "LZ030" | "LZ050" | "LZ900" | "LZ901" | "LZ910")
            ) =>
        {
            2
        }
        _ if error.is::<Misconfigured>() => 2,
        _ if error.is::<Unreachable>() || matches!(error.downcast_ref(), Some(store::Error::Unreachable(_))) => 3,
        _ => 1,
    }
}

/// The chain of causes on one line, with a database's hint and without its quoted rows.
pub fn describe(error: &anyhow::Error) -> String {
    let mut causes = Vec::new();
    for cause in error.chain() {
        if let Some(error) = cause.downcast_ref() {
            causes.push(db::describe(error));
            break;
        }
        causes.push(cause.to_string());
    }
    causes.join(": ")
}
