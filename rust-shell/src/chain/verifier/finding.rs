//! The ways in which a check ends early.

use crate::db;
use crate::failure::Unreachable;

/// The kinds of incident, which `chain.incidents` lists too.
#[derive(Clone, Copy, Debug, serde::Serialize, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Kind {
    MissingSeq,
    DuplicateSeq,
    OutOfOrder,
    WrongLink,
    WrongHash,
    WrongFormula,
    WrongSource,
    WrongShard,
    DerivedMismatch,
    OutsideRules,
    UnsafeNumber,
    OversizedRow,
    UndecodableRow,
    MissingHead,
    ExtraHead,
    OrphanHead,
    HeadMismatch,
    RowsBeyondHead,
    BadGenesis,
    BadEpochLink,
    ForeignRows,
    ArchiveBoundary,
    ManifestDivergence,
    BadAnchor,
    ForeignObject,
    Rollback,
}

pub struct Finding {
    pub kind: Kind,
    /// The epoch and the shard, unless it is about the whole family.
    pub place: Option<(i32, i32)>,
    /// Positions and hashes, and never a payload.
    pub evidence: String,
}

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

impl Kind {
    pub fn found(self, evidence: impl Into<String>) -> Halt {
        Halt::Found(Finding { kind: self, place: None, evidence: evidence.into() })
    }

    /// What it means when a shard does not start where its epoch says.
    pub fn bad_origin(epoch: i32) -> Self {
        if epoch == 1 { Self::BadGenesis } else { Self::BadEpochLink }
    }
}

impl Halt {
    pub fn at(mut self, epoch: i32, shard: i32) -> Self {
        if let Self::Found(finding) = &mut self {
            finding.place = Some((epoch, shard));
        }
        self
    }

    /// For the answer of a function that is fenced on a token.
    pub fn unless_held(held: sqlx::Result<bool>) -> Result<(), Self> {
        if held.map_err(Self::Database)? { Ok(()) } else { Err(Self::Superseded) }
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
