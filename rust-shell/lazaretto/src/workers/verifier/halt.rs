//! The ways in which a check ends early.

use lazaretto_anchors::Unreachable;
pub use lazaretto_proof::{Finding, Kind};

use crate::db;

pub enum Halt {
    Found(Finding),
    /// The family already has an open incident.
    Breached,
    /// Another verifier has the lease now, or this one is stopping.
    Superseded,
    Database(sqlx::Error),
    Store(Unreachable),
}

impl From<Unreachable> for Halt {
    fn from(error: Unreachable) -> Self {
        Self::Store(error)
    }
}

/// Lets a check end with `Kind::MissingSeq.found("…")`.
pub trait Found {
    fn found(self, evidence: impl Into<String>) -> Halt;
}

impl Found for Kind {
    fn found(self, evidence: impl Into<String>) -> Halt {
        Halt::Found(self.finding(evidence))
    }
}

impl Halt {
    pub fn at(mut self, epoch: i32, shard: i32) -> Self {
        if let Self::Found(finding) = &mut self {
            finding.place = Some((epoch, shard));
        }
        self
    }

    /// For the answer of a function that does nothing, and returns false, once the caller's lease has ended.
    pub fn require_lease(leased: sqlx::Result<bool>) -> Result<(), Self> {
        if leased.map_err(Self::Database)? { Ok(()) } else { Err(Self::Superseded) }
    }

    /// For an error in reading stored data. Data that cannot be read would otherwise pass as an outage for ever.
    pub fn from_read(error: sqlx::Error) -> Self {
        let bad_data = |state: &str| ["22", "54", "XX001", "XX002"].iter().any(|class| state.starts_with(class));
        match &error {
            sqlx::Error::ColumnDecode { index, .. } => Kind::UndecodableRow.found(format!("column {index}")),
            _ => match db::sqlstate(&error) {
                Some(state) if bad_data(state) => Kind::UndecodableRow.found(format!("reading gave SQLSTATE {state}")),
                _ => Self::Database(error),
            },
        }
    }
}
