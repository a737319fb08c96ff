//! Moving staged events into the chain.

use crate::db::{Db, Transaction};

rows! {
    Backlog { family: String, shard: i32, first_id: i64 }
}

calls! {
    shards_to_drain(from_id: i64) -> all Backlog = "select * from chain.shards_to_drain($1)";
    /// Returns how many events it chained.
    drain(family: &str, shard: i32, most: i32, first_id: i64) -> one i32 = "select chain.drain($1, $2, $3, $4)";
}

/// A drainer locks its rows and its shard's head. With these limits, one that hangs loses the locks to another.
pub fn with_time_limits(db: &Db) -> Db {
    let begin = "begin; set local statement_timeout = '60s'; set local idle_in_transaction_session_timeout = '10s'";
    db.in_transaction(Transaction { begin, commits: true })
}
