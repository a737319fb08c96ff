//! A file as SQL shows it, and the calls that list, open and decide on files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

/// The application's own labels on a file.
pub type Metadata = BTreeMap<String, String>;

/// An uploaded file and its state.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct File {
    pub id: Uuid,
    pub folder: Option<String>,
    pub name: Option<String>,
    #[schema(value_type = BTreeMap<String, String>)]
    pub metadata: Metadata,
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
    /// Null unless the file is held for a password.
    pub unlock: Option<Unlock>,
    pub r#override: Option<Override>,
    /// Who refused the blocked file, and why. Null for the holder of a ticket.
    pub refusal: Option<Refusal>,
    pub uploaded_by: String,
    pub created_at: String,
    pub reviewed_by: Option<String>,
    pub reviewed_at: Option<String>,
    pub acceptance_revoked_at: Option<String>,
    /// The legal holds that keep it. Empty for the holder of a ticket.
    pub holds: Vec<Hold>,
    /// When `keep_files` will delete it. Null if never, while it is under a hold, and for the holder of a ticket.
    pub expires_at: Option<String>,
    pub deleted_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Hold {
    pub id: Uuid,
    /// Null if the hold is on this file alone.
    pub folder: Option<String>,
    pub placed_at: String,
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
    /// Whether a password opened the file for this scan.
    #[serde(default)]
    pub unlocked: bool,
    pub scanned_at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Unlock {
    /// locked, running, wrong_password, unsupported, limits_exceeded, type_denied or interrupted
    pub status: String,
    pub tries_left: i32,
}

rows! {
    UnlockKey { worker: String, public_key: String }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Override {
    pub by: String,
    pub at: String,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Refusal {
    pub by: String,
    pub at: String,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page {
    pub items: Vec<File>,
    pub next: Option<Uuid>,
}

#[derive(Clone, Default, Serialize, Deserialize, clap::Args, IntoParams)]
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
    /// Only files with exactly this name
    #[arg(long)]
    pub name: Option<String>,
    /// Only files that this actor uploaded
    #[arg(long, value_name = "ACTOR")]
    pub uploaded_by: Option<String>,
    /// Only files uploaded at or after this time, such as 2027-01-31T09:30:00Z
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Only files uploaded before this time
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// newest or oldest first [default: newest]
    #[arg(long)]
    pub order: Option<String>,
    /// Where the page before ended
    #[arg(long)]
    pub cursor: Option<Uuid>,
    /// Files on a page, 1 to 1000
    #[arg(long)]
    pub limit: Option<i32>,
}

impl Filter {
    /// As SQL takes it, without the paging.
    pub fn with(&self, metadata: &Metadata) -> Value {
        let mut filter = serde_json::json!(self);
        filter["metadata"] = serde_json::json!(metadata);
        (filter["cursor"], filter["limit"]) = (Value::Null, Value::Null);
        filter
    }
}

/// What deleting by filter did with one page of files, or would do.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct Deleted {
    pub dry_run: bool,
    pub files: u64,
    pub bytes: u64,
    /// These match too, and stay.
    pub on_hold: u64,
    /// The cursor of the next page, if there is one.
    pub next: Option<Uuid>,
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
    list(filter: Value, cursor: Option<Uuid>, limit: Option<i32>, caller: &Value) -> json Page =
        "select quarantine.list($1 ->> 'folder', $1 ->> 'scan_status', $1 ->> 'review_status', $1 ->> 'sha256',
            $2, $3, $4, $1)";
    history(id: Uuid, caller: &Value, cursor: Option<String>, limit: Option<i32>) -> one Value =
        "select quarantine.history($1, $2, $3, $4)";
    contents(id: Uuid, caller: &Value, cursor: Option<String>, limit: Option<i32>) -> one Value =
        "select quarantine.contents($1, $2, $3, $4)";
    downloaders(id: Uuid, caller: &Value, cursor: Option<String>, limit: Option<i32>) -> one Value =
        "select quarantine.downloaders($1, $2, $3, $4)";

    open(id: Uuid, headers_only: bool, caller: &Value) -> one Opened = "select * from quarantine.open($1, $2, $3)";
    open_link(secret_sha256: &[u8], headers_only: bool) -> one Opened = "select * from quarantine.open_link($1, $2)";
    /// The caller may be a link, which needs no id.
    record_refused_download(id: Option<Uuid>, caller: &Value) -> one bool =
        "select quarantine.record_refused_download($1, $2)";
    /// Returns whether it blocked the file.
    report_damage(key: &str, generation: i32, missing: bool) -> one bool =
        "select quarantine.report_damage($1, $2, $3)";

    accept(id: Uuid, revision: Option<i32>, caller: &Value) -> json File = "select quarantine.accept($1, $2, $3)";
    reject(id: Uuid, revision: Option<i32>, caller: &Value, reason: &str) -> json File =
        "select quarantine.reject($1, $2, $3, $4)";
    mark_reviewed(id: Uuid, revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.mark_reviewed($1, $2, $3)";
    unlock_key(id: Uuid, caller: &Value) -> one UnlockKey = "select * from quarantine.unlock_key($1, $2)";
    unlock(id: Uuid, worker: &str, sealed_password: &[u8], revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.unlock($1, $2, $3, $4, $5)";
    rescan(id: Uuid, revision: Option<i32>, caller: &Value) -> json File = "select quarantine.rescan($1, $2, $3)";
    r#override(id: Uuid, reason: &str, revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.override($1, $2, $3, $4)";
    change(id: Uuid, changes: Value, revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.change($1, $2, $3, $4)";
    delete_matching(filter: Value, dry_run: bool, cursor: Option<Uuid>, limit: Option<i32>, caller: &Value)
        -> json Deleted = "select quarantine.delete_matching($1, $2, $3, $4, $5)";
    refuse(id: Uuid, reason: &str, revision: Option<i32>, caller: &Value) -> json File =
        "select quarantine.refuse($1, $2, $3, $4)";
    delete(id: Uuid, revision: Option<i32>, caller: &Value) -> one () = "select quarantine.delete($1, $2, $3)";
}
