//! How codes, times and numbers read on a page. A code without an entry shows as itself.

use std::borrow::Borrow;

use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use indicatif::{HumanBytes, HumanCount, HumanDuration};

/// A state's label, and its tone, which has a colour and a shape of its own.
pub fn state(code: &str) -> (String, &'static str) {
    let tone = match code {
        "clean" | "accepted" | "healthy" | "fit" | "ok" | "anchored" | "confirmed" | "resolved" => "good",
        "skipped" | "active_content" | "error" | "unscanned" | "flagged" | "stale" | "unknown" | "aging" | "late" => {
            "warn"
        }
        "infected" | "infected_upload" | "expired" | "breached" | "unfit" | "failed" | "open" | "in_doubt" => "bad",
        "released" => "freed",
        "pending" | "receiving" | "verifying" | "queued" | "running" | "unanchored" | "unconfirmed" => "wait",
        _ => "plain",
    };
    let label = match code {
        "pending" => "Waiting for scan",
        "skipped" => "Not fully scanned",
        "infected" => "Malware found",
        "infected_upload" => "Malware in a failed upload",
        "unfinished" => "Failed or unfinished upload",
        "unscanned" => "Not scanned",
        "flagged" => "Review again",
        "unanchored" => "Not yet anchored",
        "aging" => "Getting old",
        "active_content" => "Held by policy",
        "pdf_script" => "PDF script",
        "pdf_launch" => "Starts a program",
        "executable" => "Program",
        "ok" => "Passed",
        _ => return (sentence(code), tone),
    };
    (label.into(), tone)
}

/// Why a scanner is unfit, a chain is not healthy, or a verification failed.
pub fn cause(code: &str) -> String {
    match code {
        "silent" => "The scanner has stopped reporting",
        "incident" | "integrity_failure" => "The record is not what was written",
        "incomplete_coverage" => "Not every event could be checked",
        "verifier_silent" => "The verifier has stopped",
        "scrub_overdue" => "A full check is overdue",
        "tail_behind" => "Checking has fallen behind",
        "drain_behind" => "Chaining has fallen behind",
        "anchor_old" | "anchor_behind" => "Anchoring has fallen behind",
        "no_confirmed_anchor" => "No anchor is confirmed yet",
        "backlog" => "New events are being chained",
        "lag" => "The newest events are not yet checked",
        "parked" => "Some events wait for an operator",
        "first_pass" => "The first check has not ended",
        _ => return sentence(code),
    }
    .into()
}

pub fn file_event(kind: &str) -> String {
    match kind {
        "file.scan_overridden" => "Released without a full scan".into(),
        "file.unlock_tried" => "A password was tried".into(),
        "file.marked_reviewed" => "Marked as reviewed".into(),
        "file.scan_requeued" => "Sent for a new scan".into(),
        _ => sentence(kind.trim_start_matches("file.")),
    }
}

/// What staff can do about a file that cannot be opened.
pub fn advice(code: &str) -> &'static str {
    match code {
        "receiving" => "It will be scanned once the sender has sent all of it.",
        "pending" => "Nobody can open it until the scan has passed.",
        "pending_after_malware" => {
            "An earlier scan found malware in it. Nobody can open it unless the new scan is clean."
        }
        "infected" => {
            "Nobody can release it. Ask the sender for a clean copy. If the detection may be wrong, a supervisor can \
             scan it again once the definitions have been updated."
        }
        "infected_upload" => {
            "Nobody can release it. Do not have the same file sent again: ask the sender for a clean copy."
        }
        "earlier_malware" => {
            "An earlier scan found malware in it, so only a clean scan can release it. A supervisor can scan it again."
        }
        "earlier_malware_removed" => {
            "An earlier scan found malware in it, and its contents have been removed. Ask for a clean copy."
        }
        "refused" => "That is final. If the document is still needed, ask the sender for a new copy.",
        "bytes_gone" => "The file's contents have been removed. Ask the sender for a new copy.",
        "error" => "Nobody can release it, but a supervisor can scan it again or refuse it.",
        "own_upload" => "You uploaded it, so you cannot release it. Another person, a supervisor, can.",
        "releasable" => {
            "A supervisor who knows that it is safe can release it under their own name, or else refuse it."
        }
        _ => "Policy lets nobody release such a file.",
    }
}

pub fn refusal(status: impl Borrow<StatusCode>) -> &'static str {
    match status.borrow().as_u16() {
        403 => "You may not do this",
        404 => "Not found",
        409 | 410 | 412 => "This is not possible now",
        500.. => "Something is not working",
        _ => "This request was not understood",
    }
}

/// For staff, in place of a detail that is written for programmers.
pub fn problem(code: &str) -> Option<&'static str> {
    Some(match code {
        "file_not_found" => "There is no such file, or it is not one that you may see.",
        "invalid_id" => "This address is incomplete or mistyped.",
        "revision_mismatch" => "The file changed meanwhile, so nothing was done. Look at the file again, then decide.",
        "file_blocked" => "The file is blocked, so it cannot be opened, accepted or rejected.",
        "bytes_gone" => advice(code),
        "file_too_large" => "The file is larger than the limit. Choose a smaller one.",
        "file_part_missing" => "Choose a file to upload.",
        "invalid_form" | "body_incomplete" => "The upload did not arrive whole. Try again.",
        "folder_forbidden" => "You can upload only to a folder that has been assigned to you.",
        "family_forbidden" => "These events are not open to you. A file's own page shows its history.",
        _ => return None,
    })
}

pub fn sentence(code: &str) -> String {
    let mut text = code.replace('_', " ");
    text.get_mut(..1).map(str::make_ascii_uppercase);
    text
}

pub fn when(time: &str) -> String {
    time.parse::<DateTime<Utc>>()
        .map_or_else(|_| time.into(), |time| time.format("%-d %b %Y, %H:%M:%S UTC").to_string())
}

pub fn age(time: &str) -> String {
    let since = |time: DateTime<Utc>| HumanDuration((Utc::now() - time).to_std().unwrap_or_default()).to_string();
    time.parse().map_or_else(|_| "an unknown time".into(), since)
}

pub fn size(bytes: impl Borrow<u64>) -> String {
    HumanBytes(*bytes.borrow()).to_string().replace(".00", "")
}

pub fn count(number: impl Borrow<u64>) -> HumanCount {
    HumanCount(*number.borrow())
}

pub fn json(value: &serde_json::Value) -> String {
    format!("{value:#}")
}
