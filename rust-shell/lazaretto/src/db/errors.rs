//! What PostgreSQL's errors mean.

use sqlx::postgres::{PgDatabaseError, PgSeverity};

/// PostgreSQL's own error, if the call got that far.
pub fn server_error(error: &sqlx::Error) -> Option<&PgDatabaseError> {
    error.as_database_error()?.try_downcast_ref()
}

pub fn sqlstate(error: &sqlx::Error) -> Option<&str> {
    server_error(error).map(PgDatabaseError::code)
}

/// Whether the same call may work later: the server is down, starting, full, read-only or in a lock conflict.
pub fn is_outage(error: &sqlx::Error) -> bool {
    match sqlstate(error) {
        Some(state) => ["08", "25006", "40", "53", "55P03", "57", "58"].iter().any(|class| state.starts_with(class)),
        None => matches!(error, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed),
    }
}

/// Whether a failed call is known to have changed nothing: PostgreSQL answered it with an error, for whatever cause,
/// and kept the session. A connection that broke, or that a pooler reports as broken, may have committed first.
pub fn surely_rolled_back(error: &sqlx::Error) -> bool {
    let aborted = |refusal: &PgDatabaseError| {
        refusal.severity() == PgSeverity::Error && !refusal.code().starts_with("08") && refusal.code() != "40003"
    };
    matches!(error, sqlx::Error::PoolTimedOut) || server_error(error).is_some_and(aborted)
}

/// Whether the server objected to the call itself.
pub(super) fn is_refusal(error: &sqlx::Error) -> bool {
    server_error(error).is_some() && !is_outage(error)
}

/// The message and hint, without the detail, where PostgreSQL quotes whole rows.
pub fn describe(error: &sqlx::Error) -> String {
    match server_error(error) {
        // This detail lists the objects that stand in the way of a drop, and the hint would suggest CASCADE.
        Some(refusal) if let ("2BP01", Some(dependents)) = (refusal.code(), refusal.detail()) => {
            format!("{}: {}. Drop those first", refusal.message(), dependents.replace('\n', "; "))
        }
        Some(refusal) => match refusal.hint() {
            Some(hint) => format!("{}. {hint}", refusal.message()),
            None => refusal.message().to_owned(),
        },
        None => error.to_string(),
    }
}

/// The chain of causes on one line, with a database's hint and without its quoted rows.
pub fn describe_causes(error: &anyhow::Error) -> String {
    let mut causes = Vec::new();
    for cause in error.chain() {
        if let Some(error) = cause.downcast_ref() {
            causes.push(describe(error));
            break;
        }
        causes.push(cause.to_string());
    }
    causes.join(": ")
}
