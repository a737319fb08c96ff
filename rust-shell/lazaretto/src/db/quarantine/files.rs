//! A file as SQL shows it, and the calls that list, open and decide on files.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

/// An uploaded file and its state.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct File {
    pub id: Uuid,
    pub folder: Option<String>,
    pub name: Option<String>,
    pub size_bytes: u64,
    /// Null until a resumable upload has been assembled.
    pub sha256: Option<String>,
    pub media_type: Option<String>,
    /// receiving, pending, complete or failed
    pub upload_state: String,
    /// pending, clean, infected, skipped or error
    pub scan_status: String,
    pub reason: Option<String>,
    /// The path of the part inside the file that gave the reason, if one did.
    pub part: Option<String>,
    /// The state in words that suit the uploader.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// Whether the content can be downloaded.
    pub viewable: bool,
    /// Whether nothing more is awaited.
    pub r#final: bool,
    /// unreviewed, accepted or rejected. Null for the holder of a ticket.
    pub review_status: Option<String>,
    /// Why the document was rejected, if the reviewer said.
    pub review_reason: Option<String>,
    pub revision: i32,
    pub scan: Option<Scan>,
    pub r#override: Option<Override>,
    pub uploaded_by: String,
    pub created_at: String,
    pub reviewed_by: Option<String>,
    pub reviewed_at: Option<String>,
    pub acceptance_revoked_at: Option<String>,
    pub deleted_at: Option<String>,
}

impl File {
    /// The scan status, unless the upload never got that far.
    pub fn status(&self) -> &str {
        if matches!(&*self.upload_state, "receiving" | "failed") { &self.upload_state } else { &self.scan_status }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Scan {
    pub backend: Option<String>,
    pub engine: Option<String>,
    pub definitions: Option<String>,
    pub definitions_at: Option<String>,
    #[serde(default)]
    pub test_signatures: bool,
    pub scanned_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Override {
    pub by: String,
    pub at: String,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page {
    pub items: Vec<File>,
    pub next: Option<Uuid>,
}

#[derive(Default, Serialize, Deserialize, clap::Args, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// Only files in this folder
    #[arg(long)]
    pub folder: Option<String>,
    /// pending, clean, infected, skipped or error
    #[arg(long)]
    pub scan_status: Option<String>,
    /// unreviewed, accepted or rejected
    #[arg(long)]
    pub review_status: Option<String>,
    /// Only files with this digest
    #[arg(long)]
    pub sha256: Option<String>,
    /// Where the page before ended
    #[arg(long)]
    pub cursor: Option<Uuid>,
    /// Files on a page, 1 to 1000 [default: 50]
    #[arg(long)]
    pub limit: Option<i32>,
}

/// A page of what a scan found inside a file.
#[derive(Deserialize, ToSchema)]
pub struct Contents {
    pub items: Vec<Part>,
    /// The next page's cursor, if there is one.
    pub next: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct Part {
    /// Such as `forms.zip/letter.pdf`. The uploader chose it, and it need not be unique.
    pub path: String,
    pub size_bytes: Option<u64>,
    pub media_type: Option<String>,
    pub sha256: Option<String>,
    /// clean, infected, skipped or error.
    pub status: String,
    pub reason: Option<String>,
    /// Any of macros, pdf_script, pdf_launch and executable.
    pub traits: Vec<String>,
}

/// Which page of a list that belongs to one file.
#[derive(Serialize, Deserialize, clap::Args, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before
    #[arg(long)]
    pub cursor: Option<String>,
    /// Items on a page, 1 to 1000 [default: 1000]
    #[arg(long)]
    pub limit: Option<i32>,
}

rows! {
    Opened {
        file_id: Uuid,
        /// None if only the headers were asked for.
        object_key: Option<String>,
        generation: i32,
        name: String,
        media_type: String,
        size_bytes: i64,
        sha256: String,
        block_digests: Vec<u8>,
    }
}

calls! {
    show(id: Uuid, caller: &Value) -> json File = "select quarantine.show($1, $2)";
    /// As `show`, for the caller who has just uploaded the file.
    follow(id: Uuid, caller: &Value) -> json File = "select quarantine.follow($1, $2)";
    list(
        folder: Option<&str>, scan_status: Option<&str>, review_status: Option<&str>, sha256: Option<&str>,
        cursor: Option<Uuid>, limit: Option<i32>, caller: &Value,
    ) -> json Page = "select quarantine.list($1, $2, $3, $4, $5, $6, $7)";
    history(id: Uuid, caller: &Value, cursor: Option<String>, limit: Option<i32>) -> one Value =
        "select quarantine.history($1, $2, $3, $4)";
    contents(id: Uuid, caller: &Value, cursor: Option<String>, limit: Option<i32>) -> one Value =
        "select quarantine.contents($1, $2, $3, $4)";
    downloaders(id: Uuid, caller: &Value, cursor: Option<String>, limit: Option<i32>) -> one Value =
        "select quarantine.downloaders($1, $2, $3, $4)";

    open(id: Uuid, headers_only: bool, caller: &Value) -> one Opened = "select * from quarantine.open($1, $2, $3)";
    open_link(secret_sha256: &[u8], headers_only: bool) -> one Opened = "select * from quarantine.open_link($1, $2)";
    /// Returns whether it blocked the file.
    report_damage(key: &str, generation: i32, missing: bool) -> one bool =
        "select quarantine.report_damage($1, $2, $3)";

    accept(id: Uuid, revision: Option<i32>, caller: &Value) -> json File = "select quarantine.accept($1, $2, $3)";
    reject(id: Uuid, revision: Option<i32>, caller: &Value, reason: &str) -> json File =
        "select quarantine.reject($1, $2, $3, $4)";
    mark_reviewed(id: Uuid, revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.mark_reviewed($1, $2, $3)";
    rescan(id: Uuid, revision: Option<i32>, caller: &Value) -> json File = "select quarantine.rescan($1, $2, $3)";
    r#override(id: Uuid, reason: &str, revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.override($1, $2, $3, $4)";
    delete(id: Uuid, revision: Option<i32>, caller: &Value) -> one () = "select quarantine.delete($1, $2, $3)";
}
