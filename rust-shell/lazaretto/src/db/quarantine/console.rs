//! What the console's pages show. Each page has the type that its answer is read into.

use serde_json::Value;
use uuid::Uuid;

rows! {
    /// A tenant's client at its OpenID Connect provider.
    Client { tenant: String, issuer: String, client_id: String, client_secret: Option<String>, client_scopes: String }
    NewSession { secret: String, seconds: i32 }
}

calls! {
    sign_in_tenants() -> one Vec<String> = "select quarantine.sign_in_tenants()";
    sign_in_client(tenant: &str) -> one Client = "select * from quarantine.sign_in_client($1)";
    open_session(claims: &Value, tenant: Option<&str>) -> one NewSession =
        "select * from quarantine.open_session($1, $2)";
    end_session(secret_sha256: &[u8]) -> one () = "select quarantine.end_session($1)";

    names<T>(actors: Vec<String>, caller: &Value) -> json T = "select quarantine.console_names($1, $2)";
    session<T>(caller: &Value) -> json T = "select quarantine.console_session($1)";
    overview<T>(caller: &Value) -> json T = "select quarantine.console_overview($1)";
    files<T>(
        search: Option<&str>, folder: Option<&str>, show: Option<&str>, cursor: Option<&str>, caller: &Value,
        uploader: Option<&str>, metadata: Option<&str>,
    ) -> json T = "select quarantine.console_files($1, $2, $3, $4, $5, $6, $7)";
    next(
        search: Option<&str>, folder: Option<&str>, queue: &str, after: Option<Uuid>, caller: &Value,
        uploader: Option<&str>, metadata: Option<&str>,
    ) -> one Option<Uuid> = "select quarantine.console_next($1, $2, $3, $4, $5, $6, $7)";
    queues<T>(caller: &Value) -> json T = "select quarantine.console_queues($1)";
    file<T>(id: Uuid, caller: &Value, cursor: Option<&str>) -> json T = "select quarantine.console_file($1, $2, $3)";
    families(caller: &Value) -> one Vec<String> = "select quarantine.console_families($1)";
    chain<T>(caller: &Value) -> json T = "select quarantine.console_chain($1)";
}
