//! The checks at a process's start, and the chain's status.

rows! {
    #[derive(Default)]
    FamilyStatus { family: String, breached: bool, failing: bool, parked: i64 }
}

calls! {
    require_binary(version: &str) -> one () = "select chain.require_binary($1)";
    refuse_emitting_verifier() -> one () = "select chain.refuse_emitting_verifier()";
    status() -> all FamilyStatus =
        "select family::text, status = 'breached' as breached, not passing as failing, parked from chain.status";
}
