//! Archiving, purging and erasing events.

use serde_json::Value;

text_enums! {
    Step { Archive, Purge }
}

rows! {
    Work { family: String, epoch: i32, shard: i32, step: Step }
}

calls! {
    archiver_work() -> all Work = "select * from chain.archiver_work()";
    archive(family: &str, epoch: i32, shard: i32, most: i32) -> one i64 = "select chain.archive($1, $2, $3, $4)";
    purge(family: &str, epoch: i32, shard: i32, most: i32) -> one i64 = "select chain.purge($1, $2, $3, $4)";
    propose_boundaries() -> one () = "select chain.propose_boundaries()";
    /// Returns how many events it erased.
    erase_due() -> one i32 = "select chain.erase_due()";
    set_retention(family: &str, changes: Value) -> one Value = "select chain.set_retention($1, $2)";
}
