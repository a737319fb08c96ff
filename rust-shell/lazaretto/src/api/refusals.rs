//! What each SQLSTATE of ours is in HTTP. A test compares this with `docs/reference/errors.md`.

use axum::http::StatusCode;

pub const REFUSALS: &[(&str, u16, &str)] = &[
    ("LZ001", 401, "invalid_key"),
    ("LZ002", 403, "scope_missing"),
    ("LZ003", 401, "invalid_actor"),
    ("LZ004", 403, "actor_required"),
    ("LZ005", 403, "role_required"),
    ("LZ006", 403, "folder_forbidden"),
    ("LZ007", 403, "own_upload"),
    ("LZ010", 422, "invalid_name"),
    ("LZ011", 422, "invalid_folder"),
    ("LZ012", 422, "empty_file"),
    ("LZ013", 413, "file_too_large"),
    ("LZ014", 422, "idempotency_conflict"),
    ("LZ015", 422, "invalid_reason"),
    ("LZ016", 403, "quota_exceeded"),
    ("LZ017", 422, "invalid_metadata"),
    ("LZ020", 404, "file_not_found"),
    ("LZ021", 409, "file_not_ready"),
    ("LZ022", 409, "file_blocked"),
    ("LZ023", 410, "file_deleted"),
    ("LZ024", 412, "revision_mismatch"),
    ("LZ025", 409, "not_overridable"),
    ("LZ026", 409, "bytes_gone"),
    ("LZ027", 409, "legal_hold"),
    ("LZ030", 400, "invalid_parameter"),
    ("LZ040", 401, "ticket_expired"),
    ("LZ041", 403, "ticket_used_up"),
    ("LZ042", 410, "link_expired"),
    ("LZ043", 403, "not_the_uploader"),
    ("LZ044", 410, "upload_gone"),
    ("LZ045", 409, "offset_mismatch"),
    ("LZ046", 422, "too_many_parts"),
    ("LZ047", 409, "upload_finished"),
    ("LZ050", 400, "invalid_cursor"),
    ("LZ051", 410, "cursor_gone"),
    ("LC001", 404, "family_not_found"),
    ("LC002", 403, "family_forbidden"),
    ("LC003", 422, "invalid_event"),
    ("LC004", 413, "events_too_large"),
    ("LC005", 409, "event_conflict"),
    ("LC007", 400, "invalid_parameter"),
    ("LC008", 404, "event_not_found"),
    ("LC009", 409, "event_not_attested"),
    ("LC010", 503, "chain_not_trusted"),
    ("LC011", 409, "job_active"),
    ("LC012", 503, "no_verifier"),
    ("LC013", 404, "job_not_found"),
    ("LC018", 409, "proofs_not_enabled"),
];

pub fn find(sqlstate: &str) -> Option<(StatusCode, &'static str)> {
    let (_, status, code) = REFUSALS.iter().find(|(state, ..)| *state == sqlstate)?;
    Some((StatusCode::from_u16(*status).ok()?, code))
}
