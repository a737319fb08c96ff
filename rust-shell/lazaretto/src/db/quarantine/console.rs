//! What the console's pages show. Each page has the type that its answer is read into.

use serde_json::Value;
use uuid::Uuid;

calls! {
    session<T>(caller: &Value) -> json T = "select quarantine.console_session($1)";
    overview<T>(caller: &Value) -> json T = "select quarantine.console_overview($1)";
    files<T>(search: Option<&str>, folder: Option<&str>, show: Option<&str>, cursor: Option<&str>, caller: &Value)
        -> json T = "select quarantine.console_files($1, $2, $3, $4, $5)";
    file<T>(id: Uuid, caller: &Value, cursor: Option<&str>) -> json T = "select quarantine.console_file($1, $2, $3)";
    families(caller: &Value) -> one Vec<String> = "select quarantine.console_families($1)";
    chain<T>(caller: &Value) -> json T = "select quarantine.console_chain($1)";
}
