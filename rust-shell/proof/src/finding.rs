//! What a check can find wrong with a chain.

/// The kinds of incident, which `chain.incidents` lists too.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(rename_all = "snake_case")]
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
    WrongTree,
    UnsignedErasure,
}

pub struct Finding {
    pub kind: Kind,
    /// The epoch and the shard, unless it is about the whole family.
    pub place: Option<(i32, i32)>,
    /// Positions and hashes, and never a payload.
    pub evidence: String,
}

impl Kind {
    pub fn finding(self, evidence: impl Into<String>) -> Finding {
        Finding { kind: self, place: None, evidence: evidence.into() }
    }

    /// What it means when a shard does not start where its epoch says.
    pub fn bad_origin(epoch: i32) -> Self {
        if epoch == 1 { Self::BadGenesis } else { Self::BadEpochLink }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        serde::Serialize::serialize(self, out)
    }
}
